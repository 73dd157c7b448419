//! Reports a resource that Pulumi silently skips, and so deletes from the stack.
//!
//! `program::structure` detects these errors, as `StructureErrorKind::DroppedResource`. `eval`
//! detects `properties` that evaluate to something other than a map.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "dropped-resource",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::DroppedResource),
    summary: "Pulumi skips a resource, and so deletes it.",
    explanation: r#"
Pulumi skips a resource and exits 0, so it deletes that resource if it was deployed. This happens
when `properties:` is empty, and when a `type` has no colon. In the second case, Pulumi also skips
all later resources.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    properties:
```
"#,
};
