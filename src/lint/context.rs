//! The input to every rule: the analysis of a project, and queries that several rules share.

use super::similar_names::{MAX_SUGGESTIONS, is_typo_or_rename, name_without_prefix};
use crate::bind::Purpose;
use crate::config::{HiddenReason, Key, Lookup, Project, Shape, TypeGuessing};
use crate::eval::{Mismatch, MismatchKind};
use crate::grammar::PulumiReaction;
use crate::infer::{Analysis, ConfigMismatch, StackUse, find_config_mismatches};
use crate::plan::Planner;
use crate::program::{
    Candidates, InputGroupId, Program, Reference, StructureError, find_program_section,
    structure_errors_in_stack_file,
};
use foldhash::HashSet;
use std::cell::{Cell, OnceCell};

/// Which references of a plain project need a binding although no value is known to arrive changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BindingPolicy {
    /// References that pass a hidden value, such as a secret, to an input that expects a string.
    HiddenValues,
    /// Every reference that `render` would bind, so that no future value can break the program.
    ForDeployment,
    /// Every reference that has an expected type.
    All,
}

/// Everything that a rule can see of one project. Shared results are computed on first use.
pub(crate) struct Context<'s, 'a> {
    pub analysis: &'s Analysis<'a>,
    pub program: &'a Program<'a>,
    pub project: &'a Project<'a>,
    /// Proposes fixes for the user's source files, as opposed to generated output.
    pub planner: Planner<'s, 'a>,
    pub binding_policy: BindingPolicy,
    /// True while `render` or the hook runs the rules, before it produces output.
    pub is_producing_output: bool,
    /// True if the output must also suit stacks that do not exist yet, which may set any key.
    covers_future_stacks: bool,
    /// True if the rules do not see the failures that rendering may remove.
    pub(super) defers_failures: bool,
    /// Set when a rule is given a failure, so that its findings may depend on `defers_failures`.
    pub(super) has_shown_failure: Cell<bool>,
    structure_errors: OnceCell<Vec<(StructureError<'a>, Vec<String>)>>,
    unknown_names: OnceCell<Vec<&'a str>>,
    config_mismatches: OnceCell<Vec<ConfigMismatch<'a>>>,
    missing_fields: OnceCell<HashSet<(InputGroupId, &'a str)>>,
}

impl<'s, 'a> Context<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>) -> Self {
        let (program, project) = (analysis.program, &analysis.program.project);
        let planner = Planner::new(analysis, Purpose::Source);
        let binding_policy = if project.settings.bind_all == Some(true) {
            BindingPolicy::All
        } else {
            BindingPolicy::HiddenValues
        };
        Self {
            analysis,
            program,
            project,
            planner,
            binding_policy,
            is_producing_output: false,
            covers_future_stacks: false,
            defers_failures: false,
            has_shown_failure: Cell::new(false),
            structure_errors: OnceCell::new(),
            unknown_names: OnceCell::new(),
            config_mismatches: OnceCell::new(),
            missing_fields: OnceCell::new(),
        }
    }

    /// Marks the context as used by `render` or the hook.
    pub fn producing_output(self) -> Self {
        Self { is_producing_output: true, ..self }
    }

    /// Hides the failures that rendering may remove, which wait until there is output to evaluate.
    pub fn deferring_failures(self) -> Self {
        Self { defers_failures: true, ..self }
    }

    /// Makes the rules allow for stacks that do not exist yet.
    pub fn for_future_stacks_too(self) -> Self {
        Self { covers_future_stacks: true, ..self }
    }

    /// Returns how the Pulumi release that findings describe guesses the type of a config value.
    pub(super) fn type_guessing(&self) -> TypeGuessing {
        self.analysis.release.type_guessing
    }

    /// Raises the binding policy, unless the project's settings already ask for more.
    pub fn with_min_binding_policy(self, binding_policy: BindingPolicy) -> Self {
        Self { binding_policy: binding_policy.max(self.binding_policy), ..self }
    }

    /// True if the program passes through `render` or the hook before Pulumi reads it.
    pub(super) fn is_preprocessed(&self) -> bool {
        self.is_producing_output || self.project.shape.is_preprocessed()
    }

