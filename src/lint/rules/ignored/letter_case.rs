//! Reports a field or function name in the wrong letter case, such as `Fn::ToJSON`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::LetterCase`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "letter-case",
    severity: Severity::Warning,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::LetterCase),
    summary: "A field or function name is in the wrong letter case.",
    explanation: r#"
A field or function name is in the wrong letter case. The language host accepts it with a warning,
and the unsafe fix corrects it. The CLI ignores its own fields if their case is wrong, so `Config:`
in a stack file is an `unknown-field`.

```yaml Pulumi.yaml
outputs:
  policy: {Fn::ToJSON: {open: false}}
```
"#,
};
