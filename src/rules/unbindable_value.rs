//! A value that `render` or `compile` may not inline and cannot bind.

use super::flag::{names, on};
use super::{Context, Flag, Rule};
use crate::pulumi::{Shape, Stack};
use crate::resolve::Use;
use crate::rewrite::{OTHER_SHAPES, Plan, Survey, plan};
use crate::text::{OrderedMap, Span};

pub(super) const RULE: Rule =
    Rule { name: "unbindable-value", summary: "A value can be neither inlined nor bound.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    if !matches!(context.project.shape, Shape::Hooked | Shape::Rendered) {
        return;
    }
    let analysis = context.analysis;
    let mut stuck: OrderedMap<(Span, String), (&Use, Vec<&Stack>)> = OrderedMap::default();
    for &stack in &context.survey.stacks {
        let survey = Survey::of(analysis, vec![stack]);
        for (used, why) in plan(&survey, true).stuck {
            stuck.entry((used.mention.span, why)).or_insert((used, Vec::new())).1.push(stack);
        }
    }
    flags.extend(
        stuck.into_iter().map(|((_, why), (used, stacks))| flag(context, used, &stacks, &why)),
    );
}

pub(crate) fn of_plan<'a>(context: &Context<'a>, plan: &Plan<'a>) -> Vec<Flag<'a>> {
    plan.stuck.iter().map(|(used, why)| flag(context, used, &context.survey.stacks, why)).collect()
}

fn flag<'a>(
    context: &Context<'a>,
    used: &Use<'a>,
    stacks: &[&'a Stack<'a>],
    why: &str,
) -> Flag<'a> {
    let found = stacks.iter().map(|stack| context.project.lookup(stack, &used.address));
    let label = match found.filter_map(|lookup| lookup.veil()).next() {
        Some(veil) => {
            format!("a value that is not in plain sight ({}) is never inlined", veil.name())
        }
        None => "this value is not inlined".to_owned(),
    };
    let stacks = names(stacks.iter().copied());
    let message = format!("`{}`{} cannot be bound, since {why}", context.key(used), on(&stacks));
    let mend = format!(
        "store the value as it must arrive, in quotes if it is text, and give it a plain type; {OTHER_SHAPES}"
    );
    context.flag(used, stacks, context.error(RULE.name, used, message).label(label).help(mend))
}
