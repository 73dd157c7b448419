//! What a rule returns: a finding together with its proposed fixes.

use super::Context;
use crate::diagnostic::{Assumption, Finding};
use crate::grammar::PulumiReaction;
use crate::plan::{Proposal, Stage};
use crate::program::{Reference, StructureErrorKind};

/// A finding, with the edits that might mend it.
#[derive(Clone)]
pub(crate) struct Lint<'a> {
    /// Its help must hold when no proposal does.
    pub finding: Finding,
    /// In order of preference. At most one is applied.
    pub proposals: Vec<Proposal<'a>>,
    /// The start of the scalar that the finding is in, where an ignore comment may stand too.
    pub scalar: usize,
    /// Set where no comment may silence it, since output would hold an unresolved placeholder.
    pub blocks_output: bool,
    /// What `render` and the hook do about it in their output, beyond binding and inlining keys.
    pub in_output: Option<Proposal<'a>>,
    /// A key whose lack of a value follows from this finding.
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
            scalar,
            blocks_output: false,
            in_output: None,
            explains_missing_key: None,
            structure_error: None,
        }
    }
}

impl<'a> Lint<'a> {
    /// For a finding at a reference, whose scalar may start on an earlier line.
    pub(super) fn at(reference: &Reference<'_>, finding: Finding) -> Self {
        let scalar = finding
            .place
            .span
            .start
            .saturating_sub(reference.span.start - reference.node.span.start);
        Self { scalar, ..finding.into() }
    }

    /// The run is then right, wherever `render` or the hook is at work.
    pub(super) fn fixed_in_output(
        self,
        context: &Context<'_, 'a>,
        in_output: Option<Proposal<'a>>,
    ) -> Self {
        let finding =
            self.finding.allowing_deployment_if(context.is_resolved() && in_output.is_some());
        Self { finding, in_output, ..self }
    }

    pub(super) fn proposing(self, proposals: impl IntoIterator<Item = Proposal<'a>>) -> Self {
        let mut lint = Self { proposals: proposals.into_iter().collect(), ..self };
        if lint.proposals.iter().any(|proposal| proposal.stage == Stage::Typos) {
            lint.finding.assumption = Assumption::AsSuggested;
        }
        lint
    }
}
