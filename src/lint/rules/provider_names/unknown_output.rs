//! Reports a reference or a `return` that names an output which the resource or function lacks.

use crate::bind::{Change, Replacement};
use crate::config::{Step, path_text};
use crate::diagnostic::Severity;
use crate::eval::{Mismatch, MismatchKind, OutputReader, UnknownOutput};
use crate::grammar::PulumiReaction;
use crate::lint::provider_name::{Diagnosis, with_severity_and_help};
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::Repair;
use crate::text::{Help, closest_name};
use crate::yaml::Value;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-output",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A resource or a function has no such output.",
    explanation: r#"
A reference or a `return` names an output that the resource or function does not have. Pulumi fails,
unless the reference is part of a longer string, where it sends `<nil>`.

```yaml Pulumi.yaml
resources:
  net: {type: "aws:ec2:Vpc"}
outputs:
  network: ${net.vpcId}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mismatches = context.analysis.mismatches.iter();
    let lints = mismatches.filter_map(|mismatch| match &mismatch.kind {
        MismatchKind::UnknownOutput(unknown) => Some(lint(context, mismatch, unknown)),
        _ => None,
    });
    lints.collect()
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    mismatch: &Mismatch<'a>,
    unknown: &UnknownOutput<'a>,
) -> Lint<'a> {
    let schema_source = unknown.outputs.schema_source;
    let outcome = match (mismatch.reaction, unknown.reader) {
        _ if unknown.outputs.needs_pin(unknown.name) => "this needs an older plugin",
        (PulumiReaction::Fails, _) => "Pulumi fails here",
        (_, OutputReader::Reference(reference, _)) if !reference.is_whole_scalar => {
            "Pulumi would send `<nil>` in its place"
        }
        _ => "it is null",
    };
    let finding = RULE.finding(mismatch.place(), mismatch.message("", context.program.secrets()));
    let finding = finding.label(format!("{} lacks it, so {outcome}", schema_source.name()));
    let is_input =
        unknown.resource.is_some_and(|resource| resource.inputs().field(unknown.name).is_some());
    let is_in_other_major = unknown.outputs.is_in_one_major(unknown.name);
    let intended = intended_output(unknown).filter(|_| !is_input && !is_in_other_major);
    let diagnosis = match intended {
        Some(intended) => Diagnosis::Explained(Help::did_you_mean(intended)),
        None if is_in_other_major => {
            Diagnosis::for_major(unknown.outputs, unknown.name).unwrap_or(Diagnosis::Unexplained)
        }
        None if is_input => Diagnosis::Explained(
            "it is an input, not an output; refer to the value that you pass to that input".into(),
        ),
        None if unknown.name == "id" && unknown.resource.is_some() => {
            Diagnosis::Explained("a component has no `id`; read one of its outputs".into())
        }
        None if unknown
            .resource
            .is_some_and(|resource| resource.token == "pulumi:pulumi:StackReference") =>
        {
            Diagnosis::Explained(
                "the other stack's outputs are under `outputs`, as in `${NAME.outputs.OUTPUT}`"
                    .into(),
            )
        }
        None => Diagnosis::Unexplained,
    };
    let finding = with_severity_and_help(finding, schema_source, diagnosis);
    let lint = match unknown.reader {
        OutputReader::Reference(reference, _) => Lint::at_reference(reference, finding),
        OutputReader::Return(_) => finding.into(),
    };
    lint.with_proposals(intended.map(|intended| {
        structure_error::typo_fix(rename_output(context, unknown.reader, intended))
    }))
}

/// Returns the output that was probably intended: one with a similar name, or the same name without
/// the resource's type before it, as `id` is for the `vpcId` of a `Vpc`.
fn intended_output<'a>(unknown: &UnknownOutput<'a>) -> Option<&'a str> {
    let built_in_outputs = match unknown.resource {
        Some(resource) if resource.is_component() => &["urn"][..],
        Some(_) => &["id", "urn"],
        None => &[],
    };
    let names = unknown.outputs.names().chain(built_in_outputs.iter().copied());
    let without_type_name = || {
        let (kind, name) = (
            unknown.resource?.token.rsplit(':').next()?.to_lowercase(),
            unknown.name.to_lowercase(),
        );
        names.clone().find(|output| {
            name.strip_suffix(&output.to_lowercase())
                .is_some_and(|start| start.len() > 1 && kind.contains(start))
        })
    };
    closest_name(unknown.name, names.clone()).or_else(without_type_name)
}

/// Returns the change that replaces the unknown output name with `intended`.
fn rename_output<'a>(
    context: &Context<'_, 'a>,
    reader: OutputReader<'a>,
    intended: &str,
) -> Change<'a> {
    match reader {
        OutputReader::Return(node) => {
            Change::Repair(context.project.program, Repair::Replace(node, Value::string(intended)))
        }
        OutputReader::Reference(reference, wrong) => {
            let steps = reference.path.iter().enumerate();
            let steps =
                steps.map(
                    |(index, step)| {
                        if index == wrong { Step::Field(intended.into()) } else { step.clone() }
                    },
                );
            let path: Vec<Step> =
                [Step::Field(reference.name.clone())].into_iter().chain(steps).collect();
            Change::Replace(reference, Replacement::Text(format!("${{{}}}", path_text(&path))))
        }
    }
}
