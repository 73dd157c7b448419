//! Warns about a key in a stack file that has nothing after its colon.

use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{on_stacks, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "empty-value",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A key in a stack file has no value at all.",
    explanation: r#"
A key in a stack file has no value at all. Pulumi currently sends an empty string for it, and warns
that a later version will send null. Write `""` if you want an empty string.

```yaml Pulumi.yaml
outputs:
  note: ${note}
```
```yaml Pulumi.dev.yaml
config:
  note:
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let refused = context.failures(&[FailureCause::RejectedValue]);
    let refused: foldhash::HashSet<_> =
        refused.iter().map(|reported| reported.failure.place.sort_key()).collect();
    let mut lints = Vec::new();
    for &stack in &context.analysis.stacks {
        for (key, setting) in &stack.entries {
            let (value, file) = (&setting.entry.value, setting.file);
            let is_empty =
                value.scalar().is_some_and(|scalar| scalar.is_bare() && scalar.text.is_empty());
            if !is_empty || refused.contains(&file.locate(value.span).sort_key()) {
                continue;
            }
            let (short, stacks) = (key.short_name(context.project.name), stack_names([stack]));
            let message = format!("`{}` has no value{}", shorten(short), on_stacks(&stacks));
            let finding = RULE
                .finding(setting.place_of_key(), message)
                .label("Pulumi sends an empty string today, but a later version will send null")
                .help("give it a value, or write \"\" for an empty string");
            lints.push(finding.key(short).stacks(stacks).into());
        }
    }
    lints
}
