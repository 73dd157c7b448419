//! Decides, for output that is generated, whether each site is left, inlined or bound.

use super::checks::Inlined;
use crate::bind::{
    Change, Chooser, Forms, Purpose, Quoting, Replacement, apparent_type, assemble, outline,
    unchecked,
};
use crate::config::{Hidden, Key, Lookup, Primitive, Step, Type};
use crate::deliver::{Access, Marks, Release};
use crate::infer::{Arrival, Assumptions, Site, Survey, Use, UseId, Wanted, Wrapped};
use crate::lint::is_meant_as_text;
use crate::program::{Owner, Program, Reference, ReferenceId, Slot, function_name, parts};
use crate::yaml::{Node, Value};
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// For one stack, whose values may stand in the output.
    Inline,
    /// For every stack, with no value in the output.
    Bind,
}

/// Where native references may be edited. A placeholder is resolved wherever it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everywhere,
    OutsideVariables,
}

/// Whether a reference that needs text is bound although it is right today.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaterValues {
    Guarded,
    Unguarded,
}

#[derive(Default)]
pub(super) struct Plan<'s, 'a> {
    pub changes: Vec<Change<'a>>,
    pub assumptions: Assumptions,
    /// The keys whose values the changes hold.
    pub inlined: Vec<Inlined>,
    /// Sites that can be neither inlined nor bound, and why.
    pub stuck: Vec<(Site<'s, 'a>, String)>,
}

/// Missing and unconvertible values are passed over, since the rules report them.
pub(super) fn plan<'s, 'a>(
    survey: &'s Survey<'a>,
    mode: Mode,
    reach: Reach,
    purpose: Purpose,
    later: LaterValues,
) -> Plan<'s, 'a> {
    let wrong_elsewhere = LazyCell::new(|| survey.wrong_on_the_oldest_release());
    let chooser =
        Chooser { forms: Forms::new(&survey.program.project, purpose), quoting: Quoting::AsItIs };
    let usual_types = LazyCell::new(|| usual_types(survey));
    let wrapped = Wrapped::of(survey.program);
    let shared = LazyCell::new(|| not_only_for_text(survey));
    let (mut plan, mut left, mut changed) = (Plan::default(), Vec::new(), HashSet::default());
    for site in survey.sites().filter(|site| !is_broken(*site)) {
        // A binding that all of a variable's readers need, and that changes no value in sight, harms none.
        let is_harmless =
            || !shared.contains(&site.reference().id) && !site.arrivals().any(Arrival::is_wrong);
        let is_out_of_reach = reach == Reach::OutsideVariables
            && site.reference().in_variable
            && !site.is_placeholder()
            && !is_harmless();
        // The proof must not pass while it is left to the guess. The hook's audit sees the value.
        if is_out_of_reach
            && purpose != Purpose::Compiled
            && site.first.needs_text()
            && is_hidden(site)
            && may_be_guessed_wrongly(survey, site, mode)
        {
            let as_text = Access::Alias(Primitive::String);
            plan.assumptions.uses.extend(site.uses.iter().map(|used| (used.id, as_text)));
        }
        if is_out_of_reach || changed.contains(&site.reference().id) {
            continue;
        }
        let must_change = site.is_placeholder()
            || site.arrivals().any(Arrival::is_wrong)
            || may_be_guessed_wrongly(survey, site, mode)
            || site.uses.iter().any(|used| wrong_elsewhere.contains(&used.id));
        let is_precaution = !must_change
            && later == LaterValues::Guarded
            && may_get_another_text(survey, site, mode);
        if !must_change && !is_precaution {
            left.push(site);
            continue;
        }
        let preference = match mode {
            Mode::Bind => Preference::OnlyBind,
            Mode::Inline if is_precaution || wrapped.covers(&site.first.address) => {
                Preference::Bind
            }
            Mode::Inline => Preference::Inline,
        };
        let is_unseen =
            site.first.need().is_none() && site.arrivals().all(|it| it.lookup.written().is_none());
        let usual = is_unseen.then(|| usual_types.get(&site.first.id).copied()).flatten();
        match decide(site, preference, chooser, usual.unwrap_or(Type::String)) {
            Ok(None) => {}
            Err(_) if is_precaution => left.push(site),
            Ok(Some(Decision { replacement, access })) => {
                let replacement = as_unchecked_as_config(survey.program, site, replacement);
                changed.insert(site.reference().id);
                if mode == Mode::Inline && replacement.holds_value() {
                    plan.inlined.push(Inlined::of(site.first, site.reference()));
                }
                plan.changes.push(Change::Replace(site.reference(), replacement));
                // Without a doubt or a hidden value, the need is certain and nothing is assumed.
                let is_certain = |it: &Arrival| {
                    it.lookup.hidden().is_none() && matches!(it.wanted, Wanted::Value(_))
                };
                let assumed = site.uses.iter().filter(|used| !used.arrivals.iter().all(is_certain));
                plan.assumptions.uses.extend(assumed.map(|used| (used.id, access)));
            }
            Err(why) => plan.stuck.push((site, why)),
        }
    }
    // Where a variable is about to change, its other readers read the key itself.
    for Site { first, .. } in left.into_iter().filter(|it| changed.contains(&it.first.origin.id)) {
        if first.site.id != first.origin.id && first.reader.is_some_and(|it| it.is_direct) {
            plan.changes.push(Change::Replace(
                first.site,
                Replacement::Bind(first.address.clone(), first.access()),
            ));
        }
    }
    plan
}

