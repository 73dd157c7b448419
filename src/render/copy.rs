//! Copies: where readers of one variable need different things, a reader gets a value of its own.

use super::checks::Inlined;
use super::plan::secret_if;
use crate::bind::{Change, Replacement, assemble};
use crate::config::{Hidden, Step};
use crate::deliver::{Content, Delivery, Marks};
use crate::fix::Objection;
use crate::infer::{Relay, Survey, Use};
use crate::program::{Program, ReceiverId};
use crate::yaml::Value;
use foldhash::HashSet;

/// A value that is longer than this is not copied to a reader.
const MAX_COPY: u64 = 1 << 20;

pub(super) struct Copies<'a> {
    pub changes: Vec<Change<'a>>,
    pub inlined: Vec<Inlined>,
}

impl<'a> Copies<'a> {
    /// A copy may hold any key that a variable reads, so the guard checks them all at the first copy.
    fn new(survey: &Survey<'a>, changes: Vec<Change<'a>>) -> Self {
        let is_visible = |used: &&Use| {
            used.origin.in_variable
                && used.arrivals.iter().all(|it| it.lookup.hidden() != Some(Hidden::Environment))
        };
        let inlined = match changes.first() {
            Some(Change::Replace(first, _)) => {
                let uses = survey.uses.iter().filter(is_visible);
                uses.map(|used| Inlined { is_text: true, ..Inlined::of(used, first) }).collect()
            }
            _ => Vec::new(),
        };
        Self { changes, inlined }
    }
}

/// For the readers on the way to an input that would suffer from an edit in their variable.
pub(super) fn for_harmed<'a>(survey: &Survey<'a>, objections: &[Objection<'_>]) -> Copies<'a> {
    let mut harmed: HashSet<(ReceiverId, &[Step])> = HashSet::default();
    for input in objections.iter().filter_map(Objection::input) {
        let paths = (0..=input.path.len()).filter_map(|end| input.path.get(..end));
        harmed.extend(paths.map(|path| (input.receiver, path)));
    }
    let relays =
        survey.relays.iter().filter(|it| harmed.contains(&(it.input.receiver, &it.input.path[..])));
    Copies::new(survey, relays.filter_map(|it| copy(survey.program, it, &it.wanted)).collect())
}

/// For every reader that its variable, left as it is, would give a wrong value.
pub(super) fn for_wrong<'a>(survey: &Survey<'a>) -> Copies<'a> {
    let wrong =
        survey.relays.iter().filter(|it| it.wanted != it.sent && it.wanted.size() <= MAX_COPY);
    let changes =
        wrong.filter_map(|it| copy(survey.program, it, &only_changes(&it.wanted, &it.sent)));
    Copies::new(survey, changes.collect())
}

/// Marks the parts that are right already, so that they are still read from the variable.
fn only_changes(wanted: &Delivery, sent: &Delivery) -> Delivery {
    let part = |step: Step, part: &Delivery| {
        sent.part(&step).map_or_else(|| part.clone(), |sent| only_changes(part, sent))
    };
    match wanted.content() {
        _ if wanted == sent => wanted.clone().marked(Marks::TENTATIVE),
        Content::List(_) => {
            Delivery::list(wanted.steps().map(|(step, it)| part(step, it)).collect())
        }
        Content::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(name, it)| (name.clone(), part(Step::Field(name.clone()), it)));
            Delivery::map(entries.collect())
        }
        _ => wanted.clone(),
    }
}

fn copy<'a>(program: &'a Program<'a>, relay: &Relay, value: &Delivery) -> Option<Change<'a>> {
    let reference = program.references.get(relay.reference).filter(|_| value.size() <= MAX_COPY)?;
    let replacement = if reference.whole {
        let root = Step::Field(reference.name.clone());
        let mut path = std::iter::once(root).chain(reference.path.iter().cloned()).collect();
        Replacement::Expression(assemble(value, &mut path)?)
    } else {
        Replacement::Inline(Value::string(
            value.text().filter(|it| !it.is_empty() && !value.is(Marks::TENTATIVE))?,
        ))
    };
    let was_secret = relay.wanted.holds(Marks::SECRET) || relay.sent.holds(Marks::SECRET);
    Some(Change::Replace(reference, secret_if(was_secret, reference, replacement)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deliver::parse_json;

    #[test]
    fn only_the_parts_that_differ_are_copied() {
        let [wanted, sent] = [r#"{"a": "1", "b": [2, "3"]}"#, r#"{"a": "1", "b": [2, 3]}"#]
            .map(|json| Delivery::from(&parse_json(json).unwrap()));
        let copy = only_changes(&wanted, &sent);
        let is_still_read =
            |whole: &Delivery| whole.parts().map(|it| it.is(Marks::TENTATIVE)).collect::<Vec<_>>();
        assert_eq!(copy, wanted);
        assert_eq!(is_still_read(&copy), [true, false]);
        assert_eq!(is_still_read(copy.part(&Step::Field("b".into())).unwrap()), [true, false]);
    }
}
