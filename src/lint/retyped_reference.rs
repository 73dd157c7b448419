//! A reference that Pulumi delivers in another type or spelling than its input needs.

use super::parts::{cannot_bind, remove_inner_quotes, stacks_of, with_arrivals};
use super::unconvertible_value::both_readings;
use super::{Context, Lint, Rule};
use crate::bind::{Change, Replacement};
use crate::config::{Placement, Shape};
use crate::deliver::{Access, Delivery, Marks, printed, read_scalar};
use crate::diagnostic::Finding;
use crate::infer::{Arrival, Leaf, Site, Wanted, is_respelled, respelled_keys};
use crate::plan::Proposal;
use crate::text::{Command, help, on_stacks};
use crate::yaml::Tag;

pub(super) const RULE: Rule = Rule {
    name: "retyped-reference",
    summary: "Pulumi retypes or respells a referenced value.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // In the other shapes, `compile` or `render` delivers the value.
    if context.project.shape != Shape::Plain {
        return Vec::new();
    }
    let sites = context.survey.sites().filter(|site| !site.is_placeholder());
    sites.filter_map(|site| lint(context, site)).collect()
}

fn lint<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let wrong = site
        .arrivals_where(|arrival| arrival.is_wrong() && !is_left_to_others(context, site, arrival));
    let first = *wrong.first()?;
    let text = |arrival: &Arrival<'a>| {
        arrival.lookup.written().map(|written| written.node.scalar().cloned())
    };
    let alike: Vec<&Arrival> =
        wrong.iter().copied().filter(|arrival| text(arrival) == text(first)).collect();
    let (key, written, stacks) =
        (context.key(site), context.as_written(first), on_stacks(&stacks_of(&alike)));
    let message = match first
        .value()
        .filter(|_| written == first.sent.show() && !first.sent.is(Marks::MASKED))
    {
        Some(wanted) => format!(
            "`{key}` would arrive as {}{stacks}, where it must be {}",
            first.sent.describe(),
            wanted.describe()
        ),
        None => format!(
            "`{key}` is written {written}{stacks}, but Pulumi would send {}",
            first.sent.describe()
        ),
    };
    let finding = context.error(RULE.name, site, message).stacks(stacks_of(&wrong));
    let finding = match first.value().filter(|wanted| wanted.is_structure()) {
        Some(wanted) => finding.label(format!("this needs {}", wanted.show())),
        None => context.with_evidence(site, finding),
    };
    Some(with_proposals(context, site, with_arrivals(finding, &wrong), &wrong))
}

/// Damage that quotes alone would mend is left to `unquoted-scalar`, and a structure that is
/// read in many places is reported at the first.
fn is_left_to_others(context: &Context<'_, '_>, site: Site<'_, '_>, arrival: &Arrival<'_>) -> bool {
    // The finding on its declaration speaks for a reference that fails with it.
    if arrival.sent.is(Marks::FAILED) && site.first.origin.candidates.parameter().is_some() {
        return true;
    }
    let Some(written) = arrival.lookup.written() else { return false };
    if written.node.scalar().is_none() {
        let mut leaves = context
            .survey
            .leaves_of(arrival)
            .iter()
            .filter(|leaf| sent_wrongly(context, leaf).is_some())
            .peekable();
        let wants_quotes = |leaf: &Leaf| {
            is_respelled(&leaf.written)
                && leaf.wanted.as_ref().is_some_and(|value| value.text().is_some())
        };
        let is_respelled =
            leaves.peek().is_some() || !respelled_keys(written.file, &written.node).is_empty();
        return arrival.leaves.is_none() || is_respelled && leaves.all(wants_quotes);
    }
    let is_right_once_quoted = || {
        let sent =
            Delivery::from(&read_scalar(&written.quoted(), site.first.access(), context.typing())?);
        let sent = if site.first.position.is_in_text() { printed(&sent) } else { sent };
        Some(Some(&sent) == arrival.value())
    };
    written.placement != Placement::Host
        && is_respelled(written)
        && is_right_once_quoted() == Some(true)
}

