//! Reports a variable that nothing reads.

use crate::bind::generated_entries;
use crate::diagnostic::Severity;
use crate::lint::rules::ignored::unsupported_merge::is_merge_guard;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Item, Program, Variable};
use crate::text::shorten;
use foldhash::HashSet;

pub(crate) const RULE: Rule = Rule {
    name: "unused-variable",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "Nothing reads a variable.",
    explanation: r#"
Nothing reads a variable.

```yaml Pulumi.yaml
variables:
  region: north
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let unused = unused_variables(context.program);
    if unused.is_empty() || context.has_misread_text() {
        return Vec::new();
    }
    // `outdated-binding` reports the unused variables that pyamlfix generated.
    let generated: HashSet<&str> =
        generated_entries(context.program).iter().map(|entry| entry.name).collect();
    let lints = unused.into_iter().filter_map(|variable| {
        let name = variable
            .name
            .text()
            .filter(|name| !generated.contains(name) && !context.has_misspelt_reference(name))?;
        let finding = RULE.finding(
            context.program.place(variable.name.span),
            format!("nothing reads the variable `{}`", shorten(name)),
        );
        Some(finding.help("read it, or delete it").into())
    });
    lints.collect()
}

pub(crate) fn unused_variables<'p, 'a>(program: &'p Program<'a>) -> Vec<&'p Variable<'a>> {
    let mut is_read = program.variables.map(|_| false);
    for reference in &program.references {
        if let Some(Item::Variable(id)) = reference.candidates.item() {
            is_read[id] = true;
        }
    }
    program
        .variables
        .with_ids()
        .filter(|(id, variable)| !is_read[*id] && !is_merge_guard(program, variable))
        .map(|(_, variable)| variable)
        .collect()
}
