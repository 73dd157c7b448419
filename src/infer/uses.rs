//! Uses: the ways in which keys and literals reach inputs, and what arrives there on each stack.

use super::loss::converted_config_digits;
use super::{ExpectedType, TypeContext, declared};
use crate::config::{
    File, HiddenReason, HiddenValueHint, KeyPath, Lookup, Primitive, Project, Stack, Type,
    WrittenValue,
};
use crate::eval::{Access, DeliveredValue, Fingerprint, Marks};
use crate::program::{Alias, Input, Reference, ReferenceId};
use crate::text::{Help, OrderedMap, Span};
use crate::yaml::Node;
use std::ops::Range;

/// The same for one use on every stack and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UseId(pub(super) Fingerprint);

/// Names a scalar in one of the project's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarId(Fingerprint);

impl ScalarId {
    pub fn new(file: &File, span: Span) -> Self {
        Self(Fingerprint::of((&file.role, span)))
    }

    pub fn of(written: &WrittenValue<'_>) -> Self {
        Self::new(written.file, written.node.span)
    }
}

/// A reference to a variable that gives just the value in question, and no structure around it.
#[derive(Clone, Copy)]
pub(crate) struct VariableRead<'a> {
    pub reference: &'a Reference<'a>,
    /// Whether only references and paths lie between, and no function such as `fn::select`.
    pub is_direct: bool,
    /// Whether an index that is computed chooses the value on the way.
    pub has_computed_index: bool,
}

/// One way in which a key reaches an input.
pub(crate) struct Use<'a> {
    pub id: UseId,
    /// The reference or placeholder that names the key.
    pub origin: &'a Reference<'a>,
    /// Set when the origin stands in a variable.
    pub reader: Option<VariableRead<'a>>,
    /// Where a finding is shown and an edit is made: the origin, or else the reader.
    pub site: &'a Reference<'a>,
    pub key_path: KeyPath,
    /// The alias that the origin reads, if any.
    pub alias: Option<Box<Alias<'a>>>,
    pub type_context: TypeContext<'a>,
    /// The first input that it reaches. `None` in a variable that no input reads.
    pub input: Option<Input>,
    pub stack_uses: Vec<StackUse<'a>>,
}

/// A use on one stack.
pub(crate) struct StackUse<'a> {
    pub stack: &'a Stack<'a>,
    pub lookup: Lookup<'a>,
    /// What Pulumi delivers. For a placeholder, what it would deliver for `${key}` there.
    pub sent: DeliveredValue,
    pub intended: IntendedValue,
    /// Whether Pulumi's guess takes inner quotes off the value. Nobody can tell whether they were
    /// meant to arrive, so it must stay as it is sent.
    pub has_inner_quotes: bool,
    /// Whether a variable on the way makes the value secret.
    pub passes_secret: bool,
    /// Indexes into `Analysis::leaves`. `None` when an earlier use reads the same structure in the
    /// same position, and speaks for this one.
    pub leaves: Option<Range<usize>>,
}

#[derive(Clone)]
pub(crate) enum IntendedValue {
    /// Nothing is needed here, or the value is missing or hidden.
    AsSent,
    Value(DeliveredValue),
    /// The likeliest value, on evidence that is not enough for a safe fix.
    Doubtful(DeliveredValue, Uncertainty),
    Impossible(Box<ConversionError>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uncertainty {
    DeclaredOnly,
    /// A number with a leading zero, which may be meant as octal.
    TwoReadings {
        octal: i64,
    },
}

/// Why a value cannot have the type that it needs.
#[derive(Clone, Debug)]
pub(crate) struct ConversionError {
    /// The part of the value that is at fault.
    pub span: Span,
    pub message: String,
    pub help: Help,
}

/// A scalar of the config whose quotes matter, with one position that it reaches.
pub(crate) struct ConfigLeaf<'a> {
    pub written: WrittenValue<'a>,
    pub key_path: KeyPath,
    pub stack: &'a Stack<'a>,
    pub type_context: TypeContext<'a>,
    pub wanted: Option<DeliveredValue>,
    /// The reference that reads it. `None` when only a declaration speaks of it.
    pub reference: Option<ReferenceId>,
}

/// One way in which an unquoted number or boolean of the program reaches an input.
pub(crate) struct LiteralUse<'a> {
    pub id: UseId,
    pub node: Node,
    pub reader: Option<VariableRead<'a>>,
    pub is_in_variable: bool,
    pub type_context: TypeContext<'a>,
    pub input: Option<Input>,
}

