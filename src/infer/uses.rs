//! Uses: the ways in which keys and literals reach inputs, and what arrives there on each stack.

use super::loss::converted_config_digits;
use super::{Need, Position, Problem, declared};
use crate::config::{
    Address, File, Hidden, Lookup, Primitive, Project, Sighting, Stack, Type, Written,
};
use crate::deliver::{Access, Delivery, Fingerprint, Marks};
use crate::program::{Alias, Input, Reference, ReferenceId};
use crate::text::{OrderedMap, Span};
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

    pub fn of(written: &Written<'_>) -> Self {
        Self::new(written.file, written.node.span)
    }
}

/// A reference to a variable that gives just the value in question, and no structure around it.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub reference: &'a Reference<'a>,
    /// Whether only references and paths lie between, and no function such as `fn::select`.
    pub is_direct: bool,
    /// Whether an index that is computed chooses the value on the way.
    pub is_chosen_by_value: bool,
}

/// One way in which a key reaches an input.
pub(crate) struct Use<'a> {
    pub id: UseId,
    /// The reference or placeholder that names the key.
    pub origin: &'a Reference<'a>,
    /// Set when the origin stands in a variable.
    pub reader: Option<Reader<'a>>,
    /// Where a finding is shown and an edit is made: the origin, or else the reader.
    pub site: &'a Reference<'a>,
    pub address: Address,
    /// The alias that the origin reads, if any.
    pub alias: Option<Box<Alias<'a>>>,
    pub position: Position<'a>,
    /// The first input that it reaches. `None` in a variable that no input reads.
    pub input: Option<Input>,
    pub arrivals: Vec<Arrival<'a>>,
}

/// A use on one stack.
pub(crate) struct Arrival<'a> {
    pub stack: &'a Stack<'a>,
    pub lookup: Lookup<'a>,
    /// What Pulumi delivers. For a placeholder, what it would deliver for `${key}` there.
    pub sent: Delivery,
    pub wanted: Wanted,
    /// Whether Pulumi's guess takes inner quotes off the value. Nobody can tell whether they were
    /// meant to arrive, so it must stay as it is sent.
    pub has_inner_quotes: bool,
    /// Whether a variable on the way makes the value secret.
    pub passes_secret: bool,
    /// Indexes into `Survey::leaves`. `None` when an earlier use reads the same structure in the
    /// same position, and speaks for this one.
    pub leaves: Option<Range<usize>>,
}

#[derive(Clone)]
pub(crate) enum Wanted {
    /// Nothing is needed here, or the value is missing or hidden.
    AsSent,
    Value(Delivery),
    /// The likeliest value, on evidence that is not enough for a safe fix.
    Doubtful(Delivery, Doubt),
    Impossible(Box<Problem>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    DeclaredOnly,
    /// A number with a leading zero, which may be meant as octal.
    TwoReadings {
        octal: i64,
    },
}

/// A scalar of the config whose quotes matter, with one position that it reaches.
pub(crate) struct Leaf<'a> {
    pub written: Written<'a>,
    pub address: Address,
    pub stack: &'a Stack<'a>,
    pub position: Position<'a>,
    pub wanted: Option<Delivery>,
    /// The reference that reads it. `None` when only a declaration speaks of it.
    pub reference: Option<ReferenceId>,
}

/// One way in which an unquoted number or boolean of the program reaches an input.
pub(crate) struct LiteralUse<'a> {
    pub id: UseId,
    pub node: Node,
    pub reader: Option<Reader<'a>>,
    pub is_in_variable: bool,
    pub position: Position<'a>,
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
pub(crate) struct Site<'s, 'a> {
    /// Speaks for the others.
    pub first: &'s Use<'a>,
    pub uses: &'s [Use<'a>],
}

impl Leaf<'_> {
    pub fn need(&self) -> Option<Need> {
        self.position.firm_need()
    }
}

