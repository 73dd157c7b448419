//! Reports a field at the wrong depth, such as `protect` outside `options`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::MisplacedField`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "misplaced-field",
    severity: Severity::Error,
    pass: Pass::ByReaction,
    check: Check::Analysis(check),
    summary: "A field stands at the wrong depth.",
    explanation: r#"
A field, a resource, a list's item or a function's name stands at the wrong depth, or after the end of the
file's first YAML document. The unsafe fix moves it, with its comments.

```yaml Pulumi.yaml
resources:
  site:
    type: random:RandomPet
    protect: true
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    structure_error::lints(context, &RULE, StructureErrorKind::MisplacedField)
}
