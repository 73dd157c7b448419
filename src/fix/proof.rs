//! The proof of a set of edits: what Pulumi delivers before and after them, compared.
//!
//! On every stack and supported release, Pulumi must not newly stop, each input must receive what
//! it did before or what it needs, and nothing may lose its secrecy.

use crate::config::{Key, Stack, Step};
use crate::deliver::{Cause, Deliveries, Delivery, Fingerprint, Marks, Release, Stop, deliver};
use crate::infer::{Assumptions, Needs, wanted};
use crate::parallel;
use crate::program::{Input, Program, ReceiverId, ReceiverPart};
use crate::text::shorten;
use foldhash::{HashMap, HashSet};

/// What the edited program is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standard {
    /// Pulumi reads it as it stands, and no input may be worse off.
    Unharmed,
    /// The same, but `render` or `compile` will first give each input what it needs.
    UnharmedOnceRendered,
    /// It is rendered output, so on the current release every need must be met.
    Exact,
}

pub(crate) enum Harm {
    Stops(Stop),
    Changes {
        input: Input,
        before: Option<Delivery>,
        wanted: Delivery,
        after: Delivery,
    },
    LosesSecrecy(Input),
    /// The host's type check sees other types there than before, and we have no schema.
    MayBeRefused(Input),
    /// An alias would strip the key's secrecy if it became a secret.
    Strips(Key),
}

pub(crate) struct Objection<'a> {
    pub stack: &'a Stack<'a>,
    pub release: Release,
    pub harm: Harm,
}

pub(crate) struct Proof<'p, 'a> {
    pub before: &'a Program<'a>,
    pub after: &'p Program<'p>,
    pub assumptions: &'p Assumptions,
    pub standard: Standard,
    /// `Survey::certain`, for the same stacks in the same order.
    pub certain: Option<&'p [Vec<Option<Fingerprint>>]>,
}

