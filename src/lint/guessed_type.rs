//! A native reference with no known need, to a value that Pulumi retypes.

use super::context::{as_written, stacks_of, with_arrivals};
use super::{Context, Effect, Lint, Proposal, Rule};
use crate::config::{Primitive, Reading, Shape, Written, read};
use crate::deliver::{Access, Release, read_scalar};
use crate::diagnostic::Severity;
use crate::infer::{Arrival, Doubt, Site, Wanted, is_damaged, is_everyday, loses_digits};
use crate::text::{on_stacks, shorten};

pub(super) const RULE: Rule = Rule {
    name: "guessed-type",
    summary: "Pulumi retypes a quoted value, and its type is unknown.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_native = |site: &Site| !site.is_placeholder() && site.first.alias.is_none();
    let sites = context.survey.sites().filter(is_native);
    sites.filter_map(|site| retyped(context, site).or_else(|| rounded(context, site))).collect()
}

fn is_retyped(arrival: &Arrival<'_>) -> bool {
    let scalar = arrival.lookup.written().and_then(|written| written.node.scalar());
    match (&arrival.wanted, scalar) {
        (Wanted::Doubtful(declared, Doubt::DeclaredOnly), _) => *declared != arrival.sent,
        (Wanted::AsSent, Some(scalar)) => match read(scalar) {
            Reading::Text => arrival.sent.text() != Some(&scalar.text),
            _ => loses_digits(&scalar.text),
        },
        _ => false,
    }
}

fn retyped<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let position = site.first.position;
    if position.is_untouched() || site.first.need().is_some() {
        return None;
    }
    let arrivals = site.arrivals_where(is_retyped);
    let (first, stacks) = (arrivals.first()?, stacks_of(&arrivals));
    let message = format!(
        "`{}` is written {}{}, and Pulumi would send {}",
        context.key(site),
        as_written(first),
        on_stacks(&stacks),
        first.sent.describe()
    );
    let finding = context.error(RULE.name, site, message).with_severity(Severity::Warning);
    let finding = match position.need() {
        Some(_) => (context.with_evidence(site, finding))
            .label("the provider's type is unknown here, and the program may rely on the guess"),
        None => finding.label("the type needed here is unknown"),
    };
    let finding = finding.help(match (position.need(), position.is_lacking()) {
        (Some(_), true) => "run `pyamlfix schema` to learn which type the provider takes",
        (None, true) => {
            "declare the key's type under `pyamlfix:` and `types:`, or run `pyamlfix schema`"
        }
        (_, false) => "declare the key's type under `pyamlfix:` and `types:`",
    });
    let lint = context.lint(site, with_arrivals(finding, &arrivals).stacks(stacks));
    // Without the schema, the provider may well take the number that `"3"` has become.
    let looks_like_text =
        |it: &Written| is_damaged(it) && !is_everyday(it.node.text().unwrap_or_default());
    let may_be_meant = position.may_rely_on_the_guess()
        && !site.arrivals().filter_map(|it| it.lookup.written()).any(looks_like_text);
    Some(lint.proposing(as_string(context, site).filter(|_| !may_be_meant)))
}

fn as_string<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Proposal<'a>> {
    let access = Access::Alias(Primitive::String);
    let are_scalars =
        site.arrivals().filter_map(|it| it.lookup.written()).all(|it| it.node.scalar().is_some());
    if context.project.shape != Shape::Plain || !are_scalars || !site.first.address.path.is_empty()
    {
        return None;
    }
    let mut proposal = Proposal::bind(site, access)?.sparing(site, context.survey).guessing();
    proposal.effects.extend(site.arrivals_where(|_| true).into_iter().filter_map(|arrival| {
        let after = read_scalar(&arrival.lookup.written()?.quoted(), access, Release::CURRENT)?;
        let (stacks, before, after) =
            (arrival.stack.label().to_owned(), arrival.sent.show(), after.show());
        (before != after).then_some(Effect { stacks, before, after })
    }));
    Some(proposal)
}

/// A long integer inside a structure, of which the host keeps only the first digits.
fn rounded<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let long_leaf = |arrival: &Arrival<'a>| {
        let mut leaves =
            context.survey.leaves_of(arrival).iter().filter(|leaf| leaf.need().is_none());
        leaves.find(|leaf| {
            leaf.written
                .node
                .scalar()
                .is_some_and(|it| read(it) != Reading::Text && loses_digits(&it.text))
        })
    };
    let arrivals = site.arrivals_where(|it| it.sent.is_structure() && long_leaf(it).is_some());
    let (leaf, stacks) = (long_leaf(arrivals.first()?)?, stacks_of(&arrivals));
    let held = read_scalar(&leaf.written, Access::Native, Release::CURRENT)?;
    let key = shorten(&leaf.address.text(context.project.name));
    let message = format!(
        "`{key}` is written {}{}, and Pulumi would send {}",
        leaf.written.show(),
        on_stacks(&stacks),
        held.describe()
    );
    let finding = (context.error(RULE.name, site, message).with_severity(Severity::Warning))
        .label("a number in Pulumi has too few digits for it")
        .related(leaf.written.place(), "written here")
        .help("if the input takes text, as it does for an id, put the value in quotes");
    Some(context.lint(site, finding.stacks(stacks)))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_quoted_value_that_is_retyped_is_reported_only_where_no_need_is_known() {
        for (body, config, finding) in [
            (
                "outputs: {it: '${k}'}",
                "k: '3'",
                Some(r#"warning: `k` is written "3" on dev, and Pulumi would send the number 3"#),
            ),
            ("outputs: {it: '${k}'}", "k: 3", None),
            ("outputs: {tags: {a: '${k}'}}", "k: '3'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
