//! Proposals: edits that might mend a finding, with what they take for granted.

use crate::bind::{Change, OTHER_SHAPES, Replacement};
use crate::config::{Key, Lookup, Origin, Primitive, Written};
use crate::deliver::{Access, Functions, Marks, Release};
use crate::infer::{Arrival, Doubt, ScalarId, Site, Survey, Use, UseId, Wanted, is_respelled};

use crate::program::Reference;

/// What a fix does to one deployed value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    pub stacks: String,
    pub before: String,
    pub after: String,
}

/// Proposals are proven stage by stage, since each has its own standard.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    /// It brings a binding back in line with its key. What the binding gave before says nothing.
    Upkeep,
    #[default]
    Mends,
    /// It guards against values that the key may get later, and so must hold for any.
    Precautions,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Upkeep, Self::Mends, Self::Precautions];
}

#[derive(Clone, Default)]
pub(crate) struct Proposal<'a> {
    pub changes: Vec<Change<'a>>,
    /// Changes that keep other readers as they are. They give way to any real change.
    pub upkeep: Vec<Change<'a>>,
    pub key: Option<Key>,
    /// The uses that it is made for, each with the way in which it then reads its value.
    pub serves: Vec<(UseId, Access)>,
    /// A scalar that it takes for text wherever nothing says what is needed.
    pub takes_for_text: Option<ScalarId>,
    /// Whether the evidence for the need is not enough, or the value has two readings.
    pub is_guess: bool,
    pub stage: Stage,
    /// Scalars that other proposals must quote for this one to be right.
    pub once_quoted: Vec<Written<'a>>,
    /// Replaces the finding's help once the proposal is proven.
    pub advice: Option<String>,
    pub effects: Vec<Effect>,
}

impl<'a> Proposal<'a> {
    fn for_site(site: Site<'_, 'a>, access: Access, changes: Vec<Change<'a>>) -> Self {
        let has_two_readings =
            |it: &Wanted| matches!(it, Wanted::Doubtful(_, Doubt::TwoReadings { .. }));
        Self {
            changes,
            key: Some(site.first.address.key.clone()),
            serves: site.uses.iter().map(|used| (used.id, access)).collect(),
            is_guess: site.arrivals().any(|it| has_two_readings(&it.wanted)),
            effects: effects(site),
            ..Self::default()
        }
    }

    /// Binds the key at the site. That is its origin, or a reader that can read the key itself.
    pub(super) fn bind(site: Site<'_, 'a>, access: Access) -> Option<Self> {
        let is_direct = |used: &Use| used.reader.is_some_and(|reader| reader.is_direct);
        if !site.is_at_origin() && !site.uses.iter().all(is_direct) {
            return None;
        }
        let change = Change::Replace(
            site.reference(),
            Replacement::Bind(site.first.address.clone(), access),
        );
        Some(Self {
            once_quoted: respelled(site, access),
            ..Self::for_site(site, access, vec![change])
        })
    }

    /// Binds the key in the variable that the site reads, which other readers will notice.
    pub(super) fn bind_in_variable(site: Site<'_, 'a>, access: Access) -> Option<Self> {
        let used = site.first;
        let change = Change::Replace(used.origin, Replacement::Bind(used.address.clone(), access));
        (!site.is_at_origin() && !used.goes_deeper()).then(|| Self {
            once_quoted: respelled(site, access),
            ..Self::for_site(site, access, vec![change])
        })
    }

    /// Makes text of the value at each reader, where Pulumi prints it as it is written.
    pub(super) fn text_at_readers(site: Site<'_, 'a>) -> Option<Self> {
        let mut functions = Functions::new(Release::CURRENT);
        let mut changes = Vec::new();
        for used in site.uses {
            let need =
                used.need().filter(|need| used.primitive(need.ty) == Some(Primitive::String));
            let reader = used.reader.filter(|_| need.is_some())?.reference;
            let prints_right = |it: &Arrival| {
                it.value()
                    .is_none_or(|value| *value == functions.text(std::slice::from_ref(&it.sent)))
            };
            if !used.arrivals.iter().all(prints_right) {
                return None;
            }
            changes.extend(reader.whole.then_some(Change::Replace(reader, Replacement::AsText)));
        }
        (!changes.is_empty()).then(|| Self::for_site(site, Access::AsText, changes))
    }

    /// Puts the reference's scalar inside `fn::secret`.
    pub(super) fn conceal(reference: &'a Reference<'a>, key: &Key) -> Option<Self> {
        let itself = Replacement::Text(reference.text().to_owned());
        let proposal = Self {
            changes: vec![Change::Replace(reference, Replacement::Secret(Box::new(itself)))],
            key: Some(key.clone()),
            ..Self::default()
        };
        reference
            .slot
            .is_evaluated()
            .then(|| proposal.advising("`pyamlfix fix` puts it inside `fn::secret`"))
    }

    /// For a reader whose variable is secret for another of its entries. `None` unless it binds one reference.
    pub(super) fn keeping_secrecy(mut self) -> Option<Self> {
        let [Change::Replace(_, replacement)] = &mut self.changes[..] else { return None };
        *replacement = Replacement::SecretLike(Box::new(replacement.clone()));
        Some(self)
    }

    pub(super) fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub(super) fn guessing(self) -> Self {
        Self { is_guess: true, ..self }
    }

    /// Sends the other readers of the site's variable to the key itself, so that they stay as they are.
    pub(super) fn sparing(self, site: Site<'_, 'a>, survey: &Survey<'a>) -> Self {
        let others = survey.readers_of(site.first.origin).filter(|_| site.is_at_origin());
        let upkeep = others.filter(|used| used.reader.is_some_and(|it| it.is_direct)).map(|used| {
            Change::Replace(used.site, Replacement::Bind(used.address.clone(), used.access()))
        });
        Self { upkeep: upkeep.collect(), ..self }
    }
}

/// An alias gives the text that the CLI has, so the file must keep the CLI from respelling it.
fn respelled<'a>(site: Site<'_, 'a>, access: Access) -> Vec<Written<'a>> {
    let arrivals = site
        .arrivals_where(|it| access == Access::Alias(Primitive::String) && it.value().is_some());
    let written = arrivals.into_iter().filter_map(|it| it.lookup.written());
    written.filter(|it| is_respelled(it) && it.origin != Origin::Host).cloned().collect()
}

fn effects(site: Site<'_, '_>) -> Vec<Effect> {
    let effects = site.arrivals_where(|_| true).into_iter().filter_map(|arrival| {
        let (before, after) = match (arrival.value(), &arrival.lookup) {
            (Some(wanted), _) if site.is_placeholder() => {
                ("the placeholder's own text".to_owned(), wanted.show())
            }
            // Such as a number beside a secret in one structure. It stays as secret as it was.
            (Some(wanted), _) if arrival.is_wrong() && arrival.sent.is(Marks::SECRET) => {
                (arrival.sent.describe(), format!("a secret {}", wanted.type_name()))
            }
            (Some(wanted), _) if arrival.is_wrong() => (arrival.sent.show(), wanted.show()),
            (_, Lookup::Hidden(hidden)) => (
                format!("[{}]", hidden.name()),
                "exactly as stored, any quotes included".to_owned(),
            ),
            _ => return None,
        };
        Some(Effect { stacks: arrival.stack.label().to_owned(), before, after })
    });
    effects.collect()
}

pub(super) const WITHOUT_INNER_QUOTES: &str =
    "take the inner quotes off this key's value on every stack, then run `pyamlfix fix`";

pub(super) fn cannot_bind(why: &str) -> String {
    format!("it cannot be bound, since {why}; {OTHER_SHAPES}")
}
