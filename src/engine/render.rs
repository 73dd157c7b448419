//! `render`: the program with every use of config inlined or bound.

use super::session::{Reach, analyse};
use super::{Failure, Outcome};
use crate::pulumi::Files;
use crate::rewrite::{self, Change, Finish, Scope, Survey};
use crate::rules::{self, Context};
use crate::text::Source;
use std::sync::Arc;

pub(crate) struct Request<'a> {
    pub scope: &'a Scope,
    /// A file gets a stamp and a stack guard. Printed output gets neither.
    pub to_file: bool,
}

pub(crate) struct Rendered {
    /// `None` when there are errors.
    pub output: Option<Arc<Source>>,
    pub outcome: Outcome,
}

pub(crate) fn render(files: &Files, request: &Request<'_>) -> Rendered {
    let stack = if let Scope::Stack(name) = request.scope { Some(name.as_str()) } else { None };
    let portable = *request.scope == Scope::Portable;
    let rendered = analyse(files, stack, Reach::Always, |analysis| {
        let survey =
            if portable { Survey::portable(analysis) } else { Survey::new(analysis, stack) };
        resolve(&Context::new(survey), !portable, |changes| match request.to_file {
            true => rewrite::generate(analysis, changes, request.scope).map(Arc::new),
            false => Ok(rewrite::apply(analysis, changes, Finish::Nothing)?.0.source),
        })
    });
    rendered.unwrap_or_else(Rendered::from)
}

impl From<Failure> for Rendered {
    fn from(failure: Failure) -> Self {
        Self { output: None, outcome: failure.into() }
    }
}

/// Reports all that stands in the way, or else plans the changes and has them written.
pub(super) fn resolve<'a>(
    context: &Context<'a>,
    inline: bool,
    write: impl FnOnce(Vec<Change<'a>>) -> Result<Arc<Source>, Failure>,
) -> Result<Rendered, Failure> {
    let plan = rewrite::plan(&context.survey, inline);
    let flags = rules::check_for_output(context).into_iter().chain(rules::of_plan(context, &plan));
    let (blocking, others): (Vec<_>, Vec<_>) = flags.partition(|flag| flag.blocks_output);
    let flags = blocking.into_iter().chain(rules::silence(context, others, false));
    let findings = flags
        .map(|flag| flag.finding)
        .map(|finding| crate::diagnostic::Finding { fix: None, ..finding });
    let outcome =
        Outcome::new(context.project, findings.collect(), rules::unchecked(context, false));
    let output = (!outcome.has_errors()).then(|| write(plan.changes)).transpose()?;
    Ok(Rendered { output, outcome })
}
