//! Reports a resource, asset, list or map where text is wanted, above all inside a longer string.

use crate::config::KeyPath;
use crate::diagnostic::Severity;
use crate::infer::{Structure, StructureInText, TextPlace};
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{group_by, on_stacks, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "structure-in-text",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "A resource, asset, list or map is used where text is wanted.",
    explanation: r#"
Inside a longer string, Pulumi prints a list as `[a b]`, a map as `map[cpu:1]`, and a resource or an
asset as a dump of its own memory. Read one value, such as `${bucket.arn}`, or make the text with
`fn::join` or `fn::toJSON`. Pulumi fails on a whole resource inside `fn::toJSON`.

An asset is not its file's text, so use `fn::readFile` for that. An asset as the stack output
`readme` is a warning, since no resource gets it.

```yaml Pulumi.yaml
resources:
  bucket: {type: "aws:s3:Bucket"}
outputs:
  objects: ${bucket}/*
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let by_place = group_by(&context.analysis.structures, |found| found.span);
    by_place.values().filter_map(|found| check_place(context, found)).collect()
}

/// Reports one place. `found` lists the stacks on which its value is a structure.
fn check_place<'a>(context: &Context<'_, 'a>, found: &[&StructureInText<'a>]) -> Option<Lint<'a>> {
    let StructureInText { span, reference, structure, place, .. } = **found.first()?;
    let mut stacks = stack_names(found.iter().map(|found| found.stack));
    stacks.dedup();
    let subject =
        reference.map_or("this value".to_owned(), |it| format!("`{}`", shorten(it.text())));
    let (kind, printed, help) = describe(structure);
    let consequence = match place {
        TextPlace::Interpolation => format!("and Pulumi would print it as {printed}"),
        TextPlace::Json => "on which `fn::toJSON` fails".to_owned(),
        TextPlace::Collection(name) => format!("but values in `{name}` are strings"),
        TextPlace::Readme => "but a stack's `readme` must be text".to_owned(),
    };
    let key =
        reference.filter(|it| it.candidates.item().is_none() && it.name != "pulumi").and_then(
            |reference| Some(KeyPath::whole(reference.candidates.key()?).join(&reference.path)),
        );
    let is_by_stack = key.is_some() || stacks.len() < context.analysis.stacks.len();
    let scope = if is_by_stack { on_stacks(&stacks) } else { String::new() };
    let severity = if place == TextPlace::Readme { Severity::Warning } else { Severity::Error };
    let mut finding = RULE
        .finding(context.program.place(span), format!("{subject} is {kind}{scope}, {consequence}"))
        .with_severity(severity)
        .label("text is wanted here")
        .help(help)
        .stacks(stacks);
    if let Some(key) = key {
        finding = finding.key(key.text(context.project.name));
    }
    Some(match reference {
        Some(reference) => Lint::at_reference(reference, finding),
        None => finding.into(),
    })
}

/// Returns what the structure is, how Pulumi prints it, and what to do instead.
fn describe(structure: Structure) -> (&'static str, &'static str, &'static str) {
    const DUMP: &str = "a dump of its own memory";
    match structure {
        Structure::Resource => ("a whole resource", DUMP, "read one of its outputs, such as `.id`"),
        Structure::Asset => (
            "an asset or archive",
            DUMP,
            "use `fn::readFile` for a file's text, or write the text or the path itself",
        ),
        Structure::List => (
            "a list",
            "`[a b]`",
            "read one item, such as `[0]`, or make the text with `fn::join` or `fn::toJSON`",
        ),
        Structure::Map => {
            ("a map", "`map[a:1]`", "read one of its fields, or make the text with `fn::toJSON`")
        }
    }
}
