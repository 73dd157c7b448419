//! Collects every use of a key, literal or output in a program, across a set of stacks.

use super::convert::Converter;
use super::documents;
use super::sites::choose_sites;
use super::walk::{Found, find_uses};
use super::{
    Assumptions, ConfigLeaf, IntendedValue, LiteralUse, NullInText, OutputUse, StackOutputUse,
    StackUse, StructureInText, TypeResolver, Use, UseId, UseSite,
};
use crate::config::{HiddenReason, KeyPath, Lookup, Primitive, Release, Stack};
use crate::eval::{Access, Config, Evaluation, Failure, FunctionEvaluator, Mismatch, evaluate};
use crate::parallel;
use crate::program::{Program, Reference, ReferenceId, Target};
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;
use std::mem::discriminant;
use std::sync::OnceLock;

/// The result of type inference for one program, on one Pulumi release.
pub(crate) struct Analysis<'a> {
    pub program: &'a Program<'a>,
    pub stacks: Vec<&'a Stack<'a>>,
    pub release: Release,
    /// The uses of config keys, sorted by the position of their site.
    pub uses: Vec<Use<'a>>,
    pub literals: Vec<LiteralUse<'a>>,
    pub leaves: Vec<ConfigLeaf<'a>>,
    pub nulls: Vec<NullInText<'a>>,
    pub structures: Vec<StructureInText<'a>>,
    pub outputs: Vec<OutputUse<'a>>,
    /// Listed once per stack, because each stack may refer to a different other stack.
    pub stack_outputs: Vec<StackOutputUse<'a>>,
    /// Names and values in the program that a provider's schema lacks, without duplicates.
    pub mismatches: Vec<Mismatch<'a>>,

    /// Why Pulumi fails on each stack. Omits failures caused by a wrongly typed use, because that
    /// use is reported instead.
    pub failures: Vec<(&'a Stack<'a>, Failure)>,
    /// True if Pulumi might fail even when every use gets its intended value.
    pub may_fail: bool,
    /// Cached when there is only one stack, so that a proof need not evaluate it again.
    pub evaluation: Option<Evaluation<'a>>,
    /// Maps a reference inside a variable to its uses (indexes into `uses`) that are edited where
    /// the variable is read.
    readers: HashMap<ReferenceId, Vec<usize>>,
    /// Cache for `on_oldest_release`.
    oldest: OnceLock<Box<Analysis<'a>>>,
}

impl<'a> Analysis<'a> {
    /// Analyses the named stack, or all stacks if `stack` is `None`.
    pub fn for_named_or_all_stacks(program: &'a Program<'a>, stack: Option<&str>) -> Self {
        Self::for_stacks(program, program.project.select_stacks(stack))
    }

    /// Analyses `stacks` on the project's primary release.
    pub fn for_stacks(program: &'a Program<'a>, stacks: Vec<&'a Stack<'a>>) -> Self {
        Self::for_release(program, stacks, program.project.releases.primary)
    }

    pub fn for_release(
        program: &'a Program<'a>,
        stacks: Vec<&'a Stack<'a>>,
        release: Release,
    ) -> Self {
        const BATCH_SIZE: usize = 64;

        let mut analysis = Self {
            program,
            stacks: stacks.clone(),
            release,
            uses: Vec::new(),
            literals: Vec::new(),
            leaves: Vec::new(),
            nulls: Vec::new(),
            outputs: Vec::new(),
            structures: Vec::new(),
            stack_outputs: Vec::new(),
            mismatches: Vec::new(),
            failures: Vec::new(),
            may_fail: false,
            evaluation: None,
            readers: HashMap::default(),
            oldest: OnceLock::new(),
        };
        // Fill this cache now, or each thread below would compute it.
        program.secrets();
        let resolver = TypeResolver::for_stacks(&program.project, stacks.iter().copied());
        let mut indexes = HashMap::default();
        for batch in stacks.chunks(BATCH_SIZE) {
            let analysed = parallel::map(batch, program.references.len(), |stack| {
                let evaluation = evaluate(program, stack, release);
                (find_uses(&evaluation, &resolver), (stacks.len() == 1).then_some(evaluation))
            });
            for (&stack, (found, evaluation)) in batch.iter().zip(analysed) {
                analysis.evaluation = evaluation;
                analysis.merge_stack(stack, found, &mut indexes);
            }
        }
        let (mut ids, mut places) = (HashSet::default(), HashSet::default());
        analysis.literals.retain(|literal| ids.insert(literal.id));
        analysis.outputs.retain(|output| ids.insert(output.id));
        analysis.mismatches.extend(documents::find_mismatches(program));
        analysis
            .mismatches
            .retain(|mismatch| places.insert((mismatch.span, discriminant(&mismatch.kind))));
        choose_sites(&mut analysis.uses);
        for (index, used) in analysis.uses.iter().enumerate() {
            if used.site.id != used.key_reference.id {
                analysis.readers.entry(used.key_reference.id).or_default().push(index);
            }
        }
        analysis
    }

