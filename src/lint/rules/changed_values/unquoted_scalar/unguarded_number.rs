//! The part of `unquoted-scalar` that warns about an unquoted number which a rendered `Pulumi.yaml`
//! inlines as a string.
//!
//! The guard detects a stale rendered file by comparing the values that the CLI passes on. If the
//! user edits an unquoted `1.1` to `1.10`, the CLI still passes `1.1`, and the old value is
//! deployed. With quotes, the guard sees every edit.

use crate::config::{Placement, Shape, WrittenValue, literal_value};
use crate::diagnostic::Severity;
use crate::infer::{ScalarId, StackUse, Use, is_respelled_by_cli};
use crate::lint::finding_parts::stack_names;
use crate::lint::{BindingPolicy, Context, Lint, Rule};
use crate::plan::Proposal;
use crate::text::{Command, help, on_stacks, shorten};
use crate::yaml::Value;
use foldhash::HashSet;

pub(super) fn check<'a>(context: &Context<'_, 'a>, rule: &Rule) -> Vec<Lint<'a>> {
    if context.project.shape != Shape::Rendered
        || context.binding_policy == BindingPolicy::HiddenValues
    {
        return Vec::new();
    }
    let (mut lints, mut seen) = (Vec::new(), HashSet::default());
    for used in &context.analysis.uses {
        for stack_use in &used.stack_uses {
            for written in values_read_as_text(context, used, stack_use) {
                if is_unguarded(written) && seen.insert(ScalarId::from_written(written)) {
                    lints.push(report_number(context, rule, used, stack_use, written));
                }
            }
        }
    }
    lints
}

/// Returns the values that this use reads as strings: the key's whole value, or its leaves.
fn values_read_as_text<'s, 'a>(
    context: &Context<'s, 'a>,
    used: &Use<'a>,
    stack_use: &'s StackUse<'a>,
) -> Vec<&'s WrittenValue<'a>> {
    let leaves = context.analysis.leaves_of(stack_use).iter();
    let string_leaves =
        leaves.filter(|leaf| leaf.intended.as_ref().is_some_and(|value| value.text().is_some()));
    let whole = if used.expects_string() { stack_use.lookup.written_value() } else { None };
    // Quotes inside a provider's own setting would change the type that the provider reads.
    let is_safe_to_quote = |written: &&WrittenValue| {
        written.placement == Placement::Top
            || !context.is_read_without_reference(&used.key_path.key)
    };
    whole
        .into_iter()
        .chain(string_leaves.map(|leaf| &leaf.written))
        .filter(is_safe_to_quote)
        .collect()
}

/// True for an unquoted number in a stack file whose spelling the CLI currently preserves.
fn is_unguarded(written: &WrittenValue<'_>) -> bool {
    !written.is_default()
        && written.placement != Placement::JsonText
        && written.node.scalar().is_some_and(|scalar| scalar.is_bare())
        && matches!(literal_value(&written.node), Value::Number(_))
        && !is_respelled_by_cli(written)
}

fn report_number<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    used: &Use<'a>,
    stack_use: &StackUse<'a>,
    written: &WrittenValue<'a>,
) -> Lint<'a> {
    let (key, stacks) = (used.key_path.text(context.project.name), stack_names([stack_use.stack]));
    let message = format!(
        "the number in `{}` is unquoted{}, so the rendered file would not notice an edit such as 1.1 to 1.10",
        shorten(&key),
        on_stacks(&stacks)
    );
    let finding = rule
        .finding(written.place(), message)
        .with_severity(Severity::Warning)
        .help(help!["run ", Command::DEFAULT, " again each time you edit the value"])
        .key(key)
        .masking_own_secrets()
        .stacks(stacks);
    let proposal = Proposal::quote(written.file, &written.node).with_key(&used.key_path.key);
    Lint::from(finding).with_proposals([proposal])
}
