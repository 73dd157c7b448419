//! Finds the proposals that caused a violation.
//!
//! A violation usually names an input. The suspects are the proposals that edit a reference,
//! literal or config scalar from which that input gets its value.

use super::Proposal;
use crate::bind::{Change, ChangeTarget};
use crate::config::{Key, Stack};
use crate::eval::{Config, Failure, FailureCause};
use crate::infer::{Analysis, LiteralUse, OutputUse, ScalarId, Use, UseId, VariableRead};
use crate::program::Input;
use crate::proof::{Violation, ViolationKind};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// The tasks whose proposals are at fault, by task number, each with the first reason found.
pub(super) type Culprits = BTreeMap<usize, String>;

/// A key, literal or provider output that contributes to an input.
#[derive(Clone, Copy)]
enum InputSource<'b, 'a> {
    Use(&'b Use<'a>),
    Literal(&'b LiteralUse<'a>),
    Output(&'b OutputUse<'a>),
}

/// The numbers of the tasks that may be at fault, grouped from most to least likely.
#[derive(Default)]
struct Suspects {
    /// Tasks that change a value which the input reads, but were not proposed for that input.
    side_effects: Vec<usize>,
    /// Tasks that edit a reference or literal in order to fix this input.
    references: Vec<usize>,
    /// Tasks that respell a config scalar for which this input expects a type.
    spellings: Vec<usize>,
}

/// Indexes from inputs to their sources, and from edited places to tasks.
pub(super) struct Blame<'b, 'a> {
    analysis: &'b Analysis<'a>,
    sources: BTreeMap<&'b Input, Vec<InputSource<'b, 'a>>>,
    by_spot: HashMap<ChangeTarget, Vec<usize>>,
    by_key: HashMap<&'b Key, Vec<(usize, &'b Change<'a>)>>,
    /// Each task paired with the uses that its proposal fixes.
    served: HashSet<(usize, UseId)>,
    /// The uses already searched, with the stack's name. Each suspect need only be found once.
    searched: HashSet<(UseId, Option<&'a str>)>,
}

impl<'b, 'a> Blame<'b, 'a> {
    /// Indexes `trial`, which lists the proposals under suspicion with their task numbers.
    pub fn new(analysis: &'b Analysis<'a>, trial: &[(usize, &'b Proposal<'a>)]) -> Self {
        let (sources, by_spot, by_key, served, searched) = Default::default();
        let mut blame = Self { analysis, sources, by_spot, by_key, served, searched };
        let uses = analysis.uses.iter().map(|used| (&used.input, InputSource::Use(used)));
        let literals =
            analysis.literals.iter().map(|used| (&used.input, InputSource::Literal(used)));
        let outputs = analysis.outputs.iter().map(|used| (&used.input, InputSource::Output(used)));
        for (input, input_source) in uses.chain(literals).chain(outputs) {
            if let Some(input) = input {
                blame.sources.entry(input).or_default().push(input_source);
            }
        }
        for &(task, proposal) in trial {
            blame.served.extend(proposal.fixed_uses.iter().map(|(id, _)| (task, *id)));
            for change in proposal.changes.iter().chain(&proposal.preserving_changes) {
                blame.by_spot.entry(change.target()).or_default().push(task);
                proposal
                    .key
                    .iter()
                    .for_each(|key| blame.by_key.entry(key).or_default().push((task, change)));
            }
        }
        blame
    }

