//! Converts one scalar to a given type, or to the type that it is written in.

use super::number::{self, ErrorText};
use super::spelling::is_plain_decimal;
use crate::config::{ResolvedScalar, Type, json_node, resolve_scalar};
use crate::text::{Span, shorten};
use crate::yaml::{EmitStyle, Scalar, Tag, Value, number_text, quote, to_flow_yaml};

/// Converts `scalar` to `ty`, working from its text so that `1.10` can become `"1.10"`.
pub(super) fn convert(scalar: &Scalar, ty: Type) -> Result<Value, ErrorText> {
    match ty {
        Type::String => Ok(match (scalar.tag, resolve_scalar(scalar)) {
            (Tag::Binary, ResolvedScalar::Binary(text)) => Value::String(text),
            _ => Value::String(scalar.text.clone()),
        }),
        Type::Boolean => match scalar.text.trim().to_ascii_lowercase().parse() {
            Ok(flag) => Ok(Value::Bool(flag)),
            Err(_) => Err(("is not a boolean".to_owned(), "write true or false".to_owned())),
        },
        Type::Json if json_node(&scalar.text, Span::default()).is_some() => {
            Ok(Value::String(scalar.text.clone()))
        }
        Type::Json => convert_untyped(scalar)
            .map(|value| Value::string(to_flow_yaml(&value, EmitStyle::Compact))),
        _ => number::convert(scalar, ty),
    }
}

/// Converts `scalar` to the type that it is written in, for a placeholder with no expected type.
/// Fails if it is ambiguous: an unquoted `1.10` could be the string "1.10" or the number 1.1.
pub(super) fn convert_untyped(scalar: &Scalar) -> Result<Value, ErrorText> {
    let two_readings = |other: String| {
        let text = shorten(&quote(&scalar.text));
        let help = "quote it, or give the placeholder a type such as `|string` or `|number`";
        Err((format!("has two readings: the string {text} and {other}"), help.to_owned()))
    };
    let number = match resolve_scalar(scalar) {
        ResolvedScalar::Bool(flag) => return Ok(Value::Bool(flag)),
        ResolvedScalar::Null if scalar.text.is_empty() => return Ok(Value::string("")),
        ResolvedScalar::Null => return two_readings("no value".to_owned()),
        ResolvedScalar::Int(number) => number as f64,
        ResolvedScalar::Float(number) => number,
        _ => return convert(scalar, Type::String),
    };
    match number::convert(scalar, Type::Number) {
        Ok(exact) if scalar.tag != Tag::None || is_plain_decimal(&scalar.text) => Ok(exact),
        Err(error) if scalar.tag != Tag::None => Err(error),
        _ => two_readings(format!("the number {}", number_text(number))),
    }
}
