//! The one proof for every edit to a project's own files, on all that reads them.

use super::{Proof, ProofGoal, Violation, affected_readers};
use crate::config::{File, Files, Key, Layout, Project, Shape, literal};
use crate::eval::{Config, evaluate};
use crate::infer::{Analysis, Assumptions};
use crate::program::Program;
use crate::text::{on_stacks, shorten};

/// For each stack of a hooked or rendered project, why `render` or the hook would refuse to deploy
/// it, if it would. Those stand above this module, so the caller passes this in.
pub(crate) type FailuresOf = fn(&Program<'_>) -> Vec<Option<String>>;

/// The fields of a project file that decide what Pulumi loads and where it deploys.
const PROJECT_SETUP: [&str; 8] = [
    "name",
    "runtime",
    "main",
    "stackConfigDir",
    "backend",
    "packages",
    "plugins",
    "requiredPulumiVersion",
];

/// The same for a stack file.
const STACK_SETUP: [&str; 4] = ["environment", "secretsprovider", "encryptedkey", "encryptionsalt"];

/// What an edit means to change.
pub(crate) struct EditProof<'e> {
    pub standard: ProofGoal,
    pub assumptions: &'e Assumptions,
    /// A default that every stack overrides still applies to the next stack.
    pub changes_a_default: bool,
    /// A binding for a value that is right today must hold for any later value.
    pub holds_for_any_values: bool,
    pub failures: FailuresOf,
}

/// Why an edit may not be made.
pub(crate) enum EditRejection<'a, D> {
    /// What it would do to the project's own stacks. This is never empty.
    Violations(Vec<Violation<'a>>),
    /// It would harm another project, or there is no way to tell what it would do.
    Refused {
        /// Completes "the fix is withheld, since".
        reason: String,
        details: D,
    },
}

impl<'a, D: Default> EditRejection<'a, D> {
    fn refused(reason: String) -> Self {
        Self::Refused { reason, details: D::default() }
    }

    /// The first reason, as a clause.
    pub fn explain(self, program: &Program<'_>) -> String {
        match self {
            Self::Violations(violations) => {
                violations.iter().take(1).map(|violation| violation.explain(program)).collect()
            }
            Self::Refused { reason, .. } => reason,
        }
    }
}

impl<'e> EditProof<'e> {
    /// The proof of an edit that no fix has planned.
    pub fn new(goal: ProofGoal, assumptions: &'e Assumptions, failures: FailuresOf) -> Self {
        Self {
            standard: goal,
            assumptions,
            changes_a_default: false,
            holds_for_any_values: false,
            failures,
        }
    }

