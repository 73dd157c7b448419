//! Checks the outputs that a program reads through a stack reference, when the referenced project
//! is in the same repository. Reports an output that is missing or has the wrong type.
//!
//! These findings never block a deployment, since the deployed stack may differ from its files.

use crate::config::{Primitive, Shape, Type};
use crate::diagnostic::{Finding, Severity};
use crate::grammar::PulumiReaction;
use crate::infer::{Evidence, ExpectedType, Exports, StackOutputUse};
use crate::lint::provider_name::closest_name;
use crate::lint::similar_names::MAX_SUGGESTIONS;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Program;
use crate::schema::StringCoercion;
use crate::text::{Help, Location, OrderedMap, Span, join_names, shorten};
use crate::yaml::{Node, Value};
use crate::yaml::{nest_under, yaml_snippet};
use foldhash::HashSet;
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "stack-output",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A referenced stack lacks an output, or exports it in the wrong type.",
    explanation: r#"
A stack reference names a project in the same repository, and reads an output that the project does
not export, or exports in another type than the [expected type](types.md#the-expected-type). The
reference is not checked if that project is outside the repository, is written in another language,
or has the same name as another project.

```yaml Pulumi.yaml
resources:
  net: {type: "pulumi:pulumi:StackReference", properties: {name: acme/net/prod}}
outputs:
  network: ${net.outputs["vpcID"]}
```

```yaml net/Pulumi.yaml
name: net
runtime: yaml
outputs:
  vpcId: vpc-1
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut by_project: OrderedMap<&str, Vec<&StackOutputUse>> = OrderedMap::default();
    for used in &context.analysis.stack_outputs {
        by_project.entry(&used.target.project).or_default().push(used);
    }
    let (mut lints, mut reported) = (Vec::new(), HashSet::default());
    for (name, uses) in by_project {
        let Some(files) = context.project.files.repository.project_named(name) else { continue };
        let exporter = Program::from_files(&files);
        if exporter.project.shape == Shape::Foreign
            || exporter
                .structure_errors
                .iter()
                .any(|error| error.reaction != PulumiReaction::Accepts)
        {
            continue;
        }
        let exports = LazyCell::new(|| {
            let stacks = exporter.project.stacks.iter();
            Vec::from_iter(stacks.map(|stack| {
                (stack.name, Exports::evaluate(&exporter, stack, exporter.display_release()))
            }))
        });
        for used in uses {
            if reported.contains(&used.site.span) {
                continue;
            }
            let finding = match exporter
                .project
                .section("outputs")
                .and_then(|outputs| outputs.mapping()?.get(&used.output))
            {
                None => Some(missing_output_finding(
                    context,
                    used,
                    &exporter,
                    lints.len() < MAX_SUGGESTIONS,
                )),
                Some(entry) => used
                    .expected_type
                    .and_then(|expected_type| {
                        check_type(context, used, expected_type, exported_type(used, &exports)?)
                    })
                    .map(|finding| {
                        finding.related(masked_place(&exporter, entry.key.span), "exported here")
                    }),
            };
            reported.extend(finding.as_ref().map(|_| used.site.span));
            lints.extend(finding.map(|finding| Lint::at_reference(used.site, finding)));
        }
    }
    lints
}

/// Builds the finding for an output that `exporter` does not have. A suggestion reads all its
/// outputs, so one is made only if `may_suggest`.
fn missing_output_finding(
    context: &Context<'_, '_>,
    used: &StackOutputUse<'_>,
    exporter: &Program<'_>,
    may_suggest: bool,
) -> Finding {
    let block = exporter.project.program.root().field_entry("outputs");
    let outputs =
        || block.into_iter().filter(|_| may_suggest).flat_map(|block| block.value.entries());
    let near = closest_name(&used.output, outputs().map(|(name, _)| name));
    let near_entry = outputs().find(|(name, _)| Some(*name) == near).map(|(_, entry)| entry);
    let key: Option<&Node> = near_entry.or(block).map(|entry| &entry.key);
    let help = match (near, Vec::from_iter(outputs().map(|(name, _)| name))) {
        (Some(near), _) => Help::did_you_mean(near),
        (None, names) if names.is_empty() => {
            let lines = nest_under(&["outputs", &used.output], Value::Null);
            format!("export it from that project:{}", yaml_snippet(&lines, "VALUE")).into()
        }
        (None, names) => format!("its outputs are {}", join_names(&names)).into(),
    };
    let message = format!(
        "the project `{}` exports no `{}`",
        shorten(&used.target.project),
        shorten(&used.output)
    );
    RULE.finding(context.program.place(used.site.span), message)
        .label("Pulumi would send null, or `<nil>` inside text")
        .related(
            masked_place(exporter, key.map_or(Span::at(0), |key| key.span)),
            "that project is here",
        )
        .help(help)
}

/// Returns the output's type on the referenced stack. If that stack has no file here, returns the
/// type only if all of the project's stacks agree.
fn exported_type(
    used: &StackOutputUse<'_>,
    exports: &[(Option<&str>, Exports<'_>)],
) -> Option<Primitive> {
    let is_named = |name: &Option<&str>| *name == used.target.stack.as_deref();
    let has_named = exports.iter().any(|(name, _)| is_named(name));
    let stacks = exports.iter().filter(|(name, _)| !has_named || is_named(name));
    let mut types = stacks.map(|(_, exports)| exports.output_type(&used.output, &used.path));
    let first = types.next()??;
    types.all(|other| other == Some(first)).then_some(first)
}

/// Reports an output that is exported in another type than the input expects. A string input of a
/// provider that wraps a Terraform provider is exempt, since it converts numbers and booleans.
fn check_type(
    context: &Context<'_, '_>,
    used: &StackOutputUse<'_>,
    expected_type: ExpectedType,
    exported: Primitive,
) -> Option<Finding> {
    expected_type.ty.primitive().filter(|expected| *expected != exported)?;
    let severity = match expected_type.evidence {
        Evidence::Schema(schema_source)
            if schema_source.at_strings == StringCoercion::Converts
                && expected_type.ty == Type::String =>
        {
            return None;
        }
        Evidence::Schema(schema_source) if schema_source.at_strings != StringCoercion::Refuses => {
            Severity::Warning
        }
        Evidence::Name(_) => Severity::Warning,
        _ => Severity::Error,
    };
    let (project, output) = (shorten(&used.target.project), shorten(&used.output));
    let message = format!(
        "the project `{project}` exports `{output}` as {}",
        Type::from(exported).with_article()
    );
    let help = match expected_type.ty {
        Type::String => {
            let call = Value::map([("fn::toJSON", Value::string(used.site.text()))]);
            format!("export the value as a string, or convert it here:{}", yaml_snippet(&call, ""))
        }
        other => format!("export the value as {}", other.with_article()),
    };
    Some(
        RULE.finding(context.program.place(used.site.span), message)
            .with_severity(severity)
            .label(expected_type.explain())
            .help(help),
    )
}

/// Returns a place in the referenced project, with that project's secrets masked.
fn masked_place(exporter: &Program<'_>, span: Span) -> Location {
    let place = exporter.place(span);
    exporter.excerpts().masked_location(&place).unwrap_or(place)
}
