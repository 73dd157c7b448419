//! Every use of config, judged on the stacks at hand.

use crate::pulumi::{Stack, Veil};
use crate::resolve::{Analysis, Use, Verdict};

pub(crate) struct Survey<'a> {
    pub analysis: &'a Analysis<'a>,
    pub stacks: Vec<&'a Stack<'a>>,
    /// For each use, one verdict a stack.
    verdicts: Vec<Verdict<'a>>,
}

/// One use, with its verdicts.
#[derive(Clone, Copy)]
pub(crate) struct Case<'s, 'a> {
    pub index: usize,
    pub used: &'a Use<'a>,
    pub verdicts: &'s [Verdict<'a>],
    stacks: &'s [&'a Stack<'a>],
}

impl<'s, 'a> Case<'s, 'a> {
    pub fn by_stack(self) -> impl Iterator<Item = (&'a Stack<'a>, &'s Verdict<'a>)> {
        self.stacks.iter().copied().zip(self.verdicts)
    }
}

impl<'a> Survey<'a> {
    /// Of one stack, or of all.
    pub fn new(analysis: &'a Analysis<'a>, only: Option<&str>) -> Self {
        Self::of(analysis, analysis.project.selected(only).collect())
    }

    pub fn of(analysis: &'a Analysis<'a>, stacks: Vec<&'a Stack<'a>>) -> Self {
        Self::judged(analysis, stacks, |used, stack| analysis.verdict(used, stack))
    }

    /// For output that must suit every stack. With no stack file, no key counts as missing.
    pub fn portable(analysis: &'a Analysis<'a>) -> Self {
        let stacks = analysis.project.stacks.iter().collect();
        Self::judged(analysis, stacks, |used, stack| match analysis.verdict(used, stack) {
            Verdict::Missing if stack.name.is_none() => Verdict::Hidden(Veil::Computed),
            verdict => verdict,
        })
    }

    pub fn judged(
        analysis: &'a Analysis<'a>,
        stacks: Vec<&'a Stack<'a>>,
        judge: impl Fn(&Use<'a>, &'a Stack<'a>) -> Verdict<'a>,
    ) -> Self {
        let mut verdicts = Vec::with_capacity(analysis.uses.len() * stacks.len());
        for used in &analysis.uses {
            verdicts.extend(stacks.iter().map(|stack| judge(used, stack)));
        }
        Self { analysis, stacks, verdicts }
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_, 'a>> {
        let rows = self.analysis.uses.iter().zip(self.verdicts.chunks(self.stacks.len().max(1)));
        rows.enumerate().map(|(index, (used, verdicts))| Case {
            index,
            used,
            verdicts,
            stacks: &self.stacks,
        })
    }
}
