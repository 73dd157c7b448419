//! Reports a section, field or option that Pulumi YAML does not have, such as `resource:`.
//!
//! `program::structure` detects these errors, as `StructureErrorKind::UnknownField`, when it
//! compares a map with its record in `grammar`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-field",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::UnknownField),
    summary: "Pulumi YAML has no such section, field or option.",
    explanation: r#"
Pulumi YAML has no such section, field or option. Pulumi fails on some unknown fields, and ignores
the others. In this example it would find no resources, and delete everything in the stack. The
unsafe fix writes the closest valid name. A top-level key that resembles no section may belong to
another tool, and is not reported. A field that Pulumi ignores with no effect on the deployment, such
as `required` in a declaration, is a warning.

```yaml Pulumi.yaml
resource:
  site: {type: "random:RandomPet"}
```
"#,
};
