//! Reports a field that is missing or has the wrong form, such as one value in place of a list.
//!
//! `program::structure` and the expression parser in `program` detect these errors, as
//! `StructureErrorKind::MalformedField`. `eval` detects those that depend on a value, such as a
//! secret in a boolean option.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "malformed-field",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::MalformedField),
    summary: "A field is missing, or its value has the wrong form.",
    explanation: r#"
A field is missing or empty, or its value has the wrong form: for example, a single value where
Pulumi expects a list, or a reference where it expects literal text. If the intended form is clear,
the unsafe fix writes it. This rule also reports a placeholder in place of a map of the program itself,
such as `options`, and the merge key `<<`, which Pulumi reads as an ordinary key in a program.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    options:
      ignoreChanges: prefix
```
"#,
};
