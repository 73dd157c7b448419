//! Reports a `${` that Pulumi cannot read as a reference, such as `${HOME` with no closing brace.
//!
//! `program::structure` and the expression parser in `program` detect these errors, as
//! `StructureErrorKind::MalformedReference`. `eval` detects references that parse, but that the
//! language host cannot look up.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "malformed-reference",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::MalformedReference),
    summary: "Pulumi cannot read a reference as it is written.",
    explanation: r#"
The text after a `${` is not a reference that Pulumi can read. This also applies to the defaults in
the project file, since the language host reads those too.

```yaml Pulumi.yaml
outputs:
  home: "${HOME"
```
"#,
};
