//! From a program to its proven output.

use super::checks::Inlined;
use super::copy::{self, Copies};
use super::guard::Guard;
use super::plan::{Mode, Plan, Reach, plan};
use crate::bind::{Change, Purpose, Rewrite};
use crate::config::{File, Files, Project, Scope, Shape, Stack, stamped};
use crate::deliver::{Cause, Fingerprint, Release};
use crate::diagnostic::Finding;
use crate::fix::{Objection, Proof, Standard};
use crate::infer::{Assumptions, Survey};
use crate::lint::{self, Context, Coverage, Keys, Lint, NotChecked, unbindable_value};
use crate::program::Program;
use crate::text::{Source, Span};
use crate::yaml::{Addition, Value};
use foldhash::HashSet;
use std::sync::Arc;

/// What the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    Printed,
    /// It gets a stamp, and a guard against other stacks.
    File,
    /// A compiler's output keeps the source's line numbers, and must have a `name`.
    Hook,
}

impl Destination {
    /// For output that is only looked at. It has no stamp or guard, and so the lines of its source.
    pub fn for_inspection(shape: Shape) -> Self {
        if shape == Shape::Hooked { Self::Hook } else { Self::Printed }
    }

    fn purpose(self) -> Purpose {
        if self == Self::Hook { Purpose::Compiled } else { Purpose::Generated }
    }

    /// The project's files, as Pulumi sees them with this output.
    pub fn files(self, project: &Project<'_>, output: File) -> Files {
        match self {
            Self::Hook => project.files.with_compiled(output),
            Self::Printed | Self::File => project.files.with_edited(vec![output]),
        }
    }
}

pub(crate) struct Resolved {
    /// `None` when there are errors.
    pub output: Option<File>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

impl Resolved {
    /// The text of the output, with its stamp if it is to be a file.
    pub fn source(&self, scope: &Scope, destination: Destination) -> Option<Arc<Source>> {
        let source = &self.output.as_ref()?.source;
        Some(if destination == Destination::File {
            Arc::new(stamped(source, scope))
        } else {
            source.clone()
        })
    }
}

pub(crate) fn for_scope<'a>(
    program: &'a Program<'a>,
    scope: &Scope,
    destination: Destination,
) -> Resolved {
    let stacks = program.project.selected(scope.stack());
    let mode = if *scope == Scope::Portable { Mode::Bind } else { Mode::Inline };
    Resolver { program, stacks, mode, destination }.run()
}

pub(crate) fn resolve<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
) -> Resolved {
    Resolver { program, stacks: vec![stack], mode: Mode::Inline, destination }.run()
}

struct Resolver<'a> {
    program: &'a Program<'a>,
    stacks: Vec<&'a Stack<'a>>,
    mode: Mode,
    destination: Destination,
}

/// The edits of a plan, with what their proof needs to know.
struct Edits<'a> {
    changes: Vec<Change<'a>>,
    inlined: Vec<Inlined>,
    assumptions: Assumptions,
    certain: Option<Vec<Vec<Option<Fingerprint>>>>,
}

struct Attempt<'a> {
    output: File,
    objections: Vec<Objection<'a>>,
}

impl<'a> Resolver<'a> {
    /// Reports all that stands in the way, or else writes the output.
    fn run(&self) -> Resolved {
        let mut survey = Survey::new(self.program, self.stacks.clone(), Release::CURRENT);
        // What stops Pulumi with or without us is for `check`. A key may yet come from `--config`.
        survey.stops.retain(|(_, stop)| stop.cause == Cause::Cycle);
        let coverage = if self.mode == Mode::Bind { Coverage::Future } else { Coverage::Surveyed };
        let context = Context::new(&survey, coverage);
        let Plan { changes, assumptions, inlined, stuck } =
            plan(&survey, self.mode, Reach::Everywhere, self.destination.purpose());
        let stuck = stuck.iter().map(|(site, why)| unbindable_value::at_site(&context, *site, why));
        let lints = lint::check_for_output(&context).into_iter().chain(stuck);
        let (blocking, others): (Vec<Lint>, Vec<Lint>) = lints.partition(|lint| lint.blocks_output);
        let is_ignoring_errors = others.iter().any(|lint| lint.finding.is_error());
        let lints = blocking.into_iter().chain(lint::silence(context.project, others));
        let mut findings: Vec<Finding> = lints.map(|lint| lint.finding).collect();
        let not_checked = lint::not_checked(&context, Keys::Used);
        // The uses take much memory, and the proof does not need them.
        let edits = Edits { changes, inlined, assumptions, certain: survey.certain.take() };
        drop(survey);
        let mut output = None;
        if !findings.iter().any(Finding::is_error) {
            let standard = if is_ignoring_errors { Standard::Unharmed } else { Standard::Exact };
            match self.proven(edits, standard) {
                Ok(file) => output = Some(file),
                Err(more) => findings.extend(more),
            }
        }
        Resolved { output, findings, not_checked }
    }

