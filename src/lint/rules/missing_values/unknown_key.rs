//! Reports a reference or placeholder for a key that no file declares or sets.

use crate::config::{Key, KeyPath};
use crate::diagnostic::{Finding, Severity};
use crate::lint::finding_parts::stack_names;
use crate::lint::literal_text::{escape_help, is_intended_as_text};
use crate::lint::set_command::set_command_help;
use crate::lint::similar_names::MAX_SUGGESTIONS;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Reference;
use crate::text::{Help, Location, best_guess, help, shorten};
use foldhash::HashMap;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-key",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A reference or placeholder names a key that no file has.",
    explanation: r#"
A reference or placeholder names a key that no file declares or sets. The finding suggests the
closest known name. If the text looks like a variable of a policy or a script, such as
`${aws:username}`, it suggests writing `$${`, which Pulumi sends as `${`.

```yaml Pulumi-src.yaml
outputs:
  region: $<config:regoin>
```

```yaml Pulumi.dev.yaml
config:
  region: north
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let message = |key: &Key| {
        format!("no stack file or default has the key `{}`", shorten(key.short_name(project.name)))
    };
    let mut lints: Vec<(&Key, Lint)> = Vec::new();
    for site in context.analysis.sites().filter(|site| site.is_placeholder() && site.is_at_origin())
    {
        let key = &site.first.key_path.key;
        if !project.keys.contains(key)
            && site.stack_uses().any(|stack_use| context.has_no_value(stack_use))
        {
            let finding = context.finding_at(&RULE, site, message(key));
            lints.push((
                key,
                context.lint_at(
                    site,
                    finding.stacks(stack_names(context.analysis.stacks.iter().copied())),
                ),
            ));
        }
    }
    for reported in context.missing_key_failures() {
        if let Some(key) = reported.failure.key.as_ref().filter(|key| !project.keys.contains(*key))
        {
            let finding = Finding { message: message(key), ..reported.finding(&RULE, project) };
            lints.push((key, finding.label("Pulumi fails here").into()));
        }
    }
    let references: HashMap<Location, &Reference> = if lints.is_empty() {
        HashMap::default()
    } else {
        context
            .program
            .references
            .iter()
            .map(|reference| (context.program.place(reference.span), reference))
            .collect()
    };
    let with_help = lints.into_iter().enumerate().map(|(index, (key, lint))| {
        let reference =
            references.get(&lint.finding.place).filter(|reference| !reference.is_placeholder());
        let near = if index < MAX_SUGGESTIONS {
            closest_known_name(context, key, reference.is_some())
        } else {
            None
        };
        let help = choose_help(context, key, reference.copied(), near, &lint.finding.stacks);
        Lint { finding: lint.finding.help(help), ..lint }
    });
    with_help.collect()
}

/// Advises escaping the reference, using the similar name `near`, or setting the key. `reference`
/// is the `${...}` that reads the key, and is `None` for a placeholder.
fn choose_help(
    context: &Context<'_, '_>,
    key: &Key,
    reference: Option<&Reference<'_>>,
    near: Option<&str>,
    stacks: &[String],
) -> Help {
    let set = || set_command_help(context.program, &KeyPath::whole(key), stacks);
    match (reference, near) {
        (Some(reference), _) if is_intended_as_text(context.program, reference) => {
            escape_help(reference).into()
        }
        (_, Some(near)) => Help::did_you_mean(near),
        (Some(reference), None) if !reference.is_whole_scalar => {
            help![set(), "; if it is not a config key, ", escape_help(reference)]
        }
        _ => set(),
    }
}

/// Returns the known name that is closest to an unknown key: a key in any namespace or, for a
/// native `${...}` reference, also a variable or a resource.
fn closest_known_name<'a>(
    context: &Context<'_, 'a>,
    key: &Key,
    is_native: bool,
) -> Option<&'a str> {
    let (project, program) = (context.project, context.program);
    let keys = project.keys.iter().map(|other| (other.name(), other.short_name(project.name)));
    let items = program.item_names().filter(|_| is_native).map(|name| (name, name));
    best_guess(key.name(), keys.chain(items))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_name_that_no_file_knows_is_reported() {
        for (body, config, finding) in [
            (
                "outputs: {it: '$<config:regoin>'}",
                "region: a",
                Some("error: no stack file or default has the key `regoin`"),
            ),
            ("outputs: {it: '$<config:region>'}", "region: a", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
