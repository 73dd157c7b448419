//! Reports a placeholder that nothing replaces, so that Pulumi would send it as literal text.

use crate::bind::{Change, Replacement};
use crate::config::{Declaration, Primitive, Shape};
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{TypeResolver, Use, UseSite};
use crate::lint::finding_parts::{cannot_bind_help, stack_names};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::{Binding, Slot, TemplatePart, TypeChoice, template_parts};
use crate::text::{Command, group_by, help, shorten};
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    name: "unresolved-placeholder",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Nothing will resolve a placeholder.",
    explanation: r#"
A placeholder is in a place where nothing replaces it: in a plain project, in a key's default, or in
a setting that Pulumi reads before the hook runs. Pulumi would use its literal text. In a plain
project, the safe fix turns it into a binding.

```yaml Pulumi.yaml
outputs:
  rate: $<config:run:rate|string>
```

```yaml Pulumi.dev.yaml
config:
  run:rate: "0.01"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_unresolved = |site: &UseSite| match context.project.shape {
        Shape::Plain | Shape::Component => site.is_placeholder() && !context.is_preprocessed(),
        Shape::Hooked => site.is_placeholder() && site.reference().slot == Slot::Setting,
        Shape::Rendered | Shape::Foreign => false,
    };
    // A placeholder and the references that read it through its variable are bound together.
    let unresolved = context.analysis.sites().filter(is_unresolved);
    let by_placeholder = group_by(unresolved, |site| site.first.key_reference.id);
    let mut lints: Vec<Lint> =
        by_placeholder.values().filter_map(|sites| report_placeholder(context, sites)).collect();
    if context.project.shape != Shape::Foreign {
        lints.extend(
            context
                .project
                .declarations
                .iter()
                .filter_map(|declaration| check_default(context, declaration)),
        );
    }
    lints
}

/// Finds the first scalar in `node` that contains a placeholder.
fn find_placeholder(node: &Node) -> Option<&Node> {
    match node.text() {
        Some(text) => template_parts(text)
            .any(|(_, part)| matches!(part, TemplatePart::Placeholder { .. }))
            .then_some(node),
        None => node.children().find_map(find_placeholder),
    }
}

/// Reports a placeholder in a key's default. In every shape, Pulumi reads defaults before
/// placeholders are replaced.
fn check_default<'a>(context: &Context<'_, 'a>, declaration: &Declaration<'a>) -> Option<Lint<'a>> {
    let node = find_placeholder(declaration.default()?)?;
    let key = context.project.key_path_of(declaration)?.key;
    let mut stacks = context.analysis.stacks.clone();
    stacks.retain(|stack| !stack.entries.contains_key(&key) && !stack.hidden.contains_key(&key));
    let is_read = context.is_read_without_reference(&key)
        || context.analysis.uses.iter().any(|used| used.key_path.key == key);
    let short = key.short_name(context.project.name);
    let message =
        format!("nothing will resolve the placeholder in the default of `{}`", shorten(short));
    let finding = RULE
        .finding(declaration.file.locate(node.span), message)
        .label("Pulumi would send the placeholder as literal text")
        .help("write the value here, or put the text under `variables:` and read that")
        .allowing_deployment_if(stacks.is_empty() || !is_read);
    Some(finding.masking_own_secrets().key(short).stacks(stack_names(stacks)).into())
}

/// Reports one placeholder. `sites` are its own site and those that read it through a variable.
fn report_placeholder<'a>(
    context: &Context<'_, 'a>,
    sites: &[UseSite<'_, 'a>],
) -> Option<Lint<'a>> {
    let site = *sites.iter().find(|site| site.is_at_origin())?;
    let label = match context.project.shape {
        Shape::Plain | Shape::Component => "Pulumi would send the placeholder as literal text",
        _ => "Pulumi reads this setting before the hook runs",
    };
    let message = format!("nothing will resolve the placeholder for `{}`", context.key_text(site));
    let finding = context
        .finding_at(&RULE, site, message)
        .label(label)
        .stacks(stack_names(context.analysis.stacks.iter().copied()));
    let has_other_error = sites
        .iter()
        .flat_map(|site| site.stack_uses())
        .any(|stack_use| stack_use.conversion_error().is_some() || context.has_no_value(stack_use));
    let (help, proposal) = match propose_binding(context, site, sites) {
        _ if context.project.shape == Shape::Component => {
            ("a component has no config; declare an input, and write `${name}`".into(), None)
        }
        _ if site.reference().slot == Slot::Setting => {
            ("write the value here, or render the project from Pulumi-src.yaml".into(), None)
        }
        _ if has_other_error => (help!["fix its other error, then run ", Command::FIX], None),
        Ok(proposal) => ("use a hooked project (`compiler: pyamlfix compile`)".into(), proposal),
        Err(why) => (cannot_bind_help(&why), None),
    };
    Some(context.lint_at(site, finding.help(help)).with_proposals(proposal))
}

/// Proposes replacing the placeholder at `origin` with a binding, and binding the other `sites`
/// that read it. The error says why a site cannot be bound.
fn propose_binding<'a>(
    context: &Context<'_, 'a>,
    origin: UseSite<'_, 'a>,
    sites: &[UseSite<'_, 'a>],
) -> Result<Option<Proposal<'a>>, String> {
    let Some(mut proposal) =
        context.planner.bind_at_site(origin, context.planner.choose_access(origin)?)
    else {
        return Ok(None);
    };
    // Other readers need no preserving edits, because each gets its own binding below.
    proposal.preserving_changes.clear();
    if let Some(Change::Replace(_, replacement)) = proposal.changes.first_mut()
        && let Replacement::Bind(key_path, Access::Alias(primitive)) = replacement
        && differs_from_expected_type(context, origin, *primitive)
    {
        *replacement = Replacement::BindAs(Binding {
            choice: TypeChoice::Explicit,
            ..Binding::by_expected_type(&key_path.key, *primitive)
        });
    }
    for &reader in sites.iter().filter(|site| !site.is_at_origin()) {
        let access = context.planner.choose_access(reader)?;
        if let Some(more) = context
            .planner
            .bind_at_site(reader, access)
            .or_else(|| context.planner.stringify_at_readers(reader))
        {
            proposal.changes.extend(more.changes);
            proposal.fixed_uses.extend(more.fixed_uses);
            proposal.required_quotes.extend(more.required_quotes);
            proposal.is_guess |= more.is_guess;
        }
    }
    Ok(Some(proposal.with_advice(help![Command::FIX, " turns it into a binding"])))
}

/// True if `primitive` is not the type that a plain `${key}` would be expected to have here. The
/// binding must then record that its type was explicit, or a later fix would rewrite it.
fn differs_from_expected_type<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    primitive: Primitive,
) -> bool {
    let resolver = TypeResolver::new(context.project);
    let differs = |used: &Use<'a>| {
        resolver.expected_type_without_binding(used).is_some_and(|expected_type| {
            used.required_primitive(expected_type.ty) != Some(primitive)
        })
    };
    site.uses.iter().any(differs)
}
