//! A value that no file shows, on its way to a string through Pulumi's guess.

use super::context::stacks_of;
use super::{Context, Lint, Proposal, Rule};
use crate::config::{Hidden, Primitive, Shape, Type};
use crate::deliver::Access;
use crate::diagnostic::Severity;
use crate::infer::{Arrival, Site};
use crate::text::on_stacks;
use foldhash::HashSet;

pub(super) const RULE: Rule = Rule {
    name: "unbound-value",
    summary: "A secret or ESC value reaches a string through Pulumi's guess.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_string = |site: &Site| {
        let used = site.first;
        used.address.path.is_empty()
            && used.need().and_then(|it| used.primitive(it.ty)) == Some(Primitive::String)
    };
    unbound_sites(context).filter(is_string).filter_map(|site| lint(context, site)).collect()
}

/// In the other shapes, `compile` or `render` binds what it cannot see.
fn unbound_sites<'s, 'a>(context: &Context<'s, 'a>) -> impl Iterator<Item = Site<'s, 'a>> {
    let is_plain = context.project.shape == Shape::Plain;
    context
        .survey
        .sites()
        .filter(move |site| is_plain && !site.is_placeholder() && site.first.alias.is_none())
}

fn is_hidden_scalar(arrival: &Arrival<'_>) -> bool {
    matches!(arrival.lookup.hidden(), Some(Hidden::Secret | Hidden::Environment))
        && arrival.lookup.written().is_none_or(|it| it.node.scalar().is_some())
}

fn lint<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let hidden = site.arrivals_where(is_hidden_scalar);
    let what = match hidden.first()?.lookup.hidden()? {
        Hidden::Secret => "is a secret",
        _ => "may come from an ESC environment",
    };
    let stacks = stacks_of(&hidden);
    let message = format!(
        "`{}` {what}{}, and Pulumi would guess its type",
        context.key(site),
        on_stacks(&stacks)
    );
    let help = match context.choose(site) {
        Ok(_) => "run `pyamlfix fix --bind-all`, so that a value such as 48151623 arrives as it is"
            .to_owned(),
        Err(why) => format!("`pyamlfix fix --bind-all` cannot bind it, since {why}"),
    };
    let finding =
        context.error(RULE.name, site, message).with_severity(Severity::Warning).help(help);
    Some(context.lint(site, context.with_evidence(site, finding).stacks(stacks)))
}

/// Which references with a known need are bound although nothing shows them to be wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precaution {
    /// Those to hidden values.
    Hidden,
    /// Those too that the oldest release gets wrong: all that `compile` and `render` would mend.
    AsWhenRendered,
    All,
}

/// These lints are reported only once they are applied, or withheld.
pub(crate) fn precautions<'a>(context: &Context<'_, 'a>, precaution: Precaution) -> Vec<Lint<'a>> {
    let wrong_on_oldest = match precaution {
        Precaution::AsWhenRendered => context.survey.wrong_on_the_oldest_release(),
        _ => HashSet::default(),
    };
    let is_wanted = |site: &Site| {
        precaution == Precaution::All
            || site.first.address.path.is_empty() && site.arrivals().any(is_hidden_scalar)
            || site.uses.iter().any(|used| wrong_on_oldest.contains(&used.id))
    };
    let sites = unbound_sites(context).filter(|site| site.first.need().is_some()).filter(is_wanted);
    sites.filter_map(|site| bind(context, site)).collect()
}

fn bind<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let used = site.first;
    // Inside a structure a string is right today, and a number that is set later would not be.
    let is_nested_string = !used.address.path.is_empty()
        && !used.position.is_in_text()
        && used.need()?.ty == Type::String;
    let access = match context.choose(site).ok()? {
        Access::Native if is_nested_string => Access::AsText,
        Access::Native => return None,
        access => access,
    };
    let message = format!("`{}` is still read through Pulumi's guess", context.key(site));
    let finding = context.error(RULE.name, site, message).with_severity(Severity::Warning);
    if used.origin.item.is_some() {
        let why =
            "a stack that does not set the key reads the variable of that name, and would stop";
        return Some(context.lint(site, finding.withheld_since(why)));
    }
    let proposal = Proposal::bind(site, access)
        .or_else(|| Proposal::text_at_readers(site).filter(|_| access == Access::AsText));
    let finding = finding.help("give this input a variable of its own, or read the key directly");
    let Some(proposal) = proposal else {
        let why =
            "the value passes through a function in a variable, and a binding here would skip it";
        return Some(context.lint(site, finding.withheld_since(why)));
    };
    Some(context.lint(site, finding).proposing([proposal.sparing(site, context.survey)]))
}
