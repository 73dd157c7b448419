//! Compares what a deployment sent, or why it was blocked, with what the generator intended.

use super::recorded::Recorded;
use super::tally::{Excuse, Shape, Tally};
use crate::support::programs::{Expectation, Generated, Input, Notes, names_one_of};

/// One run of a project.
pub struct Promise<'a> {
    pub project: &'a Generated,
    pub stack: usize,
    pub shape: Shape,
    /// The key that `--config` set, after pyamlfix had run.
    pub later_key: Option<&'a str>,
}

pub fn is_uncertain_without_schema(project: &Generated, error: &str) -> bool {
    !project.has_schema && error.contains("type check may then refuse")
}

impl Promise<'_> {
    fn expectations(&self) -> impl Iterator<Item = (&Input, Expectation)> {
        let config = &self.project.configs[self.stack];
        self.project.inputs.iter().map(move |it| (it, self.project.expectation(it, config)))
    }

    fn excuse(&self, pointer: &str, notes: &Notes) -> Option<Excuse> {
        if self.shape == Shape::Hooked {
            None
        } else if notes.has_secret_of_unknown_type {
            Some(Excuse::SecretAtUnknownType)
        } else if notes.has_secret_with_inner_quotes
            && notes.ingredients.contains(&self.project.edits.setting.0)
        {
            Some(Excuse::InnerQuotesUnderAnOlderBinding)
        } else if notes.has_secret_with_inner_quotes
            && self.shape == Shape::Rendered
            && pointer.starts_with("/resources/found/")
        {
            Some(Excuse::InnerQuotesInRenderedState)
        } else if self.later_key.is_some_and(|key| notes.untyped.contains(key)) {
            Some(Excuse::LaterValueAtUnknownType)
        } else if self.later_key.is_some_and(|key| {
            notes.ingredients.contains(key) && self.project.had_inner_quotes.contains(key)
        }) {
            Some(Excuse::LaterValueOverInnerQuotes)
        } else if self.later_key.is_some_and(|key| {
            notes.relayed.contains(key) && self.project.relays_untyped(key, self.stack)
        }) {
            Some(Excuse::LaterValueInSharedVariable)
        } else if self.later_key.is_some_and(|key| {
            notes.ingredients.contains(key) && self.project.configs[1][key].holds_respelled()
        }) {
            Some(Excuse::LaterValueBesideAnUnquotedOne)
        } else {
            None
        }
    }

    /// For a run that pyamlfix let through. `alone` is what Pulumi alone sent for the same files.
    pub fn assert_is_kept(&self, sent: &Recorded, alone: Option<&Recorded>, tally: &mut Tally) {
        for (Input { pointer, .. }, Expectation { intended, notes }) in self.expectations() {
            let value = sent.at(pointer);
            if notes.is_secret && !pointer.starts_with("/functions") {
                assert!(sent.is_secret(pointer), "{pointer} is no secret");
                tally.secret_inputs += 1;
            }
            if !intended.is_met_by(&value) {
                let Some(excuse) = self.excuse(pointer, &notes) else {
                    panic!("{pointer} received {value}, and not {intended:?}");
                };
                tally.excuse(excuse);
                continue;
            }
            tally.right_inputs += 1;
            let Some(before) = alone.map(|it| it.at(pointer)) else { continue };
            if !intended.is_met_by(&before) {
                tally.fixed_inputs += 1;
            } else if !notes.has_expected_type {
                assert_eq!(value, before, "{pointer} has no expected type, and was right");
                tally.spared_inputs += 1;
            }
        }
    }

    /// For a run that pyamlfix blocked, and that was then deployed all the same.
    pub fn assert_that_wrong_inputs_are_named(
        &self,
        sent: &Recorded,
        errors: &[&str],
        tally: &mut Tally,
    ) {
        let mut is_justified = false;
        for (Input { pointer, .. }, Expectation { intended, notes }) in self.expectations() {
            let is_named = errors.iter().any(|error| names_one_of(error, &notes.ingredients));
            let value = sent.at(pointer);
            if !intended.is_met_by(&value) {
                assert!(
                    is_named || self.excuse(pointer, &notes).is_some(),
                    "{pointer} received {value}, and no error names it: {errors:#?}"
                );
                is_justified |= is_named;
            }
        }
        let config = self.project.configs[self.stack].iter();
        let secrets =
            config.filter(|(_, value)| value.holds_secret()).map(|(key, _)| key.clone()).collect();
        for error in errors.iter().filter(|_| !is_justified) {
            if error.contains("[unbound-value]") && names_one_of(error, &secrets) {
                tally.excuse(Excuse::UnboundSecretSurvives);
            } else if error.contains("[unresolved-placeholder]") {
                tally.excuse(Excuse::UnreadPlaceholder);
            } else if error.contains("[retyped-reference]") && !self.project.release.is_current() {
                tally.excuse(Excuse::WrongOnTheCurrentRelease);
            } else {
                self.assert_that_each_names_a_hazard(&[error], tally);
            }
        }
    }

    /// For a run that was blocked before there was anything to deploy.
    pub fn assert_that_each_names_a_hazard(&self, errors: &[&str], tally: &mut Tally) {
        assert!(!errors.is_empty());
        let mut hazards = self.project.hazards(self.stack);
        // `fix` pins the type of a placeholder, which a later value may not have.
        let has_placeholder =
            |key: &&str| self.project.program().contains(&format!("$<config:{key}>"));
        hazards.extend(self.later_key.filter(has_placeholder).map(str::to_owned));
        for error in errors {
            if is_uncertain_without_schema(self.project, error) {
                tally.excuse(Excuse::MayBeRefusedWithoutSchema);
                continue;
            }
            assert!(
                names_one_of(error, &hazards),
                "a false failure, with the hazards {hazards:?}: {error}"
            );
        }
    }
}
