//! Reports an expression that the language host cannot type-check or evaluate.

use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::on_stacks;

pub(crate) const RULE: Rule = Rule {
    name: "failing-expression",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::Analysis(check),
    summary: "Pulumi cannot evaluate an expression.",
    explanation: r#"
Pulumi fails because it cannot evaluate an expression with this stack's values. For example, a path
names an item that does not exist, or a function gets a value of the wrong type.

```yaml Pulumi.yaml
outputs:
  zone: ${zones[2]}
```
```yaml Pulumi.dev.yaml
config:
  zones: [a, b]
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.failures(&[FailureCause::Expression]).into_iter().map(|reported| {
        let mut finding = reported.finding(&RULE, context.project);
        finding
            .help
            .get_or_insert_with(|| "correct the expression, or the value that it reads".into());
        finding.label(format!("Pulumi fails here{}", on_stacks(&reported.stacks))).into()
    });
    lints.collect()
}
