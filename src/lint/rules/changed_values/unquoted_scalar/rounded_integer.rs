//! The part of `unquoted-scalar` that reports a long unquoted integer. Pulumi 3.170 to 3.173 round
//! it before a binding or the guard can read it. This applies only if the project's `pulumi:`
//! setting names one of those versions.

use crate::config::{Placement, Shape, TypeGuessing};
use crate::infer::{ScalarId, StackUse, Use, is_integer_too_long, is_respelled_by_cli};
use crate::lint::finding_parts::{QUOTE_SECRET_HELP, stack_names};
use crate::lint::{Context, Lint, Rule};
use crate::plan::Proposal;
use crate::text::{on_stacks, shorten};
use crate::yaml::Value;
use foldhash::HashSet;

pub(super) fn check<'a>(context: &Context<'_, 'a>, rule: &Rule) -> Vec<Lint<'a>> {
    if context
        .project
        .releases
        .configured
        .is_none_or(|release| release.type_guessing != TypeGuessing::AsInYaml)
    {
        return Vec::new();
    }
    let (mut lints, mut seen) = (Vec::new(), HashSet::default());
    for used in context.analysis.uses.iter().filter(|used| used.expects_string()) {
        for stack_use in &used.stack_uses {
            if stack_use
                .lookup
                .written_value()
                .is_some_and(|written| seen.insert(ScalarId::from_written(written)))
            {
                lints.extend(check_value(context, rule, used, stack_use));
            }
        }
    }
    lints
}

fn check_value<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    used: &Use<'a>,
    stack_use: &StackUse<'a>,
) -> Option<Lint<'a>> {
    let written = stack_use
        .lookup
        .written_value()
        .filter(|written| written.placement == Placement::Top && !is_respelled_by_cli(written))?;
    let scalar = written
        .node
        .scalar()
        .filter(|scalar| scalar.is_bare() && is_integer_too_long(&scalar.text))?;
    let (key, stacks) = (used.key_path.text(context.project.name), stack_names([stack_use.stack]));
    let message = format!(
        "unquoted {} in `{}` is rounded{} by Pulumi 3.170 to 3.173",
        context.program.secrets().display_as_written(written),
        shorten(&key),
        on_stacks(&stacks)
    );
    let quoted = Value::String(scalar.text.clone());
    let help = if context.program.secrets().contains_secret(written) {
        QUOTE_SECRET_HELP.to_owned()
    } else {
        format!("write {}", quoted.to_short_text())
    };
    let finding = rule
        .finding(written.place(), message)
        .help(help)
        .masking_own_secrets()
        // The hook inlines the exact digits from the stack file.
        .allowing_deployment_if(context.project.shape == Shape::Hooked)
        .key(key)
        .stacks(stacks);
    let proposal = Proposal::quote(written.file, &written.node).with_key(&used.key_path.key);
    Some(Lint::from(finding).with_proposals([proposal]))
}
