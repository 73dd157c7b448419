//! What a rule returns: a finding together with its proposed fixes.

use super::Context;
use crate::diagnostic::{Assumption, Finding};
use crate::grammar::PulumiReaction;
use crate::plan::{Proposal, Stage};
use crate::program::{Reference, StructureErrorKind};

/// A finding, with the edits that might fix it.
#[derive(Clone)]
pub(crate) struct Lint<'a> {
    /// The finding. Its help must still make sense if the proof rejects every proposal.
    pub finding: Finding,
    /// The possible fixes, best first. At most one is applied.
    pub proposals: Vec<Proposal<'a>>,
    /// The start offset of the scalar that contains the finding. An ignore comment on that line
    /// counts too, which matters for a block scalar.
    pub scalar_start: usize,
    /// True if no output can be produced, as when a placeholder would stay unresolved. An ignore
    /// comment cannot silence such a lint in `render` or the hook.
    pub blocks_output: bool,
    /// A fix that `render` and the hook apply to their output, besides binding and inlining keys.
    pub output_fix: Option<Proposal<'a>>,
    /// The key that has no value because of this finding: `multiAz`, if the stack sets `multiAZ`.
    pub(super) explains_missing_key: Option<String>,
    /// For the lint of a structure error: its kind, and what Pulumi does about it.
    pub(super) structure_error: Option<(StructureErrorKind, PulumiReaction)>,
}

impl From<Finding> for Lint<'_> {
    fn from(finding: Finding) -> Self {
        let scalar = finding.place.span.start;
        Self {
            finding,
            proposals: Vec::new(),
            scalar_start: scalar,
            blocks_output: false,
            output_fix: None,
            explains_missing_key: None,
            structure_error: None,
        }
    }
}

impl<'a> Lint<'a> {
    /// Creates the lint for a finding at a reference, whose scalar may start on an earlier line.
    pub(super) fn at_reference(reference: &Reference<'_>, finding: Finding) -> Self {
        let scalar = finding
            .place
            .span
            .start
            .saturating_sub(reference.span.start - reference.node.span.start);
        Self { scalar_start: scalar, ..finding.into() }
    }

    /// True if this reports a structure error on which Pulumi fails.
    pub fn is_fatal_structure_error(&self) -> bool {
        self.structure_error.is_some_and(|(_, reaction)| reaction == PulumiReaction::Fails)
    }

    /// Attaches a fix that `render` and the hook apply to their output. In a project that uses
    /// either, the finding then does not block the deployment.
    pub(super) fn with_output_fix(
        self,
        context: &Context<'_, 'a>,
        output_fix: Option<Proposal<'a>>,
    ) -> Self {
        let finding =
            self.finding.allowing_deployment_if(context.is_preprocessed() && output_fix.is_some());
        Self { finding, output_fix, ..self }
    }

    /// Attaches the possible fixes, best first. If one corrects a typo, the finding notes that the
    /// fix assumes the suggested name.
    pub(super) fn with_proposals(self, proposals: impl IntoIterator<Item = Proposal<'a>>) -> Self {
        let mut lint = Self { proposals: proposals.into_iter().collect(), ..self };
        if lint.proposals.iter().any(|proposal| proposal.stage == Stage::Typos) {
            lint.finding.assumption = Assumption::AsSuggested;
        }
        lint
    }
}
