//! Values that we cannot see. They are no finding, and never count as clean.

use super::{Context, Flag, retyped_reference};
use crate::diagnostic::Safety;
use crate::pulumi::{Address, Key, Shape, Veil};
use crate::resolve::Route;
use crate::rewrite::{Action, Case, Change, Survey, plan};
use crate::text::OrderedMap;

#[derive(Clone, Debug)]
pub(crate) struct Unchecked {
    pub key: String,
    pub stack: Option<String>,
    pub veil: Veil,
}

/// Each key on each stack that is hidden in part or whole. `everything` adds keys with no use.
pub(crate) fn unchecked(context: &Context<'_>, everything: bool) -> Vec<Unchecked> {
    let project = context.project;
    let mut hidden: OrderedMap<(Option<&Key>, Option<&str>), Veil> = OrderedMap::default();
    for case in context.survey.cases() {
        let veils =
            case.by_stack().filter_map(|(stack, verdict)| Some((stack.name, verdict.veil()?)));
        hidden.extend(veils.map(|(stack, veil)| ((Some(&case.used.address.key), stack), veil)));
    }
    for stack in context.survey.stacks.iter().filter(|_| everything) {
        for key in stack.settings.keys() {
            let veil = project.lookup(stack, &Address::whole(key)).veil();
            hidden.extend(veil.map(|veil| ((Some(key), stack.name), veil)));
        }
    }
    let named = hidden.iter().filter(|(_, veil)| **veil == Veil::Environment);
    let named: foldhash::HashSet<_> = named.map(|((_, stack), _)| *stack).collect();
    for stack in context.survey.stacks.iter().filter(|it| everything && it.environment) {
        if !named.contains(&stack.name) {
            hidden.insert((None, stack.name), Veil::Environment);
        }
    }
    let describe = |((key, stack), veil): ((Option<&Key>, Option<&str>), Veil)| Unchecked {
        key: key.map_or("environment", |key| key.short(project.name)).to_owned(),
        stack: stack.map(str::to_owned),
        veil,
    };
    hidden.into_iter().map(describe).collect()
}

/// Binds native references to hidden values. It is unsafe: we cannot show what it changes.
pub(crate) fn bind_unseen<'a>(context: &Context<'a>) -> Vec<Flag<'a>> {
    let is_hidden = |case: &Case| {
        case.used.route == Route::Native && case.verdicts.iter().any(|it| it.veil().is_some())
    };
    if context.project.shape != Shape::Plain || !context.survey.cases().any(|case| is_hidden(&case))
    {
        return Vec::new();
    }
    let portable = plan(&Survey::portable(context.analysis), false).changes;
    let bindings: foldhash::HashMap<_, _> = (portable.iter())
        .filter_map(|change| match change {
            Change::Use(_, Action::Bind(binding @ crate::rewrite::Binding::Alias(_))) => {
                Some((change.span(), *binding))
            }
            _ => None,
        })
        .collect();
    let flag = |case: Case<'_, 'a>| {
        let repair = context.bind(case, *bindings.get(&case.used.mention.span)?);
        let finding = context.error(retyped_reference::RULE.name, case.used, String::new());
        Some(context.flag(case.used, Vec::new(), finding).repair(Safety::Unsafe, repair))
    };
    context.survey.cases().filter(is_hidden).filter_map(flag).collect()
}
