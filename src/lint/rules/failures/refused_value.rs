//! Reports a config value that Pulumi cannot parse, or that does not match its declared type.

use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::finding_parts::with_related_places;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::on_stacks;

pub(crate) const RULE: Rule = Rule {
    name: "refused-value",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::Analysis(check),
    summary: "A config value does not match its declared type.",
    explanation: r#"
Pulumi fails because a value does not match the declared type of its key. The CLI checks the text of
a quoted value, so it refuses `"True"` as a boolean although it accepts `True`.

```yaml Pulumi.yaml
config:
  debug: {type: boolean}
outputs:
  debug: ${debug}
```
```yaml Pulumi.dev.yaml
config:
  debug: "True"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let lints = context
        .failures(&[FailureCause::RejectedValue, FailureCause::Unparsable])
        .into_iter()
        .map(|reported| {
            let finding = reported.finding(&RULE, project);
            let finding = finding
                .label(format!("Pulumi fails here{}", on_stacks(&reported.stacks)))
                .masking_own_secrets();
            let declarations =
                reported.failure.key.iter().flat_map(|key| project.declarations_of(key));
            let types = declarations.filter_map(|declaration| {
                Some((
                    declaration.file.locate(declaration.attribute("type")?.span),
                    "declared here".to_owned(),
                ))
            });
            with_related_places(finding, types).into()
        });
    lints.collect()
}
