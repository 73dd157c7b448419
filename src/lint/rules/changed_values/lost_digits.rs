//! Reports a `${key}` with no expected type, when Pulumi's guess loses part of its value. For
//! example, `"1.30"` arrives as 1.3, and the commit id `"8812e47"` as 8.812e+50.
//! If the input has an expected type, `retyped-reference` reports the value instead.

use crate::bind::{Change, Replacement};
use crate::config::{Placement, ResolvedScalar, WrittenValue, json_node, resolve_scalar};
use crate::diagnostic::Severity;
use crate::eval::{Access, read_scalar};
use crate::infer::spelling::{self, Loss};
use crate::infer::{
    ScalarId, StackUse, UseSite, is_common_bool_or_ratio, is_integer_too_long, is_respelled_by_cli,
};
use crate::lint::finding_parts::string_declaration_help;
use crate::lint::finding_parts::{stack_names_of_uses, with_related_places};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::PLACEHOLDER_PREFIX;
use crate::text::{Command, Help, help, on_stacks, shorten};
use crate::yaml::{Node, Value, number_text};

pub(crate) const RULE: Rule = Rule {
    name: "lost-digits",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "Pulumi's guess loses part of a value, at an input whose type is unknown.",
    explanation: r#"
Nothing says which type an input expects, and Pulumi's guess loses part of the value. Here the three
values would arrive as `1.3`, `8.812e+50` and `1234567890123456800`. Wrapping the reference in
`fn::toJSON` does not help, because that runs after the guess.

The unsafe fix treats the value as a string. To make that fix safe, declare the key as a string
under [`pyamlfix.types`](docs/types.md#declaring-a-keys-type), or save the provider's types with
`pyamlfix schema`.

```yaml Pulumi.yaml
outputs:
  release: [ "${version}", "${commit}", "${channel}" ]
```

```yaml Pulumi.dev.yaml
config:
  version: "1.30"
  commit: "8812e47"
  channel: "1234567890123456789"
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let sites = context.analysis.sites().filter(|site| site.is_unbound());
    sites.filter_map(|site| check_site(context, site)).collect()
}

/// True if Pulumi's guess loses part of the value at this use site on one stack.
pub(crate) fn loses_digits_at<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    stack_use: &StackUse<'a>,
) -> bool {
    first_lossy_scalar(context, site, stack_use).is_some()
}

/// Returns the first scalar that does not arrive intact: the value itself, an item of a list or
/// map, or a number inside JSON text that Pulumi parses.
fn first_lossy_scalar<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    stack_use: &StackUse<'a>,
) -> Option<WrittenValue<'a>> {
    let written = stack_use.lookup.written_value()?;
    if stack_use.delivered.is_structure() && stack_use.intended_value().is_some() {
        let mut untyped = context
            .analysis
            .leaves_of(stack_use)
            .iter()
            .filter(|leaf| leaf.trusted_type().is_none());
        return untyped
            .find(|leaf| has_long_integer(&leaf.written))
            .map(|leaf| leaf.written.clone());
    } else if site.first.trusted_type().is_some()
        || stack_use.delivered.is_structure() && stack_use.leaves.is_none()
    {
        return None;
    } else if stack_use.delivered.is_structure() {
        let parsed = json_node(written.node.text()?, written.node.span)?;
        let node = find_long_integer(&parsed)?.clone();
        return Some(WrittenValue { node, placement: Placement::JsonText, ..written.clone() });
    }
    is_scalar_lossy(context, site, written).then(|| written.clone())
}

/// True if the value contains an integer that float64 would round. Excludes a value that the CLI
/// respells, which `unquoted-scalar` reports.
fn has_long_integer(written: &WrittenValue<'_>) -> bool {
    find_long_integer(&written.node).is_some() && !is_respelled_by_cli(written)
}

/// Finds an unquoted integer that float64 would round, at any depth in `node`.
fn find_long_integer(node: &Node) -> Option<&Node> {
    match node.scalar() {
        Some(scalar) => (resolve_scalar(scalar) != ResolvedScalar::Text
            && is_integer_too_long(&scalar.text))
        .then_some(node),
        None => node.children().find_map(find_long_integer),
    }
}

/// True if the number or boolean that Pulumi guesses for a scalar drops part of the written text.
fn is_scalar_lossy(
    context: &Context<'_, '_>,
    site: UseSite<'_, '_>,
    written: &WrittenValue<'_>,
) -> bool {
    let Some(scalar) = written.node.scalar() else { return false };
    let (text, type_context) = (scalar.text.trim(), site.first.type_context);
    let is_quoted = resolve_scalar(scalar) == ResolvedScalar::Text;
    match read_scalar(written, Access::Native, context.type_guessing()) {
        // `fn::toJSON: ${key}` produces a string, where even `0.50` becoming `0.5` is a loss.
        Some(Value::Number(sent))
            if type_context.is_to_json_argument()
                && (is_quoted || is_common_bool_or_ratio(text)) =>
        {
            number_text(sent) != text || is_integer_too_long(text)
        }
        Some(Value::Number(sent)) if is_quoted => {
            let meaning = type_context.meaning().or_from_key(&site.first.key_path);
            spelling::classify_quoted_loss(text, sent, meaning) == Loss::Digits
        }
        Some(Value::Bool(sent)) if is_quoted => !text.eq_ignore_ascii_case(&sent.to_string()),
        _ => has_long_integer(written),
    }
}

fn check_site<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let stack_uses = site.stack_uses_where(|stack_use| loses_digits_at(context, site, stack_use));
    let scalars: Vec<WrittenValue> = stack_uses
        .iter()
        .filter_map(|stack_use| first_lossy_scalar(context, site, stack_use))
        .collect();
    let sent = |written: &WrittenValue| {
        context.guessed_value(written).map(|value| value.describe()).unwrap_or_default()
    };
    let (first, stacks) = (scalars.first()?, stack_names_of_uses(&stack_uses));
    let verb = if stack_uses.first()?.delivered.is_structure() { "contains" } else { "is written" };
    let message = format!(
        "`{}` {verb} {}{}, but Pulumi would send {}",
        context.key_text(site),
        context.program.secrets().display_as_written(first),
        on_stacks(&stacks),
        sent(first)
    );
    let type_context = site.first.type_context;
    let (label, help) = if first.placement != Placement::Top {
        ("Pulumi's numbers cannot hold this many digits", "put the value in quotes".into())
    } else if type_context.is_to_json_argument() {
        let help = format!(
            "write `{}` without `fn::toJSON`, and {}",
            shorten(site.reference().text()),
            string_declaration_help(context.project, &site.first.key_path)
        );
        ("Pulumi guesses the type before `fn::toJSON` runs", help.into())
    } else {
        ("the type needed here is unknown", unknown_type_help(context, site))
    };
    let finding = context.finding_at(&RULE, site, message).label(label).help(help).stacks(stacks);
    let values =
        scalars.iter().map(|written| (written.place(), format!("arrives as {}", sent(written))));
    let proposal = match first.placement {
        Placement::Top if type_context.is_to_json_argument() => None,
        Placement::Top => propose_string(context, site),
        Placement::Nested => propose_quotes(site, first),
        Placement::Dotted | Placement::Host | Placement::JsonText => None,
    };
    Some(context.lint_at(site, with_related_places(finding, values)).with_proposals(proposal))
}

/// Returns the help for an input whose type is unknown: declare the key's type, or save the
/// provider's schema if that would reveal the type.
pub(crate) fn unknown_type_help(context: &Context<'_, '_>, site: UseSite<'_, '_>) -> Help {
    let type_context = site.first.type_context;
    let declare = || {
        let lines = string_declaration_help(context.project, &site.first.key_path);
        format!("declare the key's type; if it is a string, {lines}")
    };
    match (type_context.expected_type(), type_context.lacks_schema()) {
        (Some(_), true) => {
            help!["run ", Command::SCHEMA, " to learn which type the provider takes"]
        }
        (None, true) => {
            help!["run ", Command::SCHEMA, ", or ", declare()]
        }
        (_, false) => declare().into(),
    }
}

/// Proposes the unsafe fix that reads the key as a string: a binding in a plain project, and
/// usually a placeholder in a hooked or rendered one.
pub(crate) fn propose_string<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
) -> Option<Proposal<'a>> {
    let (access, key_path) = (context.planner.choose_text_access(site).ok()?, &site.first.key_path);
    let are_scalars = site
        .stack_uses()
        .filter_map(|stack_use| stack_use.lookup.written_value())
        .all(|written| written.node.scalar().is_some());
    if !are_scalars
        || !key_path.path.is_empty()
        || site.stack_uses().any(|stack_use| stack_use.has_inner_quotes)
    {
        return None;
    }
    let mut proposal = context.planner.bind_at_site(site, access)?.into_guess();
    // A hidden value keeps the binding, since a placeholder would send any inner quotes it has.
    if context.is_preprocessed() && access != Access::PreservedText {
        let placeholder =
            format!("{PLACEHOLDER_PREFIX}{}|string>", key_path.text(context.project.name));
        proposal.changes = vec![Change::Replace(site.reference(), Replacement::Text(placeholder))];
        proposal.required_quotes.clear();
    }

    Some(proposal)
}

/// Proposes the unsafe fix that quotes a number inside a list or map.
fn propose_quotes<'a>(site: UseSite<'_, 'a>, written: &WrittenValue<'a>) -> Option<Proposal<'a>> {
    written.node.scalar()?;
    let quotes = Proposal::quote(written.file, &written.node).with_key(&site.first.key_path.key);
    Some(Proposal { assumed_string: Some(ScalarId::from_written(written)), ..quotes.into_guess() })
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_value_is_reported_only_if_its_written_form_is_lost() {
        for (output, value, is_reported) in [
            ("'${k}'", "'1.30'", true),
            ("'${k}'", "'8812e47'", true),
            ("'${k}'", "1234567890123456789", true),
            ("'${k}'", "[1234567890123456789]", true),
            ("'${k}'", "'{\"id\": 1234567890123456789}'", true),
            ("'${k}'", "'t'", true),
            ("{version: '${k}'}", "'1.0'", true),
            ("{fn::toJSON: '${k}'}", "'0.50'", true),
            ("{fn::toJSON: {a: '${k}'}}", "'1.30'", true),
            ("{fn::toJSON: {a: '${k}'}}", "'0.50'", false),
            ("{fn::toJSON: '${k}'}", "'80'", false),
            ("'${k}'", "'3'", false),
            ("'${k}'", "'0.50'", false),
            ("'${k}'", "'True'", false),
            ("'${k}'", "'\"1.30\"'", false),
            ("'${k}'", "['1234567890123456789']", false),
            ("{tags: {a: '${k}'}}", "'1.30'", false),
        ] {
            let found = RULE.sample(&format!("outputs: {{it: {output}}}"), &format!("k: {value}"));
            assert_eq!(found.len(), usize::from(is_reported), "{output} {value}");
        }
    }
}
