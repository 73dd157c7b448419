//! An unquoted config value that the Pulumi CLI respells, in a project of any language.

use super::flag::on;
use super::{Context, Effect, Flag, Repair, Rule};
use crate::diagnostic::{Finding, Safety};
use crate::pulumi::host::{Era, Raw};
use crate::pulumi::{Origin, Reading, cli, read};
use crate::resolve::{Decimal, Demand, Type};
use crate::rewrite::Change;
use crate::text::{list, shorten};
use crate::yaml::{Scalar, Value};

pub(super) const RULE: Rule =
    Rule { name: "unquoted-scalar", summary: "The Pulumi CLI respells an unquoted value.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let selected = |name: &&str| context.survey.stacks.iter().any(|stack| stack.name == Some(name));
    let demands = context.demands().iter();
    let demands = demands.filter(|it| !context.is_partial() || it.stacks.iter().any(selected));
    flags.extend(demands.filter_map(|demand| flag(context, demand)));
}

fn flag<'a>(context: &Context<'a>, demand: &Demand<'a>) -> Option<Flag<'a>> {
    let found = demand.found;
    let scalar = found.node.scalar().filter(|scalar| scalar.is_bare())?;
    let reading = read(scalar);
    let kept = cli::text(scalar, found.file.json);
    let top = found.origin == Origin::Top;
    let harmless = match reading {
        _ if kept.as_ref() == Some(&scalar.text) => return None,
        Reading::Null => !top,
        Reading::Timestamp(_) => found.origin == Origin::Host,
        Reading::Text => true,
        // As a number or boolean, the spelling does not matter.
        _ => {
            kept.is_some()
                && demand.kinds.iter().all(|kind| matches!(kind, Some(Raw::Number | Raw::Boolean)))
        }
    };
    if harmless {
        return None;
    }
    let written = Value::String(scalar.text.clone());
    let stacks: Vec<String> = demand.stacks.iter().map(|name| (*name).to_owned()).collect();
    let key = demand.address.text(context.project.name);
    let refused = kept.is_none();
    let becomes = kept.map_or("an error".to_owned(), |it| {
        if it.is_empty() { "empty text".to_owned() } else { shorten(&it) }
    });
    let message = format!(
        "unquoted {} in `{}` becomes {becomes}{}",
        found.written(),
        shorten(&key),
        on(&stacks)
    );
    let mild = reading == Reading::Null || demand.string.is_none() && is_everyday(scalar, &reading);
    let mut finding = Finding::error(RULE.name, found.place(), message).warning_if(mild);
    finding = match demand.string.filter(|_| reading != Reading::Null) {
        Some((reason, used)) => {
            let why = reason.explain(Type::String);
            match used.and_then(|index| context.analysis.uses.get(index)) {
                Some(used) => finding.related(context.analysis.place(used), why),
                None => finding.label(why),
            }
            .help(format!("write {}", written.show()))
        }
        None if refused => finding.help(format!("write {}", written.show())),
        None if reading == Reading::Null => finding
            .help(format!("write \"\" for empty text, or {} for these letters", written.show())),
        None => finding.help(format!("write {} if it is text, or else {becomes}", written.show())),
    };
    // Other uses must not notice the quotes.
    let unnoticed =
        top && found.quoted(|it| it.guessed(Era::Current)) == found.guessed(Era::Current);
    let safe = demand.string.is_some()
        && reading != Reading::Null
        && (demand.kinds.len() == 1 || unnoticed);
    let label = if stacks.is_empty() { "defaults".to_owned() } else { list(&stacks) };
    let repair = Repair {
        effects: vec![Effect { stacks: label, before: becomes, after: written.show() }],
        changes: vec![Change::Respell(found.file, found.node, written)],
    };
    Some(
        Flag::from(Finding { key: Some(key), stacks, ..finding })
            .repair(Safety::when(safe), repair),
    )
}

/// `True`, `1.0` and `0.50` are how people ordinarily write booleans and ratios.
fn is_everyday(scalar: &Scalar, reading: &Reading) -> bool {
    let text = scalar.text.trim_start_matches('-');
    match reading {
        Reading::Bool(_) => true,
        Reading::Float(number) => {
            let ratio = text.starts_with("0.")
                || text.starts_with('.')
                || text.ends_with(".0") && !text.starts_with('0');
            ratio
                && Decimal::of(number.abs()).is_some_and(|held| Some(held) == Decimal::parse(text))
        }
        _ => false,
    }
}