/// What is sent for a leaf, where that is not what it needs.
fn sent_wrongly(context: &Context<'_, '_>, leaf: &Leaf<'_>) -> Option<Delivery> {
    let sent = context.guessed(&leaf.written)?;
    leaf.wanted.as_ref().filter(|wanted| leaf.need().is_some() && **wanted != sent).map(|_| sent)
}

fn with_proposals<'a>(
    context: &Context<'_, 'a>,
    site: Site<'_, 'a>,
    finding: Finding,
    wrong: &[&Arrival<'a>],
) -> Lint<'a> {
    if site.arrivals().any(|arrival| arrival.problem().is_some()) {
        return context.lint(site, finding.help("mend this reference's other error first"));
    }
    let ty = site.first.need().map_or("its type".to_owned(), |need| need.ty.with_article());
    let (mut proposals, why_unbound) = match context.planner.mends(site) {
        Ok(proposals) => (proposals, None),
        Err(why) => (Vec::new(), context.planner.access(site).is_err().then_some(why)),
    };
    for proposal in &mut proposals {
        proposal.advice = Some(match proposal.changes.first() {
            Some(Change::Replace(_, Replacement::AsText)) => {
                help![Command::FIX, " makes text of it where it is read"]
            }
            _ => help![Command::FIX, format!(" binds it as {ty}")],
        });
    }
    proposals.extend(requote(context, site, wrong));
    let help = match (both_readings(context, wrong), why_unbound) {
        (Some(help), _) => {
            proposals.iter_mut().for_each(|proposal| proposal.advice = None);
            help.into()
        }
        _ if site.arrivals().any(|arrival| arrival.has_inner_quotes) => remove_inner_quotes(),
        (None, Some(why)) if proposals.is_empty() => cannot_bind(&why),
        _ if site.first.origin.in_variable => {
            help!["give this input a variable of its own, then run ", Command::FIX]
        }
        _ => "give this input a key of its own, or use a hooked project (`compiler: pyamlfix compile`)".into(),
    };
    context.lint(site, finding.help(help)).proposing(proposals)
}

/// Inside a structure no alias reaches, and quotes decide the type.
fn requote<'a>(
    context: &Context<'_, 'a>,
    site: Site<'_, 'a>,
    wrong: &[&Arrival<'a>],
) -> Option<Proposal<'a>> {
    let mut proposal =
        Proposal { key: Some(site.first.address.key.clone()), ..Proposal::default() };
    for arrival in wrong {
        proposal.is_guess |= matches!(arrival.wanted, Wanted::Doubtful(..));
        for leaf in context.survey.leaves_of(arrival) {
            let written = &leaf.written;
            let is_editable = matches!(written.placement, Placement::Nested | Placement::Host)
                && written.node.scalar().is_some_and(|scalar| scalar.tag == Tag::None)
                && leaf.need().is_some_and(|need| !need.ty.respells());
            if let (true, Some(_), Some(wanted)) =
                (is_editable, sent_wrongly(context, leaf), &leaf.wanted)
            {
                proposal.changes.push(Change::Respell(
                    written.file,
                    written.node.clone(),
                    wanted.unmasked(),
                ));
            }
        }
    }
    if proposal.is_guess {
        proposal.serves = site.uses.iter().map(|used| (used.id, Access::Native)).collect();
    }
    let advice = "inside a structure, quotes decide the type: add or remove them";
    (!proposal.changes.is_empty()).then(|| proposal.advising(advice))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_reference_is_wrong_only_against_a_need_that_quotes_would_not_meet() {
        for (body, config, finding) in [
            (
                "outputs: {tags: {a: '${k}'}}",
                "k: '1.10'",
                Some(
                    r#"error: `k` is written "1.10" on dev, but Pulumi would send the number 1.1"#,
                ),
            ),
            ("outputs: {it: '${k}'}", "k: '1.10'", None),
            ("outputs: {tags: {a: '${k}'}}", "k: v1.10", None),
            ("outputs: {tags: {a: '${k}'}}", "k: 007", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
