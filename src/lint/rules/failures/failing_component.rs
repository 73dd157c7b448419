//! Reports a local component that goes wrong with the inputs that this program gives it.

use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "failing-component",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "A local component fails, or changes a value, with the inputs that it is given.",
    explanation: r#"
A local YAML component fails, or prints a value wrongly inside text, with the inputs that this
program gives it. Here the label would be `1.23456789012e+11`. A mistake that does not depend on the
inputs is reported in the component's own file, under its own rule.

```yaml Pulumi.yaml
packages: {web: ./web}
resources:
  home: {type: "web:Site", properties: {account: 123456789012}}
```
```yaml web/PulumiPlugin.yaml
name: web
runtime: yaml
components:
  Site:
    inputs:
      account: {type: integer}
    outputs:
      label: owner-${account}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let failures = context.failures(&[FailureCause::InComponent, FailureCause::GarbledInComponent]);
    let lints = failures.into_iter().map(|reported| {
        let mut finding = reported.finding(&RULE, context.project);
        finding
            .related
            .extend(reported.failure.inner_place.clone().map(|it| (it, "here".to_owned())));
        finding.help.get_or_insert_with(|| "correct the input, or the component".into());
        finding.into()
    });
    lints.collect()
}
