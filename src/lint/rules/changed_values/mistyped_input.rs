//! Reports an integer or boolean input of a YAML component that is used where a string is expected.
//! The language host does not convert it.

use super::conversion_help;
use crate::bind::Replacement;
use crate::config::{Shape, Type};
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{UseSite, find_declared_type};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;

pub(crate) const RULE: Rule = Rule {
    name: "mistyped-input",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A component uses an integer or boolean input where a string is expected.",
    explanation: r#"
A component written in YAML uses an integer or boolean input where a string is expected, and Pulumi
does not convert it. The fix converts it to a string where it is read.

```yaml PulumiPlugin.yaml
name: web
runtime: yaml
components:
  Site:
    inputs:
      port: {type: integer}
    outputs:
      labels:
        port: ${port}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    if context.project.shape != Shape::Component {
        return Vec::new();
    }
    context.analysis.sites().filter_map(|site| check_site(context, site)).collect()
}

fn check_site<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let used = site.first;
    used.trusted_type().filter(|expected_type| {
        expected_type.ty == Type::String && !used.type_context.is_interpolated()
    })?;
    let input = find_declared_type(context.project, &used.key_path)?;
    let ty =
        Some(input.expected_type.ty).filter(|ty| matches!(ty, Type::Integer | Type::Boolean))?;
    let message =
        format!("the input `{}` is sent as {}", context.key_text(site), ty.with_article());
    let finding = (context.with_evidence(site, context.finding_at(&RULE, site, message)))
        .related(input.file.locate(input.node.span), "declared here")
        .help("declare a separate input with `type: string`, and read that here");
    let as_text = Proposal::replace(site.reference(), Replacement::AsText)
        .with_key(&used.key_path.key)
        .fixing(site.uses.iter().map(|used| used.id), Access::AsText)
        .with_advice(conversion_help());
    Some(context.lint_at(site, finding).with_proposals([as_text]))
}
