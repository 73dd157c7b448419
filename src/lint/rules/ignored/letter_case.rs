//! Reports a field or function name in the wrong letter case, such as `Fn::ToJSON`.
//!
//! `program::structure` detects these errors while it reads a file, as
//! `StructureErrorKind::LetterCase`.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::StructureErrorKind;

pub(crate) const RULE: Rule = Rule {
    name: "letter-case",
    severity: Severity::Warning,
    pass: Pass::ByReaction,
    check: Check::Analysis(check),
    summary: "A name of the language is in another letter case.",
    explanation: r#"
A name of the language is in another letter case. The language host takes it and warns. The unsafe fix respells it.
The CLI ignores its own fields in another case, so `Config:` in a stack file is an `unknown-field`.

```yaml Pulumi.yaml
outputs:
  policy: {Fn::ToJSON: {open: false}}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    structure_error::lints(context, &RULE, StructureErrorKind::LetterCase)
}
