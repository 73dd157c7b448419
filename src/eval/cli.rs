//! What the Pulumi CLI makes of a config value before any language host sees it.

use crate::config::{File, ResolvedScalar, read};
use crate::text::Text;
use crate::yaml::{Scalar, Value, number_text};

/// The text that the CLI keeps for a scalar of this file, or `None` when it refuses the file.
pub(crate) fn text(scalar: &Scalar, file: &File) -> Option<Text> {
    Some(match read(scalar) {
        ResolvedScalar::Null if file.json => "null".into(),
        ResolvedScalar::Null => "".into(),
        ResolvedScalar::Bool(flag) => flag.to_string().into(),
        ResolvedScalar::Int(number) if file.json => number_text(number as f64).into(),
        ResolvedScalar::Int(number) => number.to_string().into(),
        ResolvedScalar::Float(number) if !number.is_finite() => return None,
        ResolvedScalar::Float(number) => number_text(number + 0.0).into(),
        ResolvedScalar::Timestamp(printed) if file.stack_name().is_some() => printed.into(),
        ResolvedScalar::Timestamp(printed) => to_rfc_3339(&printed)?.into(),
        ResolvedScalar::Text if file.json => scalar.text.clone(),
        ResolvedScalar::Text => {
            strip_lost_newline(&scalar.text).map_or_else(|| scalar.text.clone(), Text::new)
        }
        ResolvedScalar::Binary(text) => text,
        ResolvedScalar::Invalid => return None,
    })
}

/// A default passes through JSON, so `2024-01-15 00:00:00 +0000 UTC` is `2024-01-15T00:00:00Z`.
fn to_rfc_3339(printed: &str) -> Option<String> {
    let mut words = printed.split(' ');
    let (date, time, zone) = (words.next()?, words.next()?, words.next()?);
    let (hours, minutes) = zone.split_at_checked(3)?;
    let zone = if zone == "+0000" { "Z".to_owned() } else { format!("{hours}:{minutes}") };
    Some(format!("{date}T{time}{zone}"))
}

/// The CLI writes the file out and reads it again, and a block scalar loses a leading newline.
fn strip_lost_newline(text: &str) -> Option<&str> {
    let needs_quotes = |character: char| {
        character.is_control() && character != '\n' && character != '\t' || character > '\u{ffff}'
    };
    let rest = text.strip_prefix('\n')?;
    (!(text.contains(needs_quotes) || text.contains(" \n") || text.ends_with(' '))).then_some(rest)
}

/// A scalar inside a structure, where it keeps its YAML type.
pub(crate) fn nested_value(scalar: &Scalar, file: &File) -> Option<Value> {
    Some(match read(scalar) {
        ResolvedScalar::Null => Value::Null,
        ResolvedScalar::Bool(flag) => Value::Bool(flag),
        ResolvedScalar::Int(number) => Value::Number(number as f64),
        ResolvedScalar::Float(number) => Value::Number(number.is_finite().then_some(number + 0.0)?),
        _ => Value::String(text(scalar, file)?),
    })
}
