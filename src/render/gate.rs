//! The gate: what the rules have against this run, and which of that the output mends.

use super::plan::Plan;
use crate::bind::{Change, Replacement, Spot};
use crate::deliver::Access;
use crate::diagnostic::Finding;
use crate::fix::Standard;
use crate::infer::Assumptions;
use crate::lint::{self, Context, Lint, Proposal};
use crate::text::Span;
use foldhash::{HashMap, HashSet};

pub(super) struct Gate<'a> {
    /// Latent findings are left out, and so are those that the output mends.
    pub findings: Vec<Finding>,
    pub mends: Vec<Mend<'a>>,
    /// The output need not be exact where the user has silenced an error.
    pub standard: Standard,
}

/// An edit of the output that a rule asks for.
pub(super) struct Mend<'a> {
    proposal: Proposal<'a>,
    /// Whether the run must stop if it cannot be made.
    pub is_required: bool,
}

impl<'a> Gate<'a> {
    /// `stuck` are the lints for the sites that the plan could not resolve.
    pub fn new(context: &Context<'_, 'a>, stuck: Vec<Lint<'a>>) -> Self {
        let lints = lint::check_for_output(context).into_iter().chain(stuck);
        let (blocking, others): (Vec<Lint>, Vec<Lint>) = lints.partition(|lint| lint.blocks_output);
        let has_errors = others.iter().any(|lint| lint.finding.stops_the_run());
        let standard = if has_errors { Standard::Unharmed } else { Standard::Exact };
        let mut gate = Self { findings: Vec::new(), mends: Vec::new(), standard };
        for Lint { finding, in_output, .. } in
            blocking.into_iter().chain(lint::silence(context.project, others))
        {
            if let Some(proposal) = in_output {
                gate.mends.push(Mend { proposal, is_required: finding.is_error() });
            } else if !finding.is_latent {
                gate.findings.push(finding);
            }
        }
        gate
    }

    /// That the literals which it mends are text.
    pub fn assumptions(&self) -> Assumptions {
        let served = self.mends.iter().flat_map(|mend| mend.proposal.serves.iter().copied());
        Assumptions { uses: served.collect(), ..Assumptions::default() }
    }

    pub fn is_open(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }
}

/// Adds the mends to a plan, but for those of the literals that are `left` as they are. Where both
/// edit one reference, the plan's edit is the one that is made secret.
pub(super) fn add_mends<'a>(plan: &mut Plan<'_, 'a>, mends: &[Mend<'a>], left: &HashSet<Span>) {
    if mends.is_empty() {
        return;
    }
    let is_left = |change: &Change| matches!(change, Change::Respell(_, node, _) if left.contains(&node.span));
    let mut taken: HashMap<Spot, usize> = plan.changes.iter().map(Change::spot).zip(0..).collect();
    for Mend { proposal, .. } in mends {
        plan.assumptions.uses.extend(proposal.serves.iter().copied());
        for change in proposal.changes.iter().filter(|it| !is_left(it)) {
            let earlier = taken.get(&change.spot()).and_then(|index| plan.changes.get_mut(*index));
            match (earlier, change) {
                (None, _) => {
                    taken.insert(change.spot(), plan.changes.len());
                    plan.changes.push(change.clone());
                }
                (Some(Change::Replace(_, planned)), Change::Replace(_, Replacement::Secret(_)))
                    if !keeps_secrecy(planned) =>
                {
                    *planned = Replacement::Secret(Box::new(planned.clone()));
                }
                _ => {}
            }
        }
    }
}

/// Our aliases are as secret as their keys, and a structure that is written out reads each secret by its path.
fn keeps_secrecy(replacement: &Replacement) -> bool {
    match replacement {
        Replacement::Bind(_, Access::Alias(_))
        | Replacement::Expression(_)
        | Replacement::Secret(_) => true,
        Replacement::SecretLike(inner) => keeps_secrecy(inner),
        _ => false,
    }
}
