//! Uses: the ways in which keys and literals reach inputs, and the value delivered on each stack.
//!
//! ```yaml
//! variables:
//!   v: ${version}          # the origin: the reference that names the key
//! outputs:
//!   labels: {app: "${v}"}  # the reader; the input is `labels.app`
//! ```

use super::names::is_cloud_location;
use super::spelling::converted_config_digits;
use super::{ExpectedType, TypeContext, find_declared_type};
use crate::config::{
    File, HiddenReason, HiddenValueHint, KeyPath, Lookup, Primitive, Project, Stack, Type,
    WrittenValue,
};
use crate::eval::{Access, DeliveredValue, Fingerprint, Marks};
use crate::program::{Alias, Input, Reference, ReferenceId, Slot};
use crate::text::{Help, Span};
use crate::yaml::Node;
use std::ops::Range;

/// Identifies a use. It is stable across stacks and releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UseId(pub(super) Fingerprint);

/// Identifies a scalar in one of the project's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarId(Fingerprint);

impl ScalarId {
    pub fn new(file: &File, span: Span) -> Self {
        Self(Fingerprint::of((&file.role, span)))
    }

    pub fn from_written(written: &WrittenValue<'_>) -> Self {
        Self::new(written.file, written.node.span)
    }
}

/// The `${v}` through which an input gets a value from a variable. It yields exactly that value,
/// and not a structure around it.
#[derive(Clone, Copy)]
pub(crate) struct VariableRead<'a> {
    pub reference: &'a Reference<'a>,
    /// True if only references and paths lie between the reader and the origin, and no function
    /// such as `fn::select`.
    pub is_direct: bool,
    /// True if an `fn::select` with a computed index lies between the reader and the origin.
    pub has_computed_index: bool,
}

/// One way in which a key reaches an input.
pub(crate) struct Use<'a> {
    pub id: UseId,
    /// The reference or placeholder that names the key.
    pub key_reference: &'a Reference<'a>,
    /// The reference that reads the variable, if the origin is inside a variable.
    pub reader: Option<VariableRead<'a>>,
    /// Where a finding is reported and an edit is made: either the origin or the reader.
    pub site: &'a Reference<'a>,
    pub key_path: KeyPath,
    /// The alias that the origin reads, if any.
    pub alias: Option<Box<Alias<'a>>>,
    /// True if the origin reads a checked binding, which otherwise counts as a plain `${key}`.
    pub is_checked: bool,
    pub type_context: TypeContext<'a>,
    /// The first input that the use reaches. `None` inside a variable that no input reads.
    pub input: Option<Input>,
    /// One for each stack on which the use occurs.
    pub stack_uses: Vec<StackUse<'a>>,
}

/// A use on one stack.
pub(crate) struct StackUse<'a> {
    pub stack: &'a Stack<'a>,
    pub lookup: Lookup<'a>,
    /// The value that Pulumi delivers. For a placeholder, what `${key}` would deliver in its place.
    pub delivered: DeliveredValue,
    pub intended: IntendedValue,
    /// True if Pulumi's guess strips inner quotes from the value, as in `'"0.01"'`. We cannot tell
    /// whether the quotes were meant to arrive, so the delivered value must not change.
    pub has_inner_quotes: bool,
    /// True if a variable or `fn::secret` between the key and the input makes the value secret.
    pub passes_secret: bool,
    /// True if the key is unset, and the host computes its default. Pulumi does not guess then.
    pub reads_computed_default: bool,
    /// Indexes into `Analysis::leaves`. `None` if an earlier use reads the same structure in the
    /// same context, and so already has the leaves.
    pub leaves: Option<Range<usize>>,
}

/// The value that a use should deliver.
#[derive(Clone)]
pub(crate) enum IntendedValue {
    /// Whatever Pulumi sends, because no type is expected or the value is missing or hidden.
    AsSent,
    Value(DeliveredValue),
    /// The most likely value, where the evidence is too weak for a safe fix.
    Uncertain(DeliveredValue, Uncertainty),
    /// The value cannot be converted to the expected type.
    Impossible(Box<ConversionError>),
}

/// Why an intended value is uncertain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uncertainty {
    /// See `Evidence::DeclaredOnly`.
    DeclaredOnly,
    /// A number with a leading zero, which may be meant as octal.
    MaybeOctal { octal: i64 },
}

/// Why a value cannot be converted to its expected type.
#[derive(Clone, Debug)]
pub(crate) struct ConversionError {
    /// The part of the value that is wrong.
    pub span: Span,
    pub message: String,
    pub help: Help,
}

/// A config scalar whose quoting matters, with one context in which it is used.
pub(crate) struct ConfigLeaf<'a> {
    pub written: WrittenValue<'a>,
    pub key_path: KeyPath,
    pub stack: &'a Stack<'a>,
    pub type_context: TypeContext<'a>,
    /// The converted value. `None` if Pulumi's own value should stay or conversion failed.
    pub intended: Option<DeliveredValue>,
    /// The reference that reads the scalar. `None` for the results of `declared_leaves`.
    pub reference: Option<ReferenceId>,
}

