//! Reports a resource type or function that is missing from the saved schema.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::schema::SAVED_PATH;
use crate::text::{Command, help, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "stale-schema",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "The saved schema lacks a type that the program uses.",
    explanation: r#"
`.pyamlfix/schema.json` lacks a type that the program uses, and that type is not built in.

```yaml Pulumi.yaml
resources:
  server: {type: "linode:Instance"}
```

```json .pyamlfix/schema.json
{"version": 1}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let program = context.program;
    let mut seen = foldhash::HashSet::default();
    if context.project.files.schema.is_none() {
        return Vec::new();
    }
    let missing = program.tokens.iter().filter(|token| {
        seen.insert((token.kind, token.text)) && program.schema.member(token).is_none()
            // `unknown-type` reports a name that the provider is known not to have.
            && program.schema.catalogue_if_missing(token).is_none()
    });
    let lints = missing.map(|token| {
        let message = format!(
            "{SAVED_PATH} lacks `{}`, so its property types are unknown",
            shorten(token.text)
        );
        RULE.finding(program.place(token.node.span), message)
            .help(help!["run ", Command::SCHEMA])
            .into()
    });
    lints.collect()
}