    /// Adds one stack's results. A use that is already known from another stack gains a `StackUse`.
    /// `indexes` maps each known use to its index in `self.uses`.
    fn merge_stack(
        &mut self,
        stack: &'a Stack<'a>,
        found: Found<'a>,
        indexes: &mut HashMap<UseId, usize>,
    ) {
        let mut uses = found.uses;
        let first_leaf = self.leaves.len();
        for leaves in uses
            .iter_mut()
            .flat_map(|used| &mut used.stack_uses)
            .filter_map(|stack_use| stack_use.leaves.as_mut())
        {
            *leaves = leaves.start + first_leaf..leaves.end + first_leaf;
        }
        let known = &mut self.uses;
        let mut count = known.len();
        uses.retain_mut(|used| {
            let index = *indexes.entry(used.id).or_insert(count);
            if let Some(known) = known.get_mut(index).filter(|used| {
                used.stack_uses.last().is_some_and(|stack_use| stack_use.stack.name != stack.name)
            }) {
                known.stack_uses.append(&mut used.stack_uses);
            }
            let is_new = index == count;
            count += usize::from(is_new);
            is_new
        });
        if known.is_empty() {
            *known = uses
        } else {
            known.append(&mut uses)
        }
        self.literals.extend(found.literals);
        self.structures.extend(found.structures);
        self.outputs.extend(found.outputs);
        self.stack_outputs.extend(found.stack_outputs);
        self.mismatches.extend(found.mismatches);
        self.failures.extend(found.failures.into_iter().map(|failure| (stack, failure)));
        let references = &self.program.references;
        self.nulls.extend(
            found.nulls.into_iter().map(|id| NullInText { reference: &references[id], stack }),
        );
        self.leaves.extend(found.leaves);
        self.may_fail |= found.may_fail;
    }

