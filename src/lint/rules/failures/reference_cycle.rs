//! Reports variables or resources that refer to each other in a cycle.

use crate::diagnostic::{REFERENCE_CYCLE, Severity};
use crate::eval::FailureCause;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: REFERENCE_CYCLE,
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Variables, resources or components refer to each other in a cycle.",
    explanation: r#"
Variables or resources refer to each other in a cycle, so Pulumi cannot evaluate them. The rule also
reports a local component that contains itself, directly or through others.

```yaml Pulumi.yaml
variables:
  a: ${b}
  b: ${a}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let failures = context.failures(&[FailureCause::Cycle]).into_iter();
    failures.map(|reported| reported.finding(&RULE, context.project).into()).collect()
}
