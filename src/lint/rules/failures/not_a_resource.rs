//! Reports an option that expects a resource and gets something else, as in `dependsOn: [db]`.
//!
//! `eval` detects these errors, as `StructureErrorKind::NotAResource`, when it checks the values of
//! a resource's options. The only fix on offer wraps a single resource in a list, as `dependsOn`
//! requires.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "not-a-resource",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::NotAResource),
    summary: "An option expects a resource, and gets something else.",
    explanation: r#"
An option such as `dependsOn`, `parent` or `provider` expects a resource, and gets a string, a
config key or an output.

```yaml Pulumi.yaml
resources:
  db: {type: "random:RandomPet"}
  site:
    type: random:RandomPet
    options:
      dependsOn: [db]
```
"#,
};
