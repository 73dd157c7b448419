//! Reports a number literal in the program that loses its spelling, such as an account id with a
//! leading zero. Where a string is known to be expected, `unquoted-literal` reports it instead.

use crate::config::{Primitive, Type, literal_value};
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::spelling::{self, Loss};
use crate::infer::{
    ExpectedType, LiteralUse, is_integer_too_long, is_respelled_literal, octal_value,
};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::text::{Command, group_by, help};
use crate::yaml::Value;

pub(crate) const RULE: Rule = Rule {
    name: "respelled-literal",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A number in the program is not sent as it is written.",
    explanation: r#"
A number in the program loses digits, and nothing says that its input expects a string. Here the
account id would arrive without its leading zero. The unsafe fix quotes it.

A spelling that could well be a number, such as `0x1F` or `1e3`, is only a warning. Ratios such as
`0.50` are not reported. Nor are file modes such as `0644`, in a field or stack output whose name
ends in `mode`, `umask`, `permission` or `permissions`.

```yaml Pulumi.yaml
outputs:
  policy:
    fn::toJSON: {Principal: {AWS: 012345678912}}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let respelled =
        context.analysis.literals.iter().filter(|used| is_respelled_literal(&used.node));
    let by_literal = group_by(respelled, |used| used.node.span);
    by_literal.values().filter_map(|uses| check_literal(context, uses)).collect()
}

/// Checks one literal against the expected types of all its `uses`.
fn check_literal<'a>(context: &Context<'_, 'a>, uses: &[&LiteralUse<'a>]) -> Option<Lint<'a>> {
    let expected_types = || uses.iter().filter_map(|used| used.type_context.expected_type());
    if expected_types().any(|expected_type| expected_type.ty == Type::String) {
        // `unquoted-literal` reports this literal. But `render` and the hook fix only the uses that
        // expect a string, so the uses of unknown type still need checking.
        let untyped: Vec<_> = uses
            .iter()
            .copied()
            .filter(|used| used.type_context.expected_type().is_none())
            .collect();
        return if context.is_preprocessed() {
            check_at_unknown_type(context, &untyped)
        } else {
            None
        };
    }
    match expected_types().next() {
        Some(expected_type) => check_at_known_type(context, uses, expected_type),
        None => check_at_unknown_type(context, uses),
    }
}

/// Reports a literal where a number is expected, but only if a different number would arrive: `010`
/// is read as octal, and a very long integer is rounded.
fn check_at_known_type<'a>(
    context: &Context<'_, 'a>,
    uses: &[&LiteralUse<'a>],
    expected_type: ExpectedType,
) -> Option<Lint<'a>> {
    let node = &uses.first()?.node;
    let (text, sent) = (node.text()?, literal_value(node));
    let is_file_mode =
        uses.iter().any(|used| used.type_context.meaning().parse_file_mode(text).is_some());
    let help = match octal_value(text) {
        _ if expected_type.ty.primitive() != Some(Primitive::Number) => return None,
        Some(_) if !is_file_mode && context.is_secret_literal(node) => {
            "YAML reads a number with a leading zero as octal, so remove the zero".to_owned()
        }
        Some(octal) if !is_file_mode => {
            format!(
                "YAML reads a number with a leading zero as octal: write {octal} if you mean that, or else remove the zero"
            )
        }
        _ if is_integer_too_long(text) => {
            "Pulumi's numbers cannot hold this many digits; write fewer".to_owned()
        }
        _ => return None,
    };
    let message = context.unquoted_literal_message(node, &sent);
    let finding = RULE.finding(context.program.place(node.span), message);
    Some(finding.label(expected_type.explain()).help(help).masking_own_secrets().into())
}

/// Reports a literal whose uses have no expected type. The use that loses least sets the severity.
fn check_at_unknown_type<'a>(
    context: &Context<'_, 'a>,
    uses: &[&LiteralUse<'a>],
) -> Option<Lint<'a>> {
    let node = &uses.first()?.node;
    let (text, sent) = (node.text()?, literal_value(node));
    let Value::Number(number) = sent else { return None };
    let losses =
        uses.iter().map(|used| spelling::classify_loss(text, number, used.type_context.meaning()));
    let severity = match losses.min()? {
        Loss::Nothing | Loss::Form => return None,
        Loss::Unclear => Severity::Warning,
        Loss::Digits => Severity::Error,
    };
    let quoted = Value::string(text);
    let message = context.unquoted_literal_message(node, &sent);
    let finding = RULE
        .finding(context.program.place(node.span), message)
        .with_severity(severity)
        .label("the type needed here is unknown")
        .masking_own_secrets();
    let text_or_number = if context.is_secret_literal(node) {
        "put it in quotes if it is text, or else write it as a plain number".to_owned()
    } else {
        format!("write {} if it is text, or else {}", quoted.to_short_text(), sent.to_short_text())
    };
    // Offer no fix without the provider's schema: Pulumi fails if a number property gets a string.
    if uses.iter().any(|used| used.type_context.lacks_schema()) {
        return Some(
            finding
                .help(help![
                    format!("{text_or_number}; "),
                    Command::SCHEMA,
                    " finds out which the provider takes"
                ])
                .into(),
        );
    }

    let quotes = Proposal::quote(context.project.program, node)
        .fixing(uses.iter().map(|used| used.id), Access::AsText);
    Some(Lint::from(finding.help(text_or_number)).with_proposals([quotes.into_guess()]))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn lost_digits_are_errors_and_ordinary_numbers_are_not_reported() {
        for (output, severity) in [
            ("{a: 0.50}", None),
            ("{a: 1_000}", None),
            ("{a: 1e-7}", None),
            ("{mode: 0644}", None),
            ("{fn::select: [001, [a, b]]}", None),
            ("{a: 1e3}", Some("warning")),
            ("{a: 0644}", Some("error")),
            ("{mode: 0999}", Some("error")),
            ("{version: 1.0}", Some("error")),
            ("{a: 2026.10}", Some("error")),
            ("{fn::select: [010, [a, b]]}", Some("error")),
        ] {
            let found = RULE.sample(&format!("outputs: {{it: {output}}}"), "");
            assert_eq!(found.first().and_then(|text| text.split(':').next()), severity, "{output}");
        }
    }
}