impl LiteralUse<'_> {
    /// Groups the uses by the place where their literal is written.
    pub fn by_literal<'u>(uses: impl Iterator<Item = &'u Self>) -> OrderedMap<Span, Vec<&'u Self>> {
        let mut groups: OrderedMap<Span, Vec<&Self>> = OrderedMap::default();
        for used in uses {
            groups.entry(used.node.span).or_default().push(used);
        }
        groups
    }
}

/// A reference inside a longer string whose value is null, which Pulumi prints as `<nil>`.
pub(crate) struct NullInText<'a> {
    pub reference: &'a Reference<'a>,
    pub stack: &'a Stack<'a>,
}

/// The uses that one edit serves: they have one site, and need the same.
#[derive(Clone, Copy)]
pub(crate) struct UseSite<'s, 'a> {
    /// Speaks for the others.
    pub first: &'s Use<'a>,
    pub uses: &'s [Use<'a>],
}

impl ConfigLeaf<'_> {
    pub fn expected_type(&self) -> Option<ExpectedType> {
        self.type_context.trusted_type()
    }
}

impl<'a> Use<'a> {
    pub fn stack_use_on(&self, stack: &Stack<'_>) -> Option<&StackUse<'a>> {
        let index =
            self.stack_uses.binary_search_by_key(&stack.name, |stack_use| stack_use.stack.name);
        self.stack_uses.get(index.ok()?)
    }

    pub fn expected_type(&self) -> Option<ExpectedType> {
        self.type_context.trusted_type()
    }

    /// The kind of scalar that must arrive. Inside text, that is always a string.
    pub fn primitive(&self, ty: Type) -> Option<Primitive> {
        ty.primitive()
            .map(|own| if self.type_context.is_in_text() { Primitive::String } else { own })
    }

    /// Whether a string must arrive.
    pub fn needs_text(&self) -> bool {
        self.expected_type().and_then(|expected_type| self.primitive(expected_type.ty))
            == Some(Primitive::String)
    }

    /// The way in which its origin reads the key now.
    pub fn access(&self) -> Access {
        self.alias.as_deref().map_or(Access::Native, Access::of_alias)
    }

    /// Whether a stack may give the key a value that neither a file nor the hook has shown.
    pub fn has_unseen_value(&self) -> bool {
        self.stack_uses.iter().any(|stack_use| {
            let is_unseen = stack_use.lookup.written().is_none()
                || stack_use.lookup.hidden() == Some(HiddenReason::Environment);
            is_unseen && !stack_use.stack.sightings.contains_key(&self.key_path.key)
        })
    }

    /// The way in which a new binding must read the key's text. Pulumi's guess takes inner quotes
    /// off a value, and a binding must not bring them back where we cannot see that there are none.
    pub fn text_access(&self) -> Access {
        let is_guessed = !self.origin.is_placeholder()
            && matches!(self.access(), Access::Native | Access::PreservedText);
        if is_guessed && self.has_unseen_value() {
            Access::PreservedText
        } else {
            Access::Alias(Primitive::String)
        }
    }

    /// The digits that the provider makes of a value in exponent form on one stack, which must stay as they are.
    pub fn converted_digits(&self, stack_use: &StackUse<'_>) -> Option<String> {
        let is_guessed = self.alias.is_none() && !self.origin.is_placeholder();
        converted_config_digits(
            stack_use.lookup.written().filter(|_| is_guessed)?,
            self.type_context.expected_type(),
        )
    }

    /// Whether the reader takes a path further into the key than the origin does.
    pub fn reads_nested_path(&self) -> bool {
        self.key_path.path.len() > self.origin.path.len()
    }

    /// Equal for uses that one value at the origin would satisfy.
    pub(super) fn type_class(&self) -> Fingerprint {
        let context = self.type_context;
        match self
            .expected_type()
            .and_then(|expected_type| Some((expected_type.ty, self.primitive(expected_type.ty)?)))
        {
            Some((ty, primitive)) => {
                Fingerprint::of(("scalar", primitive, ty.respells().then_some(ty)))
            }
            None if context.is_known() || context.is_untouched() => {
                Fingerprint::of(("position", context))
            }
            None => Fingerprint::of(("open", context.expected_type())),
        }
    }
}

impl StackUse<'_> {
    /// The value that should arrive, doubtful for its two readings or not.
    pub fn value(&self) -> Option<&DeliveredValue> {
        match &self.intended {
            IntendedValue::Value(value)
            | IntendedValue::Doubtful(value, Uncertainty::TwoReadings { .. }) => Some(value),
            _ => None,
        }
    }