    /// Returns the uses of `origin`, a reference inside a variable, that are edited where the
    /// variable is read and not at `origin` itself.
    pub fn uses_edited_at_readers(&self, origin: &Reference<'_>) -> impl Iterator<Item = &Use<'a>> {
        self.readers.get(&origin.id).into_iter().flatten().map(|index| &self.uses[*index])
    }

    /// Returns the analysis of the same stacks on the oldest release that the project supports.
    pub fn on_oldest_release(&self) -> &Self {
        let oldest = self.program.project.releases.oldest;
        if oldest.behaves_like(self.release) && self.program.runs_on(oldest) {
            return self;
        }
        self.oldest
            .get_or_init(|| Box::new(Self::for_release(self.program, self.stacks.clone(), oldest)))
    }

    /// Returns a test for whether a use gets a wrong value, or loses a secret, on the oldest
    /// supported release. It analyses that release only for a use whose config value leaves a doubt.
    pub fn wrong_on_oldest_release(&self) -> impl Fn(&Use<'a>) -> bool {
        let oldest = self.program.project.releases.oldest;
        let configs = LazyCell::new(move || {
            Vec::from_iter(self.stacks.iter().map(|stack| Config::new(self.program, stack, oldest)))
        });
        let wrong = LazyCell::new(|| self.wrong_uses_on_oldest_release());
        move |used| {
            !configs.iter().all(|config| self.is_certainly_intact(used, config))
                && wrong.contains(&used.id)
        }
    }

    /// True if `used` reads a visible scalar straight from `config`, and that is its intended value,
    /// or if it reads a secret through an alias. Such a use is right whatever the rest of the program does.
    fn is_certainly_intact(&self, used: &Use<'a>, config: &Config<'a>) -> bool {
        let (reference, KeyPath { key, path }) = (used.key_reference, &used.key_path);
        let is_direct = !reference.is_placeholder()
            && key.short_name(config.project.name) == reference.name
            && config.resolve_reference(self.program, reference) == Some(Target::Key(key));
        let lookup = config.lookup(&used.key_path);
        if used.alias.is_some() && matches!(lookup, Lookup::Hidden(HiddenReason::Secret)) {
            return !used.reads_nested_path();
        }
        let written = lookup.written_value().filter(|written| {
            is_direct && lookup.hidden_reason().is_none() && written.node.scalar().is_some()
        });
        let Some(written) = written else { return false };
        let mut functions = FunctionEvaluator::new(config.release);
        let Ok(mut sent) = config.read_natively(key, path, &mut functions) else { return false };
        if used.type_context.is_interpolated() {
            sent = functions.interpolate(&[sent]);
        }
        let (schema, assumptions) = (&self.program.schema, &Assumptions::default());
        let leaves = &mut Vec::new();
        let converter = Converter::new(config, schema, assumptions, used.key_path.clone(), leaves);
        match converter.read_by(reference).convert(written, used.type_context) {
            IntendedValue::AsSent => true,
            IntendedValue::Value(value) | IntendedValue::Uncertain(value, _) => value == sent,
            IntendedValue::Impossible(_) => false,
        }
    }

    fn wrong_uses_on_oldest_release(&self) -> HashSet<UseId> {
        let oldest = self.on_oldest_release();
        let is_wrong = |used: &&Use| {
            // An older host loses a nested secret when a variable contains the enclosing structure.
            let loses_secrets = oldest.release.loses_nested_secrets && used.reads_nested_path();
            let is_lost = |stack_use: &StackUse| {
                loses_secrets && stack_use.lookup.hidden_reason() == Some(HiddenReason::Secret)
            };
            used.stack_uses.iter().any(|stack_use| stack_use.is_wrong() || is_lost(stack_use))
        };

        oldest.uses.iter().filter(is_wrong).map(|used| used.id).collect()
    }

    /// Returns the scalars in the config value of `stack_use` whose quoting matters.
    pub fn leaves_of(&self, stack_use: &StackUse<'_>) -> &[ConfigLeaf<'a>] {
        stack_use.leaves.clone().map_or(&[], |range| &self.leaves[range])
    }

    /// Groups the uses that one edit would fix. Groups at the same reference are adjacent, and
    /// those with an expected type come first.
    pub fn sites(&self) -> impl Iterator<Item = UseSite<'_, 'a>> {
        let is_same_site =
            |a: &Use<'a>, b: &Use<'a>| a.site.id == b.site.id && a.type_class() == b.type_class();
        self.uses
            .chunk_by(is_same_site)
            .filter_map(|uses| Some(UseSite { first: uses.first()?, uses }))
    }
}

impl Assumptions {
    /// Assumes that each value which no file shows should be bound in its input's expected type.
    pub fn binding_unseen_values(analysis: &Analysis<'_>) -> Self {
        let unseen = analysis.uses.iter().filter(|used| {
            used.key_path.path.is_empty() && used.alias.is_none() && used.has_unseen_value()
        });
        let bound = unseen.filter_map(|used| {
            let access = match used.trusted_primitive()? {
                Primitive::String => used.text_access(),
                other => Access::Alias(other),
            };
            Some((used.id, access))
        });
        Self { uses: bound.collect(), ..Self::default() }
    }
}

#[cfg(test)]
impl Analysis<'static> {
    /// Analyses `Program::sample`.
    pub fn sample(body: &str, config: &str) -> Self {
        let program = Program::sample(body, config);
        Self::for_named_or_all_stacks(program, None)
    }
}
