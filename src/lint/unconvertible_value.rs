//! A value that cannot have the type that its input needs.

use super::context::stacks_of;
use super::{Context, Lint, Rule};
use crate::infer::{Arrival, Site};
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
        for arrival in site.arrivals_where(|it| it.problem().is_some()) {
            by_message.entry(arrival.problem().map(|it| &it.message)).or_default().push(arrival);
        }
        lints.extend(by_message.values().filter_map(|arrivals| lint(context, site, arrivals)));
    }
    lints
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
    let finding = finding.related(file.at(problem.span), "written here").help(&problem.mend);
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
