//! An unquoted config value that the Pulumi CLI respells, in a project of any language.

use super::context::names;
use super::{Context, Effect, Lint, Proposal, Rule};
use crate::bind::Change;
use crate::config::{Address, Origin, Primitive, Reading, Type, read};
use crate::deliver::{Release, cli};
use crate::diagnostic::{Finding, Severity};
use crate::infer::{Leaf, Need, ScalarId, Survey, holds_respelled, is_everyday, is_respelled};
use crate::text::{OrderedMap, list, on_stacks, shorten};
use crate::yaml::Value;

pub(super) const RULE: Rule = Rule {
    name: "unquoted-scalar",
    summary: "The Pulumi CLI respells an unquoted value.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    // A default that every stack overrides still applies to the next stack.
    let mut defaults = project.declarations.iter().filter_map(|it| Some((it.file, it.default()?)));
    let has_default =
        !context.is_partial() && defaults.any(|(file, node)| holds_respelled(file, node));
    let next = has_default
        .then(|| Survey::new(context.program, vec![&project.defaults], Release::CURRENT));
    let surveys = || std::iter::once(context.survey).chain(&next);
    let declared: Vec<Leaf> = surveys().flat_map(Survey::declared_leaves).collect();
    let mut by_scalar: OrderedMap<ScalarId, Vec<&Leaf>> = OrderedMap::default();
    for leaf in
        surveys().flat_map(|it| &it.leaves).chain(&declared).filter(|it| is_respelled(&it.written))
    {
        let leaves = by_scalar.entry(ScalarId::of(&leaf.written)).or_default();
        // Uses speak first. A declaration speaks for a scalar that no use reaches.
        if leaves.first().is_none_or(|first| first.reference.is_some() == leaf.reference.is_some())
        {
            leaves.push(leaf);
        }
    }
    by_scalar.values().filter_map(|leaves| lint(context, leaves)).collect()
}

/// `decimal(N)` reads a number, however it spells the result.
fn primitive(need: Need) -> Option<Primitive> {
    if matches!(need.ty, Type::Decimal(_)) { Some(Primitive::Number) } else { need.ty.primitive() }
}

fn needs_string(leaf: &Leaf<'_>) -> bool {
    leaf.need().and_then(primitive) == Some(Primitive::String)
}

/// Whether the new spelling is the same value to every reader.
fn is_harmless(leaves: &[&Leaf<'_>], reading: &Reading, origin: Origin) -> bool {
    let is_typed =
        |leaf: &&Leaf| leaf.need().and_then(primitive).is_some_and(|it| it != Primitive::String);
    match reading {
        Reading::Null => origin != Origin::Top,
        Reading::Timestamp(_) => origin == Origin::Host,
        Reading::Text => true,
        Reading::Float(number) if !number.is_finite() => false,
        _ => leaves.iter().all(is_typed),
    }
}

fn lint<'a>(context: &Context<'_, 'a>, leaves: &[&Leaf<'a>]) -> Option<Lint<'a>> {
    let Leaf { written, address, .. } = leaves.first()?;
    let scalar = written.node.scalar()?;
    let (reading, quoted) = (read(scalar), Value::String(scalar.text.clone()).show());
    if is_harmless(leaves, &reading, written.origin) {
        return None;
    }
    let kept = cli::text(scalar, written.file);
    let becomes = match kept.as_deref() {
        None => "an error".to_owned(),
        Some("") => "empty text".to_owned(),
        Some(text) => shorten(text),
    };
    let mut stacks = names(leaves.iter().map(|leaf| leaf.stack));
    stacks.sort();
    stacks.dedup();
    let key = address.text(context.project.name);
    let message = format!(
        "unquoted {} in `{}` becomes {becomes}{}",
        written.show(),
        shorten(&key),
        on_stacks(&stacks)
    );
    let is_null = reading == Reading::Null;
    let as_string = leaves.iter().find(|leaf| needs_string(leaf) && !is_null);
    let is_mild = is_null || as_string.is_none() && is_everyday(&scalar.text);
    let finding = Finding::error(RULE.name, written.place(), message).with_severity(if is_mild {
        Severity::Warning
    } else {
        Severity::Error
    });
    let (help, advice) = match as_string {
        _ if is_null => (
            "write \"\" for empty text".to_owned(),
            format!("write \"\" for empty text, or {quoted} for these letters"),
        ),
        _ if kept.is_none() => (format!("write {quoted}"), format!("write {quoted}")),
        Some(_) => (
            format!("write {becomes} if that will do, or give the text a key of its own"),
            format!("write {quoted}"),
        ),
        None => (
            format!("write {becomes}; if it is text, declare that under `pyamlfix:` and `types:`"),
            format!("write {quoted} if it is text, or else {becomes}"),
        ),
    };
    let label = if stacks.is_empty() { "defaults".to_owned() } else { list(&stacks) };
    let quote = || Proposal {
        changes: vec![Change::Respell(
            written.file,
            written.node.clone(),
            Value::String(scalar.text.clone()),
        )],
        key: Some(address.key.clone()),
        advice: Some(advice.clone()),
        effects: vec![Effect {
            stacks: label.clone(),
            before: becomes.clone(),
            after: quoted.clone(),
        }],
        ..Proposal::default()
    };
    // Without the schema, the provider may well take the ratio or boolean that this looks like.
    let may_be_meant = is_everyday(&scalar.text)
        && leaves.iter().any(|it| it.need().is_none() && it.position.is_lacking());
    let guess = Proposal { takes_for_text: Some(ScalarId::of(written)), ..quote().guessing() };
    let proposals = as_string.map(|_| quote()).into_iter().chain((!may_be_meant).then_some(guess));
    let reference = leaves.first()?.reference.and_then(|id| context.program.references.get(id));
    let read = Address::whole(&address.key).join(reference.map_or(&[], |it| &it.path));
    let finding = with_need(context, finding, as_string.copied())
        .help(help)
        .key(read.text(context.project.name))
        .stacks(stacks);
    Some(Lint::from(finding).proposing(proposals))
}

/// Says why a string is needed, at the reference that needs it.
fn with_need(context: &Context<'_, '_>, finding: Finding, leaf: Option<&Leaf<'_>>) -> Finding {
    let Some((leaf, need)) = leaf.and_then(|leaf| Some((leaf, leaf.need()?))) else {
        return finding;
    };
    let why = Need { ty: Type::String, ..need }.explain();
    match leaf.reference.and_then(|id| context.program.references.get(id)) {
        Some(reference) => finding.related(context.program.place(reference.span), why),
        None => finding.label(why),
    }
}
