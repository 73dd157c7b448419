//! Reports a resource that Pulumi silently skips, and so deletes from the stack.
//!
//! `program::structure` detects these errors, as `StructureErrorKind::DroppedResource`. `eval`
//! detects `properties` that evaluate to something other than a map.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "dropped-resource",
    severity: Severity::Error,
    pass: Pass::ByReaction,
    check: Check::Analysis(check),
    summary: "Pulumi leaves a resource out, and deletes it.",
    explanation: r#"
Pulumi leaves a resource out and exits 0, so it deletes what it has deployed. That happens for an empty
`properties:`, and for a `type` with no colon, which takes all later resources with it.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    properties:
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    structure_error::lints(context, &RULE, StructureErrorKind::DroppedResource)
}
