//! Reports a field at the wrong depth, such as `protect` outside `options`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::MisplacedField`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "misplaced-field",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::MisplacedField),
    summary: "A field is indented to the wrong depth.",
    explanation: r#"
A field, a resource, a list item or a function name is indented to the wrong depth, or comes after
the end of the file's first YAML document. The unsafe fix moves it, with its comments. This rule also
reports `environment` in a project file, since Pulumi reads it only in a stack file.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    protect: true
```
"#,
};