impl<'p, 'a: 'p> Proof<'p, 'a> {
    /// Each stack comes as it was before the edits, and as it is after them.
    pub fn objections(&self, stacks: &[(&'a Stack<'a>, &'p Stack<'p>)]) -> Vec<Objection<'a>> {
        let needs = (Needs::new(&self.before.project), Needs::new(&self.after.project));
        let receivers = self.matching_receivers();
        // A program that needs a newer host has never run on an older one.
        let releases = Release::SUPPORTED
            .into_iter()
            .filter(|it| self.before.functions.iter().all(|function| it.has(*function)));
        let runs: Vec<_> = releases
            .flat_map(|release| stacks.iter().enumerate().map(move |it| (release, it)))
            .collect();
        let objections = parallel::map(
            &runs,
            self.before.references.len(),
            |&(release, (index, &(stack, edited)))| {
                if release != Release::CURRENT && self.certain.is_some() && self.after.is_constant()
                {
                    return Vec::new();
                }
                let after = deliver(self.after, edited, release);
                let harms = match self.meets_certain_needs(index, &after, &receivers) {
                    true => Vec::new(),
                    false => self.harms(
                        &deliver(self.before, stack, release),
                        &after,
                        &needs,
                        &receivers,
                    ),
                };
                harms.into_iter().map(|harm| Objection { stack, release, harm }).collect::<Vec<_>>()
            },
        );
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
            seen: HashSet::default(),
            harms: new_stops(&before.stops, &after.stops, receivers),
        };
        for (new, id) in new.iter().zip(receivers) {
            let at = |values: &[Option<Delivery>]| values.get((*id)?)?.clone();
            if let (Some(old), Some(wanted), Some(new), Some(id)) =
                (at(old), at(&expected), new, id)
            {
                comparison.input.receiver = *id;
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

struct Comparison {
    must_meet_needs: bool,
    input: Input,
    /// A structure that many inputs share is compared once.
    seen: HashSet<(Option<Fingerprint>, Fingerprint, Fingerprint)>,
    harms: Vec<Harm>,
}

impl Comparison {
    fn values(&mut self, before: Option<&Delivery>, wanted: &Delivery, after: &Delivery) {
        let is_unchanged =
            before.is_some_and(|it| it == after || it.is(Marks::FAILED) && after.is(Marks::FAILED));
        if after == wanted || is_unchanged && !self.must_meet_needs || wanted.is(Marks::FAILED) {
            return;
        }
        let has_same_parts = after.is_structure()
            && after.type_name() == wanted.type_name()
            && after.parts().count() == wanted.parts().count()
            && after.steps().all(|(step, _)| wanted.part(&step).is_some());
        if !has_same_parts {
            let (before, wanted, after) = (before.cloned(), wanted.clone(), after.clone());
            self.harms.push(Harm::Changes { input: self.input.clone(), before, wanted, after });
        } else if self.seen.insert((
            before.map(Delivery::fingerprint),
            wanted.fingerprint(),
            after.fingerprint(),
        )) {
            for (step, after) in after.steps() {
                let (before, wanted) = (before.and_then(|it| it.part(&step)), wanted.part(&step));
                self.input.path.push(step);
                wanted.inspect(|wanted| self.values(before, wanted, after));
                self.input.path.pop();
            }
        }
    }

    fn secrecy(&mut self, before: &Delivery, after: &Delivery) {
        if !before.holds(Marks::SECRET)
            || after.is(Marks::SECRET | Marks::FAILED)
            || before.is(Marks::FAILED)
        {
            return;
        } else if before.is(Marks::SECRET) || !after.is_structure() {
            return self.harms.push(Harm::LosesSecrecy(self.input.clone()));
        }
        for (step, before) in before.steps().filter(|(_, part)| part.holds(Marks::SECRET)) {
            let after = after.part(&step);
            self.input.path.push(step);
            after.inspect(|after| self.secrecy(before, after));
            self.input.path.pop();
        }
    }
}

impl Objection<'_> {
    pub fn input(&self) -> Option<&Input> {
        match &self.harm {
            Harm::Stops(stop) => stop.input.as_ref(),
            Harm::Changes { input, .. } | Harm::LosesSecrecy(input) | Harm::MayBeRefused(input) => {
                Some(input)
            }
            Harm::Strips(_) => None,
        }
    }

    /// What the edits would do, as a clause that names the input that would suffer.
    pub fn explain(&self, program: &Program<'_>) -> String {
        let mut on = self.stack.name.map_or(String::new(), |name| format!(" on {}", shorten(name)));
        if self.release != Release::CURRENT {
            on += &format!(" under Pulumi {}", self.release);
        }
        let input = self.input().map(|input| program.describe(input)).unwrap_or_default();
        match &self.harm {
            Harm::Stops(stop) if stop.reason.contains(&input) => {
                format!("Pulumi would stop{on}: {}", stop.reason)
            }
            Harm::Stops(stop) => format!("Pulumi would stop at {input}{on}: {}", stop.reason),
            Harm::Changes { before: Some(before), wanted, after, .. } if before == wanted => {
                let change = match (before.show(), after.show()) {
                    (before, after) if before == after => {
                        "in a way that cannot be checked".to_owned()
                    }
                    (before, after) => format!("from {before} to {after}"),
                };
                format!("{input} would change {change}{on}")
            }
            Harm::Changes { wanted, after, .. } => {
                format!(
                    "{input} would receive {}{on}, and it needs {}",
                    after.describe(),
                    wanted.show()
                )
            }
            Harm::LosesSecrecy(_) => format!("{input} would no longer be secret{on}"),
            Harm::MayBeRefused(_) => {
                format!(
                    "Pulumi's type check may then refuse {input}{on}, since it looks at every item of the list"
                )
            }
            Harm::Strips(key) => {
                format!(
                    "`{}` would lose its secrecy if it became a secret",
                    shorten(key.short(program.project.name))
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deliver::parse_json;

    fn of(json: &str) -> Delivery {
        Delivery::from(&parse_json(json).unwrap())
    }

    fn comparison() -> Comparison {
        let input = Input { receiver: 0, path: Vec::new() };
        Comparison { must_meet_needs: false, input, seen: HashSet::default(), harms: Vec::new() }
    }

    #[test]
    fn each_input_must_stay_as_it_was_or_become_what_it_needs() {
        let (before, wanted) = (of("[1.3, 4, 5]"), of(r#"["1.30", "4", 5]"#));
        for (after, harmed) in [
            (r#"["1.30", "4", 5]"#, 0),
            (r#"["1.30", 4, 5]"#, 0),
            (r#"["1.3", "4", 5]"#, 1),
            (r#"["1.3", "4", "5"]"#, 2),
            ("[1.3, 4]", 1),
        ] {
            let mut comparison = comparison();
            comparison.values(Some(&before), &wanted, &of(after));
            assert_eq!(comparison.harms.len(), harmed, "{after}");
        }
    }

    #[test]
    fn secrecy_may_spread_and_never_shrink() {
        let part = Delivery::list([of("1").marked(Marks::SECRET), of("2")].into());
        let (whole, none) = (of("[1, 2]").marked(Marks::SECRET), of("[1, 2]"));
        for (before, after, harmed) in
            [(&part, &whole, 0), (&none, &part, 0), (&whole, &part, 1), (&part, &none, 1)]
        {
            let mut comparison = comparison();
            comparison.secrecy(before, after);
            assert_eq!(comparison.harms.len(), harmed);
        }
    }
}
