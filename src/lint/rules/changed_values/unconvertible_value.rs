//! Reports a config value that cannot be converted to its expected type, or is ambiguous in it.

use crate::config::Primitive;
use crate::diagnostic::Severity;
use crate::eval::Marks;
use crate::infer::{Evidence, ExpectedType, IntendedValue, StackUse, Uncertainty, UseSite};
use crate::lint::finding_parts::{stack_names_of_uses, with_delivered_values};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Syntax;
use crate::text::{OrderedMap, on_stacks};

pub(crate) const RULE: Rule = Rule {
    name: "unconvertible-value",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "A value cannot be converted to its expected type.",
    explanation: r#"
A value cannot be converted to its [expected type](types.md#the-expected-type), as with `0,5` here.
The rule also reports a value that could be read in two ways when no type says which, and `"010"`
for a key that is declared as an integer, which Pulumi sends as a string.

```yaml Pulumi-src.yaml
pyamlfix:
  types:
    ratio: number
outputs:
  ratio: ${ratio}
```

```yaml Pulumi.dev.yaml
config:
  ratio: 0,5
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for site in context.analysis.sites() {
        let mut by_message: OrderedMap<_, Vec<&StackUse>> = OrderedMap::default();
        for stack_use in site.stack_uses_where(|stack_use| stack_use.conversion_error().is_some()) {
            by_message
                .entry(stack_use.conversion_error().map(|problem| &problem.message))
                .or_default()
                .push(stack_use);
        }
        lints.extend(
            by_message
                .values()
                .filter_map(|stack_uses| report_conversion_error(context, site, stack_uses)),
        );
        lints.extend(
            check_declared_type(context, site).or_else(|| check_leading_zero(context, site)),
        );
    }
    lints
}

/// True if the key is declared as a number or boolean, but Pulumi would send a non-empty string.
pub(crate) fn arrives_as_text(site: UseSite<'_, '_>, stack_use: &StackUse<'_>) -> bool {
    let is_declared_non_string = |expected_type: ExpectedType| {
        expected_type.evidence == Evidence::DeclaredOnly
            && expected_type.ty.primitive().is_some_and(|primitive| primitive != Primitive::String)
    };
    site.first.type_context.expected_type().is_some_and(is_declared_non_string)
        && stack_use.delivered.text().is_some_and(|text| !text.is_empty())
}

/// Reports a value that arrives as a string although its key is declared as a number or boolean.
/// There is no fix, because either the declaration or the value could be the mistake.
fn check_declared_type<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let stack_uses = site.stack_uses_where(|stack_use| arrives_as_text(site, stack_use));
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(&stack_uses));
    if context.has_refused_value(&site.first.key_path.key) {
        return None;
    }
    let message = format!(
        "`{}` is written {}{}, and Pulumi would send it as a string",
        context.key_text(site),
        context.show_written_value(first),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    let ty = site.first.type_context.expected_type()?.ty.with_article();
    let help = format!("write it as {ty} with no leading zero, or declare the key as a string");
    Some(
        context
            .lint_at(site, with_delivered_values(finding, &stack_uses).help(help).stacks(stacks)),
    )
}

/// Reports a number such as `0644`, which could be octal or decimal.
///
/// Skips plain projects, where `retyped-reference` reports it, and placeholders with a `|TYPE`,
/// which settles the question.
fn check_leading_zero<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let has_explicit_type = matches!(site.first.key_reference.syntax, Syntax::Placeholder(Some(_)));
    if !context.is_preprocessed() || has_explicit_type {
        return None;
    }
    let stack_uses = site.stack_uses_where(|stack_use| stack_use.is_ambiguous_octal());
    let (help, stacks) =
        (leading_zero_help(context, &stack_uses)?, stack_names_of_uses(&stack_uses));
    let message = format!(
        "`{}`{} has a leading zero, so it could be octal or decimal",
        context.key_text(site),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    Some(
        context
            .lint_at(site, with_delivered_values(finding, &stack_uses).help(help).stacks(stacks)),
    )
}

/// Returns the help for the first value in `stack_uses` that could be octal or decimal, if any.
pub(crate) fn leading_zero_help(
    context: &Context<'_, '_>,
    stack_uses: &[&StackUse<'_>],
) -> Option<String> {
    stack_uses.iter().find_map(|stack_use| match &stack_use.intended {
        IntendedValue::Uncertain(decimal, Uncertainty::MaybeOctal { .. })
            if decimal.is_structure() || decimal.has_mark(Marks::MASKED) =>
        {
            Some("write each number in it in decimal, with no leading zero".to_owned())
        }
        IntendedValue::Uncertain(decimal, Uncertainty::MaybeOctal { octal }) => Some(format!(
            "{} is ambiguous: write {octal} if it is octal, like a file mode, or {} if it is decimal",
            context.show_written_value(stack_use),
            decimal.to_short_text()
        )),
        _ => None,
    })
}

/// Reports one conversion error, which all of `stack_uses` share.
fn report_conversion_error<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    stack_uses: &[&StackUse<'a>],
) -> Option<Lint<'a>> {
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(stack_uses));
    let (problem, file) = (first.conversion_error()?, first.lookup.written_value()?.file);
    let message =
        format!("`{}`{}: {}", context.key_text(site), on_stacks(&stacks), problem.message);
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    let finding =
        finding.related(file.locate(problem.span), "written here").help(problem.help.clone());
    Some(context.lint_at(site, finding.stacks(stacks)))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_value_must_convert_to_the_placeholders_type() {
        for (body, config, finding) in [
            (
                "outputs: {it: '$<config:k|integer>'}",
                "k: '1.5'",
                Some(r#"error: `k` on dev: "1.5" is not an integer"#),
            ),
            ("outputs: {it: '$<config:k|integer>'}", "k: '15'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
