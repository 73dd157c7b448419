//! From a program to its proven output.

use super::audit;
use super::checks::Inlined;
use super::copy::{self, Copies};
use super::gate::{Gate, add_mends};
use super::guard::Guard;
use super::plan::{LaterValues, Mode, Plan, Reach, plan};
use crate::bind::{Change, Purpose, RELEASE_CHECK, Rewrite};
use crate::config::{File, Files, Project, Scope, Shape, Stack, stamped};
use crate::deliver::{Cause, Fingerprint, Release, deliver};
use crate::diagnostic::Finding;
use crate::fix::{Objection, Proof, Releases, Standard};
use crate::infer::{Arrival, Assumptions, Site, Survey};
use crate::lint::{self, Context, Coverage, Keys, Lint, NotChecked, unbindable_value};
use crate::program::Program;
use crate::text::{Location, Source, Span};

use foldhash::HashSet;
use std::sync::Arc;

/// What the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    Printed,
    /// It gets a stamp, and a guard against other stacks.
    File,
    /// What `File` would send. It has no stamp or guard, and so the lines of its source.
    Inspected,
    /// A compiler's output keeps the source's line numbers, and must have a `name`.
    Hook,
}

impl Destination {
    /// For output that is only looked at.
    pub fn for_inspection(shape: Shape) -> Self {
        if shape == Shape::Hooked { Self::Hook } else { Self::Inspected }
    }

    fn purpose(self) -> Purpose {
        if self == Self::Hook { Purpose::Compiled } else { Purpose::Generated }
    }

    /// The project's files, as Pulumi sees them with this output.
    pub fn files(self, project: &Project<'_>, output: File) -> Files {
        match self {
            Self::Hook => project.files.with_compiled(output),
            Self::Printed | Self::File | Self::Inspected => project.files.with_edited(vec![output]),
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
    Resolver::new(program, stacks, mode, destination).run()
}

pub(crate) fn resolve<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
) -> Resolved {
    Resolver::new(program, vec![stack], Mode::Inline, destination).run()
}

/// For the hook. `revealed` is the same stack with the values that it hides.
pub(super) fn resolve_audited<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    revealed: Option<&'a Stack<'a>>,
) -> Resolved {
    Resolver { revealed, ..Resolver::new(program, vec![stack], Mode::Inline, Destination::Hook) }
        .run()
}

struct Resolver<'a> {
    program: &'a Program<'a>,
    stacks: Vec<&'a Stack<'a>>,
    revealed: Option<&'a Stack<'a>>,
    mode: Mode,
    destination: Destination,
    later: LaterValues,
}

/// The edits of a plan, with what their proof needs to know.
struct Edits<'a> {
    changes: Vec<Change<'a>>,
    inlined: Vec<Inlined>,
    assumptions: Assumptions,
    certain: Option<Vec<Vec<Option<Fingerprint>>>>,
}

impl<'a> From<Plan<'_, 'a>> for Edits<'a> {
    fn from(Plan { changes, inlined, assumptions, .. }: Plan<'_, 'a>) -> Self {
        Self { changes, inlined, assumptions, certain: None }
    }
}

struct Attempt<'a> {
    output: File,
    objections: Vec<Objection<'a>>,
    assumptions: Assumptions,
}

/// When the hook's output gets the variable that makes an older host stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReleaseCheck {
    /// When it has a binding that such a host cannot read.
    IfNeeded,
    Always,
}

impl<'a> Resolver<'a> {
    fn new(
        program: &'a Program<'a>,
        stacks: Vec<&'a Stack<'a>>,
        mode: Mode,
        destination: Destination,
    ) -> Self {
        // The hook runs again with any later value.
        let later = if destination == Destination::Hook {
            LaterValues::Unguarded
        } else {
            LaterValues::Guarded
        };
        Self { program, stacks, revealed: None, mode, destination, later }
    }

    /// A run that is right is not stopped for the sake of a later one.
    fn run(self) -> Resolved {
        let resolved = self.resolve();
        let is_unproven = resolved.findings.iter().any(|it| it.rule == unbindable_value::RULE.name);
        if is_unproven && self.later == LaterValues::Guarded {
            return Self { later: LaterValues::Unguarded, ..self }.resolve();
        }
        resolved
    }