/// The host's type check does not look inside a structure from the config, and would in a literal.
fn as_unchecked_as_config<'a>(
    program: &'a Program<'a>,
    site: Site<'_, 'a>,
    replacement: Replacement,
) -> Replacement {
    let may_be_refused = |used: &Use<'a>| {
        let receiver = program.receivers.get(used.input.receiver);
        let mut written = used.arrivals.iter().filter_map(|arrival| arrival.lookup.written());
        receiver.is_some_and(|receiver| matches!(receiver.owner, Owner::Resource(_)))
            && written.any(|it| used.position.may_have_unknown_field(&it.node, &program.schema))
    };
    match replacement {
        Replacement::SecretLike(inner) => {
            Replacement::SecretLike(Box::new(as_unchecked_as_config(program, site, *inner)))
        }
        Replacement::Expression(value)
            if !site.is_placeholder()
                && site.reference().slot.is_evaluated()
                && !is_all_properties(program, site)
                && site.uses.iter().any(may_be_refused) =>
        {
            Replacement::Expression(unchecked(value))
        }
        other => other,
    }
}

/// A resource's `properties` can be a reference or a map, but no call.
fn is_all_properties(program: &Program<'_>, site: Site<'_, '_>) -> bool {
    let receiver = program.receivers.get(site.first.input.receiver);
    receiver.is_some_and(|receiver| receiver.expr.node.span == site.reference().node.span)
}

/// The references that lead to some input which does not need text.
fn not_only_for_text(survey: &Survey<'_>) -> HashSet<ReferenceId> {
    let others = survey.uses.iter().filter(|used| !used.needs_text());
    others.flat_map(|used| [used.origin.id, used.site.id]).collect()
}

fn is_hidden(site: Site<'_, '_>) -> bool {
    site.arrivals().any(|it| it.lookup.hidden().is_some())
}

fn is_broken(site: Site<'_, '_>) -> bool {
    let is_missing = |it: &Arrival| matches!(it.lookup, Lookup::Missing);
    let is_unsettled =
        |it: &Arrival| if site.is_placeholder() { is_missing(it) } else { it.has_two_readings() };
    site.arrivals().any(|it| it.problem().is_some() || is_unsettled(it))
}

/// Whether a reference that needs text is right only as long as its key keeps its value.
fn may_get_another_text(survey: &Survey<'_>, site: Site<'_, '_>, mode: Mode) -> bool {
    let used = site.first;
    used.needs_text()
        && used.alias.is_none()
        && is_one_scalar(survey, site)
        && is_a_key(survey, site)
        // A map's key can be no call, so nothing there could pass on the secrecy of a variable.
        && (site.reference().slot != Slot::Key || !site.arrivals().any(|it| it.passes_secret))
        && !site.arrivals().any(|it| it.has_inner_quotes)
        && (used.origin.item.is_none() || mode == Mode::Inline)
}

/// Whether an alias could stand for the reference.
fn is_one_scalar(survey: &Survey<'_>, site: Site<'_, '_>) -> bool {
    let is_scalar = |it: &Arrival| it.lookup.written().is_none_or(|it| it.node.scalar().is_some());
    site.first.address.path.is_empty()
        && site.arrivals().all(is_scalar)
        && site.reference().takes_a_binding()
        && !site.may_read_a_structure(&survey.program.project)
}

/// A name that nothing sets may be a variable of a script, which a binding would bury.
fn is_a_key(survey: &Survey<'_>, site: Site<'_, '_>) -> bool {
    !site.arrivals().all(Arrival::is_unset) || !is_meant_as_text(survey.program, site.first.origin)
}

