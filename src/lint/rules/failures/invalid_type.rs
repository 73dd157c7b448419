//! Reports a resource type or function name that cannot be valid, such as `aws::s3::Bucket`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::InvalidType`. A well-formed name that the provider does not have is an
//! `unknown-type`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "invalid-type",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::InvalidType),
    summary: "A resource type or function name is not valid.",
    explanation: r#"
A resource type or function name is malformed, so no provider can have it. The rule also reports
types that Pulumi YAML does not support, such as Helm's v3 `Chart`.

```yaml Pulumi.yaml
resources:
  site: {type: "aws::s3::Bucket"}
```
"#,
};
