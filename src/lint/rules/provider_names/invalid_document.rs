//! Reports a document that is not JSON, or that has a value of the wrong kind.

use crate::diagnostic::Severity;
use crate::eval::MismatchKind;
use crate::lint::provider_name::for_each_mismatch;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "invalid-document",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A document is not valid JSON, or has a value of the wrong kind.",
    explanation: r#"
An input [holds a document](docs/schemas.md#types-inside-documents), and its text is not JSON, or a value
in it is of the wrong kind. Here the provider refuses the text `"256"` where it needs a number.

```yaml Pulumi.yaml
resources:
  task:
    type: aws:ecs:TaskDefinition
    properties:
      family: web
      containerDefinitions:
        fn::toJSON: [{name: web, image: web, cpu: "256"}]
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    for_each_mismatch(context, |mismatch, subject| {
        let (label, help) = match &mismatch.kind {
            MismatchKind::InvalidJson(_) => (
                "the provider refuses it".to_owned(),
                "correct the text, or write the document as YAML under `fn::toJSON`".to_owned(),
            ),
            MismatchKind::WrongKind { expected, schema_source, .. } => (
                format!("{} {} here", schema_source.expectation_prefix(), expected.with_article()),
                format!("write it as {}", expected.with_article()),
            ),
            _ => return None,
        };
        let message = mismatch.message(&subject.describe(), context.program.secrets());
        Some(RULE.finding(mismatch.place(), message).label(label).help(help).into())
    })
}