    /// Returns the most likely suspects for each violation. `reason` words the explanation.
    pub fn find_culprits(
        mut self,
        violations: &[Violation<'a>],
        reason: impl Fn(&Violation<'a>) -> String,
    ) -> Culprits {
        let mut culprits = Culprits::new();
        for violation in violations {
            for task in self.suspects(violation) {
                culprits.entry(task).or_insert_with(|| reason(violation));
            }
        }
        culprits
    }

    fn suspects(&mut self, violation: &Violation<'a>) -> Vec<usize> {
        match (&violation.kind, violation.input()) {
            (_, Some(input)) => self.suspects_for_input(input, violation.stack),
            (ViolationKind::Fails(failure), None) => self.suspects_for_failure(failure),
            (ViolationKind::ChangesSetting { key_path, .. }, None) => {
                let config = Config::on_primary_release(self.analysis.program, violation.stack);
                let spot = config
                    .lookup(key_path)
                    .written_value()
                    .map(|written| ChangeTarget::Scalar(ScalarId::from_written(written)));
                spot.and_then(|spot| self.by_spot.get(&spot)).cloned().unwrap_or_default()
            }
            (ViolationKind::StripsSecrecy(key), None) => {
                self.by_key.remove(key).into_iter().flatten().map(|(task, _)| task).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the tasks that edit the key on which Pulumi now fails. A CLI failure points to a
    /// respelled value in the file that it names. A host failure, or any failure in the program
    /// file, points to a replaced reference.
    fn suspects_for_failure(&self, failure: &Failure) -> Vec<usize> {
        let is_by_cli = matches!(
            failure.cause,
            FailureCause::RejectedValue | FailureCause::RejectedDeclaration
        );
        let changes =
            failure.key.as_ref().and_then(|key| self.by_key.get(key)).into_iter().flatten();
        let at_fault = changes.filter(|(_, change)| match change {
            Change::ReplaceNode(file, ..) => {
                is_by_cli && file.offset_of(&failure.place.source.path, 0).is_some()
            }
            Change::Replace(..) => {
                !is_by_cli
                    || failure.place.source.path
                        == self.analysis.program.project.program.source.path
            }
            Change::Remove(_) | Change::AddVariable(..) | Change::Repair(..) => false,
        });
        at_fault.map(|(task, _)| *task).collect()
    }

    /// Returns the most likely group of suspects among the tasks that edit a source of `input`, of
    /// a structure that encloses it, or of any part of it.
    fn suspects_for_input(&mut self, input: &Input, stack: &Stack<'a>) -> Vec<usize> {
        let enclosing = (0..input.path.len()).filter_map(|length| {
            self.sources.get(&Input {
                input_group: input.input_group,
                path: input.path.get(..length)?.to_vec(),
            })
        });
        let inside = self.sources.range::<&Input, _>(input..);
        let inside = inside.take_while(|(other, _)| {
            other.input_group == input.input_group && other.path.starts_with(&input.path)
        });
        let sources: Vec<InputSource> =
            enclosing.chain(inside.map(|(_, all)| all)).flatten().copied().collect();
        let (analysis, mut suspects) = (self.analysis, Suspects::default());
        for input_source in sources {
            match input_source {
                InputSource::Use(used) => self.add_use_suspects(used, stack, &mut suspects),
                InputSource::Output(OutputUse { id, site, .. }) => site.iter().for_each(|site| {
                    self.add_spot_suspects(
                        ChangeTarget::Reference(site.id),
                        None,
                        *id,
                        &mut suspects,
                    )
                }),
                InputSource::Literal(literal) => {
                    let spot = ChangeTarget::Scalar(ScalarId::new(
                        analysis.program.project.program,
                        literal.node.span,
                    ));
                    self.add_spot_suspects(spot, literal.reader, literal.id, &mut suspects);
                }
            }
        }
        let Suspects { side_effects, references, spellings } = suspects;
        [side_effects, references, spellings]
            .into_iter()
            .find(|all| !all.is_empty())
            .unwrap_or_default()
    }

    /// Adds the tasks that edit the use's references, or the config scalars it reads on `stack`.
    fn add_use_suspects(&mut self, used: &Use<'a>, stack: &Stack<'a>, suspects: &mut Suspects) {
        if !self.searched.insert((used.id, stack.name)) {
            return;
        }
        self.add_spot_suspects(
            ChangeTarget::Reference(used.key_reference.id),
            used.reader,
            used.id,
            suspects,
        );
        for leaf in
            used.stack_use_on(stack).map_or(&[][..], |stack_use| self.analysis.leaves_of(stack_use))
        {
            let tasks = self
                .by_spot
                .get(&ChangeTarget::Scalar(ScalarId::from_written(&leaf.written)))
                .into_iter()
                .flatten();
            let group = if leaf.trusted_type().is_none() {
                &mut suspects.side_effects
            } else {
                &mut suspects.spellings
            };
            group.extend(tasks);
        }
    }

    /// Adds the tasks that edit `origin` or `reader`, ranked by whether they were proposed for the
    /// use `id`.
    fn add_spot_suspects(
        &self,
        origin: ChangeTarget,
        reader: Option<VariableRead<'_>>,
        id: UseId,
        suspects: &mut Suspects,
    ) {
        let spots = std::iter::once(origin)
            .chain(reader.map(|reader| ChangeTarget::Reference(reader.reference.id)));
        for &task in spots.filter_map(|spot| self.by_spot.get(&spot)).flatten() {
            let group = if self.served.contains(&(task, id)) {
                &mut suspects.references
            } else {
                &mut suspects.side_effects
            };
            group.push(task);
        }
    }
}
