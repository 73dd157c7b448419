//! The rules for slips in the form of a program or a stack file. `program::slips` finds most of
//! them, and the evaluator those that only a value shows.

use super::parts::names;
use super::{Context, Lint, Rule};
use crate::bind::Change;
use crate::deliver::{Cause, Stop};
use crate::diagnostic::{Finding, Severity};
use crate::grammar::{Holds, Reaction};
use crate::plan::{Proposal, Stage};
use crate::program::{ExprKind, Item, Repair, Slip, SlipKind, slips_in_stack_file};
use crate::text::on_stacks;
use crate::yaml::Value;

pub(super) const KINDS: [SlipKind; 11] = [
    SlipKind::UnknownField,
    SlipKind::MisplacedField,
    SlipKind::MalformedField,
    SlipKind::ConflictingFields,
    SlipKind::LetterCase,
    SlipKind::UnknownFunction,
    SlipKind::MalformedReference,
    SlipKind::InvalidType,
    SlipKind::DroppedResource,
    SlipKind::DuplicateName,
    SlipKind::NotAResource,
];

pub(super) const fn rule(kind: SlipKind) -> &'static Rule {
    match kind {
        SlipKind::UnknownField => &Rule {
            name: "unknown-field",
            summary: "The language has no such section, field or option.",
            check: None,
        },
        SlipKind::MisplacedField => &Rule {
            name: "misplaced-field",
            summary: "A field stands at the wrong depth.",
            check: None,
        },
        SlipKind::MalformedField => &Rule {
            name: "malformed-field",
            summary: "A field is missing, or holds what Pulumi does not take there.",
            check: None,
        },
        SlipKind::ConflictingFields => &Rule {
            name: "conflicting-fields",
            summary: "Two fields do not go together.",
            check: None,
        },
        SlipKind::LetterCase => &Rule {
            name: "letter-case",
            summary: "A name of the language is in another letter case.",
            check: None,
        },
        SlipKind::UnknownFunction => &Rule {
            name: "unknown-function",
            summary: "A map is meant as a call, and names no function.",
            check: None,
        },
        SlipKind::MalformedReference => &Rule {
            name: "malformed-reference",
            summary: "Pulumi cannot read a reference as it is written.",
            check: None,
        },
        SlipKind::InvalidType => &Rule {
            name: "invalid-type",
            summary: "No provider's type or function can have this name.",
            check: None,
        },
        SlipKind::DroppedResource => &Rule {
            name: "dropped-resource",
            summary: "Pulumi leaves a resource out, and deletes it.",
            check: None,
        },
        SlipKind::DuplicateName => {
            &Rule { name: "duplicate-name", summary: "Two things have one name.", check: None }
        }
        SlipKind::NotAResource => &Rule {
            name: "not-a-resource",
            summary: "An option takes a resource, and gets something else.",
            check: None,
        },
    }
}

/// Each slip that is written in a file, with the stack whose file that is.
pub(super) fn written<'a>(context: &Context<'_, 'a>) -> Vec<(Slip<'a>, Vec<String>)> {
    let mut slips: Vec<_> =
        context.program.slips.iter().map(|slip| (slip.clone(), Vec::new())).collect();
    for &stack in &context.survey.stacks {
        let in_file = stack.file.map(|file| slips_in_stack_file(context.project, file));
        slips.extend(in_file.into_iter().flatten().map(|slip| (slip, names([stack]))));
    }
    slips
}

/// The lints for the slips to which Pulumi reacts in one of these ways.
pub(super) fn lints<'a>(context: &Context<'_, 'a>, reactions: &[Reaction]) -> Vec<Lint<'a>> {
    let written = context.slips().iter().filter(|(slip, _)| reactions.contains(&slip.reaction));
    let mut lints: Vec<Lint> = written.map(|(slip, stacks)| of_written(slip, stacks)).collect();
    for kind in KINDS {
        let reaction =
            if kind == SlipKind::DroppedResource { Reaction::Deletes } else { Reaction::Stops };
        if !reactions.contains(&reaction) {
            continue;
        }
        for stopped in context.stops(&[Cause::Slip(kind)]) {
            let finding =
                stopped.finding(rule(kind).name, stopped.stop.reason.clone(), context.project);
            let finding =
                finding.label(format!("{}{}", label(reaction), on_stacks(&stopped.stacks)));
            lints.push(Lint::from(finding).proposing(in_a_list(context, stopped.stop)));
        }
    }
    lints
}

fn label(reaction: Reaction) -> &'static str {
    match reaction {
        Reaction::Stops => "Pulumi stops here",
        Reaction::Ignores => "Pulumi goes on without what is written here",
        Reaction::Deletes => "Pulumi goes on, and deletes what it has deployed for this",
        Reaction::Accepts => "Pulumi takes it, with a warning",
    }
}

fn of_written<'a>(slip: &Slip<'a>, stacks: &[String]) -> Lint<'a> {
    let severity =
        if slip.reaction == Reaction::Accepts { Severity::Warning } else { Severity::Error };
    let finding = Finding::error(rule(slip.kind).name, slip.place(), slip.message.as_str())
        .with_severity(severity)
        .label(label(slip.reaction))
        .help(slip.help.clone())
        .stacks(stacks.to_vec());

    // Lines can be moved only within one real file.
    let repair = slip
        .repair
        .clone()
        .filter(|repair| !(slip.file.is_merged() && matches!(repair, Repair::Move { .. })));
    let proposal = repair.map(|repair| proposal(Change::Repair(slip.file, repair)));
    Lint::from(finding).proposing(proposal)
}

pub(super) fn proposal(change: Change<'_>) -> Proposal<'_> {
    Proposal { changes: vec![change], stage: Stage::Slips, ..Proposal::default().guessing() }
}

/// For one resource that stands where a list of them should.
fn in_a_list<'a>(context: &Context<'_, 'a>, stop: &Stop) -> Option<Proposal<'a>> {
    let receiver = &context.program.receivers[stop.input.as_ref()?.receiver];
    let (ExprKind::Reference(id), Some(Holds::Resources | Holds::Providers)) =
        (&receiver.expr.kind, receiver.holds())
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
