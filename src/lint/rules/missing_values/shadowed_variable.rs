//! Reports a variable that has the name of a config key. References then read the key.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Target;
use crate::text::shorten;

pub(crate) const RULE: Rule = Rule {
    name: "shadowed-variable",
    severity: Severity::Warning,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A config key hides a variable of the same name.",
    explanation: r#"
A variable has the name of a config key, and Pulumi reads the key instead.

```yaml Pulumi.yaml
variables:
  region: south
outputs:
  region: ${region}
```

```yaml Pulumi.dev.yaml
config:
  region: north
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.program.variables.iter().filter_map(|variable| {
        let name = variable.name.text()?;
        let candidates = context.program.resolve(name);
        context
            .program
            .targets(&candidates)
            .next()
            .filter(|first| matches!(first, Target::Key(_)))?;
        let message = format!(
            "`${{{}}}` reads the config key of that name, and not this variable",
            shorten(name)
        );
        let finding = RULE.finding(context.program.place(variable.name.span), message);
        Some(finding.help("rename the variable").key(name).into())
    });
    lints.collect()
}
