//! An alias that names its key with a namespace, so that Pulumi forgets that the key is secret.

use super::context::stacks_of;
use super::{Context, Lint, Proposal, Rule};
use crate::bind::{Change, Replacement};
use crate::config::{Address, Hidden};
use crate::deliver::Access;
use crate::diagnostic::{Finding, Severity};
use crate::infer::{Site, Use};
use crate::program::Reference;
use crate::text::{on_stacks, shorten};
use foldhash::HashMap;

pub(super) const RULE: Rule = Rule {
    name: "stripped-secret",
    summary: "An alias would strip a secret of its secrecy.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let references = context.program.stripping_references();
    let mut uses: HashMap<_, Vec<&Use>> = references.iter().map(|it| (it.id, Vec::new())).collect();
    for used in context.survey.uses.iter().filter(|used| used.alias.is_some()) {
        uses.entry(used.origin.id).and_modify(|all| all.push(used));
    }
    references.into_iter().filter_map(|it| lint(context, it, uses.get(&it.id)?)).collect()
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
    uses: &[&Use<'a>],
) -> Option<Lint<'a>> {
    let (project, first) = (context.project, *uses.first()?);
    let alias = first.alias.as_ref()?;
    let site = Site { first, uses: std::slice::from_ref(first) };
    let secret = site.arrivals_where(|it| it.lookup.hidden() == Some(Hidden::Secret));
    let (key, stacks) = (alias.key.short(project.name), stacks_of(&secret));
    let (message, severity) = match secret.is_empty() {
        true => (
            format!(
                "if `{}` becomes a secret, this alias will put it in the state in clear",
                shorten(key)
            ),
            Severity::Warning,
        ),
        false => (
            format!(
                "`{}` is a secret{}, and this alias puts it in the state in clear",
                shorten(key),
                on_stacks(&stacks)
            ),
            Severity::Error,
        ),
    };
    let label = match alias.declaration.alias_of() {
        Some(_) => "an alias with a namespace in its `name` loses secrecy",
        None => "a key that is declared and read with the project's prefix loses secrecy",
    };
    let finding = (Finding::error(RULE.name, context.program.place(reference.span), message))
        .with_severity(severity)
        .label(label)
        .help("pass it through `fn::select` beside the key itself, as a binding does")
        .key(key)
        .stacks(stacks);
    let proposal = alias.primitive.filter(|_| reference.slot.is_evaluated()).map(|primitive| {
        let access = Access::Alias(primitive);
        Proposal {
            changes: vec![Change::Replace(
                reference,
                Replacement::Bind(Address::whole(&alias.key), access),
            )],
            key: Some(alias.key.clone()),
            serves: uses.iter().map(|used| (used.id, access)).collect(),
            ..Proposal::default()
        }
        .advising("`pyamlfix fix` uses a binding that keeps secrecy")
    });
    Some(Lint { scalar: reference.node.span.start, ..finding.into() }.proposing(proposal))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn an_alias_that_loses_secrecy_is_reported_when_its_key_is_secret() {
        for (body, config, finding) in [
            (
                "configuration: {far: {name: 'x:k', type: String}}\noutputs: {it: '${far}'}",
                "'x:k': {secure: abc}",
                Some(
                    "error: `x:k` is a secret on dev, and this alias puts it in the state in clear",
                ),
            ),
            (
                "configuration: {own: {name: k, type: String}}\noutputs: {it: '${own}'}",
                "k: {secure: abc}",
                None,
            ),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
