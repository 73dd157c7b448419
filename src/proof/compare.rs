//! Checks each input's value after an edit against its old value and its intended value.
//!
//! This is a three-way check, unlike `eval::find_differences`. If `[1.3, 4]` was sent and `["1.30",
//! "4"]` is intended, then `["1.30", 4]` passes although it equals neither, because each item
//! matches one of the two. The same holds for the parts of the JSON text that `fn::toJSON` writes.

use super::ViolationKind;
use crate::config::Step;
use crate::eval::{DeliveredValue, Fingerprint, Identity, Marks};
use crate::program::{Input, InputGroupId};
use foldhash::HashSet;

/// Walks the values of input groups, and collects violations.
#[derive(Default)]
pub(super) struct InputChecker {
    /// True if only the intended value passes. Otherwise the old value passes too.
    must_be_as_intended: bool,
    /// True if an input that failed before may still fail, as on a release where the stack never
    /// deployed.
    may_keep_failing: bool,
    /// The input group being checked. `path` is the current position inside it.
    input_group: Option<InputGroupId>,
    path: Vec<Step>,
    /// True if, even before the edit, an older language host garbled a secret in this input group.
    was_garbled: bool,
    /// The structures already checked, so that one shared by many inputs is checked once. A
    /// separate but equal structure is checked again, since a different edit produced it.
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

    /// Checks the values and the secrecy of one input group. `after` is `None` if Pulumi no longer
    /// sends the group.
    pub fn check_group(
        &mut self,
        id: InputGroupId,
        before: &DeliveredValue,
        intended: &DeliveredValue,
        after: Option<&DeliveredValue>,
    ) {
        (self.input_group, self.was_garbled) = (Some(id), before.contains_mark(Marks::LOST_SECRET));
        let Some(after) = after else { return self.report(ViolationKind::InputLost) };
        self.check_value(Some(before), intended, after);
        self.check_secrecy(before, after);
        if before != after {
            self.check_secrecy(intended, after);
        }
    }

    /// Checks only the secrecy of one input group, for an edit that may change its values.
    pub fn check_group_secrecy(
        &mut self,
        id: InputGroupId,
        before: &DeliveredValue,
        after: &DeliveredValue,
    ) {
        (self.input_group, self.was_garbled) = (Some(id), before.contains_mark(Marks::LOST_SECRET));
        self.check_secrecy(before, after);
    }

    /// Records a violation at the current position.
    fn report(&mut self, kind: impl FnOnce(Input) -> ViolationKind) {
        let input =
            self.input_group.map(|input_group| Input { input_group, path: self.path.clone() });
        self.violations.extend(input.map(kind));
    }

    /// Reports each innermost part of `after` that is neither intended nor, where that is allowed,
    /// unchanged.
    fn check_value(
        &mut self,
        before: Option<&DeliveredValue>,
        intended: &DeliveredValue,
        after: &DeliveredValue,
    ) {
        if self.may_keep_failing
            && after.has_mark(Marks::FAILED)
            && before.is_some_and(|before| before.has_mark(Marks::FAILED))
        {
            return;
        }
        let is_unchanged = before == Some(after) && !self.must_be_as_intended;

        // `==` compares large structures only by fingerprint, so their parts are checked as well.
        if (after == intended || is_unchanged) && !after.is_large_structure() {
            return;
        }
        let has_same_parts = after.is_structure()
            && after.type_name() == intended.type_name()
            && after.parts().count() == intended.parts().count()
            && after.parts_with_steps().all(|(step, _)| intended.part(&step).is_some());
        if !has_same_parts {
            if !is_unchanged && after != intended && !self.passes_as_json(before, intended, after) {
                let (before, intended, after) = (before.cloned(), intended.clone(), after.clone());
                self.report(|input| ViolationKind::Changes { input, before, intended, after });
            }
        } else if self.seen.insert((
            before.map(DeliveredValue::fingerprint),
            intended.fingerprint(),
            after.identity(),
        )) {
            for (step, after) in after.parts_with_steps() {
                let (before, intended) =
                    (before.and_then(|value| value.part(&step)), intended.part(&step));
                self.path.push(step);
                intended.inspect(|intended| self.check_value(before, intended, after));
                self.path.pop();
            }
        }
    }

    /// True if the values are JSON text, and each part of the data in `after` passes on its own.
    fn passes_as_json(
        &mut self,
        before: Option<&DeliveredValue>,
        intended: &DeliveredValue,
        after: &DeliveredValue,
    ) -> bool {
        let (Some(intended), Some(after)) = (intended.json_data(), after.json_data()) else {
            return false;
        };
        let earlier = self.violations.len();
        self.check_value(before.and_then(DeliveredValue::json_data), intended, after);
        self.violations.drain(earlier..).next().is_none()
    }

    /// Reports each part that is secret in `before` but not in `after`. Values are not compared.
    fn check_secrecy(&mut self, before: &DeliveredValue, after: &DeliveredValue) {
        if !before.contains_mark(Marks::SECRET)
            || after.has_mark(Marks::SECRET | Marks::FAILED)
            || before.has_mark(Marks::FAILED)
            || self.was_garbled && after.has_mark(Marks::LOST_SECRET)
        {
            return;
        } else if before.has_mark(Marks::SECRET) || !after.is_structure() {
            return self.report(ViolationKind::LosesSecrecy);
        }
        for (step, before) in
            before.parts_with_steps().filter(|(_, part)| part.contains_mark(Marks::SECRET))
        {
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
        let part = DeliveredValue::list([json("1").with_marks(Marks::SECRET), json("2")].into());
        let (whole, none) = (json("[1, 2]").with_marks(Marks::SECRET), json("[1, 2]"));
        for (before, after, violations) in
            [(&part, &whole, 0), (&none, &part, 0), (&whole, &part, 1), (&part, &none, 1)]
        {
            let mut checker = checker();
            checker.check_secrecy(before, after);
            assert_eq!(checker.violations.len(), violations);
        }
    }
}
