//! What a rule consists of: its name, default severity, check and explanation.

use super::ignore_comments::Ignores;
use super::{Context, Lint};
use crate::config::{Scope, Stack};
use crate::diagnostic::{Finding, Severity};
use crate::infer::Analysis;
use crate::program::{Program, StructureErrorKind};
use crate::text::{Help, Location, Source, best_guess, shorten};
use std::sync::Arc;

pub(crate) struct Rule {
    /// The name that users write in settings and ignore comments, such as `lost-digits`.
    pub name: &'static str,
    /// The severity of a finding, unless the rule's check changes it for a particular case.
    pub severity: Severity,
    pub pass: Pass,
    pub check: Check,
    /// One sentence for the list that `pyamlfix rule` prints.
    pub summary: &'static str,
    /// Markdown with an example, for `pyamlfix rule NAME`, SARIF and `docs/rules.md`.
    pub explanation: &'static str,
}

impl Rule {
    /// Starts a finding of this rule, with the default severity.
    pub fn finding(&self, place: Location, message: impl Into<String>) -> Finding {
        Finding::error(self.name, place, message).with_severity(self.severity)
    }

    /// The rule's section of the manual, without its heading: the severity and the explanation.
    pub fn manual(&self) -> String {
        let severity = match self.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
        };
        format!("{severity}. {}", self.explanation.trim())
    }
}

/// What a rule is about, which decides how `render` and the hook use it. Whatever its pass, a
/// rule's errors block a deployment, unless the output fixes them or `Finding::allows_deployment`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// A config value on its way to an input. The hook runs these rules a second time, on the
    /// secrets and `--config` values that only it can see.
    Values,
    /// Anything else that this deployment sends. `render` and the hook show the warnings too.
    Output,
    /// The project as a whole. Its warnings would be noise in every deployment, so only `check`
    /// and the default command show them.
    FullRunOnly,
    /// A reason why Pulumi itself fails, or a structure error, which often is one. These rules also
    /// run on the other supported releases, where a structure error counts only if it is fatal.
    Failures,
    /// A problem that rendering always removes, such as a reference that needs a binding. `render`
    /// and the hook skip these rules.
    FixedByRendering,
}

/// The function that makes a rule's findings, by what it needs to be given.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// The usual kind, which looks at the analysis of a project.
    Analysis(for<'a> fn(&Context<'_, 'a>) -> Vec<Lint<'a>>),
    /// Reports the structure errors of one kind.
    StructureErrors(StructureErrorKind),
    /// Also needs the names of all rules.
    WithRuleNames(for<'a> fn(&Context<'_, 'a>, &[&str]) -> Vec<Lint<'a>>),
    /// Needs to know what `render` or the hook would produce.
    ByRendering(fn(&Analysis<'_>, &dyn Renderer) -> Vec<Finding>),
    /// Runs last, on the ignore comments and the names of all rules.
    IgnoreComments(fn(&Ignores<'_>, &[&str]) -> Vec<Finding>),
    /// The rule only names and explains the `FatalError` that ends a command before any check runs.
    FatalError,
}

/// Lets a rule render a program. `render` implements it, since that module depends on this one.
pub(crate) trait Renderer: Sync {
    /// The findings that keep the program from being rendered for a stack.
    fn findings_on<'a>(&self, program: &'a Program<'a>, stack: &'a Stack<'a>) -> Vec<Finding>;

    /// The `Pulumi.yaml` that `render` would write now, or `None` if it would fail.
    fn file_for<'a>(&self, program: &'a Program<'a>, scope: &Scope) -> Option<Arc<Source>>;

    /// Like `file_for`, for a stack that has no file and so has only the project's defaults.
    fn file_for_new_stack<'a>(
        &self,
        program: &'a Program<'a>,
        scope: &Scope,
    ) -> Option<Arc<Source>>;
}

/// The message and help for a rule name that does not exist.
pub(super) fn no_such_rule(name: &str, rule_names: &[&str]) -> (String, Help) {
    let near = best_guess(name, rule_names.iter().map(|&other| (other, other)));
    let help = near.map_or("`pyamlfix rule` lists them".into(), Help::did_you_mean);
    (format!("there is no rule `{}`", shorten(name)), help)
}
