//! Decides, for output that is generated, whether each use is left, inlined or bound.

use super::apply::escaped;
use super::{Action, Binding, Case, Change, Survey, choose};
use crate::pulumi::host::ERAS;
use crate::pulumi::{Address, Step, Veil, function_name, is_secret};
use crate::resolve::{Analysis, Route, Slot, Type, Use, Verdict, escape, parts};
use crate::yaml::{Node, Value};

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub changes: Vec<Change<'a>>,
    /// Uses that can be neither inlined nor bound, and why.
    pub stuck: Vec<(&'a Use<'a>, String)>,
}

/// With `inline`, the survey must be of one stack. Missing and invalid values are passed over.
pub(crate) fn plan<'a>(survey: &Survey<'a>, inline: bool) -> Plan<'a> {
    let mut plan = Plan::default();
    let mut last_changed = None;
    for case in survey.cases() {
        let used = case.used;
        let displaced = used.follows.is_some() && used.follows == last_changed;
        match decide(survey.analysis, case, inline) {
            Ok(Some(action)) => plan.changes.push(Change::Use(used, action)),
            // Its variable is about to change, so it reads the key itself.
            Ok(None) if displaced => {
                plan.changes.push(Change::Use(used, Action::Bind(Binding::Native)))
            }
            Ok(None) => continue,
            Err(why) => plan.stuck.push((used, why)),
        }
        last_changed = used.follows.map_or(Some(case.index), |_| last_changed);
    }
    plan
}

fn decide(
    analysis: &Analysis<'_>,
    case: Case<'_, '_>,
    inline: bool,
) -> Result<Option<Action>, String> {
    let Case { used, verdicts, .. } = case;
    let fails = |it: &Verdict| {
        matches!(it, Verdict::Invalid(..))
            || used.is_placeholder() && matches!(it, Verdict::Missing)
    };
    if verdicts.iter().any(fails) || !used.is_placeholder() && !needs_help(analysis, case, inline) {
        return Ok(None);
    }
    match verdicts {
        [Verdict::Wanted(found, value)]
            if inline && found.veil.is_none() && can_inline(used, value) =>
        {
            Ok(Some(Action::Inline(value.clone())))
        }
        [Verdict::Wanted(found, value)]
            if inline
                && found.veil == Some(Veil::Secret)
                && value.is_structure()
                && can_inline(used, value)
                && used.mention.slot == Slot::Expression =>
        {
            let expression =
                assemble(found.node, value, &mut used.address.clone(), analysis.project.name);
            Ok(Some(Action::Assemble(expression)))
        }
        _ => choose(analysis, used, verdicts, false).map(|binding| Some(Action::Bind(binding))),
    }
}

/// Older hosts send `{}` for a secret inside a structure, and the exact text for its own path.
fn assemble(node: &Node, value: &Value, at: &mut Address, project: &str) -> Value {
    if is_secret(node) {
        return Value::string(format!("${{{}}}", at.text(project)));
    }
    let mut part = |step: Step, node: &Node, value: &Value| {
        at.path.push(step);
        (assemble(node, value, at, project), at.path.pop()).0
    };
    match value {
        _ if node.scalar().is_some() => escaped(value),
        Value::List(items) => {
            let items = node.children().zip(items).enumerate();
            Value::List(
                items.map(|(index, (node, it))| part(Step::Index(index), node, it)).collect(),
            )
        }
        Value::Map(entries) => {
            let entries = node.children().zip(entries.iter());
            Value::map(entries.map(|(node, (name, it))| {
                (escape(name), part(Step::Field(name.clone()), node, it))
            }))
        }
        _ => escaped(value),
    }
}

/// Whether Pulumi alone would, or for all we can see might, deliver something else.
fn needs_help(analysis: &Analysis<'_>, case: Case<'_, '_>, one_stack: bool) -> bool {
    let Case { used, verdicts, .. } = case;
    let wrong = verdicts.iter().any(|verdict| match verdict {
        Verdict::Wanted(found, wanted) => {
            ERAS.iter().any(|&era| used.delivered(found, era).as_ref() != Some(wanted))
        }
        _ => false,
    });
    let raw = used.target.ty().and_then(Type::raw);
    let is_scalar = |it: &Verdict| it.found().is_none_or(|found| found.node.scalar().is_some());
    let guessed = used.address.path.is_empty() && raw.is_some() && verdicts.iter().all(is_scalar);
    let unseen = !one_stack || verdicts.iter().any(|verdict| verdict.veil().is_some());
    let secret = verdicts.iter().any(|verdict| verdict.veil() == Some(Veil::Secret));
    let exposed = match used.route {
        Route::Alias { raw: own, strips_secrecy } => {
            own.is_some() && (own != raw && unseen || strips_secrecy && secret)
        }
        _ => unseen && !analysis.is_shadowing(&used.address.key),
    };
    wrong || guessed && exposed && used.mention.slot == Slot::Expression
}

fn can_inline(used: &Use<'_>, value: &Value) -> bool {
    let text = used.mention.node.text().unwrap_or_default();
    match value {
        Value::String(key) if used.mention.slot == Slot::Key => {
            !may_call(&[text.get(..used.mention.decoded.start).unwrap_or_default(), key].concat())
        }
        // Without it, a lone reference would be left, and the host would not make text of that.
        Value::String(empty) if empty.is_empty() && !used.mention.whole && text.contains("${") => {
            parts(text).map(|(span, _)| span.end - span.start).sum::<usize>() < text.len()
        }
        _ => !holds_call(value),
    }
}

fn may_call(key: &str) -> bool {
    function_name(key).is_some()
}

fn holds_call(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(holds_call),
        Value::Map(entries) => entries.iter().any(|(key, it)| may_call(key) || holds_call(it)),
        _ => false,
    }
}
