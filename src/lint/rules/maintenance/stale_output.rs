//! Reports a generated `Pulumi.yaml` that `render` would now write differently.

use crate::config::{Scope, Stamp, has_same_lines};
use crate::diagnostic::{Excerpt, Finding, Severity};
use crate::infer::Analysis;
use crate::lint::{Check, Pass, Renderer, Rule};
use crate::text::{Command, Location, Source, help};
use std::sync::Arc;

pub(crate) const RULE: Rule = Rule {
    name: "stale-output",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::ByRendering(check),
    summary: "The generated Pulumi.yaml is out of date.",
    explanation: r#"
The generated `Pulumi.yaml` differs from what `render` would now write for the same stack.

```yaml Pulumi-src.yaml
outputs:
  region: $<config:region>
```

```sh
echo 'config: {region: north}' > Pulumi.dev.yaml
pyamlfix render
echo 'config: {region: south}' > Pulumi.dev.yaml
```
"#,
};

fn check(analysis: &Analysis<'_>, renderer: &dyn Renderer) -> Vec<Finding> {
    let (program, project) = (analysis.program, &analysis.program.project);
    let Some(generated) = &project.files.generated else { return Vec::new() };
    let Stamp::Intact(scope) = Stamp::read(&generated.text) else { return Vec::new() };
    let is_checked =
        scope == Scope::Portable || analysis.stacks.iter().any(|stack| stack.name == scope.stack());
    let is_partial = analysis.stacks.len() < project.stacks.len();
    let fresh = if is_checked {
        renderer.file_for(program, &scope)
    } else if scope.stack().is_some() && !is_partial {
        renderer.file_for_new_stack(program, &scope)
    } else {
        let message =
            format!("Pulumi.yaml was rendered for {scope}, which is not among the stacks checked");
        return vec![finding(generated, &scope, message, " -s STACK")];
    };
    if fresh.is_some_and(|source| has_same_lines(&source.text, &generated.text)) {
        return Vec::new();
    }
    vec![finding(
        generated,
        &scope,
        format!("Pulumi.yaml is out of date for {scope}"),
        &scope.render_flag(),
    )]
}

/// Builds a finding at the stamp. `flag` is appended to the `render` command in the help.
fn finding(generated: &Arc<Source>, scope: &Scope, message: String, flag: &str) -> Finding {
    let place = Location { source: generated.clone(), span: generated.line_span(0) };
    let finding = RULE
        .finding(place, message)
        .help(help!["run ", Command::pyamlfix(format!("render{flag}"))]);
    // The line is the stamp, which contains no secret and can be shown whole.
    Finding { excerpt: Excerpt::Whole, ..finding }
        .stacks(scope.stack().into_iter().map(str::to_owned).collect())
}
