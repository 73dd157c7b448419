//! Reports a name that is used twice where it must be unique.
//!
//! `program::structure` detects these errors, as `StructureErrorKind::DuplicateName`. `eval`
//! detects a variable, resource or config key whose name is taken or reserved, and two resources with
//! one URN.

use crate::diagnostic::Severity;
use crate::lint::{Check, Pass, Rule};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "duplicate-name",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::StructureErrors(StructureErrorKind::DuplicateName),
    summary: "A name that must be unique is used twice.",
    explanation: r#"
A name that must be unique is used twice: by a resource and a variable, by two resources with the
same type and `name`, or by two entries in files that Pulumi merges. A parent tells two resources
apart only by its type, because a URN does not hold the parent's name.

```yaml Pulumi.yaml
resources:
  blue: {type: "random:RandomPet", name: site}
  green: {type: "random:RandomPet", name: site}
```
"#,
};
