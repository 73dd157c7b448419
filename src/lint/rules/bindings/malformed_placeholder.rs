//! Reports a placeholder that does not parse.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::Span;

pub(crate) const RULE: Rule = Rule {
    name: "malformed-placeholder",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A placeholder does not parse.",
    explanation: r#"
A placeholder does not parse, or names an unknown type. Here `int` should be `integer`.

```yaml Pulumi.yaml
outputs:
  port: $<config:port|int>
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.program.malformed_placeholders.iter().map(|mistake| {
        let place = context.program.place(mistake.span);
        let finding = RULE.finding(place, format!("malformed placeholder: {}", mistake.reason)).help(
            "write `$<config:KEY>` or `$<config:KEY|TYPE>`, or start with `$$` for literal text",
        );
        Lint {
            scalar_start: context.program.place(Span::at(mistake.scalar_start)).span.start,
            ..finding.into()
        }
    });
    lints.collect()
}
