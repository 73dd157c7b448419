//! Reports a value that is not among those that the provider allows for a property.

use crate::diagnostic::{Finding, Severity};
use crate::eval::{Mismatch, MismatchKind};
use crate::grammar::PulumiReaction;
use crate::lint::provider_name::{Subject, for_each_mismatch};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{InputGroup, Repair};
use crate::schema::{Document, FieldType};
use crate::secrecy::Secrets;
use crate::text::{Help, closest_name, join_names, shorten};
use crate::yaml::Value;

pub(crate) const RULE: Rule = Rule {
    name: "invalid-choice",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A value is not among those that the provider allows.",
    explanation: r#"
A literal is not among the values that the provider allows. It is only a warning where Pulumi does
not check the value, such as inside a list or in the config. It is also a warning for a constant
that Pulumi overwrites, such as the `kind` of a Kubernetes resource.

```yaml Pulumi.yaml
resources:
  net: {type: "awsx:ec2:Vpc", properties: {natGateways: {strategy: single}}}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = for_each_mismatch(context, |mismatch, subject| {
        lint_for_mismatch(mismatch, subject, context.program.secrets())
    });
    lints.extend(
        context
            .program
            .input_groups
            .iter()
            .flat_map(|input_group| check_constants(context, input_group))
            .map(Lint::from),
    );
    lints
}

/// Builds the lint for a value that is not an allowed choice. It is only a warning where Pulumi
/// does not check the value, since the provider may accept it: some ignore letter case.
fn lint_for_mismatch<'a>(
    mismatch: &Mismatch<'a>,
    subject: Subject<'_, 'a>,
    secrets: &Secrets,
) -> Option<Lint<'a>> {
    let MismatchKind::InvalidChoice { node, choices, schema_source } = mismatch.kind else {
        return None;
    };
    let subject = match subject {
        Subject::Input(..) => subject.describe(),
        Subject::Config(key) => format!("the input that reads `{}`", shorten(key)),
    };
    let is_refused = mismatch.reaction == PulumiReaction::Fails && !schema_source.is_newer_than_pin;
    let is_refused_later =
        matches!(schema_source.inside, Some(Document::Policy | Document::ChartValues));
    let values = choices.values.iter().map(String::as_str);
    let near = closest_name(node.text()?, values).filter(|_| choices.base == FieldType::String);
    let outcome = match mismatch.reaction {
        PulumiReaction::Fails if is_refused => "Pulumi fails here",
        PulumiReaction::Fails => "the pinned release may differ",
        _ => "Pulumi sends it anyway",
    };
    let finding = RULE
        .finding(mismatch.place(), mismatch.message(&subject, secrets))
        .with_severity(if is_refused || is_refused_later {
            Severity::Error
        } else {
            Severity::Warning
        })
        .label(format!(
            "{} {}; {outcome}",
            schema_source.expectation_prefix(),
            join_names(&choices.values)
        ))
        .help(near.map_or("use one of those values".into(), Help::did_you_mean))
        .allowing_deployment_if(schema_source.is_built_in());
    let repair = near.map(|near| Repair::Replace(node, Value::string(near)));
    Some(Lint::from(finding).with_repair(mismatch.file, repair))
}

/// Reports the properties that Pulumi overwrites with a constant, such as a Kubernetes `kind`.
fn check_constants(context: &Context<'_, '_>, input_group: &InputGroup<'_>) -> Vec<Finding> {
    let Some(inputs) =
        context.program.schema_fields(input_group).filter(|_| input_group.is_properties())
    else {
        return Vec::new();
    };
    let findings = inputs.constants().filter_map(|(name, constant)| {
        let (node, constant) = (input_group.expr.node.get(name)?, constant.as_str()?);
        let written = node
            .text()
            .filter(|text| *text != constant && !text.contains('$') && !node.is_null())?;
        let message =
            format!("Pulumi sends `{}` in place of `{}`", shorten(constant), shorten(written));
        let finding = RULE
            .finding(context.program.place(node.span), message)
            .with_severity(Severity::Warning);
        Some(
            finding
                .label(format!("`{}` is a constant of this resource type", shorten(name)))
                .help("delete it, or change the resource's `type`"),
        )
    });
    findings.collect()
}