/// The type of each untyped placeholder on the project's stacks, where they agree.
fn usual_types(survey: &Survey<'_>) -> HashMap<UseId, Type> {
    let all = Survey::new(survey.program, survey.program.project.selected(None), Release::CURRENT);
    all.uses
        .iter()
        .filter_map(|used| Some((used.id, apparent_type(used.arrivals.iter()).ok()??)))
        .collect()
}

/// Whether a value that we cannot see would reach a typed input through the guess, or lose its secrecy.
fn may_be_guessed_wrongly(survey: &Survey<'_>, site: Site<'_, '_>, mode: Mode) -> bool {
    let used = site.first;
    let Some(primitive) = used.need().and_then(|need| used.primitive(need.ty)) else {
        return false;
    };
    let hidden =
        || site.arrivals().filter(|it| !it.has_inner_quotes).filter_map(|it| it.lookup.hidden());
    let is_for_any_value = mode == Mode::Bind && !site.arrivals().any(|it| it.has_inner_quotes);
    let is_unseen = is_for_any_value || hidden().any(|it| it != Hidden::NoStack);
    let is_exposed = match &used.alias {
        Some(alias) => {
            // A binding has no default, so it serves only where the key is sure to have a value.
            let may_be_secret = |hidden: Hidden| match hidden {
                Hidden::Secret | Hidden::Computed => true,
                Hidden::Environment => alias.declaration.default().is_none(),
                Hidden::NoStack => false,
            };
            alias.primitive.is_some_and(|own| {
                own != primitive && is_unseen
                    || alias.strips_secrecy
                        && hidden().any(may_be_secret)
                        && is_stripped(survey, &alias.key)
            })
        }
        None => {
            is_unseen
                // A stack that lacks the key would read the variable of its name.
                && (used.origin.item.is_none() || hidden().next().is_some())
                && is_a_key(survey, site)
                && !site.arrivals().all(|it| matches!(it.lookup, Lookup::Missing))
        }
    };
    is_exposed && is_one_scalar(survey, site)
}

fn is_stripped(survey: &Survey<'_>, key: &Key) -> bool {
    let program = survey.program;
    program
        .stripping_references()
        .into_iter()
        .any(|it| program.alias(it).is_some_and(|it| it.key == *key))
}

struct Decision {
    replacement: Replacement,
    /// How the key is read from then on, where its value is hidden.
    access: Access,
}

/// How a site that can be both inlined and bound is resolved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Preference {
    Inline,
    /// For a value that may change, or that the program makes secret.
    Bind,
    OnlyBind,
}

/// `None` for a reader that has to stay as it is.
fn decide(
    site: Site<'_, '_>,
    preference: Preference,
    chooser: Chooser<'_>,
    usual: Type,
) -> Result<Option<Decision>, String> {
    if preference == Preference::Bind
        && can_read_the_key(site)
        && let Ok(binding) = bind(site, chooser, usual)
    {
        return Ok(Some(binding));
    }
    if let [arrival] = &site.first.arrivals[..]
        && preference != Preference::OnlyBind
        && let Some(replacement) = inline(site, arrival)
    {
        let was_secret = arrival.sent.is(Marks::SECRET) && !site.is_placeholder()
            || arrival.passes_secret && !site.is_at_origin();
        let replacement = secret_if(was_secret, site.reference(), replacement);
        return Ok(Some(Decision { replacement, access: Access::Native }));
    }
    if can_read_the_key(site) { bind(site, chooser, usual).map(Some) } else { text_at_reader(site) }
}

/// Whether the site can read its key past the variables between them, whatever the other keys hold.
fn can_read_the_key(site: Site<'_, '_>) -> bool {
    site.is_at_origin()
        || site.uses.iter().all(|it| it.reader.is_some_and(|it| !it.is_chosen_by_value))
}

/// Pulumi prints what it has guessed, so this is right only for a value that the proof can see.
fn text_at_reader(site: Site<'_, '_>) -> Result<Option<Decision>, String> {
    let used = site.first;
    if used.needs_text()
        && used.address.path.is_empty()
        && site.arrivals().any(|it| it.lookup.written().is_none())
    {
        return Err(
            "a computed index chooses it, in a variable that other inputs read too".to_owned()
        );
    }
    let is_string =
        used.need().is_some_and(|need| need.ty == Type::String) && site.reference().whole;
    Ok(is_string.then_some(Decision { replacement: Replacement::AsText, access: Access::AsText }))
}

