//! The proof of a set of edits: what Pulumi delivers before and after them, compared.
//!
//! On every stack and supported release, Pulumi must not newly stop, each input must receive what
//! it did before or what it needs, and nothing may lose its secrecy.

use super::compare::Comparison;
use super::{Harm, Objection};
use crate::config::{Key, Shape, Stack, Step};
use crate::deliver::{Cause, Deliveries, Delivery, Fingerprint, Marks, Release, Stop, deliver};
use crate::infer::{Assumptions, Needs, wanted};
use crate::parallel;
use crate::program::{Input, Program, ReceiverId, ReceiverPart};
use foldhash::{HashMap, HashSet};

/// What the edited program is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standard {
    /// Pulumi must not stop for anything new, other than a key that has no value.
    Runs,
    /// Pulumi reads it as it stands, and no input may be worse off.
    Unharmed,
    /// The same, but `render` or `compile` will first give each input what it needs.
    UnharmedOnceRendered,
    /// It is rendered output, so on the current release every need must be met.
    Exact,
}

impl Standard {
    /// For edits to the files that people keep.
    pub fn for_source(shape: Shape) -> Self {
        match shape {
            Shape::Hooked | Shape::Rendered => Self::UnharmedOnceRendered,
            Shape::Plain | Shape::Component | Shape::Foreign => Self::Unharmed,
        }
    }
}

/// The releases on which the edited program must pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Releases {
    Supported,
    Current,
}

pub(crate) struct Proof<'p, 'a> {
    pub before: &'a Program<'a>,
    pub after: &'p Program<'p>,
    pub assumptions: &'p Assumptions,
    pub standard: Standard,
    pub releases: Releases,
    /// `Survey::certain`, for the same stacks in the same order.
    pub certain: Option<&'p [Vec<Option<Fingerprint>>]>,
}

/// One stack on one release.
struct Run<'p, 'a> {
    release: Release,
    /// The stack's place in `Proof::certain`.
    index: usize,
    before: &'a Stack<'a>,
    after: &'p Stack<'p>,
}

