//! Warns when Pulumi changes the type of a `${key}`, and we cannot tell whether that is intended.
//!
//! The usual case is a quoted value at an input with no expected type: `replicas: "3"` arrives as
//! the number 3. If the guess also loses digits, `lost-digits` reports an error instead.

use super::lost_digits::{loses_digits_at, propose_string, unknown_type_help};
use super::unconvertible_value::arrives_as_text;
use crate::config::{ResolvedScalar, WrittenValue, resolve_scalar};
use crate::diagnostic::{Finding, Severity};
use crate::infer::{
    IntendedValue, StackUse, Uncertainty, UseSite, is_common_bool_or_ratio,
    is_respelled_by_reference,
};
use crate::lint::finding_parts::{stack_names_of_uses, with_delivered_values};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::PLACEHOLDER_PREFIX;
use crate::text::{Command, help, on_stacks};

pub(crate) const RULE: Rule = Rule {
    name: "guessed-type",
    severity: Severity::Warning,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Pulumi retypes a quoted value, and the expected type is unknown.",
    explanation: r#"
Pulumi turns a quoted value into another type. No digits are lost, and nothing says which type the
input expects. This is often intended, as in `replicas: "3"` or `ratio: "0.50"`. [Declare the key's
type](docs/types.md#declaring-a-keys-type) to silence the warning. The unsafe fix binds the key as a
string.

The rule also reports a value with [inner quotes](docs/types.md#inner-quotes), and a quoted `"1.2e+11"`
that the provider would expand to digits.

```yaml Pulumi.yaml
outputs:
  replicas: ${replicas}
```

```yaml Pulumi.dev.yaml
config:
  replicas: "3"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let sites = context.analysis.sites().filter(|site| site.is_unbound());
    sites
        .filter_map(|site| {
            check_inner_quotes(context, site)
                .or_else(|| check_quoted_exponent(context, site))
                .or_else(|| check_retyped(context, site))
        })
        .collect()
}

/// True if Pulumi's guess changes a value that is written as a string, or sends another value than
/// the key's declared type would give.
fn is_retyped(stack_use: &StackUse<'_>) -> bool {
    let scalar = stack_use.lookup.written_value().and_then(|written| written.node.scalar());
    match (&stack_use.intended, scalar) {
        (IntendedValue::Uncertain(declared, Uncertainty::DeclaredOnly), _) => {
            *declared != stack_use.delivered
        }
        (IntendedValue::AsSent, Some(scalar)) => {
            resolve_scalar(scalar) == ResolvedScalar::Text
                && stack_use.delivered.text() != Some(&scalar.text)
        }
        _ => false,
    }
}

/// Reports a retyped value at a use site that has no firm expected type.
fn check_retyped<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let type_context = site.first.type_context;
    if type_context.is_to_json_argument() || site.first.trusted_type().is_some() {
        return None;
    }
    let is_error_of_other_rule = |stack_use: &StackUse<'a>| {
        arrives_as_text(site, stack_use) || loses_digits_at(context, site, stack_use)
    };
    if site.stack_uses().any(is_error_of_other_rule) {
        return None;
    }
    let finding = retyped_finding(context, site, &site.stack_uses_where(is_retyped))?;
    let finding = match type_context.expected_type() {
        Some(_) => (context.with_evidence(site, finding)).label(
            "the provider's type is unknown here, and the program may rely on Pulumi's guess",
        ),
        None => finding.label("the type needed here is unknown"),
    };
    let lint = context.lint_at(site, finding.help(unknown_type_help(context, site)));
    // Without the provider's schema, the input may really expect the number that `"3"` becomes. In
    // that case, offer a fix only if a value loses its spelling and so looks like text.
    let looks_like_text = |written: &WrittenValue| {
        is_respelled_by_reference(written)
            && !is_common_bool_or_ratio(written.node.text().unwrap_or_default())
    };
    let guess_may_be_intended = type_context.may_rely_on_the_guess()
        && !site
            .stack_uses()
            .filter_map(|stack_use| stack_use.lookup.written_value())
            .any(looks_like_text);
    Some(if guess_may_be_intended {
        lint
    } else {
        lint.with_proposals(propose_string(context, site))
    })
}

/// Reports a value such as `'"0.01"'`, whose inner quotes Pulumi's guess removes. There is no fix,
/// because only the author knows whether the quotes should reach the input.
fn check_inner_quotes<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let stack_uses = site.stack_uses_where(|stack_use| {
        stack_use.has_inner_quotes && stack_use.lookup.written_value().is_some()
    });
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(&stack_uses));
    let message = format!(
        "`{}` has inner quotes{}, and Pulumi would send {}",
        context.key_text(site),
        on_stacks(&stacks),
        first.delivered.describe()
    );
    let help = help![
        "if the inner quotes are only there to keep it a string, remove them and run ",
        Command::FIX,
        format!(
            "; if they are part of the value, write `{PLACEHOLDER_PREFIX}{}|string>`",
            context.key_text(site)
        )
    ];
    let finding = context
        .finding_at(&RULE, site, message)
        .label("the quotes may be part of the value, so pyamlfix leaves this as it is")
        .help(help);
    Some(context.lint_at(site, with_delivered_values(finding, &stack_uses)))
}

/// Reports a quoted `"1.2e+11"` that Pulumi sends as a number and the provider then expands to
/// digits. `unquoted-scalar` reports the unquoted form.
fn check_quoted_exponent<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let stack_uses = site.stack_uses_where(|stack_use| {
        is_retyped(stack_use) && site.first.converted_digits(stack_use).is_some()
    });
    let finding = retyped_finding(context, site, &stack_uses)?
        .label("the provider turns this number into its digits, so pyamlfix leaves it as it is");
    let help = format!(
        "if you want the digits, set the key to them; to send the text as written, use `{PLACEHOLDER_PREFIX}{}|string>`",
        context.key_text(site)
    );
    Some(context.lint_at(site, finding.help(help)))
}

/// Starts a finding that compares the written value with the sent one. Returns `None` if
/// `stack_uses` is empty.
fn retyped_finding<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    stack_uses: &[&StackUse<'a>],
) -> Option<Finding> {
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(stack_uses));
    let message = format!(
        "`{}` is written {}{}, and Pulumi would send {}",
        context.key_text(site),
        context.show_written_value(first),
        on_stacks(&stacks),
        first.delivered.describe()
    );
    let finding = context.finding_at(&RULE, site, message);
    Some(with_delivered_values(finding, stack_uses))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_retyped_quoted_value_is_reported_only_without_an_expected_type() {
        for (body, config, finding) in [
            (
                "outputs: {it: '${k}'}",
                "k: '3'",
                Some(r#"warning: `k` is written "3" on dev, and Pulumi would send the number 3"#),
            ),
            ("outputs: {it: '${k}'}", "k: 3", None),
            ("outputs: {tags: {a: '${k}'}}", "k: '3'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