fn bind(site: Site<'_, '_>, chooser: Chooser<'_>, usual: Type) -> Result<Decision, String> {
    let used = site.first;
    let access = chooser.choose(site, usual)?;
    let replacement = match by_paths(site).filter(|_| access == Access::Native) {
        Some(expression) => {
            secret_if(!site.is_placeholder(), site.reference(), Replacement::Expression(expression))
        }
        None => Replacement::Bind(used.address.clone(), access),
    };
    let was_secret = !site.is_at_origin() && site.arrivals().any(|it| it.passes_secret);

    Ok(Decision { replacement: secret_if(was_secret, site.reference(), replacement), access })
}

pub(super) fn secret_if(
    was_secret: bool,
    reference: &Reference<'_>,
    replacement: Replacement,
) -> Replacement {
    if was_secret && reference.slot.is_evaluated() {
        Replacement::SecretLike(Box::new(replacement))
    } else {
        replacement
    }
}

/// Only what the project's own files show in plain text is inlined.
fn inline(site: Site<'_, '_>, arrival: &Arrival<'_>) -> Option<Replacement> {
    let (value, reference) = (arrival.value()?, site.reference());
    match arrival.lookup.hidden() {
        None if !value.is_structure() => {
            let value = value.shown(&mut 1);
            can_stand(reference, &value).then_some(Replacement::Inline(value))
        }
        None if reference.slot.is_verbatim() => {
            Some(Replacement::Inline(value.shown(&mut { usize::MAX })))
        }
        // Older hosts send `{}` for a secret inside a structure, and the exact text for its own path.
        None | Some(Hidden::Secret) if value.is_structure() => {
            let has_evaluated_parts =
                reference.slot.is_evaluated() || reference.slot == Slot::Structure;
            let is_allowed = has_evaluated_parts || !value.holds(Marks::SECRET);
            assemble(value, &mut path_of(site)).filter(|_| is_allowed).map(Replacement::Expression)
        }
        _ => None,
    }
}

/// The path of a site's key, as a reference spells it.
fn path_of(site: Site<'_, '_>) -> Vec<Step> {
    let (address, origin) = (&site.first.address, site.first.origin);
    std::iter::once(Step::Field(origin.name.clone())).chain(address.path.iter().cloned()).collect()
}

/// A structure that holds a secret, as a reference to each of its parts. It holds no value.
fn by_paths(site: Site<'_, '_>) -> Option<Value> {
    let written: Vec<_> = site.arrivals().filter_map(|it| it.lookup.written()).collect();
    let is_open = written.iter().any(|it| it.hidden == Some(Hidden::Environment));
    if is_open || site.first.position.is_in_text() {
        return None;
    }
    let nodes: Vec<&Node> = written.iter().map(|it| &it.node).collect();
    outline(&nodes, &mut path_of(site)).filter(Value::is_structure)
}

fn can_stand(reference: &Reference<'_>, value: &Value) -> bool {
    let text = reference.node.text().unwrap_or_default();
    match value {
        Value::String(key) if reference.slot == Slot::Key => {
            function_name(&[text.get(..reference.decoded.start).unwrap_or_default(), key].concat())
                .is_none()
        }
        // Without it, a lone reference would be left, and the host would not make text of that.
        Value::String(empty) if empty.is_empty() && !reference.whole && text.contains("${") => {
            parts(text).map(|(span, _)| span.end - span.start).sum::<usize>() < text.len()
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planned(output: &str, config: &str, mode: Mode) -> &'static str {
        let survey = Survey::sample(&format!("outputs: {{tags: {{a: '{output}'}}}}"), config);
        let plan = plan(&survey, mode, Reach::Everywhere, Purpose::Generated, LaterValues::Guarded);
        match plan.changes.first() {
            None if plan.stuck.is_empty() => "left",
            None => "stuck",
            Some(Change::Replace(_, Replacement::Inline(_))) => "inlined",
            Some(_) => "bound",
        }
    }

    #[test]
    fn only_plain_text_is_inlined_and_only_for_one_stack() {
        for (output, config, for_one, for_all) in [
            ("${k}", "k: word", "bound", "bound"),
            ("${k}", "k: '1.30'", "inlined", "bound"),
            ("$<config:k>", "k: word", "inlined", "bound"),
            ("${k}", "k: {secure: x}", "bound", "bound"),
            ("$<config:k|decimal(1)>", "k: 1", "inlined", "stuck"),
            ("$<config:k|decimal(1)>", "k: {secure: x}", "stuck", "stuck"),
        ] {
            assert_eq!(
                [Mode::Inline, Mode::Bind].map(|mode| planned(output, config, mode)),
                [for_one, for_all],
                "{output} with {config}"
            );
        }
    }
}