    /// Proves the edit for its own project, and for every other that reads an edited file. If one of
    /// those objects, `detail` is given its program, its objections and the reason for the rejection.
    pub fn prove<'a, D: Default>(
        &self,
        before: &'a Program<'a>,
        edited: &Files,
        make_details: impl Fn(&Program<'_>, &[Violation<'_>], &str) -> D,
    ) -> Result<(), EditRejection<'a, D>> {
        self.prove_for_project(before, &before.with_files(edited))?;
        self.prove_for_other_readers(before.project.files, edited, make_details)
    }

    /// Another project has asked for nothing. So each of its inputs must stay as it is, or become what it needs.
    pub fn prove_for_other_readers<'a, D: Default>(
        &self,
        original: &Files,
        edited: &Files,
        make_details: impl Fn(&Program<'_>, &[Violation<'_>], &str) -> D,
    ) -> Result<(), EditRejection<'a, D>> {
        for (old, new) in affected_readers(original, edited) {
            let [old, new] = [old, new].map(Files::on_its_own);
            let before = &Program::of_files(&old);
            let assumptions = Assumptions::binding_unseen_values(&Analysis::of(before, None));
            let goal = if self.standard == ProofGoal::Identical {
                self.standard
            } else {
                ProofGoal::for_source(before)
            };
            let proof = EditProof::new(goal, &assumptions, self.failures);
            let Err(rejection) = proof.prove_for_project::<()>(before, &before.with_files(&new))
            else {
                continue;
            };
            // Its values may be secret to it and not to this project, so they are left out.
            let reason = format!(
                "it could change what the project `{}` deploys, which reads the same file",
                shorten(before.project.name)
            );
            let details = match rejection {
                EditRejection::Violations(violations) => make_details(before, &violations, &reason),
                EditRejection::Refused { .. } => D::default(),
            };
            return Err(EditRejection::Refused { reason, details });
        }
        Ok(())
    }

    fn prove_for_project<'a, D: Default>(
        &self,
        before: &'a Program<'a>,
        after: &Program<'_>,
    ) -> Result<(), EditRejection<'a, D>> {
        if let Some(reason) = invisible_program_reason(before, after)
            .or_else(|| self.changed_setup_reason(before, after))
        {
            return Err(EditRejection::refused(reason));
        }
        let (old, new) = (&before.project, &after.project);
        let failures = |program: &Program<'_>| {
            if program.project.shape.is_resolved() { (self.failures)(program) } else { Vec::new() }
        };
        let old_failures = std::cell::LazyCell::new(|| failures(before));
        let was_deployed = |index: usize| old_failures.get(index).is_none_or(Option::is_none);

        let pairs = old.stacks.iter().zip(&new.stacks).enumerate();
        let pairs =
            pairs.filter(|(index, _)| self.standard != ProofGoal::Repaired || was_deployed(*index));
        let mut stacks = Vec::from_iter(pairs.map(|(_, pair)| pair));
        if self.changes_a_default {
            stacks.push((&old.defaults, &new.defaults));
        }
        if self.holds_for_any_values {
            stacks.push((old.any_values(), new.any_values()));
        }
        let violations =
            Proof::new(before, after, self.assumptions, self.standard).violations(&stacks);
        if !violations.is_empty() {
            return Err(EditRejection::Violations(violations));
        }

        new_failure(after, failures(after), was_deployed)
            .map_or(Ok(()), |reason| Err(EditRejection::refused(reason)))
    }

    /// The correction of a typo such as `bakend` or `enviroment` has effects that no file shows.
    fn changed_setup_reason(&self, before: &Program<'_>, after: &Program<'_>) -> Option<String> {
        if self.standard != ProofGoal::Repaired {
            return None;
        }
        let (old, new) = (before.project.files, after.project.files);
        let changed = |old: &File, new: &File, fields: &[&'static str]| {
            let value = |file: &File, name: &str| file.document.root.get(name).map(literal);
            fields.iter().copied().find(|name| value(old, name) != value(new, name))
        };
        let in_stacks = || {
            old.stacks
                .iter()
                .zip(&new.stacks)
                .find_map(|(old, new)| changed(old, new, &STACK_SETUP))
        };
        let field = changed(&old.project, &new.project, &PROJECT_SETUP).or_else(in_stacks)?;
        let project = &before.project;
        let deploys = project
            .stacks
            .iter()
            .any(|stack| !evaluate(before, stack, project.releases.primary).fails());
        deploys
            .then(|| format!("the files do not show what Pulumi would do with the new `{field}`"))
    }
}

/// Why the first stack that deployed before an edit would stop after it. `failures` are those of
/// `after`, and `was_deployed` is asked, by a stack's index, only about stacks that fail.
pub(crate) fn new_failure(
    after: &Program<'_>,
    failures: Vec<Option<String>>,
    was_deployed: impl Fn(usize) -> bool,
) -> Option<String> {
    failures.into_iter().zip(&after.project.stacks).enumerate().find_map(
        |(index, (failure, stack))| {
            let why = failure.filter(|_| was_deployed(index))?;
            Some(format!(
                "the deployment would stop{}: {why}",
                on_stacks(&Vec::from_iter(stack.name))
            ))
        },
    )
}

/// A program that we cannot see may read any key in any way. In another language, only the
/// providers' settings are taken to be none of its business.
fn invisible_program_reason(before: &Program<'_>, after: &Program<'_>) -> Option<String> {
    let (old, new): (&Project<'_>, _) = (&before.project, &after.project);
    let layout = Layout::read(&old.files.project);
    if layout.is_yaml && !layout.has_program_file() {
        return Some(
            "another compiler makes the program, so pyamlfix cannot see what reads this".to_owned(),
        );
    } else if old.shape != Shape::Foreign {
        return None;
    }
    let keys =
        Vec::from_iter(old.keys.union(&new.keys).filter(|key| !before.is_providers_setting(key)));
    let defaults = (&old.defaults, &new.defaults);
    let changed: &Key =
        old.stacks.iter().zip(&new.stacks).chain([defaults]).find_map(|(old, new)| {
            let (old, new) =
                (Config::on_primary_release(before, old), Config::on_primary_release(after, new));
            keys.iter().find(|key| old.setting(key) != new.setting(key))
        })?;
    Some(format!(
        "the program is in another language, so pyamlfix cannot see how it reads `{}`",
        shorten(changed.short(old.name))
    ))
}
