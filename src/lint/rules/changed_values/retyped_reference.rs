//! Reports a `${key}` in a plain project that Pulumi would send in the wrong type or spelling.
//!
//! For example, labels are strings, but `labels: {version: "${version}"}` receives the number 1.3
//! when the stack sets `version: "1.30"`. The fix points the reference at a binding.

use super::conversion_help;
use super::unconvertible_value::leading_zero_help;
use crate::bind::{Change, Replacement};
use crate::config::{Placement, Shape};
use crate::diagnostic::{Finding, Severity};
use crate::eval::{Access, DeliveredValue, Marks, print_as_text, read_scalar};
use crate::infer::{
    ConfigLeaf, IntendedValue, StackUse, UseSite, is_respelled_by_cli, keys_respelled_by_cli,
};
use crate::lint::finding_parts::{
    cannot_bind_help, remove_inner_quotes_help, stack_names_of_uses, with_delivered_values,
};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::text::{Command, help, on_stacks};
use crate::yaml::Tag;

pub(crate) const RULE: Rule = Rule {
    name: "retyped-reference",
    severity: Severity::Error,
    pass: Pass::FixedByRendering,
    check: Check::Analysis(check),
    summary: "Pulumi changes the type or spelling of a referenced value.",
    explanation: r#"
In a plain project, Pulumi would send a `${key}` in the wrong spelling, or in a type other than its
[expected type](docs/types.md#the-expected-type). Here `"1.30"` would arrive as the number 1.3.

The safe fix adds a binding: a declaration that makes Pulumi read the key in one type, without
guessing. A binding contains no value, so it works for every stack. If the declaration would hide
from Pulumi that the key is secret, the fix also adds a variable that keeps it secret. pyamlfix
removes a binding once nothing reads it.

Pulumi does not guess inside a list or map, so there the fix adds or removes quotes instead.

```yaml Pulumi.yaml
outputs:
  name: sg${suffix}
  labels:
    version: ${version}
```

```yaml Pulumi.dev.yaml
config:
  suffix: "1048576"
  version: "1.30"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // In a hooked or rendered project, `compile` or `render` supplies the correct value.
    if context.project.shape != Shape::Plain {
        return Vec::new();
    }
    let sites = context.analysis.sites().filter(|site| !site.is_placeholder());
    sites.filter_map(|site| check_site(context, site)).collect()
}

fn check_site<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let wrong = site.stack_uses_where(|stack_use| {
        stack_use.is_wrong() && !is_reported_elsewhere(context, site, stack_use)
    });
    let first = *wrong.first()?;
    let text = |stack_use: &StackUse<'a>| {
        stack_use.lookup.written_value().map(|written| written.node.scalar().cloned())
    };
    let with_same_value: Vec<&StackUse> =
        wrong.iter().copied().filter(|stack_use| text(stack_use) == text(first)).collect();
    let (key, written, stacks) = (
        context.key_text(site),
        context.show_written_value(first),
        on_stacks(&stack_names_of_uses(&with_same_value)),
    );
    let message = match first.intended_value().filter(|_| {
        written == first.delivered.to_short_text() && !first.delivered.has_mark(Marks::MASKED)
    }) {
        Some(intended) => format!(
            "`{key}` would arrive as {}{stacks}, where it must be {}",
            first.delivered.describe(),
            intended.describe()
        ),
        None => format!(
            "`{key}` is written {written}{stacks}, but Pulumi would send {}",
            first.delivered.describe()
        ),
    };
    let finding = context.finding_at(&RULE, site, message);
    let finding = match first.intended_value().filter(|intended| intended.is_structure()) {
        Some(intended) => finding.label(format!("this needs {}", intended.to_short_text())),
        None => context.with_evidence(site, finding),
    };
    Some(with_fixes_and_help(context, site, with_delivered_values(finding, &wrong), &wrong))
}

/// True if another finding covers this wrong value. `unquoted-scalar` reports a value that only
/// lacks quotes, and a list or map with several readers is reported at the first reader.
fn is_reported_elsewhere(
    context: &Context<'_, '_>,
    site: UseSite<'_, '_>,
    stack_use: &StackUse<'_>,
) -> bool {
    // A reference that fails because of its declaration is reported at the declaration.
    if stack_use.delivered.has_mark(Marks::FAILED)
        && site.first.key_reference.candidates.parameter().is_some()
    {
        return true;
    }
    let Some(written) = stack_use.lookup.written_value() else { return false };
    if written.node.scalar().is_none() {
        let mut leaves = context
            .analysis
            .leaves_of(stack_use)
            .iter()
            .filter(|leaf| is_sent_wrongly(context, leaf))
            .peekable();
        let needs_only_quotes = |leaf: &ConfigLeaf| {
            is_respelled_by_cli(&leaf.written)
                && leaf.intended.as_ref().is_some_and(|value| value.text().is_some())
        };
        let has_respelled_part = leaves.peek().is_some()
            || !keys_respelled_by_cli(written.file, &written.node).is_empty();
        return stack_use.leaves.is_none() || has_respelled_part && leaves.all(needs_only_quotes);
    }
    let is_right_once_quoted = || {
        let sent = DeliveredValue::from(&read_scalar(
            &written.quoted(),
            site.first.access(),
            context.type_guessing(),
        )?);
        let sent =
            if site.first.type_context.is_interpolated() { print_as_text(&sent) } else { sent };
        Some(Some(&sent) == stack_use.intended_value())
    };
    written.placement != Placement::Host
        && is_respelled_by_cli(written)
        && is_right_once_quoted() == Some(true)
}

/// True if the leaf has an expected type, and Pulumi would not send its intended value.
fn is_sent_wrongly(context: &Context<'_, '_>, leaf: &ConfigLeaf<'_>) -> bool {
    let Some(sent) = context.guessed_value(&leaf.written) else { return false };
    leaf.trusted_type().is_some()
        && leaf.intended.as_ref().is_some_and(|intended| *intended != sent)
}

/// Attaches the proposed fixes to `finding`, and the help to show if none of them passes the proof.
/// `wrong` lists the stacks on which the value arrives changed.
fn with_fixes_and_help<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    finding: Finding,
    wrong: &[&StackUse<'a>],
) -> Lint<'a> {
    if site.stack_uses().any(|stack_use| stack_use.conversion_error().is_some()) {
        return context.lint_at(site, finding.help("fix this reference's other error first"));
    }
    let ty = site
        .first
        .trusted_type()
        .map_or("its type".to_owned(), |expected_type| expected_type.ty.with_article());
    let (mut proposals, why_unbound) = match context.planner.propose_fixes(site) {
        Ok(proposals) => (proposals, None),
        Err(why) => (Vec::new(), context.planner.choose_access(site).is_err().then_some(why)),
    };
    for proposal in &mut proposals {
        proposal.advice = Some(match proposal.changes.first() {
            Some(Change::Replace(_, Replacement::AsText)) => conversion_help(),
            _ => help![Command::FIX, format!(" binds it as {ty}")],
        });
    }
    proposals.extend(propose_requoting(context, site, wrong));
    let help = match (leading_zero_help(context, wrong), why_unbound) {
        (Some(help), _) => {
            proposals.iter_mut().for_each(|proposal| proposal.advice = None);
            help.into()
        }
        _ if site.stack_uses().any(|stack_use| stack_use.has_inner_quotes) => remove_inner_quotes_help(),
        (None, Some(why)) if proposals.is_empty() => cannot_bind_help(&why),
        _ if site.first.key_reference.in_variable => {
            help!["give this input a variable of its own, then run ", Command::FIX]
        }
        _ => "give this input a key of its own, or use a hooked project (`compiler: pyamlfix compile`)".into(),
    };
    context.lint_at(site, finding.help(help)).with_proposals(proposals)
}

/// Proposes adding or removing quotes inside a list or map in the config. A binding cannot reach
/// those values, but Pulumi does not guess there, so the quotes decide the type.
fn propose_requoting<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    wrong: &[&StackUse<'a>],
) -> Option<Proposal<'a>> {
    let mut proposal =
        Proposal { key: Some(site.first.key_path.key.clone()), ..Proposal::default() };
    for stack_use in wrong {
        proposal.is_guess |= matches!(stack_use.intended, IntendedValue::Uncertain(..));
        for leaf in context.analysis.leaves_of(stack_use) {
            let written = &leaf.written;
            let is_editable = matches!(written.placement, Placement::Nested | Placement::Host)
                && written.node.scalar().is_some_and(|scalar| scalar.tag == Tag::None)
                && leaf
                    .trusted_type()
                    .is_some_and(|expected_type| !expected_type.ty.changes_spelling());
            if is_editable
                && is_sent_wrongly(context, leaf)
                && let Some(intended) = &leaf.intended
            {
                proposal.changes.push(Change::ReplaceNode(
                    written.file,
                    written.node.clone(),
                    intended.to_writable_value(),
                ));
            }
        }
    }
    if proposal.is_guess {
        proposal.fixed_uses = site.uses.iter().map(|used| (used.id, Access::Native)).collect();
    }
    let advice = "inside a list or map, quotes decide the type: add or remove them";
    (!proposal.changes.is_empty()).then(|| proposal.with_advice(advice))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_reference_is_reported_only_if_it_has_an_expected_type_and_quotes_would_not_fix_it() {
        for (body, config, finding) in [
            (
                "outputs: {tags: {a: '${k}'}}",
                "k: '1.10'",
                Some(
                    r#"error: `k` is written "1.10" on dev, but Pulumi would send the number 1.1"#,
                ),
            ),
            ("outputs: {it: '${k}'}", "k: '1.10'", None),
            ("outputs: {tags: {a: '${k}'}}", "k: v1.10", None),
            ("outputs: {tags: {a: '${k}'}}", "k: 007", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