/// One way in which an unquoted number or boolean in the program reaches an input.
pub(crate) struct LiteralUse<'a> {
    pub id: UseId,
    pub node: Node,
    pub reader: Option<VariableRead<'a>>,
    pub is_in_variable: bool,
    pub type_context: TypeContext<'a>,
    pub input: Option<Input>,
}

/// An interpolated reference whose value is null, which Pulumi prints as `<nil>`.
pub(crate) struct NullInText<'a> {
    pub reference: &'a Reference<'a>,
    pub stack: &'a Stack<'a>,
}

/// The uses that one edit fixes. They share a site and expect the same type.
#[derive(Clone, Copy)]
pub(crate) struct UseSite<'s, 'a> {
    /// The first of `uses`, which represents the group.
    pub first: &'s Use<'a>,
    pub uses: &'s [Use<'a>],
}

impl ConfigLeaf<'_> {
    pub fn trusted_type(&self) -> Option<ExpectedType> {
        self.type_context.trusted_type()
    }
}

impl<'a> Use<'a> {
    pub fn stack_use_on(&self, stack: &Stack<'_>) -> Option<&StackUse<'a>> {
        let index =
            self.stack_uses.binary_search_by_key(&stack.name, |stack_use| stack_use.stack.name);
        self.stack_uses.get(index.ok()?)
    }

    pub fn trusted_type(&self) -> Option<ExpectedType> {
        self.type_context.trusted_type()
    }

    /// Returns the primitive that must arrive for a value of type `ty`. An interpolated scalar
    /// always arrives as a string.
    pub fn required_primitive(&self, ty: Type) -> Option<Primitive> {
        ty.primitive()
            .map(|own| if self.type_context.is_interpolated() { Primitive::String } else { own })
    }

    /// Returns the primitive that the key must be read as, if the expected type is trusted.
    pub fn trusted_primitive(&self) -> Option<Primitive> {
        self.required_primitive(self.trusted_type()?.ty)
    }

    /// True if the value must arrive as a string.
    pub fn expects_string(&self) -> bool {
        self.trusted_primitive() == Some(Primitive::String)
    }

    /// Returns how the origin currently reads the key.
    pub fn access(&self) -> Access {
        let unaliased = if self.is_checked { Access::Checked } else { Access::Native };
        self.alias.as_deref().map_or(unaliased, Access::of_alias)
    }

    /// True if a stack that does not set the key would read a variable or resource of that name.
    pub fn has_namesake(&self) -> bool {
        !self.is_checked && self.key_reference.candidates.item().is_some()
    }

    /// True if some stack may give the key a value that neither the files nor the hook have shown.
    pub fn has_unseen_value(&self) -> bool {
        self.stack_uses.iter().any(|stack_use| {
            let is_seen_default =
                stack_use.reads_computed_default && !stack_use.stack.may_have_esc_values;
            let is_unseen = stack_use.lookup.written_value().is_none() && !is_seen_default
                || stack_use.lookup.hidden_reason() == Some(HiddenReason::Environment);
            is_unseen && !stack_use.stack.hidden_hints.contains_key(&self.key_path.key)
        })
    }

    /// Returns how a new binding must read the key as a string. Pulumi's guess strips inner quotes,
    /// so if an unseen value might have some, the binding must go on stripping them.
    pub fn text_access(&self) -> Access {
        let is_guessed = !self.key_reference.is_placeholder()
            && matches!(self.access(), Access::Native | Access::Checked | Access::PreservedText);
        if is_guessed && self.has_unseen_value() {
            Access::PreservedText
        } else {
            Access::Alias(Primitive::String)
        }
    }

    /// Returns the digits that the provider makes of this stack's value, if it is a number in
    /// exponent form that must be left alone. See `spelling::converted_digits`.
    pub fn converted_digits(&self, stack_use: &StackUse<'_>) -> Option<String> {
        let is_guessed = self.alias.is_none() && !self.key_reference.is_placeholder();
        converted_config_digits(
            stack_use.lookup.written_value().filter(|_| is_guessed)?,
            self.type_context.expected_type(),
        )
    }

    /// True if the reader selects a part of the origin's value, as `${v.port}` does for `v: ${db}`.
    pub fn reads_nested_path(&self) -> bool {
        self.key_path.path.len() > self.key_reference.path.len()
    }

    /// Returns a fingerprint that is equal for uses which one value at the origin would satisfy.
    pub(super) fn type_class(&self) -> Fingerprint {
        let context = self.type_context;
        match self.trusted_type().and_then(|expected_type| {
            Some((expected_type.ty, self.required_primitive(expected_type.ty)?))
        }) {
            Some((ty, primitive)) => {
                Fingerprint::of(("scalar", primitive, ty.changes_spelling().then_some(ty)))
            }
            None if context.is_known() || context.is_to_json_argument() => {
                Fingerprint::of(("position", context))
            }
            None => Fingerprint::of(("open", context.expected_type())),
        }
    }
}

impl StackUse<'_> {
    /// Returns the intended value. For an ambiguous number such as `0400`, that is the decimal
    /// reading. Returns `None` if the only evidence is `DeclaredOnly`.
    pub fn intended_value(&self) -> Option<&DeliveredValue> {
        match &self.intended {
            IntendedValue::Value(value)
            | IntendedValue::Uncertain(value, Uncertainty::MaybeOctal { .. }) => Some(value),
            _ => None,
        }
    }

