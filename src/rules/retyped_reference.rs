//! A reference that Pulumi delivers in another type or spelling than its position needs.

use super::flag::{arrives, cannot_bind, names, on, with_arrivals};
use super::{Context, Effect, Flag, Repair, Rule};
use crate::diagnostic::Safety;
use crate::pulumi::host::Era;
use crate::pulumi::{Found, Origin, Shape, Stack};
use crate::resolve::{Type, Use, Verdict};
use crate::rewrite::{Case, Change, choose};
use crate::yaml::{Node, Value};

pub(super) const RULE: Rule = Rule {
    name: "retyped-reference",
    summary: "Pulumi retypes or respells a referenced value.",
    check,
};

type Wrong<'s, 'a> = (&'a Stack<'a>, &'s Found<'a>, &'s Value);

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    // In the other shapes, `compile` or `render` delivers the value.
    if context.project.shape != Shape::Plain {
        return;
    }
    for case in context.survey.cases().filter(|case| !case.used.is_placeholder()) {
        let used = case.used;
        let wrong = case.by_stack().filter_map(|(stack, verdict)| match verdict {
            Verdict::Wanted(found, wanted) if is_wrong(used, found, wanted) => {
                Some((stack, found, wanted))
            }
            _ => None,
        });
        let wrong: Vec<Wrong> = wrong.collect();
        let Some((_, first, wanted)) = wrong.first() else { continue };
        let stacks = names(wrong.iter().map(|(stack, ..)| *stack));
        let (key, written, sent) = (context.key(used), first.written(), arrives(used, first));
        let alike = wrong
            .iter()
            .filter(|(_, found, _)| wrong.len() < 2 || found.node.text() == first.node.text());
        let alike = names(alike.map(|(stack, ..)| *stack));
        let message =
            format!("`{key}` is written {written}{}, but Pulumi would send {sent}", on(&alike));
        let finding = context.error(RULE.name, used, message);
        let finding = match wanted.is_structure() {
            true => finding.label(format!("this needs {}", wanted.show())),
            false => context.with_reason(used, finding),
        };
        let finding = with_arrivals(finding, used, wrong.iter().map(|(_, found, _)| *found));
        let flag = |mend: String| context.flag(used, stacks, finding.help(mend));
        flags.push(match mend(context, case, &wrong) {
            Ok((mend, safety, repair)) => flag(mend).repair(safety, repair),
            Err(why) => flag(why),
        });
    }
}

/// Damage that quotes alone would mend is left to `unquoted-scalar`.
fn is_wrong(used: &Use<'_>, found: &Found<'_>, wanted: &Value) -> bool {
    let right = |found: &Found| used.delivered(found, Era::Current).as_ref() == Some(wanted);
    let respelled = || found.aliased(crate::pulumi::host::Raw::String).as_ref() != Some(wanted);
    let quotes_mend = || found.origin != Origin::Host && respelled() && found.quoted(right);
    !right(found) && !quotes_mend()
}

fn mend<'a>(
    context: &Context<'a>,
    case: Case<'_, 'a>,
    wrong: &[Wrong<'_, 'a>],
) -> Result<(String, Safety, Repair<'a>), String> {
    let used = case.used;
    if case.verdicts.iter().any(|verdict| matches!(verdict, Verdict::Invalid(..)))
        || used.conflict.is_some()
    {
        return Err("mend this reference's other error first".to_owned());
    } else if context.analysis.is_shadowing(&used.address.key) {
        return Err("rename the variable of the same name first".to_owned());
    }
    let why = match choose(context.analysis, used, case.verdicts, true) {
        Ok(binding) => {
            let ty = used.target.ty().map_or("its type".to_owned(), Type::with_article);
            return Ok((
                format!("`pyamlfix fix` binds it as {ty}"),
                Safety::Safe,
                context.bind(case, binding),
            ));
        }
        Err(why) => why,
    };
    let mut repair = Repair { changes: Vec::new(), effects: Vec::new() };
    let mut safe = true;
    let respells = used.target.ty().is_some_and(Type::respells);
    for (stack, found, wanted) in wrong.iter().filter(|_| !respells) {
        let mut leaves = Vec::new();
        if found.origin != Origin::Top || found.node.scalar().is_none() {
            wrong_leaves(found.node, wanted, found.file.json, &mut leaves);
        }
        for (node, before, after) in leaves {
            safe &= context
                .demands()
                .of(found.file, node)
                .is_some_and(|demand| demand.kinds.len() == 1);
            repair.effects.push(Effect {
                stacks: stack.label().to_owned(),
                before: before.show(),
                after: after.show(),
            });
            repair.changes.push(Change::Respell(found.file, node, after.clone()));
        }
    }
    if repair.changes.is_empty() {
        return Err(cannot_bind(&why));
    }
    Ok((
        "inside a structure, quotes decide the type: add or remove them".to_owned(),
        Safety::when(safe),
        repair,
    ))
}

fn wrong_leaves<'a, 'v>(
    node: &'a Node,
    wanted: &'v Value,
    json: bool,
    out: &mut Vec<(&'a Node, Value, &'v Value)>,
) {
    match wanted {
        _ if crate::pulumi::is_secret(node) => {}
        Value::List(items) => {
            node.items().iter().zip(items).for_each(|(node, it)| wrong_leaves(node, it, json, out))
        }
        Value::Map(entries) => node
            .children()
            .zip(entries.values())
            .for_each(|(node, it)| wrong_leaves(node, it, json, out)),
        _ if node.scalar().is_some_and(|scalar| scalar.tag == crate::yaml::Tag::None) => {
            let delivered = crate::pulumi::cli::nested(node, json).filter(|it| it != wanted);
            out.extend(delivered.map(|delivered| (node, delivered, wanted)));
        }
        _ => {}
    }
}
