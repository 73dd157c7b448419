//! Reports a config declaration that the Pulumi CLI or the language host refuses.

use crate::config::{Declaration, ResolvedScalar, Type, resolve_scalar};
use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;

pub(crate) const RULE: Rule = Rule {
    name: "refused-declaration",
    severity: Severity::Error,
    pass: Pass::Failures,
    check: Check::Analysis(check),
    summary: "Pulumi refuses a declaration under `config` or `configuration`.",
    explanation: r#"
Pulumi fails on a config declaration. Among other things, it refuses `type: number`, `type: String`,
an array with no `items`, an object that is not under `value`, a fraction in the short form
(`ratio: 0.5`), and a type or default on a key of another namespace. Under `configuration:`, the fix
quotes the default in `{type: String, default: 3}`.

```yaml Pulumi.yaml
config:
  ratio: {type: number}
outputs:
  ratio: ${ratio}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints =
        context.failures(&[FailureCause::RejectedDeclaration]).into_iter().map(|reported| {
            let finding = reported.finding(&RULE, context.project);
            let mut declarations = context.project.declarations.iter();
            let declaration = declarations.find(|declaration| {
                declaration.place_of_key().sort_key() == finding.place.sort_key()
            });
            Lint::from(finding.masking_own_secrets())
                .with_proposals(declaration.and_then(quote_default))
        });
    lints.collect()
}

/// Proposes quotes for the default in `{type: String, default: 3}`. The language host refuses a
/// number or a boolean as the default of a string.
fn quote_default<'a>(declaration: &Declaration<'a>) -> Option<Proposal<'a>> {
    let is_string = !declaration.is_read_by_cli() && declaration.ty() == Some(Type::String);
    let default = declaration.default().filter(|_| is_string && !declaration.is_secret())?;
    default
        .scalar()
        .filter(|scalar| scalar.is_bare() && resolve_scalar(scalar) != ResolvedScalar::Text)?;
    Some(Proposal::quote(declaration.file, default).with_advice("put the default in quotes"))
}
