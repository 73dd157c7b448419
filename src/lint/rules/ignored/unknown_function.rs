//! Reports a `fn::` key that names no function, such as `fn::toJson5`.
//!
//! `program::structure` detects these errors, as `StructureErrorKind::UnknownFunction`, when it
//! checks function calls.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-function",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::UnknownFunction),
    summary: "A `fn::` key names a function that does not exist.",
    explanation: r#"
A key starts with `fn::` but names no function, so Pulumi sends the map as plain data.
CloudFormation's own functions, such as `Fn::Sub`, are not reported.

```yaml Pulumi.yaml
outputs:
  policy: {fn::toJson5: {open: false}}
```
"#,
};