    pub fn is_wrong(&self) -> bool {
        self.value().is_some_and(|value| *value != self.sent)
    }

    /// Whether no file sets the key, and no secret or environment stands in for a value.
    pub fn is_unset(&self) -> bool {
        matches!(self.lookup, Lookup::Missing | Lookup::Hidden(HiddenReason::NoStack))
    }

    /// Whether it is a number with a leading zero, which Pulumi does not send as the decimal.
    pub fn has_two_readings(&self) -> bool {
        matches!(self.intended, IntendedValue::Doubtful(_, Uncertainty::TwoReadings { .. }))
            && self.is_wrong()
    }

    pub fn problem(&self) -> Option<&ConversionError> {
        if let IntendedValue::Impossible(problem) = &self.intended { Some(problem) } else { None }
    }
}

impl<'s, 'a> UseSite<'s, 'a> {
    /// Whether the value that should arrive is a secret in clear on some stack.
    pub fn has_masked_value(self) -> bool {
        self.stack_uses().filter_map(StackUse::value).any(|value| value.is(Marks::MASKED))
    }

    /// Whether some stack has a value that may be meant just as Pulumi's guess delivers it, so that no binding may be added.
    pub fn may_rely_on_its_guess(self) -> bool {
        self.uses.iter().any(|used| {
            used.stack_uses.iter().any(|stack_use| {
                stack_use.has_inner_quotes || used.converted_digits(stack_use).is_some()
            })
        })
    }

    pub fn reference(self) -> &'a Reference<'a> {
        self.first.site
    }

    /// Whether a placeholder stands at its origin, which must be resolved whatever it holds.
    pub fn is_placeholder(self) -> bool {
        self.first.origin.is_placeholder()
    }

    pub fn is_at_origin(self) -> bool {
        self.first.site.id == self.first.origin.id
    }

    pub fn stack_uses(self) -> impl Iterator<Item = &'s StackUse<'a>> + Clone {
        self.uses.iter().flat_map(|used| &used.stack_uses)
    }

    /// Whether a hidden value may be a list or a map here, which a binding would turn into text.
    /// It may not if the key is declared, or is seen to be a scalar.
    pub fn may_read_a_structure(self, project: &Project<'_>) -> bool {
        let key_path = &self.first.key_path;
        let is_scalar = |stack_use: &StackUse| match stack_use.stack.sightings.get(&key_path.key) {
            Some(sighting) => *sighting != HiddenValueHint::Structure,
            None => {
                stack_use.lookup.written().is_some_and(|written| written.node.scalar().is_some())
            }
        };
        self.uses.iter().any(|used| used.type_context.also_accepts_structures())
            && declared(project, key_path)
                .is_none_or(|declared| declared.expected_type.ty.primitive().is_none())
            && !self.stack_uses().any(is_scalar)
    }

    /// The arrivals that pass a test, one for each stack.
    pub fn stack_uses_where(self, test: impl Fn(&StackUse<'a>) -> bool) -> Vec<&'s StackUse<'a>> {
        let mut found: Vec<_> = self.stack_uses().filter(|stack_use| test(stack_use)).collect();
        found.sort_by_key(|stack_use| stack_use.stack.name);
        found.dedup_by_key(|stack_use| stack_use.stack.name);
        found
    }
}
