//! What a rule is given.

use super::similar_names::{MAX_SUGGESTIONS, is_similar_name, name_without_prefix};
use crate::bind::Purpose;
use crate::config::{HiddenReason, Key, Lookup, Project, Shape, TypeGuessing};
use crate::grammar::PulumiReaction;
use crate::infer::{Analysis, ConfigMismatch, StackUse, config_mismatches};
use crate::plan::Planner;
use crate::program::{
    Candidates, Program, Reference, StructureError, program_block, structure_errors_in_stack_file,
};
use std::cell::OnceCell;

/// Which references of a plain project must be bound although nothing shows them to be wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BindingPolicy {
    /// Those that take a value which no file shows to where text is needed.
    Hidden,
    /// All that `render` would bind, so that no later value can break the program.
    ForDeployment,
    /// All that have a known need.
    All,
}

pub(crate) struct Context<'s, 'a> {
    pub analysis: &'s Analysis<'a>,
    pub program: &'a Program<'a>,
    pub project: &'a Project<'a>,
    /// Proposes fixes for the files that people keep.
    pub planner: Planner<'s, 'a>,
    pub binding_policy: BindingPolicy,
    /// Whether `render` or the hook is at work on the program now.
    pub is_resolving: bool,
    /// Whether findings are also about the stacks that are still to be created, which may set any key.
    covers_future_stacks: bool,
    structure_errors: OnceCell<Vec<(StructureError<'a>, Vec<String>)>>,
    unknown_names: OnceCell<Vec<&'a str>>,
    config_mismatches: OnceCell<Vec<ConfigMismatch<'a>>>,
}

impl<'s, 'a> Context<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>) -> Self {
        let (program, project) = (analysis.program, &analysis.program.project);
        let planner = Planner::new(analysis, Purpose::Source);
        let binding_policy = if project.settings.bind_all == Some(true) {
            BindingPolicy::All
        } else {
            BindingPolicy::Hidden
        };
        Self {
            analysis,
            program,
            project,
            planner,
            binding_policy,
            is_resolving: false,
            covers_future_stacks: false,
            structure_errors: OnceCell::new(),
            unknown_names: OnceCell::new(),
            config_mismatches: OnceCell::new(),
        }
    }

    pub fn resolving(self) -> Self {
        Self { is_resolving: true, ..self }
    }

    pub fn for_future_stacks_too(self) -> Self {
        Self { covers_future_stacks: true, ..self }
    }

    /// Who finds the type of a config value, on the release that findings describe.
    pub(super) fn typing(&self) -> TypeGuessing {
        self.analysis.release.typing
    }

    pub fn with_at_least(self, binding_policy: BindingPolicy) -> Self {
        Self { binding_policy: binding_policy.max(self.binding_policy), ..self }
    }

    /// Whether `render` or the hook stands between the program and Pulumi.
    pub(super) fn is_resolved(&self) -> bool {
        self.is_resolving || self.project.shape.is_resolved()
    }

    /// The slips in the program and in the surveyed stacks' files, each with the stacks that it is on.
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

    /// The references whose name is neither defined in the program nor a known config key.
    pub(super) fn unknown_references(&self) -> impl Iterator<Item = &'a Reference<'a>> {
        self.program.references.iter().filter(|reference| !self.is_defined(&reference.candidates))
    }

    pub(super) fn config_mismatches(&self) -> &[ConfigMismatch<'a>] {
        self.config_mismatches.get_or_init(|| config_mismatches(self.analysis))
    }

    /// Whether a slip may hide a reference from us.
    pub(super) fn has_misread_text(&self) -> bool {
        !self.program.malformed.is_empty()
            || self
                .program
                .structure_errors
                .iter()
                .any(|error| error.reaction != PulumiReaction::Accepts)
    }

    /// Whether we see every reference that Pulumi will evaluate. A component has no config.
    pub(super) fn sees_all_readers(&self) -> bool {
        let is_hidden = self.project.files.other_program().is_some()
            && program_block(self.project.files.project.root()).is_some();
        !matches!(self.project.shape, Shape::Foreign | Shape::Component)
            && program_block(self.project.program.root()).is_some()
            && !is_hidden
            && !self.has_misread_text()
    }

    /// Whether a reference to a name that nothing has is meant for this one.
    pub(super) fn has_misspelt_reference(&self, name: &str) -> bool {
        let unknown = self.unknown_names.get_or_init(|| {
            self.unknown_references()
                .take(MAX_SUGGESTIONS)
                .map(|reference| name_without_prefix(reference).unwrap_or(&reference.name))
                .collect()
        });
        unknown.iter().any(|other| *other == name || is_similar_name(other, name))
    }

    /// Whether some stacks are left out.
    pub fn is_partial(&self) -> bool {
        self.analysis.stacks.len() < self.project.stacks.len()
    }

    /// Whether a placeholder has nothing to be replaced with.
    pub(super) fn is_missing(&self, stack_use: &StackUse<'_>) -> bool {
        match stack_use.lookup {
            Lookup::Missing => true,
            Lookup::Hidden(HiddenReason::NoStack) => !self.covers_future_stacks,
            _ => false,
        }
    }

    /// Whether a file has the key, or a surveyed stack has a value for it that no file shows.
    pub fn is_known_key(&self, key: &Key) -> bool {
        self.project.keys.contains(key)
            || self.analysis.stacks.iter().any(|stack| stack.hidden.contains_key(key))
    }

    /// Whether the program defines a name, or the name spells a key that `is_known_key`.
    pub(super) fn is_defined(&self, candidates: &Candidates) -> bool {
        candidates.is_defined_in_program()
            || candidates.key().is_some_and(|key| self.is_known_key(key))
    }

    /// Whether a provider, or a program that we cannot see, reads the key without any reference.
    pub(super) fn is_read_elsewhere(&self, key: &Key) -> bool {
        self.project.shape == Shape::Foreign || self.program.is_providers_setting(key)
    }
}
