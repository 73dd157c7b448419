//! The CLI's check of a config value against the type that its key is declared with.

use super::{Failure, FailureCause, cli};
use crate::config::{
    Declaration, File, KeyPath, Release, ResolvedScalar, Stack, Storage, descend_until_secret,
    is_secret, resolve_scalar,
};
use crate::program::Program;
use crate::text::{help, shorten};
use crate::yaml::{Node, quote};

/// Returns the failure if a declared key has no value on this stack, has a value of the wrong type,
/// or is declared secret and is not encrypted.
pub(super) fn check_value(
    program: &Program<'_>,
    stack: &Stack<'_>,
    declaration: &Declaration<'_>,
    key_path: &KeyPath,
    release: Release,
) -> Option<Failure> {
    let (project, key, declared) = (&program.project, &key_path.key, &declaration.entry.value);
    let short = shorten(declaration.spelling);
    let set = stack.entries.get(key).and_then(|setting| {
        Some((setting.file, descend_until_secret(&setting.entry.value, &key_path.path)?))
    });
    let (file, value) = match (set, declaration.default()) {
        _ if stack.hidden.contains_key(key) => return None,
        (Some(set), _) => set,
        (None, _) if stack.hidden_reason_for_unset_keys().is_some() => return None,
        (None, Some(_)) if release.has_early_host => return None,
        (None, Some(default)) => (declaration.file, default),
        (None, None) => {
            let place = declaration.place_of_key();
            return Some(
                Failure::new(FailureCause::MissingValue, place, format!("`{short}` has no value"))
                    .with_key(key),
            );
        }
    };
    let ty = declared.get("type")?.text()?;
    let failure = |reason: String| {
        Failure::new(FailureCause::RejectedValue, file.locate(value.span), reason).with_key(key)
    };
    if declaration.is_secret() && !value.any_node(&is_secret) {
        let failure = failure(format!(
            "`{short}` is declared secret, and Pulumi refuses a value that is not encrypted"
        ));
        let command = key_path.set_command(project.name, stack.name, Storage::Encrypted);
        return Some(failure.with_help(help!["set it with ", command]));
    }
    let is_text = key_path.path.is_empty() && set.is_some()
        || !matches!(value.scalar().map(resolve_scalar), Some(ResolvedScalar::Float(_)));
    if matches_declared_type(
        declared,
        value,
        file,
        if is_text { CheckedAs::Text } else { CheckedAs::Yaml },
    ) {
        return None;
    }
    let value_text = match value.text() {
        _ if program.secrets().is_secret_at(file, value.span) => "its value".to_owned(),
        Some("") => "an empty value".to_owned(),
        Some(text) => shorten(&quote(text)),
        None => "this value".to_owned(),
    };
    Some(
        failure(format!("`{short}` is declared `{ty}`, and Pulumi refuses {value_text}"))
            .with_help(type_mismatch_help(ty, value)),
    )
}

/// The form in which the CLI sees a scalar when it checks the type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CheckedAs {
    /// As text, whatever its YAML type, so `1.10` passes as a string. This applies to a stack's
    /// top-level values.
    Text,
    /// With its YAML type. This applies to defaults and nested values.
    Yaml,
}

/// True if `value` matches the `type` and `items` of the declaration `declared`.
pub(super) fn matches_declared_type(
    declared: &Node,
    value: &Node,
    file: &File,
    checked_as: CheckedAs,
) -> bool {
    let Some(ty) = declared.get("type").and_then(Node::text) else { return true };
    let Some(scalar) = value.scalar() else {
        let item_matches = |item| {
            declared
                .get("items")
                .is_some_and(|node| matches_declared_type(node, item, file, CheckedAs::Yaml))
        };
        return match ty {
            _ if is_secret(value) => true,
            "object" => value.mapping().is_some(),
            "array" => value.mapping().is_none() && value.items().iter().all(item_matches),
            _ => false,
        };
    };
    let text = cli::normalized_text(scalar, file).unwrap_or_default();
    match (ty, resolve_scalar(scalar)) {
        ("string", ResolvedScalar::Timestamp(_)) => file.stack_name().is_some(),
        ("string", resolved) => {
            checked_as == CheckedAs::Text
                || matches!(resolved, ResolvedScalar::Text | ResolvedScalar::Binary(_))
        }
        ("integer", ResolvedScalar::Float(number)) if checked_as == CheckedAs::Yaml => {
            number.fract() == 0.0
        }
        ("integer", _) => text.parse::<i64>().is_ok(),
        ("boolean", _) => text == "true" || text == "false",
        _ => false,
    }
}

pub(super) fn type_mismatch_help(ty: &str, value: &Node) -> String {
    match (ty, value.text()) {
        ("string", Some(_)) => "put it in quotes".to_owned(),
        ("boolean", _) => "write true or false, in lower case".to_owned(),
        ("integer", _) => "write a whole number, using only digits".to_owned(),
        _ => "correct the value, or the declared `type`".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn a_value_is_checked_as_the_text_that_the_cli_keeps() {
        for (ty, value, is_rejected) in [
            ("boolean", "True", false),
            ("boolean", "'True'", true),
            ("integer", "10_000", false),
            ("integer", "'10_000'", true),
            ("integer", "'007'", false),
            ("integer", "", true),
            ("string", "1.10", false),
            ("string", "[a]", true),
            ("array, items: {type: string}", "[1]", true),
            ("array, items: {type: integer}", "[1]", false),
        ] {
            let (body, config) = (format!("config: {{k: {{type: {ty}}}}}"), format!("k: {value}"));
            let failures = Evaluation::sample(&body, &config, Release::CURRENT).failures;
            assert_eq!(!failures.is_empty(), is_rejected, "{value} as {ty}");
        }
    }
}
