//! A native reference with no known need, whose value Pulumi turns into one that reads otherwise.

use super::parts::{names, with_values};
use super::{Context, Lint, Rule};
use crate::bind::{Change, Replacement};
use crate::config::{Placement, Reading, Written, json_node, read};
use crate::deliver::{Access, read_scalar};
use crate::infer::loss::{self, Loss};
use crate::infer::{Arrival, Position, ScalarId, Site, is_everyday, is_respelled, loses_digits};
use crate::plan::Proposal;
use crate::program::OPENER;
use crate::text::{Command, Help, help, on_stacks, shorten};
use crate::yaml::{Node, Value, number_text};

pub(super) const RULE: Rule = Rule {
    name: "lost-digits",
    summary: "Pulumi's guess loses a part of a value, at an input whose type is unknown.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_native = |site: &Site| !site.is_placeholder() && site.first.alias.is_none();
    context.survey.sites().filter(is_native).filter_map(|site| lint(context, site)).collect()
}

pub(super) fn loses_digits_at<'a>(
    context: &Context<'_, 'a>,
    site: Site<'_, 'a>,
    arrival: &Arrival<'a>,
) -> bool {
    lost(context, site, arrival).is_some()
}

/// The first scalar of the value that does not arrive whole.
fn lost<'a>(
    context: &Context<'_, 'a>,
    site: Site<'_, 'a>,
    arrival: &Arrival<'a>,
) -> Option<Written<'a>> {
    let written = arrival.lookup.written()?;
    if arrival.sent.is_structure() && arrival.value().is_some() {
        let mut open =
            context.survey.leaves_of(arrival).iter().filter(|leaf| leaf.need().is_none());
        return open.find(|leaf| is_too_long(&leaf.written)).map(|leaf| leaf.written.clone());
    } else if site.first.need().is_some() || arrival.sent.is_structure() && arrival.leaves.is_none()
    {
        return None;
    } else if arrival.sent.is_structure() {
        let parsed = json_node(written.node.text()?, written.node.span)?;
        let node = too_long_in(&parsed)?.clone();
        return Some(Written { node, placement: Placement::JsonText, ..written.clone() });
    }
    is_lost(context, site, written).then(|| written.clone())
}

/// A whole number that float64 cannot hold. One that the CLI respells is `unquoted-scalar`.
fn is_too_long(written: &Written<'_>) -> bool {
    too_long_in(&written.node).is_some() && !is_respelled(written)
}

fn too_long_in(node: &Node) -> Option<&Node> {
    match node.scalar() {
        Some(scalar) => {
            (read(scalar) != Reading::Text && loses_digits(&scalar.text)).then_some(node)
        }
        None => node.children().find_map(too_long_in),
    }
}

fn is_lost(context: &Context<'_, '_>, site: Site<'_, '_>, written: &Written<'_>) -> bool {
    let Some(scalar) = written.node.scalar() else { return false };
    let (text, position) = (scalar.text.trim(), site.first.position);
    let is_quoted = read(scalar) == Reading::Text;
    match read_scalar(written, Access::Native, context.typing()) {
        // The result of `fn::toJSON` is text, in which even a ratio's last zero counts.
        Some(Value::Number(sent))
            if position.is_untouched() && (is_quoted || is_everyday(text)) =>
        {
            number_text(sent) != text || loses_digits(text)
        }
        Some(Value::Number(sent)) if is_quoted => {
            let meaning = position.meaning().or_of(&site.first.address);
            loss::of_quoted_number(text, sent, meaning) == Loss::Digits
        }
        Some(Value::Bool(sent)) if is_quoted => !text.eq_ignore_ascii_case(&sent.to_string()),
        _ => is_too_long(written),
    }
}

