//! Reports a stack reference to a stack that has no file in the referenced project.

use crate::diagnostic::Severity;
use crate::infer::{Exporter, Exporters};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{OrderedMap, OrderedSet, join_names, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "unknown-stack",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A stack reference names a stack that the other project has no file for.",
    explanation: r#"
A stack reference names a project in the same repository, and a stack that has no file there. Pulumi
fails if that stack does not exist. This is a warning, because a stack can exist without a file. A
project that has no stack files at all is not checked.

```yaml Pulumi.yaml
resources:
  net: {type: "pulumi:pulumi:StackReference", properties: {name: acme/net/qa}}
```

```yaml net/Pulumi.yaml
name: net
runtime: yaml
```

```yaml net/Pulumi.prod.yaml
config: {}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // `render` and the hook do not show this warning, so they need not search the repository.
    if context.is_producing_output {
        return Vec::new();
    }
    let mut named: OrderedMap<_, OrderedSet<&str>> = OrderedMap::default();
    for used in &context.analysis.stack_outputs {
        if let Exporter::Stack(target) = &used.exporter {
            named
                .entry((used.declared_at, &target.project))
                .or_default()
                .extend(target.stack.as_deref());
        }
    }
    let mut exporters = Exporters::new(context.program);
    let lints = named.into_iter().filter_map(|((span, project), stacks)| {
        let other = exporters.project(project)?;
        let known = OrderedSet::from_iter(other.files.stack_names());
        let missing = Vec::from_iter(stacks.into_iter().filter(|stack| !known.contains(stack)));
        if known.is_empty() || missing.is_empty() {
            return None;
        }
        let message = format!(
            "the project `{}` has no stack file for {}",
            shorten(project),
            join_names(&missing)
        );
        let finding = RULE
            .finding(context.program.place(span), message)
            .label("Pulumi fails if the stack does not exist")
            .help(format!(
                "add the stack to that project, or refer to one that it has: {}",
                join_names(&Vec::from_iter(known))
            ));
        Some(finding.into())
    });
    lints.collect()
}