    /// Reports all that stands in the way, or else writes the output.
    fn resolve(&self) -> Resolved {
        let mut survey = self.survey(&Assumptions::default());
        let stops = self.stops_in_source(&survey);
        // A key may yet come from `--config`.
        survey.stops.retain(|(_, stop)| stop.cause == Cause::Cycle);
        let context = self.context(&survey);
        let mut plan =
            plan(&survey, self.mode, Reach::Everywhere, self.destination.purpose(), self.later);
        let stuck = plan.stuck.iter().filter(|(site, _)| !self.is_left_to_the_audit(*site));
        let stuck = stuck.map(|(site, why)| unbindable_value::at_site(&context, *site, why));
        let mut gate = Gate::new(&context, stuck.collect());
        let not_checked = lint::not_checked(&context, Keys::Used);
        add_mends(&mut plan, &gate.mends, &HashSet::default());

        // The uses take much memory, and the proof does not need them.
        let mut edits = Edits::from(plan);
        edits.certain = survey.certain.take().filter(|_| gate.mends.is_empty());
        drop(survey);
        let mut output = None;
        if gate.is_open() {
            match self.proven(edits, &mut gate).and_then(|it| self.unless_refused(it, stops)) {
                Ok(file) => output = Some(file),
                Err(more) => gate.findings.extend(more),
            }
        }
        Resolved { output, findings: gate.findings, not_checked }
    }

