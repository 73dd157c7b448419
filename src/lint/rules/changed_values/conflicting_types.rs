//! Reports a reference in a variable's list or map, when two uses of that variable expect different
//! types for it.

use crate::config::Shape;
use crate::diagnostic::Severity;
use crate::infer::UseSite;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "conflicting-types",
    severity: Severity::Error,
    pass: Pass::FixedByRendering,
    check: Check::Analysis(check),
    summary: "A value in a variable is needed in two different types.",
    explanation: r#"
In a plain project, a variable's list or map is passed whole to two places that expect different
types for the same item. Here `fn::join` needs `size` as a string, and `fn::select` needs it as a
number.

```yaml Pulumi.yaml
variables:
  sizes: ["${size}"]
outputs:
  joined: {fn::join: [",", "${sizes}"]}
  picked: {fn::select: [{fn::select: [0, "${sizes}"]}, [small, large]]}
```

```yaml Pulumi.dev.yaml
config:
  size: "1"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // In a hooked or rendered project, each use gets its own correctly typed copy of the variable.
    if context.project.shape != Shape::Plain {
        return Vec::new();
    }
    let sites: Vec<UseSite> =
        context.analysis.sites().filter(|site| site.first.trusted_type().is_some()).collect();
    let by_reference = sites.chunk_by(|a, b| a.reference().id == b.reference().id);
    by_reference.filter_map(|sites| check_reference(context, sites)).collect()
}

/// Reports a reference if its use sites, given in `sites`, expect different primitive types.
fn check_reference<'a>(context: &Context<'_, 'a>, sites: &[UseSite<'_, 'a>]) -> Option<Lint<'a>> {
    let (&site, others) = sites.split_first()?;
    let primitive = site.first.trusted_primitive();
    let other = others.iter().find(|other| other.first.trusted_primitive() != primitive)?;
    let (one, other) = (
        site.first.trusted_type()?.ty.with_article(),
        other.first.trusted_type()?.ty.with_article(),
    );
    let message = format!(
        "`{}` must be {one} for one use of this variable and {other} for another",
        context.key_text(site)
    );
    Some(context.lint_at(
        site,
        context.finding_at(&RULE, site, message).help("give each use a variable of its own"),
    ))
}