impl<'p, 'a: 'p> Proof<'p, 'a> {
    /// Each stack comes as it was before the edits, and as it is after them.
    pub fn objections(&self, stacks: &[(&'a Stack<'a>, &'p Stack<'p>)]) -> Vec<Objection<'a>> {
        let before = stacks.iter().map(|(before, _)| *before);
        let needs = (Needs::on(&self.before.project, before), Needs::new(&self.after.project));
        let receivers = self.matching_receivers();
        let mut runs = Vec::new();
        for release in self.releases() {
            let of_stack = |(index, &(before, after))| Run { release, index, before, after };
            runs.extend(stacks.iter().enumerate().map(of_stack));
        }
        let weight = self.before.references.len();
        let objections =
            parallel::map(&runs, weight, |run| self.objections_on(run, &needs, &receivers));
        let mut objections: Vec<Objection> = objections.into_iter().flatten().collect();
        for (key, (stack, _)) in self.newly_stripped().into_iter().zip(stacks.iter().cycle()) {
            objections.push(Objection {
                stack,
                release: Release::CURRENT,
                harm: Harm::Strips(key),
            });
        }
        objections
    }

    /// A program that needs a newer host has never run on an older one.
    fn releases(&self) -> Vec<Release> {
        if self.releases == Releases::Current || self.certain.is_some() && self.after.is_constant()
        {
            return vec![Release::CURRENT];
        }
        let runs_it = |release: &Release| self.before.functions.iter().all(|it| release.has(*it));
        Release::supported_by(&self.before.project).into_iter().filter(runs_it).collect()
    }

    fn objections_on(
        &self,
        run: &Run<'p, 'a>,
        needs: &(Needs<'a>, Needs<'p>),
        receivers: &[Option<ReceiverId>],
    ) -> Vec<Objection<'a>> {
        let Run { release, before: stack, .. } = *run;
        let after = deliver(self.after, run.after, release);
        if self.meets_certain_needs(run.index, &after, receivers) {
            return Vec::new();
        }
        let harms = self.harms(&deliver(self.before, stack, release), &after, needs, receivers);
        harms.into_iter().map(|harm| Objection { stack, release, harm }).collect()
    }

    /// Where the survey knows what every input needs and each one receives that, there is no need
    /// to ask what they received before.
    fn meets_certain_needs(
        &self,
        stack: usize,
        after: &Deliveries<'_>,
        receivers: &[Option<ReceiverId>],
    ) -> bool {
        let Some(wanted) = self.certain.and_then(|it| it.get(stack)) else { return false };
        let is_met = |(new, id): (&Option<Delivery>, &Option<ReceiverId>)| {
            id.is_none_or(|id| wanted.get(id) == Some(&new.as_ref().map(Delivery::fingerprint)))
        };
        after.stops.is_empty()
            && after.ambiguities.is_empty()
            && after.received.iter().zip(receivers).all(is_met)
    }

    /// For each receiver of the edited program, the one that it was before.
    fn matching_receivers(&self) -> Vec<Option<ReceiverId>> {
        let before: HashMap<_, ReceiverId> = (self.before.receivers.iter().zip(0..))
            .filter(|(it, _)| !matches!(it.part, ReceiverPart::Label(_)))
            .map(|(it, id)| ((it.owner, &it.part), id))
            .collect();
        self.after.receivers.iter().map(|it| before.get(&(it.owner, &it.part)).copied()).collect()
    }

    fn harms(
        &self,
        before: &Deliveries<'a>,
        after: &Deliveries<'p>,
        (needs, edited_needs): &(Needs<'a>, Needs<'p>),
        receivers: &[Option<ReceiverId>],
    ) -> Vec<Harm> {
        if self.standard == Standard::Runs {
            let mut stops = new_stops(&before.stops, &after.stops, receivers);
            stops.retain(|harm| !matches!(harm, Harm::Stops(stop) if stop.cause == Cause::Missing));
            return stops;
        }
        let is_current = before.config.release == Release::CURRENT;
        let expected = wanted(before, needs, self.assumptions);
        let cannot_run = || expected.iter().flatten().any(|it| it.holds(Marks::FAILED));
        if self.standard == Standard::Exact && !is_current && cannot_run() {
            return Vec::new();
        }
        let rendered = (self.standard == Standard::UnharmedOnceRendered).then(|| {
            let none = Assumptions::default();
            (wanted(before, needs, &none), wanted(after, edited_needs, &none))
        });
        let (old, new) =
            rendered.as_ref().map_or((&before.received, &after.received), |(old, new)| (old, new));
        let mut comparison = Comparison {
            must_meet_needs: self.standard == Standard::Exact && is_current,
            input: Input { receiver: 0, path: Vec::new() },
            was_garbled: false,
            seen: HashSet::default(),
            harms: new_stops(&before.stops, &after.stops, receivers),
        };
        for (new, id) in new.iter().zip(receivers) {
            let at = |values: &[Option<Delivery>]| values.get((*id)?)?.clone();
            if let (Some(old), Some(wanted), Some(new), Some(id)) =
                (at(old), at(&expected), new, id)
            {
                comparison.input.receiver = *id;
                comparison.was_garbled = old.holds(Marks::GARBLED);
                comparison.values(Some(&old), &wanted, new);
                comparison.secrecy(&old, new);
                if old != *new {
                    comparison.secrecy(&wanted, new);
                }
            }
        }
        let mut harms = with_causes(comparison.harms);
        if self.standard != Standard::Exact
            || !self.before.references.iter().any(|it| it.is_placeholder())
        {
            harms.extend(new_ambiguities(before, after, receivers));
        }
        harms
    }

    fn newly_stripped(&self) -> Vec<Key> {
        let keys = |program: &Program<'_>| -> HashSet<Key> {
            let references = program.stripping_references();
            references.into_iter().filter_map(|it| Some(program.alias(it)?.key)).collect()
        };
        keys(self.after).difference(&keys(self.before)).cloned().collect()
    }
}

fn in_old_program(input: &Input, receivers: &[Option<ReceiverId>]) -> Option<Input> {
    Some(Input { receiver: (*receivers.get(input.receiver)?)?, path: input.path.clone() })
}