impl<'a> Use<'a> {
    pub fn arrival_on(&self, stack: &Stack<'_>) -> Option<&Arrival<'a>> {
        let index = self.arrivals.binary_search_by_key(&stack.name, |arrival| arrival.stack.name);
        self.arrivals.get(index.ok()?)
    }

    pub fn need(&self) -> Option<Need> {
        self.position.firm_need()
    }

    /// The kind of scalar that must arrive. Inside text, that is always a string.
    pub fn primitive(&self, ty: Type) -> Option<Primitive> {
        ty.primitive().map(|own| if self.position.is_in_text() { Primitive::String } else { own })
    }

    /// Whether a string must arrive.
    pub fn needs_text(&self) -> bool {
        self.need().and_then(|need| self.primitive(need.ty)) == Some(Primitive::String)
    }

    /// The way in which its origin reads the key now.
    pub fn access(&self) -> Access {
        self.alias.as_deref().map_or(Access::Native, Access::of_alias)
    }

    /// Whether a stack may give the key a value that neither a file nor the hook has shown.
    pub fn has_unseen_value(&self) -> bool {
        self.arrivals.iter().any(|arrival| {
            let is_unseen = arrival.lookup.written().is_none()
                || arrival.lookup.hidden() == Some(Hidden::Environment);
            is_unseen && !arrival.stack.sightings.contains_key(&self.address.key)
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
    pub fn converted_digits(&self, arrival: &Arrival<'_>) -> Option<String> {
        let is_guessed = self.alias.is_none() && !self.origin.is_placeholder();
        converted_config_digits(
            arrival.lookup.written().filter(|_| is_guessed)?,
            self.position.need(),
        )
    }

    /// Whether the reader takes a path further into the key than the origin does.
    pub fn goes_deeper(&self) -> bool {
        self.address.path.len() > self.origin.path.len()
    }

    /// Equal for uses that one value at the origin would satisfy.
    pub(super) fn class(&self) -> Fingerprint {
        let position = self.position;
        match self.need().and_then(|need| Some((need.ty, self.primitive(need.ty)?))) {
            Some((ty, primitive)) => {
                Fingerprint::of(("scalar", primitive, ty.respells().then_some(ty)))
            }
            None if position.is_known() || position.is_untouched() => {
                Fingerprint::of(("position", position))
            }
            None => Fingerprint::of(("open", position.need())),
        }
    }
}

impl Arrival<'_> {
    /// The value that should arrive, doubtful for its two readings or not.
    pub fn value(&self) -> Option<&Delivery> {
        match &self.wanted {
            Wanted::Value(value) | Wanted::Doubtful(value, Doubt::TwoReadings { .. }) => {
                Some(value)
            }
            _ => None,
        }
    }

    pub fn is_wrong(&self) -> bool {
        self.value().is_some_and(|value| *value != self.sent)
    }

    /// Whether no file sets the key, and no secret or environment stands in for a value.
    pub fn is_unset(&self) -> bool {
        matches!(self.lookup, Lookup::Missing | Lookup::Hidden(Hidden::NoStack))
    }

    /// Whether it is a number with a leading zero, which Pulumi does not send as the decimal.
    pub fn has_two_readings(&self) -> bool {
        matches!(self.wanted, Wanted::Doubtful(_, Doubt::TwoReadings { .. })) && self.is_wrong()
    }

    pub fn problem(&self) -> Option<&Problem> {
        if let Wanted::Impossible(problem) = &self.wanted { Some(problem) } else { None }
    }
}

impl<'s, 'a> Site<'s, 'a> {
    /// Whether the value that should arrive is a secret in clear on some stack.
    pub fn has_masked_value(self) -> bool {
        self.arrivals().filter_map(Arrival::value).any(|value| value.is(Marks::MASKED))
    }

    /// Whether some stack has a value that may be meant just as Pulumi's guess delivers it, so that no binding may be added.
    pub fn may_rely_on_its_guess(self) -> bool {
        self.uses.iter().any(|used| {
            used.arrivals
                .iter()
                .any(|arrival| arrival.has_inner_quotes || used.converted_digits(arrival).is_some())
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

    pub fn arrivals(self) -> impl Iterator<Item = &'s Arrival<'a>> + Clone {
        self.uses.iter().flat_map(|used| &used.arrivals)
    }

    /// Whether a hidden value may be a list or a map here, which a binding would turn into text.
    /// It may not if the key is declared, or is seen to be a scalar.
    pub fn may_read_a_structure(self, project: &Project<'_>) -> bool {
        let address = &self.first.address;
        let is_scalar = |arrival: &Arrival| match arrival.stack.sightings.get(&address.key) {
            Some(sighting) => *sighting != Sighting::Structure,
            None => arrival.lookup.written().is_some_and(|written| written.node.scalar().is_some()),
        };
        self.uses.iter().any(|used| used.position.takes_structures_too())
            && declared(project, address)
                .is_none_or(|declared| declared.need.ty.primitive().is_none())
            && !self.arrivals().any(is_scalar)
    }

    /// The arrivals that pass a test, one for each stack.
    pub fn arrivals_where(self, test: impl Fn(&Arrival<'a>) -> bool) -> Vec<&'s Arrival<'a>> {
        let mut found: Vec<_> = self.arrivals().filter(|arrival| test(arrival)).collect();
        found.sort_by_key(|arrival| arrival.stack.name);
        found.dedup_by_key(|arrival| arrival.stack.name);
        found
    }
}
