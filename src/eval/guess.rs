//! How the text of a config value gets a type: Pulumi guesses one, or an alias parses the text.
//!
//! ```text
//! text     current host    Pulumi 3.125
//! 1.30     1.3             "1.30"
//! T        true            "T"
//! 007      "007"           "007"
//! ```

use super::{Access, DeliveredValue, cli, print_scalar};
use crate::config::{
    Placement, Primitive, ResolvedScalar, TypeGuessing, WrittenValue, go, literal_value,
    parse_json, resolve_scalar,
};
use crate::secrecy::Secrets;
use crate::yaml::Value;

/// Returns the value that `${key}` yields for a top-level config value with this text.
pub(crate) fn guess_type(text: &str, guessing: TypeGuessing) -> Value {
    let has_leading_zero = text.len() > 1 && text.starts_with('0');
    let integer = || text.parse::<i64>().ok().map(|number| Value::Number(number as f64));
    let guessed = match guessing {
        TypeGuessing::AsText => None,
        TypeGuessing::ByCli | TypeGuessing::AsInYaml if has_leading_zero => None,
        TypeGuessing::ByCli | TypeGuessing::AsInYaml => {
            text.parse().ok().map(Value::Bool).or_else(integer)
        }
        TypeGuessing::ByHost if has_leading_zero && !text.starts_with("0.") => None,
        TypeGuessing::ByHost => integer()
            .or_else(|| go::parse_bool(text).map(Value::Bool))
            .or_else(|| go::parse_float(text).map(Value::Number))
            .or_else(|| parse_json(text)),
    };
    guessed.unwrap_or_else(|| Value::string(text))
}

/// Returns the value that a program receives when it reads a config scalar with `access`. `None` if
/// Pulumi fails, or the value is not a scalar.
pub(crate) fn read_scalar(
    written: &WrittenValue<'_>,
    access: Access,
    guessing: TypeGuessing,
) -> Option<Value> {
    let (scalar, file) = (written.node.scalar()?, written.file);
    let is_typed_default = || {
        written.is_default()
            && matches!(
                resolve_scalar(scalar),
                ResolvedScalar::Float(_) | ResolvedScalar::Timestamp(_)
            )
    };
    match (access, written.placement) {
        (Access::AsText, _) => {
            Some(Value::string(print_scalar(&read_scalar(written, Access::Native, guessing)?)))
        }
        (Access::Checked, _) => read_scalar(written, Access::Native, guessing),
        (Access::PreservedText, _) => read_scalar(written, Access::Native, guessing)
            .filter(|guessed| matches!(guessed, Value::String(_)))
            .or_else(|| read_scalar(written, Access::Alias(Primitive::String), guessing)),
        (Access::Alias(primitive), Placement::Host) => primitive.parse(&scalar.text),
        (Access::Alias(Primitive::String), _) => {
            cli::normalized_text(scalar, file).map(Value::String)
        }
        (Access::Alias(primitive), _) => primitive.parse(&cli::normalized_text(scalar, file)?),
        (Access::Native, Placement::Host | Placement::JsonText) => {
            Some(literal_value(&written.node))
        }
        (Access::Native, Placement::Nested) => cli::nested_value(scalar, file),
        (Access::Native, _) if is_typed_default() => cli::nested_value(scalar, file),
        (Access::Native, Placement::Top)
            if guessing == TypeGuessing::AsInYaml && !written.is_default() =>
        {
            cli::nested_value(scalar, file)
                .map(|value| if value == Value::Null { Value::string("") } else { value })
        }
        (Access::Native, Placement::Top) => {
            Some(guess_type(&cli::normalized_text(scalar, file)?, guessing))
        }
        (Access::Native, Placement::Dotted) => {
            Some(guess_type(&cli::normalized_text(scalar, file)?, TypeGuessing::ByCli))
        }
    }
}

/// Like `read_scalar`, but returns a `DeliveredValue` in which secret parts are masked.
pub(crate) fn read_delivered_scalar(
    written: &WrittenValue<'_>,
    access: Access,
    guessing: TypeGuessing,
    secrets: &Secrets,
) -> Option<DeliveredValue> {
    let value = DeliveredValue::from(&read_scalar(written, access, guessing)?);
    let paths = secrets.secret_paths(written.file, written.node.span);
    Some(paths.iter().fold(value, |value, path| value.masked_at(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_host_guesses_more_than_the_older_one() {
        for (text, current, older) in [
            ("42", "42", "42"),
            ("1.30", "1.3", r#""1.30""#),
            ("007", r#""007""#, r#""007""#),
            ("T", "true", r#""T""#),
            ("false", "false", "false"),
            ("[1]", "[1]", r#""[1]""#),
            ("v1.30", r#""v1.30""#, r#""v1.30""#),
        ] {
            let guesses = [TypeGuessing::ByHost, TypeGuessing::ByCli]
                .map(|guessing| guess_type(text, guessing).to_short_text());
            assert_eq!(guesses, [current, older], "{text}");
        }
    }
}
