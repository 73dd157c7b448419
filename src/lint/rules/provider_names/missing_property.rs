//! Reports a required property, or a required field of one, that the program leaves out.

use super::unknown_property::{IntendedProperty, intended_property};
use crate::diagnostic::{Finding, Severity};
use crate::eval::{Mismatch, MismatchKind};
use crate::grammar::PulumiReaction;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Input, InputGroupId, Resource};
use crate::yaml::Value;
use crate::yaml::{nest_under, yaml_snippet};
use foldhash::HashSet;

pub(crate) const RULE: Rule = Rule {
    name: "missing-property",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A property that the provider requires is left out.",
    explanation: r#"
A property that the provider requires is left out. For a resource with no `properties` at all it is a warning,
since Pulumi then leaves the check to the provider. It is also a warning if the project pins an
earlier release than the built-in types, since the property may have been optional then.

```yaml Pulumi.yaml
resources:
  page: {type: "aws:s3:BucketObject", properties: {content: hello}}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // The property may be in the text that a structure error hides from Pulumi.
    if context.has_misread_text() {
        return Vec::new();
    }
    let covered = names_covered_by_unknown_property(context);
    let mismatches = context.analysis.mismatches.iter().filter_map(|mismatch| {
        let (MismatchKind::MissingFields { names, record }, Some(input)) =
            (&mismatch.kind, &mismatch.input)
        else {
            return None;
        };
        let names: Vec<&str> = names
            .iter()
            .copied()
            .filter(|name| !covered.contains(&(input.input_group, *name)))
            .collect();
        (!names.is_empty()).then(|| Mismatch {
            kind: MismatchKind::MissingFields { names, record: *record },
            ..mismatch.clone()
        })
    });
    let with_properties = mismatches.filter_map(|mismatch| {
        Some(finding(context, &mismatch, &context.program.describe(mismatch.input.as_ref()?)))
    });
    let without = context
        .program
        .resources
        .iter()
        .filter_map(|resource| check_resource_without_properties(context, resource));
    with_properties.chain(without).map(Lint::from).collect()
}

/// Returns the properties that are missing only because they are misspelt or at the wrong depth.
/// `unknown-property` reports those.
fn names_covered_by_unknown_property<'a>(
    context: &Context<'_, 'a>,
) -> HashSet<(InputGroupId, &'a str)> {
    let mut names = HashSet::default();
    for mismatch in context.analysis.mismatches.iter() {
        let (MismatchKind::UnknownProperty(unknown), Some(Input { input_group, .. })) =
            (&mismatch.kind, &mismatch.input)
        else {
            continue;
        };
        let involved = match intended_property(unknown, &context.program.schema) {
            Some(IntendedProperty::Named(name)) => vec![Some(name)],
            Some(IntendedProperty::Under(field)) => vec![Some(field), unknown.key.text()],
            Some(IntendedProperty::Outside) => vec![unknown.key.text()],
            None => Vec::new(),
        };
        names.extend(involved.into_iter().flatten().map(|name| (*input_group, name)));
    }
    names
}

fn finding(context: &Context<'_, '_>, mismatch: &Mismatch<'_>, subject: &str) -> Finding {
    let schema_source = mismatch.schema_source();
    let (label, severity) = match mismatch.reaction {
        _ if schema_source.is_newer_than_pin => {
            ("but the pinned release may not", Severity::Warning)
        }
        PulumiReaction::Fails => ("so Pulumi fails here", Severity::Error),
        _ => ("but Pulumi leaves the check to the provider", Severity::Warning),
    };
    let release = schema_source.table_version().filter(|_| schema_source.is_newer_than_pin);
    RULE.finding(mismatch.place(), mismatch.message(subject, context.program.secrets()))
        .with_severity(severity)
        .label(format!("{} requires it, {label}", release.unwrap_or_else(|| schema_source.name())))
        .help(add_properties_help(mismatch))
        .allowing_deployment_if(schema_source.is_built_in())
}

/// Returns the advice to add the missing properties. A mismatch without an input is about a
/// resource that has no `properties` field, so the lines then include that field.
fn add_properties_help(mismatch: &Mismatch<'_>) -> String {
    let names = match &mismatch.kind {
        MismatchKind::MissingFields { names, .. } => &names[..],
        _ => &[],
    };
    let properties = Value::map(names.iter().map(|name| (*name, Value::Null)));
    let parents: &[&str] = if mismatch.input.is_none() { &["properties"] } else { &[] };
    format!("add what is missing:{}", yaml_snippet(&nest_under(parents, properties), "VALUE"))
}

/// Reports a resource that has required properties and no `properties` field. This is only a
/// warning, since the language host then checks nothing and the provider may have defaults.
fn check_resource_without_properties(
    context: &Context<'_, '_>,
    resource: &Resource<'_>,
) -> Option<Finding> {
    let node = resource.node;
    let is_imported =
        || node.field("options").is_some_and(|options| options.field("import").is_some());
    if node.field("properties").is_some() || node.field("get").is_some() || is_imported() {
        return None;
    }
    let token = resource.token.filter(|token| !token.is_provider())?;
    let record = context.program.schema.member(&token)?.inputs();
    let names: Vec<&str> = record.required().iter().map(String::as_str).collect();
    if names.is_empty() {
        return None;
    }
    let (kind, file) = (MismatchKind::MissingFields { names, record }, context.project.program);
    let mismatch = Mismatch {
        kind,
        file,
        span: resource.name.span,
        reaction: PulumiReaction::Ignores,
        input: None,
        is_in_text: false,
    };
    Some(finding(
        context,
        &mismatch,
        &format!("resource `{}`", crate::text::shorten(resource.name.text()?)),
    ))
}