    /// True if Pulumi sends something other than the intended value.
    pub fn is_wrong(&self) -> bool {
        self.intended_value().is_some_and(|value| *value != self.delivered)
    }

    /// True if no file sets the key, and no secret or ESC environment supplies a value.
    pub fn is_unset(&self) -> bool {
        matches!(self.lookup, Lookup::Missing | Lookup::Hidden(HiddenReason::NoStack))
    }

    /// True if the value is a number with a leading zero that Pulumi does not send as the decimal.
    pub fn is_ambiguous_octal(&self) -> bool {
        matches!(self.intended, IntendedValue::Uncertain(_, Uncertainty::MaybeOctal { .. }))
            && self.is_wrong()
    }

    pub fn conversion_error(&self) -> Option<&ConversionError> {
        if let IntendedValue::Impossible(problem) = &self.intended { Some(problem) } else { None }
    }
}

impl<'s, 'a> UseSite<'s, 'a> {
    /// True if, on some stack, the intended value is a secret that is written in plain text.
    pub fn has_masked_value(self) -> bool {
        self.stack_uses()
            .filter_map(StackUse::intended_value)
            .any(|value| value.has_mark(Marks::MASKED))
    }

    /// True if, on some stack, Pulumi's guess may be exactly what the author wants (inner quotes,
    /// or a number in exponent form). A binding must not be added then.
    pub fn may_rely_on_the_guess(self) -> bool {
        self.uses.iter().any(|used| {
            used.stack_uses.iter().any(|stack_use| {
                stack_use.has_inner_quotes || used.converted_digits(stack_use).is_some()
            })
        })
    }

    /// True if the key is a provider's region or zone, so that no valid value can be retyped.
    pub fn reads_cloud_location(self, project: &Project<'_>) -> bool {
        let key = &self.first.key_path.key;
        !key.is_in_project(project.name) && is_cloud_location(key)
    }

    /// True if a secret reaches an input of unknown type, and nothing would notice if Pulumi's
    /// guess changed its digits.
    pub fn has_unchecked_secret(self, project: &Project<'_>) -> bool {
        let (used, key) = (self.first, &self.first.key_path.key);
        let is_secret = |stack_use: &StackUse| match stack_use.lookup {
            Lookup::Hidden(HiddenReason::Secret) => true,
            Lookup::Hidden(_) => project.is_declared_secret(key),
            _ => false,
        };
        self.is_unbound()
            && !used.is_checked
            && !used.has_namesake()
            && used.key_path.path.is_empty()
            && used.trusted_type().is_none()
            && !used.type_context.is_known()
            && self.reference().slot == Slot::Expression
            && self.uses.iter().any(|used| used.input.is_some())
            && self.stack_uses().any(is_secret)
            && !self.reads_cloud_location(project)
    }

    pub fn reference(self) -> &'a Reference<'a> {
        self.first.site
    }

    /// True if the origin is a placeholder, which must be resolved whatever its value is.
    pub fn is_placeholder(self) -> bool {
        self.first.key_reference.is_placeholder()
    }

    /// True for a `${key}` that reads the key directly, through no binding or placeholder.
    pub fn is_unbound(self) -> bool {
        !self.is_placeholder() && self.first.alias.is_none()
    }

    pub fn is_at_origin(self) -> bool {
        self.first.site.id == self.first.key_reference.id
    }

    pub fn stack_uses(self) -> impl Iterator<Item = &'s StackUse<'a>> + Clone {
        self.uses.iter().flat_map(|used| &used.stack_uses)
    }

    /// True if a hidden value could be a list or map here, which a binding would turn into text.
    /// That is ruled out if the key is declared as a scalar, or is a scalar on some stack.
    pub fn may_read_a_structure(self, project: &Project<'_>) -> bool {
        let key_path = &self.first.key_path;
        let is_scalar = |stack_use: &StackUse| match stack_use.stack.hidden_hints.get(&key_path.key)
        {
            Some(hint) => *hint != HiddenValueHint::Structure,
            None => stack_use.lookup.is_written_scalar(),
        };
        self.uses.iter().any(|used| used.type_context.also_accepts_structures())
            && find_declared_type(project, key_path)
                .is_none_or(|declared| declared.expected_type.ty.primitive().is_none())
            && !self.stack_uses().any(is_scalar)
    }

    /// Returns the stack uses that pass `test`, at most one per stack, sorted by stack name.
    pub fn stack_uses_where(self, test: impl Fn(&StackUse<'a>) -> bool) -> Vec<&'s StackUse<'a>> {
        let mut found: Vec<_> = self.stack_uses().filter(|stack_use| test(stack_use)).collect();
        found.sort_by_key(|stack_use| stack_use.stack.name);
        found.dedup_by_key(|stack_use| stack_use.stack.name);
        found
    }
}
