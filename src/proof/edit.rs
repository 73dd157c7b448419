//! Proves an edit to the user's own files, for this project and for every other project that reads
//! those files.

use super::{Proof, ProofGoal, Violation, affected_readers};
use crate::config::{File, Files, Key, Layout, Project, Shape, literal_value};
use crate::eval::{Config, evaluate};
use crate::infer::{Analysis, Assumptions};
use crate::program::Program;
use crate::text::{on_stacks, shorten};

/// Returns, for each stack of a hooked or rendered project, the reason why it would not deploy, or
/// `None` if it would. That takes rendering, which is a higher layer, so the caller supplies it.
pub(crate) type FindStackFailures = fn(&Program<'_>) -> Vec<Option<String>>;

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

/// The fields of a stack file that decide where its config comes from and how it is decrypted.
const STACK_SETUP: [&str; 4] = ["environment", "secretsprovider", "encryptedkey", "encryptionsalt"];

/// The settings for proving one edit: its goal, and the stacks to check besides the real ones.
pub(crate) struct EditProof<'e> {
    pub goal: ProofGoal,
    pub assumptions: &'e Assumptions,
    /// Also check a stack that has only the project's defaults. Even a default that every existing
    /// stack overrides will apply to the next new stack.
    pub changes_a_default: bool,
    /// Also check a stack whose values are all unknown. This is for a binding that protects against
    /// future values, where today's values already arrive intact.
    pub must_hold_for_any_values: bool,
    pub stack_failures: FindStackFailures,
}

/// Why an edit must not be made. `D` is the caller's record of which changes are to blame.
pub(crate) enum EditRejection<'a, D> {
    /// The violations on the project's own stacks. Never empty.
    Violations(Vec<Violation<'a>>),
    /// The edit would affect another project, make rendering fail, or have an unknown effect.
    Refused {
        /// A clause that completes "the fix is withheld, since ...".
        reason: String,
        details: D,
    },
}

impl<'a, D: Default> EditRejection<'a, D> {
    fn refused(reason: String) -> Self {
        Self::Refused { reason, details: D::default() }
    }

    /// Returns the first reason, as a clause that completes "the fix is withheld, since ...".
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
    /// Creates a proof that checks only the project's real stacks.
    pub fn new(goal: ProofGoal, assumptions: &'e Assumptions, failures: FindStackFailures) -> Self {
        Self {
            goal,
            assumptions,
            changes_a_default: false,
            must_hold_for_any_values: false,
            stack_failures: failures,
        }
    }

