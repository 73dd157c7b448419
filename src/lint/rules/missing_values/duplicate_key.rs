//! Reports a key that a stack sets in two spellings, such as `region` and `app:region`.

use crate::diagnostic::Severity;
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::shorten;

pub(crate) const RULE: Rule = Rule {
    name: "duplicate-key",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A stack file spells one key in two ways.",
    explanation: r#"
A stack file spells one key in two ways, and Pulumi picks one at random.

```yaml Pulumi.yaml
outputs:
  region: ${region}
```

```yaml Pulumi.dev.yaml
config:
  region: north
  app:region: south
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for &stack in &context.analysis.stacks {
        for (key, second) in &stack.duplicates {
            let Some(first) = stack.entries.get(key) else { continue };
            let short = key.short_name(context.project.name);
            let message =
                format!("`{}` is set twice, and Pulumi picks one value at random", shorten(short));
            let finding = RULE
                .finding(second.place_of_key(), message)
                .related(first.place_of_key(), "the same key")
                .help("delete one of the two")
                .key(short)
                .stacks(stack_names([stack]));
            lints.push(Lint { blocks_output: true, ..finding.into() });
        }
    }
    lints
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn two_spellings_of_one_key_are_reported() {
        for (body, config, finding) in [
            (
                "",
                "k: a, 'app:k': b",
                Some("error: `k` is set twice, and Pulumi picks one value at random"),
            ),
            ("", "k: a, 'other:k': b", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
