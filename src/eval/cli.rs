//! How the Pulumi CLI normalizes a config scalar before any language host sees it. For example, an
//! unquoted `1.10` becomes the text `1.1`, and `True` becomes `true`.

use crate::config::{File, ResolvedScalar, resolve_scalar};
use crate::text::Text;
use crate::yaml::{Scalar, Value, number_text};

/// Returns the text that the CLI stores for a scalar in `file`. `None` if the CLI rejects the file
/// because of this scalar, as it does for `.inf`.
pub(crate) fn normalized_text(scalar: &Scalar, file: &File) -> Option<Text> {
    Some(match resolve_scalar(scalar) {
        ResolvedScalar::Null if file.is_json => "null".into(),
        ResolvedScalar::Null => "".into(),
        ResolvedScalar::Bool(flag) => flag.to_string().into(),
        ResolvedScalar::Int(number) if file.is_json => number_text(number as f64).into(),
        ResolvedScalar::Int(number) => number.to_string().into(),
        ResolvedScalar::Float(number) if !number.is_finite() => return None,
        ResolvedScalar::Float(number) => number_text(number + 0.0).into(),
        ResolvedScalar::Timestamp(printed) if file.stack_name().is_some() => printed.into(),
        ResolvedScalar::Timestamp(printed) => to_rfc_3339(&printed)?.into(),
        ResolvedScalar::Text if file.is_json => scalar.text.clone(),
        ResolvedScalar::Text => {
            strip_lost_newline(&scalar.text).map_or_else(|| scalar.text.clone(), Text::new)
        }
        ResolvedScalar::Binary(text) => text,
        ResolvedScalar::Invalid => return None,
    })
}

/// Converts `2024-01-15 00:00:00 +0000 UTC` to `2024-01-15T00:00:00Z`. A date in a default takes
/// this form because defaults pass through JSON.
fn to_rfc_3339(printed: &str) -> Option<String> {
    let mut words = printed.split(' ');
    let (date, time, zone) = (words.next()?, words.next()?, words.next()?);
    let (hours, minutes) = zone.split_at_checked(3)?;
    let zone = if zone == "+0000" { "Z".to_owned() } else { format!("{hours}:{minutes}") };
    Some(format!("{date}T{time}{zone}"))
}

/// Returns `text` without its leading newline, if the CLI loses that newline. The CLI writes the
/// file out and reads it back, and the loss happens when it writes the text as a block scalar.
fn strip_lost_newline(text: &str) -> Option<&str> {
    let needs_quotes = |character: char| {
        character.is_control() && character != '\n' && character != '\t' || character > '\u{ffff}'
    };
    let rest = text.strip_prefix('\n')?;
    (!(text.contains(needs_quotes) || text.contains(" \n") || text.ends_with(' '))).then_some(rest)
}

/// Returns the value of a scalar nested in a list or map, where it keeps its YAML type.
pub(crate) fn nested_value(scalar: &Scalar, file: &File) -> Option<Value> {
    Some(match resolve_scalar(scalar) {
        ResolvedScalar::Null => Value::Null,
        ResolvedScalar::Bool(flag) => Value::Bool(flag),
        ResolvedScalar::Int(number) => Value::Number(number as f64),
        ResolvedScalar::Float(number) => Value::Number(number.is_finite().then_some(number + 0.0)?),
        _ => Value::String(normalized_text(scalar, file)?),
    })
}
