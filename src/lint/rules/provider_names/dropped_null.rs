//! Reports a null in a Helm chart's values, which Pulumi leaves out.

use crate::diagnostic::Severity;
use crate::eval::MismatchKind;
use crate::lint::provider_name::for_each_mismatch;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "dropped-null",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A null in a chart's values never reaches Helm.",
    explanation: r#"
With Helm alone, a null removes a chart's default. Pulumi leaves the null out, so the default stays,
even under `allowNullValues`. A `helm.sh/v4:Chart` keeps a null that is in one of its `valueYamlFiles`.

```yaml Pulumi.yaml
resources:
  app:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: oci://charts.example.com/app
      values: {sidecar: null}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    for_each_mismatch(context, |mismatch, subject| {
        let MismatchKind::DroppedNull(_) = mismatch.kind else { return None };
        let message = mismatch.message(&subject.describe(), context.program.secrets());
        let finding = RULE.finding(mismatch.place(), message).label("the chart's default stays");
        let help = "delete it, give an empty value, or put the null in the `valueYamlFiles` of a `helm.sh/v4:Chart`";
        Some(finding.help(help).into())
    })
}
