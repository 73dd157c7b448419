//! What a rule is given, what it gives back, and the pieces that rules share.

use crate::diagnostic::{Finding, Safety};
use crate::pulumi::host::Era;
use crate::pulumi::{Found, Project, Stack};
use crate::resolve::{Analysis, Demands, Reason, Use, Verdict};
use crate::rewrite::{Action, Binding, Case, Change, OTHER_SHAPES, Survey};
use crate::text::{Location, list, shorten};
use std::cell::OnceCell;

pub(crate) struct Context<'a> {
    pub survey: Survey<'a>,
    pub analysis: &'a Analysis<'a>,
    pub project: &'a Project<'a>,
    demands: OnceCell<Demands<'a>>,
}

/// What a fix does to one deployed value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    pub stacks: String,
    pub before: String,
    pub after: String,
}

pub(crate) struct Repair<'a> {
    pub changes: Vec<Change<'a>>,
    pub effects: Vec<Effect>,
}

pub(crate) struct Flag<'a> {
    pub finding: Finding,
    pub repair: Option<Repair<'a>>,
    /// The start of the scalar that the finding is in, where an ignore comment may stand too.
    pub scalar: usize,
    /// Set where no comment may silence it, since output would hold an unresolved placeholder.
    pub blocks_output: bool,
}

impl From<Finding> for Flag<'_> {
    fn from(finding: Finding) -> Self {
        Self { scalar: finding.place.span.start, finding, repair: None, blocks_output: false }
    }
}

impl<'a> Flag<'a> {
    pub fn repair(mut self, safety: Safety, repair: Repair<'a>) -> Self {
        self.finding.fix = Some(safety);
        Self { repair: Some(repair), ..self }
    }
}

pub(super) fn names<'a>(stacks: impl IntoIterator<Item = &'a Stack<'a>>) -> Vec<String> {
    stacks.into_iter().filter_map(|stack| stack.name).map(str::to_owned).collect()
}

/// ` on dev, prod`, or nothing for a project with no stack.
pub(super) fn on<T: AsRef<str>>(stacks: &[T]) -> String {
    if stacks.is_empty() { String::new() } else { format!(" on {}", list(stacks)) }
}

impl<'a> Context<'a> {
    pub fn new(survey: Survey<'a>) -> Self {
        let analysis = survey.analysis;
        Self { survey, analysis, project: analysis.project, demands: OnceCell::new() }
    }

    /// Whether some stacks are left out.
    pub fn is_partial(&self) -> bool {
        self.survey.stacks.len() < self.project.stacks.len()
    }

    pub(super) fn demands(&self) -> &Demands<'a> {
        self.demands.get_or_init(|| Demands::gather(self.analysis))
    }

    pub(super) fn key(&self, used: &Use<'a>) -> String {
        shorten(&used.address.text(self.project.name))
    }

    pub(super) fn error(&self, rule: &'static str, used: &Use<'a>, message: String) -> Finding {
        let finding = Finding::error(rule, self.analysis.place(used), message);
        Finding { key: Some(used.address.text(self.project.name)), ..finding }
    }

    pub(super) fn flag(&self, used: &Use<'a>, stacks: Vec<String>, finding: Finding) -> Flag<'a> {
        let blocks_output = used.is_placeholder() && finding.is_error();
        Flag {
            scalar: used.mention.node.span.start,
            blocks_output,
            ..Finding { stacks, ..finding }.into()
        }
    }

    /// Says why the use needs its type, and points at the declaration if that is why.
    pub(super) fn with_reason(&self, used: &Use<'a>, finding: Finding) -> Finding {
        let Some((ty, reason)) = used.target.ty else { return finding };
        let declared = self.analysis.declared(&used.address).filter(|_| reason == Reason::Declared);
        let finding = finding.label(reason.explain(ty));
        declared
            .into_iter()
            .fold(finding, |finding, it| finding.related(it.file.at(it.node.span), "declared here"))
    }

    /// Binds a use. References that read it through its variable go back to the key itself, and
    /// the next round of fixes gives them their own types.
    pub(super) fn bind(&self, case: Case<'_, 'a>, binding: Binding) -> Repair<'a> {
        let used = case.used;
        let followers = self
            .analysis
            .uses
            .iter()
            .skip(case.index + 1)
            .take_while(|it| it.follows == Some(case.index));
        let natives = followers
            .filter(|it| !it.is_placeholder())
            .map(|it| Change::Use(it, Action::Bind(Binding::Native)));
        let changes =
            std::iter::once(Change::Use(used, Action::Bind(binding))).chain(natives).collect();
        let effect = |(stack, verdict): (&Stack, &Verdict)| {
            let (before, after) = match verdict {
                Verdict::Wanted(_, wanted) if used.is_placeholder() => {
                    ("the placeholder's own text".to_owned(), wanted.show())
                }
                Verdict::Wanted(found, wanted) => {
                    let delivered = used.delivered(found, Era::Current);
                    if delivered.as_ref() == Some(wanted) {
                        return None;
                    }
                    (delivered.map_or("an error".to_owned(), |it| it.show()), wanted.show())
                }
                Verdict::Hidden(veil) => {
                    (format!("[{}]", veil.name()), "exact, not checked".to_owned())
                }
                _ => return None,
            };
            Some(Effect { stacks: stack.label().to_owned(), before, after })
        };
        Repair { changes, effects: case.by_stack().filter_map(effect).collect() }
    }
}

/// Points at a few of the values that a finding is about, each once.
pub(super) fn with_values(
    finding: Finding,
    values: impl Iterator<Item = (Location, String)>,
) -> Finding {
    values.take(3).fold(finding, |finding, (place, label)| {
        let seen = finding
            .related
            .iter()
            .any(|(it, _)| it.span == place.span && it.source.path == place.source.path);
        if seen { finding } else { finding.related(place, label) }
    })
}

pub(super) fn arrives(used: &Use<'_>, found: &Found<'_>) -> String {
    used.delivered(found, Era::Current).map_or("an error".to_owned(), |value| value.describe())
}

/// Points at the values, each with what Pulumi alone makes of it.
pub(super) fn with_arrivals<'f, 'a: 'f>(
    finding: Finding,
    used: &Use<'_>,
    values: impl Iterator<Item = &'f Found<'a>>,
) -> Finding {
    let label = |found: &Found| (found.place(), format!("arrives as {}", arrives(used, found)));
    with_values(finding, values.map(label))
}

pub(super) fn cannot_bind(why: &str) -> String {
    format!("it cannot be bound, since {why}; {OTHER_SHAPES}")
}
