//! Reports a number or boolean literal in the program where a string is expected. Pulumi does not
//! convert the literal, so `version: 1.10` under `tags:` is sent as the number 1.1.

use super::conversion_help;
use crate::bind::{Change, Replacement};
use crate::config::literal_value;
use crate::diagnostic::Severity;
use crate::eval::{Access, print_scalar};
use crate::infer::spelling::{converted_digits, is_scientific};
use crate::infer::{Evidence, ExpectedType, LiteralUse, is_common_bool_or_ratio};
use crate::lint::finding_parts::QUOTE_SECRET_HELP;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::schema::StringCoercion;
use crate::text::{Help, group_by};
use crate::yaml::{EmitStyle, Node, Value, to_flow_yaml};

pub(crate) const RULE: Rule = Rule {
    name: "unquoted-literal",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A number or boolean literal is used where a string is expected.",
    explanation: r#"
The program has an unquoted number or boolean where a string is expected, and the provider [does not
convert it](docs/schemas.md#numbers-at-string-inputs). The fix adds quotes. Here `1.10` is an error.
`tier: 1` is only a warning, because it keeps its spelling, and only the name `tags` suggests that a
string is expected.

```yaml Pulumi.yaml
outputs:
  tags:
    version: 1.10
    tier: 1
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let by_literal = group_by(&context.analysis.literals, |used| used.node.span);
    by_literal.values().filter_map(|uses| check_literal(context, uses)).collect()
}

/// Returns the use's expected type, with its evidence, if that type is a string.
fn expected_string(used: &LiteralUse<'_>) -> Option<ExpectedType> {
    used.type_context.expected_string()
}

/// Returns the severity for a literal where a string is expected, or `None` if it arrives intact.
///
/// A literal that keeps its spelling is only a warning if the evidence is just a name such as
/// `tags`, and is not reported if the provider converts numbers to strings itself.
fn severity_for(node: &Node, expected_type: ExpectedType) -> Option<Severity> {
    let (text, value) = (node.text()?, literal_value(node));
    match expected_type.evidence {
        _ if is_scientific(text)
            && converted_digits(node.scalar()?, Some(expected_type)).is_some() =>
        {
            Some(Severity::Warning)
        }
        Evidence::Text => (print_scalar(&value) != text).then_some(Severity::Error),
        _ if expected_type.is_printed_by_helm() && print_scalar(&value) != text => {
            Some(Severity::Error)
        }
        Evidence::Name(_) if to_flow_yaml(&value, EmitStyle::Compact) == text => {
            Some(Severity::Warning)
        }
        Evidence::Schema(schema_source) if to_flow_yaml(&value, EmitStyle::Compact) == text => {
            match schema_source.at_strings {
                StringCoercion::Converts => None,
                // A number with a point is usually a version, and `1.9` may be followed by `1.10`.
                StringCoercion::PassesOn if !text.contains('.') => Some(Severity::Warning),
                StringCoercion::PassesOn | StringCoercion::Refuses => Some(Severity::Error),
            }
        }
        _ => Some(Severity::Error),
    }
}

/// Reports one literal, with the highest severity among its `uses`.
fn check_literal<'a>(context: &Context<'_, 'a>, uses: &[&LiteralUse<'a>]) -> Option<Lint<'a>> {
    let node = &uses.first()?.node;
    let severities = uses
        .iter()
        .filter_map(|used| expected_string(used))
        .filter_map(|expected_type| Some((severity_for(node, expected_type)?, expected_type)));
    let (severity, expected_type) = severities.min_by_key(|(severity, _)| *severity)?;
    let (text, value) = (node.text()?, literal_value(node));
    let sent = if expected_type.evidence == Evidence::Text {
        Value::string(print_scalar(&value))
    } else {
        value
    };

    let message = context.unquoted_literal_message(node, &sent);
    let finding = RULE
        .finding(context.program.place(node.span), message)
        .with_severity(severity)
        .label(expected_type.explain())
        .help("write a separate, quoted value at the input that needs a string")
        .masking_own_secrets();
    let (quoted, is_secret) =
        (Value::string(text).to_short_text(), context.is_secret_literal(node));
    // The provider expands `1.2e+11` to digits. Quotes would change the value that it gets, and
    // either form could be intended, so there is no fix.
    if let Some(digits) =
        uses.iter().find_map(|used| converted_digits(node.scalar()?, expected_string(used)))
    {
        let help = if is_secret {
            "write the exact digits or text that you want, in quotes".to_owned()
        } else {
            format!("write \"{digits}\" if you want these digits, or else {quoted}")
        };
        return Some(
            finding.label("the provider turns this number into its digits").help(help).into(),
        );
    }
    let advice =
        if is_secret { QUOTE_SECRET_HELP.into() } else { format!("write {quoted}").into() };
    let proposals = propose_fixes(context, node, uses, advice);
    let in_output = proposals.first().cloned();
    Some(Lint::from(finding).with_proposals(proposals).with_output_fix(context, in_output))
}

/// Returns the fixes for a literal, best first. If some uses do not expect a string, these are:
/// convert it only where a string is expected, quote it, and quote it as an unsafe fix that may
/// change the uses of unknown type too.
fn propose_fixes<'a>(
    context: &Context<'_, 'a>,
    node: &Node,
    uses: &[&LiteralUse<'a>],
    advice: Help,
) -> Vec<Proposal<'a>> {
    let (string_uses, other_uses): (Vec<&LiteralUse>, Vec<&LiteralUse>) =
        uses.iter().partition(|used| expected_string(used).is_some());

    let quotes = Proposal::quote(context.project.program, node)
        .fixing(string_uses.iter().map(|used| used.id), Access::AsText)
        .with_advice(advice);
    if other_uses.is_empty() {
        return vec![quotes];
    }
    let assumed = other_uses.iter().filter(|used| may_assume_string(used)).map(|used| used.id);
    let unsafe_quotes = quotes.clone().into_guess().fixing(assumed, Access::AsText);
    propose_conversion_at_readers(uses).into_iter().chain([quotes, unsafe_quotes]).collect()
}

/// True if an unsafe fix may turn the literal into a string for this use, whose type is unknown. An
/// ordinary number is left alone where the provider may really expect a number.
fn may_assume_string(used: &LiteralUse<'_>) -> bool {
    let text = used.node.text().unwrap_or_default();
    let is_ordinary = is_common_bool_or_ratio(text)
        || to_flow_yaml(&literal_value(&used.node), EmitStyle::Compact) == text;
    used.type_context.expected_type().is_none()
        && !(used.type_context.may_rely_on_the_guess() && is_ordinary)
}

/// Proposes converting a variable's literal to a string at each `${variable}` that expects one, so
/// that other readers still get the number. Returns `None` unless Pulumi prints the literal exactly
/// as it is written.
fn propose_conversion_at_readers<'a>(uses: &[&LiteralUse<'a>]) -> Option<Proposal<'a>> {
    let node = uses
        .first()
        .map(|used| &used.node)
        .filter(|node| node.text() == Some(&print_scalar(&literal_value(node))))?;
    let mut proposal = Proposal::default().with_advice(conversion_help());
    for used in uses.iter().filter(|used| {
        expected_string(used)
            .is_some_and(|expected_type| severity_for(node, expected_type).is_some())
    }) {
        proposal.changes.push(Change::Replace(used.reader?.reference, Replacement::AsText));
        proposal.fixed_uses.push((used.id, Access::AsText));
    }
    Some(proposal)
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_literal_is_reported_where_a_string_is_needed() {
        for (body, config, finding) in [
            (
                "outputs: {tags: {a: 1.10}}",
                "",
                Some("error: unquoted 1.10 is sent as the number 1.1"),
            ),
            ("outputs: {tags: {a: '1.10'}}", "", None),
            ("outputs: {it: 3}", "", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
