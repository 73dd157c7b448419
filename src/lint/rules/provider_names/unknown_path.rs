//! Reports a path under `ignoreChanges`, or a similar option, that names no property. Pulumi
//! silently ignores such a path.

use crate::config::{Step, parse_path, path_text};
use crate::diagnostic::Severity;
use crate::lint::provider_name::{Diagnosis, with_severity_and_help};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Repair;
use crate::schema::{Schema, TypeCursor, TypedMember};
use crate::text::{Help, closest_name, shorten};
use crate::yaml::{Node, Value};

pub(crate) const RULE: Rule = Rule {
    name: "unknown-path",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A path in a resource's options names no property.",
    explanation: r#"
A path under `ignoreChanges`, `replaceOnChanges`, `hideDiffs` or `additionalSecretOutputs` names no property, so the
option does nothing.

```yaml Pulumi.yaml
resources:
  files:
    type: aws:s3:Bucket
    options: {ignoreChanges: [force_destroy]}
```
"#,
};

/// The options that list property paths, each with the effect of a path that matches nothing.
const PATH_OPTIONS: [(&str, &str); 4] = [
    ("ignoreChanges", "this path ignores no change"),
    ("replaceOnChanges", "this path never triggers a replacement"),
    ("hideDiffs", "this path hides no diff"),
    ("additionalSecretOutputs", "this path makes no output secret"),
];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for resource in &context.program.resources {
        let Some(options) = resource.node.field("options") else { continue };
        let Some(member) = resource.token.and_then(|token| context.program.schema.member(&token))
        else {
            continue;
        };
        for (option, outcome) in PATH_OPTIONS {
            let paths = options.field(option).map_or(&[][..], Node::items).iter();
            lints.extend(paths.filter_map(|path| check_path(context, member, path, outcome)));
        }
    }
    lints
}

fn check_path<'a>(
    context: &Context<'_, 'a>,
    member: TypedMember<'a>,
    node: &'a Node,
    outcome: &str,
) -> Option<Lint<'a>> {
    let text = node.text().filter(|text| !text.contains('$'))?;
    let (diagnosis, intended) =
        match resolve_path(member, &parse_steps(text)?, &context.program.schema) {
            Resolution::Found => return None,
            Resolution::Corrected(steps) => {
                let intended = path_text(&steps).replace(".*", "[*]");
                (Diagnosis::Explained(Help::did_you_mean(&intended)), Some(intended))
            }
            Resolution::NotFound(diagnosis) => (diagnosis, None),
        };
    let message = format!("`{}` names no property of this resource", shorten(text));
    let finding = RULE
        .finding(context.program.place(node.span), message)
        .label(format!("{} lacks it, so {outcome}", member.schema_source.name()));
    let finding = with_severity_and_help(finding, member.schema_source, diagnosis);
    let repair = intended.map(|intended| Repair::Replace(node, Value::string(intended)));
    Some(Lint::from(finding).with_repair(context.project.program, repair))
}

/// Parses a property path. A wildcard, `*` or `[*]`, becomes a field named `*`.
fn parse_steps(text: &str) -> Option<Vec<Step>> {
    let (path, _) = parse_path(&text.replace("[*]", ".*")).filter(|(_, rest)| rest.is_empty())?;
    Some(path.into_steps())
}

/// The result of looking a path up in a resource's types.
enum Resolution {
    /// The path names a property, or leads into a value whose type is unknown.
    Found,
    /// The path has typos, and this is the intended path.
    Corrected(Vec<Step>),
    NotFound(Diagnosis),
}

/// Follows a path through a resource's inputs, correcting typos on the way. A path that starts at
/// an output is harmless, and counts as found.
fn resolve_path<'a>(member: TypedMember<'a>, steps: &[Step], schema: &'a Schema) -> Resolution {
    let is_output = |name: &str| {
        member.inputs().field(name).is_none()
            && (member.outputs().field(name).is_some() || ["id", "urn"].contains(&name))
    };
    let is_misspelt_output = |name: &str| {
        closest_name(name, member.inputs().names()).is_none()
            && closest_name(name, member.outputs().names()).is_some()
    };
    let start = match steps.first() {
        Some(Step::Field(name)) if is_output(name) => return Resolution::Found,
        Some(Step::Field(name)) if is_misspelt_output(name) => member.outputs(),
        _ => member.inputs(),
    };
    let (mut cursor, mut intended) = (Some(TypeCursor::from(start)), Vec::new());
    for step in steps {
        let mut step = step.clone();
        let record = cursor.and_then(|cursor| cursor.record(schema));
        let item = cursor.and_then(TypeCursor::item);
        match (record, &step) {
            // Drop an index into an object: Terraform writes a single block as a list of one.
            (Some(record), Step::Index(_))
                if record.schema_source.is_complete && item.is_none() =>
            {
                continue;
            }
            (Some(record), Step::Field(name)) if name != "*" && record.lacks(name) => {
                match closest_name(name, record.names()) {
                    _ if record.is_in_one_major(name) => {
                        return Resolution::NotFound(Diagnosis::InOtherMajor);
                    }
                    Some(near) => step = Step::Field(near.into()),
                    None => return Resolution::NotFound(Diagnosis::Unexplained),
                }
            }
            _ => {}
        }
        // A wildcard is parsed as a field, but stands for a list's items too.
        let part = cursor.and_then(|cursor| cursor.step(&step, schema));
        cursor = part.or(item).map(TypeCursor::from);
        intended.push(step);
    }
    if intended == steps { Resolution::Found } else { Resolution::Corrected(intended) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_through_records_lists_and_maps() {
        let schema = Schema::default();
        let group = schema.resource("aws:eks:NodeGroup").unwrap();
        for (path, outcome) in [
            ("scalingConfig.desiredSize", "found"),
            ("tags[\"a.b\"]", "found"),
            ("taints[*].key", "found"),
            ("*", "found"),
            ("tagsAll", "found"),
            ("scaling_config[0].desired_size", "scalingConfig.desiredSize"),
            ("taints[1].efect", "taints[1].effect"),
            ("colour", "not found"),
        ] {
            let resolution = match resolve_path(group, &parse_steps(path).unwrap(), &schema) {
                Resolution::Found => "found".to_owned(),
                Resolution::Corrected(steps) => path_text(&steps),
                Resolution::NotFound(_) => "not found".to_owned(),
            };
            assert_eq!(resolution, outcome, "{path}");
        }
    }
}
