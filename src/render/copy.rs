//! Copies: where readers of one variable need different things, a reader gets a value of its own.

use super::plan::secret_if;
use crate::bind::{Change, Replacement, assemble};
use crate::config::Step;
use crate::deliver::{Content, Delivery, Marks};
use crate::fix::Objection;
use crate::infer::Relay;
use crate::program::{Program, ReceiverId};
use crate::yaml::Value;
use foldhash::HashSet;

/// A value that is longer than this is not copied to a reader.
const MAX_COPY: u64 = 1 << 20;

/// For the readers on the way to an input that would suffer from an edit in their variable.
pub(super) fn for_harmed<'a>(
    program: &'a Program<'a>,
    relays: &[Relay],
    objections: &[Objection<'_>],
) -> Vec<Change<'a>> {
    let mut harmed: HashSet<(ReceiverId, &[Step])> = HashSet::default();
    for input in objections.iter().filter_map(Objection::input) {
        let paths = (0..=input.path.len()).filter_map(|end| input.path.get(..end));
        harmed.extend(paths.map(|path| (input.receiver, path)));
    }
    let relays =
        relays.iter().filter(|it| harmed.contains(&(it.input.receiver, &it.input.path[..])));
    relays.filter_map(|it| copy(program, it, &it.wanted)).collect()
}

/// For every reader that its variable, left as it is, would give a wrong value.
pub(super) fn for_wrong<'a>(program: &'a Program<'a>, relays: &[Relay]) -> Vec<Change<'a>> {
    let wrong = relays.iter().filter(|it| it.wanted != it.sent && it.wanted.size() <= MAX_COPY);
    wrong.filter_map(|it| copy(program, it, &only_changes(&it.wanted, &it.sent))).collect()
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