    /// Returns the structure errors in the program and in the analysed stack files. Each comes with
    /// the names of the stacks that it affects, which are empty for an error in the program.
    pub(super) fn structure_errors(&self) -> &[(StructureError<'a>, Vec<String>)] {
        self.structure_errors.get_or_init(|| {
            let in_program = self.program.structure_errors.iter().cloned();
            let mut errors: Vec<_> = in_program.map(|error| (error, Vec::new())).collect();
            for &stack in &self.analysis.stacks {
                let in_file =
                    stack.file.map(|file| structure_errors_in_stack_file(self.project, file));
                let stacks = Vec::from_iter(stack.name.map(str::to_owned));
                errors.extend(in_file.into_iter().flatten().map(|error| (error, stacks.clone())));
            }
            errors
        })
    }

    /// Returns the references whose name is neither defined in the program nor a known config key.
    pub(super) fn unknown_references(&self) -> impl Iterator<Item = &'a Reference<'a>> {
        self.program.references.iter().filter(|reference| !self.is_defined(&reference.candidates))
    }

    /// Returns the names and values inside config values that a provider's types do not allow.
    pub(super) fn config_mismatches(&self) -> &[ConfigMismatch<'a>] {
        self.config_mismatches.get_or_init(|| find_config_mismatches(self.analysis))
    }

    /// Returns the required fields that each input group leaves out, at any depth.
    pub(super) fn missing_fields(&self) -> &HashSet<(InputGroupId, &'a str)> {
        self.missing_fields.get_or_init(|| {
            let mut missing = HashSet::default();
            for Mismatch { kind, input, .. } in &self.analysis.mismatches {
                if let (MismatchKind::MissingFields { names, .. }, Some(input)) = (kind, input) {
                    missing.extend(names.iter().map(|name| (input.input_group, *name)));
                }
            }
            missing
        })
    }

    /// True if a structure error or a malformed placeholder may hide a reference from the analysis.
    pub(super) fn has_misread_text(&self) -> bool {
        !self.program.malformed_placeholders.is_empty()
            || self
                .program
                .structure_errors
                .iter()
                .any(|error| error.reaction != PulumiReaction::Accepts)
    }

    /// True if we see every reference that Pulumi will evaluate, and so can tell that a key is
    /// unread. False for a component, which has no config.
    pub(super) fn sees_all_readers(&self) -> bool {
        let is_hidden = self.project.files.separate_program().is_some()
            && find_program_section(self.project.files.project.root()).is_some();
        !matches!(self.project.shape, Shape::Foreign | Shape::Component)
            && find_program_section(self.project.program.root()).is_some()
            && !is_hidden
            && !self.has_misread_text()
    }

    /// True if an unknown reference was probably intended for `name`, as `${regoin}` is for
    /// `region`.
    pub(super) fn has_misspelt_reference(&self, name: &str) -> bool {
        let unknown = self.unknown_names.get_or_init(|| {
            self.unknown_references()
                .take(MAX_SUGGESTIONS)
                .map(|reference| name_without_prefix(reference).unwrap_or(&reference.name))
                .collect()
        });
        unknown.iter().any(|other| *other == name || is_typo_or_rename(other, name))
    }

    /// True if only some of the project's stacks are analysed, as with `-s`.
    pub fn omits_some_stacks(&self) -> bool {
        self.analysis.stacks.len() < self.project.stacks.len()
    }

    /// True if the stack has no value to replace a placeholder with.
    pub(super) fn has_no_value(&self, stack_use: &StackUse<'_>) -> bool {
        match stack_use.lookup {
            Lookup::Missing => true,
            Lookup::Hidden(HiddenReason::NoStack) => !self.covers_future_stacks,
            _ => false,
        }
    }

    /// True if a file has the key, or an analysed stack has a hidden value for it.
    pub fn is_known_key(&self, key: &Key) -> bool {
        self.project.keys.contains(key)
            || self.analysis.stacks.iter().any(|stack| stack.hidden.contains_key(key))
    }

    /// True if a name is defined in the program, or is a known config key.
    pub(super) fn is_defined(&self, candidates: &Candidates) -> bool {
        candidates.is_defined_in_program()
            || candidates.key().is_some_and(|key| self.is_known_key(key))
    }

    /// True if a provider, a component, or a program that we cannot see may read the key without a
    /// reference.
    pub(super) fn is_read_without_reference(&self, key: &Key) -> bool {
        self.project.shape == Shape::Foreign
            || self.program.is_provider_setting(key)
            || self.program.omitted_inputs.contains_key(key)
    }
}