    fn survey(&self, assumptions: &Assumptions) -> Survey<'a> {
        Survey::assuming(self.program, self.stacks.clone(), Release::CURRENT, assumptions)
    }

    fn context<'s>(&self, survey: &'s Survey<'a>) -> Context<'s, 'a> {
        let coverage = if self.mode == Mode::Bind { Coverage::Future } else { Coverage::Surveyed };
        Context::new(survey, coverage).resolving()
    }

    /// A hidden value that cannot be bound may be right as it is, and the audit sees whether it is.
    fn is_left_to_the_audit(&self, site: Site<'_, '_>) -> bool {
        self.revealed.is_some() && !site.is_placeholder() && !site.arrivals().any(Arrival::is_wrong)
    }

    /// What Pulumi would refuse on the stack. The hook leaves that to Pulumi, which runs next, and
    /// portable output must exist before `pulumi config set` can mend a value.
    fn stops_in_source(&self, survey: &Survey<'a>) -> Vec<Finding> {
        if self.destination == Destination::Hook || self.mode == Mode::Bind {
            return Vec::new();
        }
        let lints = lint::silence(&self.program.project, lint::check_stops(&self.context(survey)));
        lints.into_iter().map(|lint| lint.finding).collect()
    }

    /// The edits may have mended what Pulumi would refuse in the source.
    fn unless_refused(&self, output: File, stops: Vec<Finding>) -> Result<File, Vec<Finding>> {
        let Some(stack) = self.stacks.first().filter(|_| !stops.is_empty()) else {
            return Ok(output);
        };
        let files = self.destination.files(&self.program.project, output.clone());
        let after = self.program.read_natively(&files);
        let left = deliver(&after, stack, Release::CURRENT).stops;
        if left.iter().all(|stop| stop.cause == Cause::Missing) { Ok(output) } else { Err(stops) }
    }

    fn proven(&self, edits: Edits<'a>, gate: &mut Gate<'a>) -> Result<File, Vec<Finding>> {
        let mut attempt = self.best_attempt(edits, gate)?;
        if !attempt.objections.is_empty() && gate.mends.iter().any(|mend| !mend.is_required) {
            gate.mends.retain(|mend| mend.is_required);
            attempt = self.best_attempt(
                self.edits(&self.survey(&Assumptions::default()), Reach::Everywhere, gate),
                gate,
            )?;
        }
        if attempt.objections.is_empty() {
            return self.audited(attempt, gate.standard);
        }
        Err(self.findings(attempt.objections, |place, objection| {
            unbindable_value::unproven(place, objection.stack, &objection.explain(self.program))
        }))
    }

    fn edits(&self, survey: &Survey<'a>, reach: Reach, gate: &Gate<'a>) -> Edits<'a> {
        let mut plan = plan(survey, self.mode, reach, self.destination.purpose(), self.later);
        let shared = survey
            .literals
            .iter()
            .filter(|it| reach == Reach::OutsideVariables && it.is_in_variable);
        add_mends(&mut plan, &gate.mends, &shared.map(|it| it.node.span).collect());
        plan.into()
    }

    /// Edits in variables come first, since they are fewest. Where the proof objects to those,
    /// readers get copies: the harmed ones, or else all that need one, with the variables left alone.
    fn best_attempt(
        &self,
        mut edits: Edits<'a>,
        gate: &Gate<'a>,
    ) -> Result<Attempt<'a>, Vec<Finding>> {
        let attempt = self.attempt(&edits, gate.standard)?;
        if attempt.objections.is_empty() {
            return Ok(attempt);
        }
        let survey = self.survey(&gate.assumptions());
        self.add_copies(&mut edits, copy::for_harmed(&survey, &attempt.objections));
        let attempt = self.attempt(&edits, gate.standard)?;
        if attempt.objections.is_empty() {
            return Ok(attempt);
        }
        let mut edits = self.edits(&survey, Reach::OutsideVariables, gate);
        self.add_copies(&mut edits, copy::for_wrong(&survey));
        self.attempt(&edits, gate.standard)
    }

    /// A copy holds values, and wins over any other change of its reference.
    fn add_copies(&self, edits: &mut Edits<'a>, copies: Copies<'a>) {
        if self.mode == Mode::Inline {
            edits.changes.splice(..0, copies.changes);
            edits.inlined.extend(copies.inlined);
        }
    }

    /// A hook that may stop on an older release does so where only that release would go wrong.
    fn attempt(&self, edits: &Edits<'a>, standard: Standard) -> Result<Attempt<'a>, Vec<Finding>> {
        let attempt = self.attempt_with(edits, standard, ReleaseCheck::IfNeeded)?;
        let may_stop =
            self.destination == Destination::Hook && self.program.project.settings.no_deprecated;
        let is_older = |it: &Objection| it.release != Release::CURRENT;
        if may_stop && !attempt.objections.is_empty() && attempt.objections.iter().all(is_older) {
            return self.attempt_with(edits, standard, ReleaseCheck::Always);
        }
        Ok(attempt)
    }

    fn attempt_with(
        &self,
        edits: &Edits<'a>,
        standard: Standard,
        check: ReleaseCheck,
    ) -> Result<Attempt<'a>, Vec<Finding>> {
        let is_guarded = matches!(self.destination, Destination::File | Destination::Inspected)
            && self.mode == Mode::Inline;
        let stack = self.stacks.first().filter(|_| is_guarded);
        let guard = stack.map(|stack| Guard { stack, inlined: &edits.inlined });
        let output = write(self.program, &edits.changes, self.destination, guard, check)
            .map_err(|failure| vec![*failure])?;
        let objections = self.objections(&output, edits, standard);
        let assumptions = if self.revealed.is_some() {
            edits.assumptions.clone()
        } else {
            Assumptions::default()
        };
        Ok(Attempt { output, objections, assumptions })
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
        let stops_when_older =
            after.project.section("variables").is_some_and(|it| it.get(RELEASE_CHECK).is_some());
        Proof {
            before,
            after: &after,
            assumptions: &edits.assumptions,
            standard,
            releases: if stops_when_older { Releases::Current } else { Releases::Supported },
            certain: edits.certain.as_deref(),
        }
        .objections(&stacks)
    }

    /// Proves the output once more, with the values that the hook can see and the files cannot.
    fn audited(&self, attempt: Attempt<'a>, standard: Standard) -> Result<File, Vec<Finding>> {
        let Some(revealed) = self.revealed else { return Ok(attempt.output) };
        let faults = audit::faults(self.program, revealed);
        if !faults.findings.is_empty() {
            return Err(faults.findings);
        }
        let files = self.destination.files(&self.program.project, attempt.output.clone());
        let proof = Proof {
            before: self.program,
            after: &self.program.read_natively(&files),
            assumptions: &attempt.assumptions,
            standard: if faults.are_ignored { Standard::Unharmed } else { standard },
            releases: Releases::Current,
            certain: None,
        };
        let objections = proof.objections(&[(revealed, revealed)]);
        let findings = self.findings(objections, |place, objection| {
            let input =
                objection.input().map_or("an input".to_owned(), |it| self.program.describe(it));
            audit::wrong_input(place, &input, objection)
        });
        let lints =
            lint::silence(&self.program.project, findings.into_iter().map(Lint::from).collect());
        if lints.is_empty() {
            Ok(attempt.output)
        } else {
            Err(lints.into_iter().map(|it| it.finding).collect())
        }
    }

    /// One for each place.
    fn findings(
        &self,
        mut objections: Vec<Objection<'a>>,
        word: impl Fn(Location, &Objection<'a>) -> Finding,
    ) -> Vec<Finding> {
        let mut places = HashSet::default();
        objections.retain(|objection| places.insert(self.place_of(objection)));
        objections.iter().map(|it| word(self.program.place(self.place_of(it)), it)).collect()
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
    check: ReleaseCheck,
) -> Result<File, Box<Finding>> {
    let mut rewrite = Rewrite::new(program, destination.purpose());
    match guard {
        Some(guard) if destination == Destination::Inspected => {
            guard.apply_its_secrecy(&mut rewrite, changes)
        }
        Some(guard) => guard.apply(&mut rewrite, changes),
        None => rewrite.apply(changes),
    }
    if destination == Destination::Hook
        && program.project.settings.no_deprecated
        && (check == ReleaseCheck::Always || rewrite.binder.uses_config_block())
    {
        rewrite.binder.add_release_check();
    }
    Ok(rewrite.finish()?.into_iter().next().unwrap_or_else(|| program.project.program.clone()))
}
