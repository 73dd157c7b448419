//! Reports two fields that cannot be used together, such as `get` and `properties`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::ConflictingFields`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "conflicting-fields",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::Analysis(check),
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

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    structure_error::lints(context, &RULE, StructureErrorKind::ConflictingFields)
}
