//! Reports two fields that cannot be used together, such as `get` and `properties`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::ConflictingFields`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "conflicting-fields",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::ConflictingFields),
    summary: "Two fields cannot be used together.",
    explanation: r#"
Two fields cannot be used together, such as `get` and `properties`, or `merge` and `compiler`.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    properties: {prefix: web}
    get: {id: web-calm-otter}
```
"#,
};
