//! The rules for slips in the form of a program or a stack file. `program::structure_errors` finds most of
//! them, and the evaluator those that only a value shows.

use super::parts::names;
use super::{Context, Lint, Rule};
use crate::bind::Change;
use crate::diagnostic::{Finding, Severity};
use crate::eval::{Failure, FailureCause};
use crate::grammar::{FieldContent, PulumiReaction};
use crate::plan::{Proposal, Stage};
use crate::program::{
    ExprKind, Item, Repair, StructureError, StructureErrorKind, structure_errors_in_stack_file,
};
use crate::text::on_stacks;
use crate::yaml::Value;

pub(super) const KINDS: [StructureErrorKind; 11] = [
    StructureErrorKind::UnknownField,
    StructureErrorKind::MisplacedField,
    StructureErrorKind::MalformedField,
    StructureErrorKind::ConflictingFields,
    StructureErrorKind::LetterCase,
    StructureErrorKind::UnknownFunction,
    StructureErrorKind::MalformedReference,
    StructureErrorKind::InvalidType,
    StructureErrorKind::DroppedResource,
    StructureErrorKind::DuplicateName,
    StructureErrorKind::NotAResource,
];

pub(super) const fn rule(kind: StructureErrorKind) -> &'static Rule {
    match kind {
        StructureErrorKind::UnknownField => &Rule {
            name: "unknown-field",
            summary: "The language has no such section, field or option.",
            check: None,
        },
        StructureErrorKind::MisplacedField => &Rule {
            name: "misplaced-field",
            summary: "A field stands at the wrong depth.",
            check: None,
        },
        StructureErrorKind::MalformedField => &Rule {
            name: "malformed-field",
            summary: "A field is missing, or holds what Pulumi does not take there.",
            check: None,
        },
        StructureErrorKind::ConflictingFields => &Rule {
            name: "conflicting-fields",
            summary: "Two fields do not go together.",
            check: None,
        },
        StructureErrorKind::LetterCase => &Rule {
            name: "letter-case",
            summary: "A name of the language is in another letter case.",
            check: None,
        },
        StructureErrorKind::UnknownFunction => &Rule {
            name: "unknown-function",
            summary: "A map is meant as a call, and names no function.",
            check: None,
        },
        StructureErrorKind::MalformedReference => &Rule {
            name: "malformed-reference",
            summary: "Pulumi cannot read a reference as it is written.",
            check: None,
        },
        StructureErrorKind::InvalidType => &Rule {
            name: "invalid-type",
            summary: "No provider's type or function can have this name.",
            check: None,
        },
        StructureErrorKind::DroppedResource => &Rule {
            name: "dropped-resource",
            summary: "Pulumi leaves a resource out, and deletes it.",
            check: None,
        },
        StructureErrorKind::DuplicateName => {
            &Rule { name: "duplicate-name", summary: "Two things have one name.", check: None }
        }
        StructureErrorKind::NotAResource => &Rule {
            name: "not-a-resource",
            summary: "An option takes a resource, and gets something else.",
            check: None,
        },
    }
}

/// Each slip that is written in a file, with the stack whose file that is.
pub(super) fn written<'a>(context: &Context<'_, 'a>) -> Vec<(StructureError<'a>, Vec<String>)> {
    let mut structure_errors: Vec<_> = context
        .program
        .structure_errors
        .iter()
        .map(|structure_error| (structure_error.clone(), Vec::new()))
        .collect();
    for &stack in &context.analysis.stacks {
        let in_file = stack.file.map(|file| structure_errors_in_stack_file(context.project, file));
        structure_errors.extend(
            in_file.into_iter().flatten().map(|structure_error| (structure_error, names([stack]))),
        );
    }
    structure_errors
}

/// The lints for the slips to which Pulumi reacts in one of these ways.
pub(super) fn lints<'a>(context: &Context<'_, 'a>, reactions: &[PulumiReaction]) -> Vec<Lint<'a>> {
    let written = context
        .structure_errors()
        .iter()
        .filter(|(structure_error, _)| reactions.contains(&structure_error.reaction));
    let mut lints: Vec<Lint> =
        written.map(|(structure_error, stacks)| of_written(structure_error, stacks)).collect();
    for kind in KINDS {
        let reaction = if kind == StructureErrorKind::DroppedResource {
            PulumiReaction::Deletes
        } else {
            PulumiReaction::Fails
        };
        if !reactions.contains(&reaction) {
            continue;
        }
        for reported in context.failures(&[FailureCause::StructureError(kind)]) {
            let finding = reported.finding(
                rule(kind).name,
                reported.failure.message.clone(),
                context.project,
            );
            let finding =
                finding.label(format!("{}{}", label(reaction), on_stacks(&reported.stacks)));
            lints.push(Lint::from(finding).proposing(in_a_list(context, reported.failure)));
        }
    }
    lints
}

fn label(reaction: PulumiReaction) -> &'static str {
    match reaction {
        PulumiReaction::Fails => "Pulumi stops here",
        PulumiReaction::Ignores => "Pulumi goes on without what is written here",
        PulumiReaction::Deletes => "Pulumi goes on, and deletes what it has deployed for this",
        PulumiReaction::Accepts => "Pulumi takes it, with a warning",
    }
}

fn of_written<'a>(structure_error: &StructureError<'a>, stacks: &[String]) -> Lint<'a> {
    let severity = if structure_error.reaction == PulumiReaction::Accepts {
        Severity::Warning
    } else {
        Severity::Error
    };
    let finding = Finding::error(
        rule(structure_error.kind).name,
        structure_error.place(),
        structure_error.message.as_str(),
    )
    .with_severity(severity)
    .label(label(structure_error.reaction))
    .help(structure_error.help.clone())
    .stacks(stacks.to_vec());

    // Lines can be moved only within one real file.
    let repair = structure_error.repair.clone().filter(|repair| {
        !(structure_error.file.is_merged() && matches!(repair, Repair::Move { .. }))
    });
    let proposal = repair.map(|repair| proposal(Change::Repair(structure_error.file, repair)));
    Lint::from(finding).proposing(proposal)
}

pub(super) fn proposal(change: Change<'_>) -> Proposal<'_> {
    Proposal { changes: vec![change], stage: Stage::Typos, ..Proposal::default().guessing() }
}

/// For one resource that stands where a list of them should.
fn in_a_list<'a>(context: &Context<'_, 'a>, failure: &Failure) -> Option<Proposal<'a>> {
    let input_group = &context.program.input_groups[failure.input.as_ref()?.input_group];
    let (ExprKind::Reference(id), Some(FieldContent::Resources | FieldContent::Providers)) =
        (&input_group.expr.kind, input_group.holds())
    else {
        return None;
    };
    let reference = &context.program.references[*id];
    let repair =
        Repair::Replace(reference.node, Value::List(vec![Value::string(reference.text())]));
    let is_a_resource =
        matches!(reference.candidates.item(), Some(Item::Resource(_))) && reference.path.is_empty();
    is_a_resource.then(|| proposal(Change::Repair(context.project.program, repair)))
}
