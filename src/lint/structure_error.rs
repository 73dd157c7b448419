//! Turns structure errors into lints, for the rules that each report one kind of them.
//!
//! A structure error is a mistake in the form of a program or a stack file, such as `resource:` for
//! `resources:`. `program::structure` finds most of them while it reads a file. The evaluator finds
//! those that only a value shows, such as a `parent` option that turns out to be a string.

use super::{Context, Lint, Rule};
use crate::bind::Change;
use crate::config::File;
use crate::diagnostic::Severity;
use crate::eval::{Failure, FailureCause};
use crate::grammar::{FieldContent, PulumiReaction};
use crate::plan::{Proposal, Stage};
use crate::program::{ExprKind, Item, Program, Repair, StructureError, StructureErrorKind};
use crate::text::{Location, on_stacks};
use crate::yaml::Value;
use foldhash::HashSet;
use std::cell::LazyCell;

/// Returns a lint of `rule` for each structure error of this kind.
pub(super) fn lints<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    kind: StructureErrorKind,
) -> Vec<Lint<'a>> {
    let notes = LazyCell::new(|| metadata_notes(context.program));
    let is_harmless = |error: &StructureError<'_>| {
        error.reaction == PulumiReaction::Accepts
            || error.reaction == PulumiReaction::Ignores && notes.contains(&error.place())
    };
    let in_files = context.structure_errors().iter().filter(|(error, _)| error.kind == kind);
    let mut lints: Vec<Lint> = in_files
        .map(|(error, stacks)| lint_for_error(rule, error, stacks, is_harmless(error)))
        .collect();
    let reaction = if kind == StructureErrorKind::DroppedResource {
        PulumiReaction::Deletes
    } else {
        PulumiReaction::Fails
    };
    for reported in context.failures(&[FailureCause::StructureError(kind)]) {
        let finding = reported.finding(rule, context.project).label(format!(
            "{}{}",
            reaction_label(reaction),
            on_stacks(&reported.stacks)
        ));
        let lint = Lint { structure_error: Some((kind, reaction)), ..finding.into() };
        lints.push(lint.with_proposals(wrap_in_list(context, reported.failure)));
    }
    lints
}

/// Returns the place of each `metadata` beside a resource's `type` that is only a note, since the
/// type is not known to have an input of that name. Pulumi ignores this field.
fn metadata_notes(program: &Program<'_>) -> HashSet<Location> {
    let notes = program.resources.iter().filter_map(|resource| {
        let (entry, token) = (resource.node.field_entry("metadata")?, resource.token?);
        let is_input = match program.schema.member(&token) {
            Some(member) => member.inputs().field("metadata").is_some(),
            None => token.package() == "kubernetes",
        };
        (!is_input).then(|| program.place(entry.key.span))
    });
    notes.collect()
}

fn reaction_label(reaction: PulumiReaction) -> &'static str {
    match reaction {
        PulumiReaction::Fails => "Pulumi fails here",
        PulumiReaction::Ignores => "Pulumi ignores what is written here",
        PulumiReaction::Deletes => "Pulumi skips this, and deletes what it has deployed for it",
        PulumiReaction::Accepts => "Pulumi accepts this, with a warning",
    }
}

/// Builds the lint for a structure error that was found while reading a file.
fn lint_for_error<'a>(
    rule: &Rule,
    error: &StructureError<'a>,
    stacks: &[String],
    is_harmless: bool,
) -> Lint<'a> {
    let severity = if is_harmless { Severity::Warning } else { Severity::Error };
    let label = match (error.kind, severity) {
        (StructureErrorKind::LetterCase, _) | (_, Severity::Error) => {
            reaction_label(error.reaction)
        }
        _ => "Pulumi ignores this, with no effect on the deployment",
    };
    let is_note = is_harmless && error.reaction == PulumiReaction::Ignores;
    let finding = rule
        .finding(error.place(), error.message.as_str())
        .with_severity(severity)
        .label(label)
        .help(if is_note { "delete it, or make it a comment".into() } else { error.help.clone() })
        .stacks(stacks.to_vec());

    // A merged program consists of several files, and lines cannot be moved between them.
    let repair = error.repair.clone().filter(|repair| {
        !(is_note || error.file.is_merged() && matches!(repair, Repair::Move { .. }))
    });

    let structure_error = Some((error.kind, error.reaction));
    Lint { structure_error, ..finding.into() }.with_repair(error.file, repair)
}

/// Proposes a change that corrects a typo. The fix is unsafe, since it guesses what was intended.
pub(super) fn typo_fix(change: Change<'_>) -> Proposal<'_> {
    Proposal { changes: vec![change], stage: Stage::Typos, ..Proposal::default().into_guess() }
}

impl<'a> Lint<'a> {
    /// Attaches a repair in `file`, if there is one, as the fix of a typo.
    pub(super) fn with_repair(self, file: &'a File, repair: Option<Repair<'a>>) -> Self {
        self.with_proposals(repair.map(|repair| typo_fix(Change::Repair(file, repair))))
    }
}

/// Proposes `["${db}"]` for an option that expects a list, as in `dependsOn: ${db}`.
fn wrap_in_list<'a>(context: &Context<'_, 'a>, failure: &Failure) -> Option<Proposal<'a>> {
    let input_group = &context.program.input_groups[failure.input.as_ref()?.input_group];
    let (ExprKind::Reference(id), Some(FieldContent::Resources | FieldContent::Providers)) =
        (&input_group.expr.kind, input_group.option_content())
    else {
        return None;
    };
    let reference = &context.program.references[*id];
    let repair =
        Repair::Replace(reference.node, Value::List(vec![Value::string(reference.text())]));
    let is_resource =
        matches!(reference.candidates.item(), Some(Item::Resource(_))) && reference.path.is_empty();
    is_resource.then(|| typo_fix(Change::Repair(context.project.program, repair)))
}