fn lint<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let arrivals = site.arrivals_where(|arrival| loses_digits_at(context, site, arrival));
    let scalars: Vec<Written> =
        arrivals.iter().filter_map(|arrival| lost(context, site, arrival)).collect();
    let sent = |written: &Written| {
        context.guessed(written).map(|value| value.describe()).unwrap_or_default()
    };
    let (first, stacks) = (scalars.first()?, names(arrivals.iter().map(|arrival| arrival.stack)));
    let verb = if arrivals.first()?.sent.is_structure() { "holds" } else { "is written" };
    let message = format!(
        "`{}` {verb} {}{}, but Pulumi would send {}",
        context.key(site),
        context.program.secrets().show(first),
        on_stacks(&stacks),
        sent(first)
    );
    let position = site.first.position;
    let (label, help) = if first.placement != Placement::Top {
        ("a number in Pulumi has too few digits for it", "put the value in quotes".into())
    } else if position.is_untouched() {
        let help = format!(
            "write `{}` with no `fn::toJSON`, and declare the key a string under `pyamlfix:` and `types:`",
            shorten(site.reference().text())
        );
        ("`fn::toJSON` comes after Pulumi's guess", help.into())
    } else {
        ("the type needed here is unknown", how_to_declare(position))
    };
    let finding = context.error(RULE.name, site, message).label(label).help(help).stacks(stacks);
    let values =
        scalars.iter().map(|written| (written.place(), format!("arrives as {}", sent(written))));
    let proposal = match first.placement {
        Placement::Top if position.is_untouched() => None,
        Placement::Top => as_string(context, site),
        Placement::Nested => quotes(site, first),
        Placement::Dotted | Placement::Host | Placement::JsonText => None,
    };
    Some(context.lint(site, with_values(finding, values)).proposing(proposal))
}

/// The help for an input whose type is unknown.
pub(super) fn how_to_declare(position: Position<'_>) -> Help {
    match (position.need(), position.is_lacking()) {
        (Some(_), true) => {
            help!["run ", Command::SCHEMA, " to learn which type the provider takes"]
        }
        (None, true) => {
            help!["declare the key's type under `pyamlfix:` and `types:`, or run ", Command::SCHEMA]
        }
        (_, false) => "declare the key's type under `pyamlfix:` and `types:`".into(),
    }
}

/// The unsafe fix, which takes the value for text: a binding, or a placeholder where those work.
pub(super) fn as_string<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Proposal<'a>> {
    let (access, address) = (context.planner.text_access(site).ok()?, &site.first.address);
    let are_scalars = site
        .arrivals()
        .filter_map(|arrival| arrival.lookup.written())
        .all(|written| written.node.scalar().is_some());
    if !are_scalars
        || !address.path.is_empty()
        || site.arrivals().any(|arrival| arrival.has_inner_quotes)
    {
        return None;
    }
    let mut proposal = context.planner.at_site(site, access)?.guessing();
    // A placeholder gives the stored text, with any inner quotes that an unseen value has.
    if context.is_resolved() && access != Access::PreservedText {
        let placeholder = format!("{OPENER}{}|string>", address.text(context.project.name));
        proposal.changes = vec![Change::Replace(site.reference(), Replacement::Text(placeholder))];
        proposal.once_quoted.clear();
    }

    Some(proposal)
}

fn quotes<'a>(site: Site<'_, 'a>, written: &Written<'a>) -> Option<Proposal<'a>> {
    let quoted = Value::string(written.node.text()?);

    Some(Proposal {
        changes: vec![Change::Respell(written.file, written.node.clone(), quoted)],
        key: Some(site.first.address.key.clone()),
        takes_for_text: Some(ScalarId::of(written)),
        ..Proposal::default().guessing()
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_value_is_reported_only_when_what_was_written_is_gone() {
        for (output, value, is_lost) in [
            ("'${k}'", "'1.30'", true),
            ("'${k}'", "'8812e47'", true),
            ("'${k}'", "1234567890123456789", true),
            ("'${k}'", "[1234567890123456789]", true),
            ("'${k}'", "'{\"id\": 1234567890123456789}'", true),
            ("'${k}'", "'t'", true),
            ("{version: '${k}'}", "'1.0'", true),
            ("{fn::toJSON: '${k}'}", "'0.50'", true),
            ("{fn::toJSON: {a: '${k}'}}", "'1.30'", true),
            ("{fn::toJSON: {a: '${k}'}}", "'0.50'", false),
            ("{fn::toJSON: '${k}'}", "'80'", false),
            ("'${k}'", "'3'", false),
            ("'${k}'", "'0.50'", false),
            ("'${k}'", "'True'", false),
            ("'${k}'", "'\"1.30\"'", false),
            ("'${k}'", "['1234567890123456789']", false),
            ("{tags: {a: '${k}'}}", "'1.30'", false),
        ] {
            let found = RULE.sample(&format!("outputs: {{it: {output}}}"), &format!("k: {value}"));
            assert_eq!(found.len(), usize::from(is_lost), "{output} {value}");
        }
    }
}
