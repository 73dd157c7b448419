//! Reports an unknown reference that was evidently intended for another name, such as
//! `${config.size}` for `${size}`, or `${bucekt.id}` for `${bucket.id}`.
//!
//! Unlike `unknown-key`, this rule also applies when ESC or a future stack could set any key.

use super::unused_variable;
use crate::bind::{Change, Replacement};
use crate::diagnostic::Severity;
use crate::lint::similar_names::{MAX_SUGGESTIONS, is_similar_name, name_without_prefix};
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::{Program, Reference, Variable};
use crate::text::{Help, help, is_typo_of, shorten};
use crate::yaml::Value;
use crate::yaml::{nest_under, yaml_snippet};

pub(crate) const RULE: Rule = Rule {
    name: "unknown-name",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A reference is misspelt, or has a needless prefix.",
    explanation: r#"
A reference names nothing, and was clearly intended for another name, as `${config.size}` is for
`${size}`. It is only a warning if the name merely resembles that of an unused variable.

```yaml Pulumi.yaml
resources:
  bucket: {type: "random:RandomPet"}
outputs:
  id: ${bucekt.id}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let native = context.unknown_references().filter(|reference| !reference.is_placeholder());
    // If some stack cannot have further keys, `unknown-key` reports the typo for that stack.
    let may_be_a_key =
        context.analysis.stacks.iter().all(|stack| stack.hidden_reason_for_unset_keys().is_some());
    let unused = unused_variable::unused_variables(context.program);
    let lint = |reference: &'a Reference<'a>| {
        let near =
            || may_be_a_key.then(|| check_similar_name(context, reference, &unused)).flatten();
        check_prefix(context, reference).or_else(near)
    };
    native.take(MAX_SUGGESTIONS * 10).filter_map(lint).collect()
}

/// Reports a reference that would be valid without its prefix or spaces, such as `${var.size}`.
fn check_prefix<'a>(context: &Context<'_, 'a>, reference: &'a Reference<'a>) -> Option<Lint<'a>> {
    if !context.is_defined(&context.program.resolve(name_without_prefix(reference)?)) {
        return None;
    }
    let path = reference.text().strip_prefix("${")?.strip_suffix('}')?.trim();
    let intended =
        format!("${{{}}}", path.strip_prefix(&format!("{}.", reference.name)).unwrap_or(path));
    let message = format!("nothing in the project is named `{}`", shorten(&reference.name));
    let finding = RULE
        .finding(context.program.place(reference.span), message)
        .label("a reference must start with the name itself, with no prefix or space before it")
        .help(Help::did_you_mean(&intended));
    let change = Change::Replace(reference, Replacement::Text(intended));
    Some(Lint::at_reference(reference, finding).with_proposals([structure_error::typo_fix(change)]))
}

/// Reports a reference whose name is similar to that of a resource or an unused variable.
fn check_similar_name<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
    unused: &[&Variable<'a>],
) -> Option<Lint<'a>> {
    if reference.name.contains(':') {
        return None;
    }
    let (near, what, severity) = match similar_resource(context.program, reference) {
        Some(near) => (near, "resource", Severity::Error),
        None => (similar_variable(unused, &reference.name)?, "unused variable", Severity::Warning),
    };
    let message = format!(
        "nothing in the project is named `{}`, but the {what} `{}` has a similar name",
        shorten(&reference.name),
        shorten(near)
    );
    let declaration = yaml_snippet(
        &nest_under(&["config", &reference.name, "type"], Value::Null),
        if reference.path.is_empty() { "string" } else { "TYPE" },
    );
    let finding = RULE
        .finding(context.program.place(reference.span), message)
        .with_severity(severity)
        .label("Pulumi fails here, unless the config has a key of this name")
        .help(help![Help::did_you_mean(near), " If it is a config key, declare it:", declaration])
        .key(reference.name.as_str());
    let renamed = Replacement::Text(reference.text().replacen(reference.name.as_str(), near, 1));
    Some(
        Lint::at_reference(reference, finding)
            .with_proposals([structure_error::typo_fix(Change::Replace(reference, renamed))]),
    )
}

/// Returns the resource whose name the reference misspells. Only a reference with a path counts,
/// since a name alone is as likely to be a config key.
fn similar_resource<'a>(program: &Program<'a>, reference: &Reference<'_>) -> Option<&'a str> {
    reference.path.first()?;
    program
        .resources
        .iter()
        .filter_map(|resource| resource.name.text())
        .find(|name| is_typo_of(&reference.name, name))
}

fn similar_variable<'a>(variables: &[&Variable<'a>], name: &str) -> Option<&'a str> {
    variables
        .iter()
        .filter_map(|variable| variable.name.text())
        .find(|other| is_similar_name(other, name))
}
