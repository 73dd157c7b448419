//! Reports a placeholder with no `|TYPE` that is a number or boolean only because its value is
//! unquoted. `pulumi config set` adds quotes, which would silently make it a string.

use crate::bind::{Replacement, apparent_type, type_of};
use crate::config::{Placement, Shape, Type};
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{StackUse, UseSite};
use crate::lint::finding_parts::{stack_names_of_uses, with_related_places};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::{PLACEHOLDER_PREFIX, Syntax};
use crate::text::on_stacks;

pub(crate) const RULE: Rule = Rule {
    name: "unpinned-placeholder",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A placeholder is a number or boolean only because its value is unquoted.",
    explanation: r#"
A placeholder is a number or boolean only because its value has no quotes. `pulumi config set` adds
quotes to every top-level value, which would make it a string. The fix adds the type, as in
`$<config:replicas|integer>`, and is safe if all stacks agree on that type.

```yaml Pulumi-src.yaml
outputs:
  replicas: $<config:replicas>
```

```yaml Pulumi.dev.yaml
config:
  replicas: 3
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_untyped = |site: &UseSite| {
        site.reference().syntax == Syntax::Placeholder(None) && site.first.trusted_type().is_none()
    };
    context
        .analysis
        .sites()
        .filter(is_untyped)
        .filter_map(|site| check_site(context, site))
        .collect()
}

/// Returns the type of the key's value, if the whole value is an unquoted number or boolean.
fn unquoted_type(stack_use: &StackUse<'_>) -> Option<Type> {
    stack_use.lookup.written_value().filter(|written| written.placement == Placement::Top)?;
    type_of(stack_use.intended_value()?)
        .filter(|ty| *ty != Type::String && ty.primitive().is_some())
}

fn check_site<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let unquoted = site.stack_uses_where(|stack_use| unquoted_type(stack_use).is_some());
    let (first, agreed) =
        (unquoted_type(unquoted.first()?)?, apparent_type(site.stack_uses()).ok().flatten());
    let fraction = unquoted
        .iter()
        .filter_map(|stack_use| unquoted_type(stack_use))
        .find(|ty| *ty == Type::Number);
    let (ty, stacks) = (agreed.or(fraction).unwrap_or(first), stack_names_of_uses(&unquoted));
    let message = format!(
        "`{}` is {}{} only because it has no quotes",
        context.key_text(site),
        ty.with_article(),
        on_stacks(&stacks)
    );
    let finding = (context.finding_at(&RULE, site, message).allowing_deployment_if(true))
        .label("`pulumi config set` adds quotes, which would make this a string")
        .help(format!("add the type, as in `{PLACEHOLDER_PREFIX}{}|{ty}>`", context.key_text(site)))
        .stacks(stacks);
    let places = unquoted.iter().filter_map(|stack_use| {
        Some((stack_use.lookup.written_value()?.place(), "written here".to_owned()))
    });
    let lint = context.lint_at(site, with_related_places(finding, places));
    // In a plain project, `unresolved-placeholder` binds the placeholder, which also sets its type.
    let is_bound_instead = context.project.shape == Shape::Plain && agreed.is_some();
    let proposal = if !is_bound_instead { propose_explicit_type(site, ty) } else { None };
    Some(lint.with_proposals(
        proposal.map(|proposal| Proposal { is_guess: agreed.is_none(), ..proposal }),
    ))
}

/// Proposes adding `|TYPE` to the placeholder.
fn propose_explicit_type<'a>(site: UseSite<'_, 'a>, ty: Type) -> Option<Proposal<'a>> {
    let access = Access::Alias(ty.primitive()?);

    let proposal = Proposal::replace(site.reference(), Replacement::Pin(ty));
    Some(proposal.fixing(site.uses.iter().map(|used| used.id), access))
}
