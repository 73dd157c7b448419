//! Compares what one input receives before and after a set of edits.

use super::Harm;
use crate::deliver::{Delivery, Fingerprint, Identity, Marks};
use crate::program::Input;
use foldhash::HashSet;

pub(super) struct Comparison {
    pub must_meet_needs: bool,
    pub input: Input,
    /// Whether an older host lost a secret of this receiver before the edits too.
    pub was_garbled: bool,
    /// A structure that many inputs share is compared once. One that is only equal to another is
    /// compared again, since other edits have made it.
    pub seen: HashSet<(Option<Fingerprint>, Fingerprint, Identity)>,
    pub harms: Vec<Harm>,
}

impl Comparison {
    pub fn values(&mut self, before: Option<&Delivery>, wanted: &Delivery, after: &Delivery) {
        let is_unchanged = before == Some(after) && !self.must_meet_needs;
        // Where Pulumi stops with or without the edits, no value is sent.
        let stops_anyway = wanted.is(Marks::FAILED)
            || after.is(Marks::FAILED) && before.is_some_and(|it| it.is(Marks::FAILED));
        if after == wanted || is_unchanged || stops_anyway {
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
            after.identity(),
        )) {
            for (step, after) in after.steps() {
                let (before, wanted) = (before.and_then(|it| it.part(&step)), wanted.part(&step));
                self.input.path.push(step);
                wanted.inspect(|wanted| self.values(before, wanted, after));
                self.input.path.pop();
            }
        }
    }

    pub fn secrecy(&mut self, before: &Delivery, after: &Delivery) {
        if !before.holds(Marks::SECRET)
            || after.is(Marks::SECRET | Marks::FAILED)
            || before.is(Marks::FAILED)
            || self.was_garbled && after.is(Marks::GARBLED)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deliver::parse_json;

    fn of(json: &str) -> Delivery {
        Delivery::from(&parse_json(json).unwrap())
    }

    fn comparison() -> Comparison {
        let input = Input { receiver: 0, path: Vec::new() };
        Comparison {
            must_meet_needs: false,
            was_garbled: false,
            input,
            seen: HashSet::default(),
            harms: Vec::new(),
        }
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