    /// Edits in variables come first, since they are fewest. Where the proof objects to those,
    /// readers get copies: the harmed ones, or else all that need one, with the variables left alone.
    fn proven(&self, mut edits: Edits<'a>, standard: Standard) -> Result<File, Vec<Finding>> {
        let mut attempt = self.attempt(&edits, standard)?;
        if !attempt.objections.is_empty() {
            let survey = Survey::new(self.program, self.stacks.clone(), Release::CURRENT);
            self.add_copies(&mut edits, copy::for_harmed(&survey, &attempt.objections));
            attempt = self.attempt(&edits, standard)?;
            if !attempt.objections.is_empty() {
                let Plan { changes, inlined, assumptions, .. } =
                    plan(&survey, self.mode, Reach::OutsideVariables, self.destination.purpose());
                edits = Edits { changes, inlined, assumptions, certain: None };
                self.add_copies(&mut edits, copy::for_wrong(&survey));
                attempt = self.attempt(&edits, standard)?;
            }
        }
        let (Attempt { output, mut objections }, mut places) = (attempt, HashSet::default());
        objections.retain(|objection| places.insert(self.place_of(objection)));
        let findings = objections.iter().map(|objection| {
            let place = self.program.place(self.place_of(objection));
            unbindable_value::unproven(place, objection.stack, &objection.explain(self.program))
        });
        if objections.is_empty() { Ok(output) } else { Err(findings.collect()) }
    }

    /// A copy holds values, and wins over any other change of its reference.
    fn add_copies(&self, edits: &mut Edits<'a>, copies: Copies<'a>) {
        if self.mode == Mode::Inline {
            edits.changes.splice(..0, copies.changes);
            edits.inlined.extend(copies.inlined);
        }
    }

    fn attempt(&self, edits: &Edits<'a>, standard: Standard) -> Result<Attempt<'a>, Vec<Finding>> {
        let is_guarded = self.destination == Destination::File && self.mode == Mode::Inline;
        let stack = self.stacks.first().filter(|_| is_guarded);
        let guard = stack.map(|stack| Guard { stack, inlined: &edits.inlined });
        let output = write(self.program, &edits.changes, self.destination, guard)
            .map_err(|failure| vec![*failure])?;
        Ok(Attempt { objections: self.objections(&output, edits, standard), output })
    }

    fn objections(
        &self,
        output: &File,
        edits: &Edits<'a>,
        standard: Standard,
    ) -> Vec<Objection<'a>> {
        let before = self.program;
        if output.is(before.project.program) && standard != Standard::Exact {
            return Vec::new();
        }
        let files = self.destination.files(&before.project, output.clone());
        let after = before.read_natively(&files);
        let stacks: Vec<_> = self.stacks.iter().map(|stack| (*stack, *stack)).collect();
        Proof {
            before,
            after: &after,
            assumptions: &edits.assumptions,
            standard,
            certain: edits.certain.as_deref(),
        }
        .objections(&stacks)
    }

    /// The deepest part of the program on the way to the input that would suffer.
    fn place_of(&self, objection: &Objection<'a>) -> Span {
        let place = objection.input().and_then(|input| {
            let mut node = self.program.receivers.get(input.receiver)?.expr.node;
            for step in &input.path {
                let Some(child) = step.child(node) else { break };
                node = child;
            }
            Some(node.span)
        });
        place.unwrap_or(Span::at(self.program.project.program.root().span.start))
    }
}

pub(super) fn write<'a>(
    program: &'a Program<'a>,
    changes: &[Change<'a>],
    destination: Destination,
    guard: Option<Guard<'_, 'a>>,
) -> Result<File, Box<Finding>> {
    let mut rewrite = Rewrite::new(program, destination.purpose());
    match guard {
        Some(guard) => guard.apply(&mut rewrite, changes),
        None => rewrite.apply(changes),
    }
    if destination == Destination::Hook && program.project.section("name").is_none() {
        rewrite.draft.add_to_root(Addition::new("name", Value::string(program.project.name)));
    }
    Ok(rewrite.finish()?.into_iter().next().unwrap_or_else(|| program.project.program.clone()))
}
