//! A value that cannot have the type that its input needs.

use super::parts::{stacks_of, with_arrivals};
use super::{Context, Lint, Rule};
use crate::config::Primitive;
use crate::deliver::Marks;
use crate::infer::{Arrival, Doubt, Evidence, Need, Site, Wanted};
use crate::program::Syntax;
use crate::text::{OrderedMap, on_stacks};

pub(super) const RULE: Rule = Rule {
    name: "unconvertible-value",
    summary: "A value cannot have the type that it needs.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for site in context.survey.sites() {
        let mut by_message: OrderedMap<_, Vec<&Arrival>> = OrderedMap::default();
        for arrival in site.arrivals_where(|arrival| arrival.problem().is_some()) {
            by_message
                .entry(arrival.problem().map(|problem| &problem.message))
                .or_default()
                .push(arrival);
        }
        lints.extend(by_message.values().filter_map(|arrivals| lint(context, site, arrivals)));
        lints.extend(declared_but_text(context, site).or_else(|| two_readings(context, site)));
    }
    lints
}

/// Whether a key that is declared a number or boolean would arrive as text.
pub(super) fn arrives_as_text(site: Site<'_, '_>, arrival: &Arrival<'_>) -> bool {
    let is_declared = |need: Need| {
        need.evidence == Evidence::DeclaredOnly
            && need.ty.primitive().is_some_and(|primitive| primitive != Primitive::String)
    };
    site.first.position.need().is_some_and(is_declared)
        && arrival.sent.text().is_some_and(|text| !text.is_empty())
}

/// Either the declaration or the value is wrong, and only the author knows which.
fn declared_but_text<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let arrivals = site.arrivals_where(|arrival| arrives_as_text(site, arrival));
    let (first, stacks) = (arrivals.first()?, stacks_of(&arrivals));
    if context.is_refused(&site.first.address.key) {
        return None;
    }
    let message = format!(
        "`{}` is written {}{}, and Pulumi would send it as text",
        context.key(site),
        context.as_written(first),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.error(RULE.name, site, message));
    let ty = site.first.position.need()?.ty.with_article();
    let help =
        format!("write it as {ty} is written, with no zero in front, or else declare a string");
    Some(context.lint(site, with_arrivals(finding, &arrivals).help(help).stacks(stacks)))
}

/// In a plain project, `retyped-reference` says this. A placeholder's own type settles the reading.
fn two_readings<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let is_pinned = matches!(site.first.origin.syntax, Syntax::Placeholder(Some(_)));
    if !context.is_resolved() || is_pinned {
        return None;
    }
    let arrivals = site.arrivals_where(|arrival| arrival.has_two_readings());
    let (help, stacks) = (both_readings(context, &arrivals)?, stacks_of(&arrivals));
    let message = format!(
        "`{}`{} has a zero in front, so it may be meant as octal",
        context.key(site),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.error(RULE.name, site, message));
    Some(context.lint(site, with_arrivals(finding, &arrivals).help(help).stacks(stacks)))
}

/// The advice for a number with a zero in front.
pub(super) fn both_readings(
    context: &Context<'_, '_>,
    arrivals: &[&Arrival<'_>],
) -> Option<String> {
    arrivals.iter().find_map(|arrival| match &arrival.wanted {
        Wanted::Doubtful(decimal, Doubt::TwoReadings { .. })
            if decimal.is_structure() || decimal.is(Marks::MASKED) =>
        {
            Some("write each number in it in decimal, with no zero in front".to_owned())
        }
        Wanted::Doubtful(decimal, Doubt::TwoReadings { octal }) => Some(format!(
            "{} has two readings: write {octal} if it is octal, as a file mode is, or else {}",
            context.as_written(arrival),
            decimal.show()
        )),
        _ => None,
    })
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    site: Site<'_, 'a>,
    arrivals: &[&Arrival<'a>],
) -> Option<Lint<'a>> {
    let (first, stacks) = (arrivals.first()?, stacks_of(arrivals));
    let (problem, file) = (first.problem()?, first.lookup.written()?.file);
    let message = format!("`{}`{}: {}", context.key(site), on_stacks(&stacks), problem.message);
    let finding = context.with_evidence(site, context.error(RULE.name, site, message));
    let finding = finding.related(file.at(problem.span), "written here").help(problem.mend.clone());
    Some(context.lint(site, finding.stacks(stacks)))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_value_must_fit_the_type_that_is_asked_for() {
        for (body, config, finding) in [
            (
                "outputs: {it: '$<config:k|integer>'}",
                "k: '1.5'",
                Some(r#"error: `k` on dev: "1.5" is not an integer"#),
            ),
            ("outputs: {it: '$<config:k|integer>'}", "k: '15'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
