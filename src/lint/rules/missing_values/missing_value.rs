//! Reports a key, or a path inside a key, that has no value on some stack.
//!
//! The key is declared or set somewhere in the project. If no file has it, `unknown-key` reports
//! it.

use crate::config::{Key, KeyPath, Stack, Step};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Config;
use crate::infer::UseSite;
use crate::lint::finding_parts::{stack_names_of_uses, with_related_places};
use crate::lint::set_command::{is_secret_anywhere, set_command_help};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{Help, help, join_names, on_stacks};
use crate::yaml::Value;
use crate::yaml::{nest_under, yaml_snippet};
use foldhash::HashMap;
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "missing-value",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A key has no value on some stack.",
    explanation: r#"
A key that the program reads or declares has no value on some stack, and the stack has no ESC
environment that could supply one. The finding shows the `pulumi config set` command to run.

```yaml Pulumi-src.yaml
outputs:
  region: $<config:region>
```

```yaml Pulumi.dev.yaml
config:
  region: north
```

```yaml Pulumi.prod.yaml
config: {}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let placeholders = context.analysis.sites().filter(|site| site.is_placeholder());
    let placeholders = placeholders.filter(|site| project.keys.contains(&site.first.key_path.key));
    let mut lints: Vec<Lint> =
        placeholders.filter_map(|site| check_placeholder(context, site)).collect();
    let reported_keys: foldhash::HashSet<String> =
        lints.iter().filter_map(|lint| lint.finding.key.clone()).collect();
    let paths_read = LazyCell::new(|| first_path_read_by_key(context));
    for reported in context.missing_key_failures() {
        let Some(key) = reported.failure.key.as_ref().filter(|key| project.keys.contains(*key))
        else {
            continue;
        };
        if !reported_keys.contains(key.short_name(project.name)) {
            let mut finding = reported.finding(&RULE, project).label("Pulumi fails here");
            finding.message += &on_stacks(&reported.stacks);
            let key_path =
                paths_read.get(key).map_or(KeyPath::whole(key), |key_path| (*key_path).clone());
            let help = missing_value_help(context, &key_path, &reported.stacks);
            lints.push(with_declarations_and_settings(context, key, finding.help(help)).into());
        }
    }
    lints
}

/// Maps each key to the first path that the program reads in it, such as `db.host` for `db`, so
/// that the help can set that path.
fn first_path_read_by_key<'s>(context: &Context<'s, '_>) -> HashMap<&'s Key, &'s KeyPath> {
    let key_paths = context.analysis.uses.iter().rev().map(|used| &used.key_path);
    key_paths
        .filter(|key_path| !key_path.path.is_empty())
        .map(|key_path| (&key_path.key, key_path))
        .collect()
}

/// Reports a placeholder that has no value on some stack.
fn check_placeholder<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let (key_path, missing) =
        (&site.first.key_path, site.stack_uses_where(|stack_use| context.has_no_value(stack_use)));
    let stacks = stack_names_of_uses(&missing);
    let help = describe_parent(context, missing.first()?.stack, key_path)
        .map_or_else(|| missing_value_help(context, key_path, &stacks), Help::from);
    let message = format!("`{}` has no value{}", context.key_text(site), on_stacks(&stacks));
    let finding = context.finding_at(&RULE, site, message).help(help).stacks(stacks);
    Some(context.lint_at(site, with_declarations_and_settings(context, &key_path.key, finding)))
}

/// Returns the advice to set the key or, unless it is secret, to give it a default. Pulumi refuses
/// `default` on a key of another namespace, and accepts `value` there.
fn missing_value_help(context: &Context<'_, '_>, key_path: &KeyPath, stacks: &[String]) -> Help {
    let (project, key) = (context.project, &key_path.key);
    let set = set_command_help(context.program, key_path, stacks);
    if is_secret_anywhere(project, key_path) {
        return set;
    }
    let attribute = if key.is_in_project(project.name) { "default" } else { "value" };
    let value = key_path.path.iter().rfold(Value::Null, |inner, step| match step {
        Step::Field(name) => Value::map([(name.clone(), inner)]),
        Step::Index(_) => Value::List(vec![inner]),
    });
    let (place, lines) = if project.declarations_of(key).next().is_some() {
        ("its declaration".to_owned(), nest_under(&[attribute], value))
    } else {
        let file = project.files.project.source.file_name().to_string();
        (file, nest_under(&["config", key.short_name(project.name), attribute], value))
    };
    help![set, format!(", or give it a default in {place}:{}", yaml_snippet(&lines, "VALUE"))]
}

/// Points the finding at where the key is declared, and where other stacks set it.
fn with_declarations_and_settings(
    context: &Context<'_, '_>,
    key: &Key,
    finding: Finding,
) -> Finding {
    let (project, own) = (context.project, finding.place.clone());
    let declared = project
        .declarations_of(key)
        .map(|declaration| (declaration.place_of_key(), "declared here".to_owned()));
    let set = project.stacks.iter().filter_map(|stack| {
        let setting = stack.entries.get(key)?;
        Some((setting.place_of_key(), format!("set on {}", stack.label())))
    });
    with_related_places(
        finding,
        declared.filter(|(place, _)| place.sort_key() != own.sort_key()).chain(set),
    )
}

/// Describes what the parent of a missing path does contain, such as the fields of `db` for
/// `db.hots`. Returns `None` for a whole key, or if the parent is not written in a file.
fn describe_parent<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key_path: &KeyPath,
) -> Option<String> {
    let (last, path) = key_path.path.split_last()?;
    let parent = KeyPath { key: key_path.key.clone(), path: path.to_vec() };
    let config = Config::on_primary_release(context.program, stack);
    let written = config.lookup(&parent).written_value()?.clone();
    let node = config.parse_json_text(&parent, &written).unwrap_or(written).node;
    let parent = parent.text(context.project.name);
    let names: Vec<&str> = node.entries().take(100).map(|(name, _)| name).collect();
    Some(match last {
        _ if node.scalar().is_some() => format!("`{parent}` is not a map or a list"),
        Step::Index(_) if names.is_empty() => {
            format!("`{parent}` has {} items", node.items().len())
        }
        _ => format!("`{parent}` has: {}", join_names(&names)),
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_key_that_is_read_needs_a_value_or_a_default() {
        for (body, config, finding) in [
            (
                "config: {k: {type: string}}\noutputs: {it: '${k}'}",
                "",
                Some("error: `k` has no value on dev"),
            ),
            ("config: {k: {default: a}}\noutputs: {it: '${k}'}", "", None),
            ("outputs: {it: '${k}'}", "k: a", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