    /// Proves the edit for its own project, then for each other project that reads an edited file.
    /// If another project has violations, `make_details` is called with that project's program, the
    /// violations and the reason, and its result is returned in the rejection.
    pub fn prove<'a, D: Default>(
        &self,
        before: &'a Program<'a>,
        edited: &Files,
        make_details: impl Fn(&Program<'_>, &[Violation<'_>], &str) -> D,
    ) -> Result<(), EditRejection<'a, D>> {
        self.prove_for_project(before, &before.with_files(edited))?;
        self.prove_for_other_readers(before.project.files, edited, make_details)
    }

    /// Proves the edit for the other projects that read an edited file. They did not ask for the
    /// edit, so each of their inputs must keep its value or get its intended one.
    pub fn prove_for_other_readers<'a, D: Default>(
        &self,
        original: &Files,
        edited: &Files,
        make_details: impl Fn(&Program<'_>, &[Violation<'_>], &str) -> D,
    ) -> Result<(), EditRejection<'a, D>> {
        for (old, new) in affected_readers(original, edited) {
            let [old, new] = [old, new].map(Files::without_other_readers);
            let before = &Program::from_files(&old);
            let assumptions = Assumptions::binding_unseen_values(
                &Analysis::for_named_or_all_stacks(before, None),
            );
            let goal = if self.goal == ProofGoal::Identical {
                self.goal
            } else {
                ProofGoal::for_source(before)
            };
            let proof = EditProof::new(goal, &assumptions, self.stack_failures);
            let Err(rejection) = proof.prove_for_project::<()>(before, &before.with_files(&new))
            else {
                continue;
            };
            // Quote no values: one that is public in this project may be secret in the other.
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

    /// Proves the edit for one project. If the project is hooked or rendered, each stack that
    /// rendered and deployed before must also do so afterwards.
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
            if program.project.shape.is_preprocessed() {
                (self.stack_failures)(program)
            } else {
                Vec::new()
            }
        };
        let old_failures = std::cell::LazyCell::new(|| failures(before));
        let was_deployed = |index: usize| old_failures.get(index).is_none_or(Option::is_none);

        let pairs = old.stacks.iter().zip(&new.stacks).enumerate();
        let pairs =
            pairs.filter(|(index, _)| self.goal != ProofGoal::StillDeploys || was_deployed(*index));
        let mut stacks = Vec::from_iter(pairs.map(|(_, pair)| pair));
        if self.changes_a_default {
            stacks.push((&old.defaults, &new.defaults));
        }
        if self.must_hold_for_any_values {
            stacks.push((old.symbolic_stack(), new.symbolic_stack()));
        }
        let violations = Proof::new(before, after, self.assumptions, self.goal).violations(&stacks);
        if !violations.is_empty() {
            return Err(EditRejection::Violations(violations));
        }

        describe_new_failure(after, failures(after), was_deployed)
            .map_or(Ok(()), |reason| Err(EditRejection::refused(reason)))
    }

    /// Returns a reason to refuse a correction such as `bakend` to `backend`, whose effect cannot
    /// be computed from the files. The correction is allowed if no stack deploys today.
    fn changed_setup_reason(&self, before: &Program<'_>, after: &Program<'_>) -> Option<String> {
        if self.goal != ProofGoal::StillDeploys {
            return None;
        }
        let (old, new) = (before.project.files, after.project.files);
        let changed = |old: &File, new: &File, fields: &[&'static str]| {
            let value = |file: &File, name: &str| file.document.root.get(name).map(literal_value);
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
            .any(|stack| !evaluate(before, stack, project.releases.primary).has_fatal_failure());
        deploys
            .then(|| format!("it would change `{field}`, and pyamlfix cannot predict the effect"))
    }
}

/// Describes the first stack that deployed before an edit and fails after it. `failures` has an
/// entry for each stack of `after`. `was_deployed` takes a stack's index, and is called only for
/// stacks that fail.
pub(crate) fn describe_new_failure(
    after: &Program<'_>,
    failures: Vec<Option<String>>,
    was_deployed: impl Fn(usize) -> bool,
) -> Option<String> {
    failures.into_iter().zip(&after.project.stacks).enumerate().find_map(
        |(index, (failure, stack))| {
            let why = failure.filter(|_| was_deployed(index))?;
            Some(format!(
                "the deployment would fail{}: {why}",
                on_stacks(&Vec::from_iter(stack.name))
            ))
        },
    )
}

/// Returns a reason to refuse the edit if pyamlfix cannot see the program, which might read any key
/// in any way. Behind another compiler, every edit is refused. A program in another language is
/// assumed not to read provider settings, so only those may change.
fn invisible_program_reason(before: &Program<'_>, after: &Program<'_>) -> Option<String> {
    let (old, new): (&Project<'_>, _) = (&before.project, &after.project);
    let layout = Layout::read(&old.files.project);
    if layout.is_yaml && !layout.has_program_file() {
        return Some(
            "another compiler generates the program, so pyamlfix cannot check the effect of the edit".to_owned(),
        );
    } else if old.shape != Shape::Foreign {
        return None;
    }
    let keys =
        Vec::from_iter(old.keys.union(&new.keys).filter(|key| !before.is_provider_setting(key)));
    let defaults = (&old.defaults, &new.defaults);
    let changed: &Key =
        old.stacks.iter().zip(&new.stacks).chain([defaults]).find_map(|(old, new)| {
            let (old, new) =
                (Config::on_primary_release(before, old), Config::on_primary_release(after, new));
            keys.iter().find(|key| old.provider_value(key) != new.provider_value(key))
        })?;
    Some(format!(
        "the program is in another language, so pyamlfix cannot see how it reads `{}`",
        shorten(changed.short_name(old.name))
    ))
}
