//! Compares what one input receives before and after a set of edits.

use super::ViolationKind;
use crate::config::Step;
use crate::eval::{DeliveredValue, Fingerprint, Identity, Marks};
use crate::program::{Input, InputGroupId};
use foldhash::HashSet;

#[derive(Default)]
pub(super) struct InputChecker {
    /// Whether an input must receive what is meant, and may not stay as it was.
    must_be_as_intended: bool,
    /// Whether an input may go on failing. This is for a release on which the stack never ran.
    may_keep_failing: bool,
    /// The place that is being compared.
    input_group: Option<InputGroupId>,
    path: Vec<Step>,
    /// Whether an older host lost a secret of this receiver before the edits too.
    was_garbled: bool,
    /// A structure that many inputs share is compared once. One that is only equal to another is
    /// compared again, since other edits have made it.
    seen: HashSet<(Option<Fingerprint>, Fingerprint, Identity)>,
    pub violations: Vec<ViolationKind>,
}

impl InputChecker {
    pub fn new(must_be_as_intended: bool) -> Self {
        Self { must_be_as_intended, ..Self::default() }
    }

    pub fn allowing_old_failures(self, may_keep_failing: bool) -> Self {
        Self { may_keep_failing, ..self }
    }

    /// `after` is `None` when Pulumi no longer reaches the receiver.
    pub fn check_group(
        &mut self,
        id: InputGroupId,
        before: &DeliveredValue,
        intended: &DeliveredValue,
        after: Option<&DeliveredValue>,
    ) {
        (self.input_group, self.was_garbled) = (Some(id), before.holds(Marks::GARBLED));
        let Some(after) = after else { return self.report(ViolationKind::InputLost) };
        self.check_value(Some(before), intended, after);
        self.check_secrecy(before, after);
        if before != after {
            self.check_secrecy(intended, after);
        }
    }

    /// The same for an edit that may change the value, and must keep it as secret as it was.
    pub fn check_group_secrecy(
        &mut self,
        id: InputGroupId,
        before: &DeliveredValue,
        after: &DeliveredValue,
    ) {
        (self.input_group, self.was_garbled) = (Some(id), before.holds(Marks::GARBLED));
        self.check_secrecy(before, after);
    }

    fn report(&mut self, kind: impl FnOnce(Input) -> ViolationKind) {
        let input =
            self.input_group.map(|input_group| Input { input_group, path: self.path.clone() });
        self.violations.extend(input.map(kind));
    }

    fn check_value(
        &mut self,
        before: Option<&DeliveredValue>,
        intended: &DeliveredValue,
        after: &DeliveredValue,
    ) {
        if self.may_keep_failing
            && after.is(Marks::FAILED)
            && before.is_some_and(|before| before.is(Marks::FAILED))
        {
            return;
        }
        let is_unchanged = before == Some(after) && !self.must_be_as_intended;

        // `==` takes a large structure by its fingerprint, and here its parts are compared too.
        if (after == intended || is_unchanged) && !after.is_large_structure() {
            return;
        }
        let has_same_parts = after.is_structure()
            && after.type_name() == intended.type_name()
            && after.parts().count() == intended.parts().count()
            && after.steps().all(|(step, _)| intended.part(&step).is_some());
        if !has_same_parts {
            if !is_unchanged && after != intended {
                let (before, intended, after) = (before.cloned(), intended.clone(), after.clone());
                self.report(|input| ViolationKind::Changes { input, before, intended, after });
            }
        } else if self.seen.insert((
            before.map(DeliveredValue::fingerprint),
            intended.fingerprint(),
            after.identity(),
        )) {
            for (step, after) in after.steps() {
                let (before, intended) =
                    (before.and_then(|value| value.part(&step)), intended.part(&step));
                self.path.push(step);
                intended.inspect(|intended| self.check_value(before, intended, after));
                self.path.pop();
            }
        }
    }

    fn check_secrecy(&mut self, before: &DeliveredValue, after: &DeliveredValue) {
        if !before.holds(Marks::SECRET)
            || after.is(Marks::SECRET | Marks::FAILED)
            || before.is(Marks::FAILED)
            || self.was_garbled && after.is(Marks::GARBLED)
        {
            return;
        } else if before.is(Marks::SECRET) || !after.is_structure() {
            return self.report(ViolationKind::LosesSecrecy);
        }
        for (step, before) in before.steps().filter(|(_, part)| part.holds(Marks::SECRET)) {
            let after = after.part(&step);
            self.path.push(step);
            after.inspect(|after| self.check_secrecy(before, after));
            self.path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_json;

    fn json(text: &str) -> DeliveredValue {
        DeliveredValue::from(&parse_json(text).unwrap())
    }

    fn checker() -> InputChecker {
        let input_group =
            crate::program::Program::sample("outputs: {a: 1}", "").input_groups.all().first();
        InputChecker { input_group, ..InputChecker::default() }
    }

    #[test]
    fn each_input_must_keep_its_value_or_get_the_intended_one() {
        let (before, intended) = (json("[1.3, 4, 5]"), json(r#"["1.30", "4", 5]"#));
        for (after, violations) in [
            (r#"["1.30", "4", 5]"#, 0),
            (r#"["1.30", 4, 5]"#, 0),
            (r#"["1.3", "4", 5]"#, 1),
            (r#"["1.3", "4", "5"]"#, 2),
            ("[1.3, 4]", 1),
        ] {
            let mut checker = checker();
            checker.check_value(Some(&before), &intended, &json(after));
            assert_eq!(checker.violations.len(), violations, "{after}");
        }
    }

    #[test]
    fn secrecy_may_spread_and_never_shrink() {
        let part = DeliveredValue::list([json("1").marked(Marks::SECRET), json("2")].into());
        let (whole, none) = (json("[1, 2]").marked(Marks::SECRET), json("[1, 2]"));
        for (before, after, violations) in
            [(&part, &whole, 0), (&none, &part, 0), (&whole, &part, 1), (&part, &none, 1)]
        {
            let mut checker = checker();
            checker.check_secrecy(before, after);
            assert_eq!(checker.violations.len(), violations);
        }
    }
}