/// A stack that stops already is still compared, so that it works once that is mended.
fn new_stops(before: &[Stop], after: &[Stop], receivers: &[Option<ReceiverId>]) -> Vec<Harm> {
    let mut allowed: HashMap<_, isize> = HashMap::default();
    for stop in before {
        // A missing key stays one cause, however many references or aliases read it.
        let times = if stop.cause == Cause::Missing { after.len() as isize } else { 1 };
        *allowed.entry((stop.cause, &stop.key)).or_default() += times;
    }
    for stop in after {
        *allowed.entry((stop.cause, &stop.key)).or_default() -= 1;
    }
    let reasons: HashSet<&str> = before.iter().map(|it| it.reason.as_str()).collect();
    let more =
        after.iter().filter(|it| allowed.get(&(it.cause, &it.key)).is_some_and(|left| *left < 0));
    let (old, new): (Vec<&Stop>, Vec<&Stop>) =
        more.partition(|it| reasons.contains(it.reason.as_str()));
    let harm = |stop: &Stop| {
        let input = stop.input.as_ref().and_then(|it| in_old_program(it, receivers));
        Harm::Stops(Stop { input, ..stop.clone() })
    };
    if new.is_empty() { old } else { new }.into_iter().map(harm).collect()
}

/// An input that can no longer be computed is the place of a stop, which says why.
fn with_causes(mut harms: Vec<Harm>) -> Vec<Harm> {
    let Some(Harm::Stops(cause)) = harms.first() else { return harms };
    let cause = cause.clone();
    for harm in &mut harms {
        if let Harm::Changes { input, after, .. } = harm
            && after.is(Marks::FAILED)
        {
            *harm = Harm::Stops(Stop { input: Some(input.clone()), ..cause.clone() });
        }
    }
    harms
}

fn new_ambiguities(
    before: &Deliveries<'_>,
    after: &Deliveries<'_>,
    receivers: &[Option<ReceiverId>],
) -> Vec<Harm> {
    let known: HashSet<(ReceiverId, &[Step], Fingerprint)> = before
        .ambiguities
        .iter()
        .map(|it| (it.input.receiver, &it.input.path[..], it.types))
        .collect();
    let new = after.ambiguities.iter().filter_map(|it| {
        in_old_program(&it.input, receivers)
            .filter(|input| !known.contains(&(input.receiver, &input.path[..], it.types)))
    });
    new.map(Harm::MayBeRefused).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kinds of harm in changing the outputs of a program whose `k` is `"1.10"`.
    fn harms(before: &str, after: &str) -> Vec<&'static str> {
        let head = "configuration: {text: {name: k, type: String}}";
        let [before, after] = [before, after]
            .map(|outputs| Program::sample(&format!("{head}\noutputs: {outputs}"), "k: '1.10'"));
        let assumptions = &Assumptions::default();
        let proof = Proof {
            before,
            after,
            assumptions,
            standard: Standard::Unharmed,
            releases: Releases::Supported,
            certain: None,
        };
        let objections = proof.objections(&[(&before.project.stacks[0], &after.project.stacks[0])]);
        let current = objections.iter().filter(|it| it.release == Release::CURRENT);
        let mut kinds: Vec<_> = current
            .map(|it| match it.harm {
                Harm::Stops(_) => "stops",
                Harm::Changes { .. } => "changes",
                _ => "other",
            })
            .collect();
        kinds.dedup();
        kinds
    }

    #[test]
    fn an_input_may_change_only_to_what_it_needs() {
        assert_eq!(harms("{tags: {a: '${k}'}}", "{tags: {a: '${text}'}}"), [""; 0]);
        assert_eq!(harms("{tags: {a: '${k}'}}", "{tags: {a: '1.1'}}"), ["changes"]);
        assert_eq!(harms("{free: '${k}'}", "{free: '${text}'}"), ["changes"]);
    }

    #[test]
    fn pulumi_must_not_newly_stop() {
        assert_eq!(harms("{free: '${k}'}", "{free: '${gone}'}"), ["stops"]);
        assert_eq!(harms("{free: '${gone}'}", "{free: '${gone}'}"), [""; 0]);
    }
}
