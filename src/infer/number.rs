//! Converts a scalar's text to a number, or explains why it is not one.

use super::Decimal;
use super::spelling::fits_float64;
use crate::config::{ResolvedScalar, Type, resolve_scalar};
use crate::yaml::{Scalar, Value, number_text};

/// A message and a help text. The message lacks its subject, the value: "is not an integer".
pub(super) type ErrorText = (String, String);

/// Converts `scalar` to `integer`, `number`, `float32` or `decimal(N)`, without losing digits
/// except as `float32` requires.
pub(super) fn convert(scalar: &Scalar, ty: Type) -> Result<Value, ErrorText> {
    let text = scalar.text.trim();
    // Most numbers are small integers, which are exact in a float64 and need no decimal arithmetic.
    if matches!(ty, Type::Integer | Type::Number)
        && !text.starts_with(['0', '+'])
        && let Ok(small) = text.parse::<u32>()
    {
        return Ok(Value::Number(small.into()));
    }
    let exact = Decimal::parse(text).ok_or_else(|| explain_not_decimal(text, ty))?;
    if let ResolvedScalar::Int(octal) = resolve_scalar(scalar)
        && Decimal::parse(&octal.to_string()).as_ref() != Some(&exact)
    {
        let decimal = exact.to_fixed(0).unwrap_or_default();
        let error =
            format!("is {decimal} as a decimal, but YAML reads its leading zero as octal {octal}");
        return Err((error, format!("write {decimal} or {octal}, whichever you mean")));
    }
    let float: f64 = text.parse().unwrap_or(f64::NAN);
    match ty {
        Type::Decimal(places) => exact.to_fixed(places).map(Value::string).ok_or_else(|| {
            if exact.places() <= i64::from(places) {
                return explain_out_of_range(ty);
            }
            let help = "write fewer decimal places, or use a type that allows more";
            (format!("cannot be {} without rounding", ty.with_article()), help.to_owned())
        }),
        Type::Float32 => match float as f32 {
            single if single.is_finite() && (single != 0.0 || exact == Decimal::default()) => {
                Ok(Value::Number(f64::from(single)))
            }
            _ => Err(explain_out_of_range(ty)),
        },
        Type::Integer if exact.places() > 0 => {
            Err(("is not an integer".to_owned(), "write a whole number".to_owned()))
        }
        _ if !float.is_finite() => Err(explain_out_of_range(ty)),
        _ if fits_float64(text, &exact, float) => Ok(Value::Number(float + 0.0)),
        _ => Err((
            format!("would lose digits as a number: Pulumi holds {}", number_text(float)),
            "pass it as a string, or write fewer digits".to_owned(),
        )),
    }
}

/// Returns the octal value of text with a leading zero, if it differs from the decimal value: 256
/// for `0400`, but `None` for `007`.
pub(crate) fn octal_value(text: &str) -> Option<i64> {
    let text =
        Some(text.trim()).filter(|text| text.trim_start_matches(['+', '-']).starts_with('0'))?;
    i64::from_str_radix(text, 8).ok().filter(|octal| text.parse() != Ok(*octal))
}

fn explain_out_of_range(ty: Type) -> ErrorText {
    (format!("is out of range for {}", ty.with_article()), "pass it as a string".to_owned())
}

/// Explains why `text` is not a number. Recognises thousands separators and decimal commas, as in
/// `1,000` and `0,5`, and suggests the right spelling.
fn explain_not_decimal(text: &str, ty: Type) -> ErrorText {
    const SEPARATORS: [char; 7] = [',', '_', '\'', '’', ' ', '\u{a0}', '\u{202f}'];
    let head = format!("is not {}", ty.with_article());
    let ungrouped = text.replace(SEPARATORS, "");
    let after_comma =
        text.split_once(',').filter(|(_, text)| text.bytes().all(|byte| byte.is_ascii_digit()));
    let with_point = text.replace('.', "").replace(',', ".").replace(SEPARATORS, "");
    let (cause, help) = match after_comma {
        _ if text.is_empty() => ("it is empty", "give it a value".to_owned()),
        _ if Decimal::parse(&ungrouped).or(Decimal::parse(&with_point)).is_none()
            || text.len() > 60 =>
        {
            let example = if ty == Type::Integer { "42" } else { "42 or 0.5" };
            return (head, format!("write decimal digits, such as {example}"));
        }
        Some((whole, tail)) if tail.len() == 3 && !whole.contains('.') && whole != "0" => (
            "its comma is a thousands separator or a decimal comma",
            format!(
                "write {ungrouped} or {}, whichever you mean",
                with_point.trim_end_matches('0').trim_end_matches('.')
            ),
        ),
        Some(_) => ("it has a decimal comma", format!("write {with_point}")),
        None if ungrouped == text && !text.split('.').skip(1).all(|group| group.len() == 3) => {
            ("it has more than one point", "pass it as a string".to_owned())
        }
        None => {
            let plain = if ungrouped == text { with_point } else { ungrouped };
            ("it has a thousands separator", format!("write {plain}"))
        }
    };
    (format!("{head}: {cause}"), help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_octal_value_is_returned_only_if_it_differs_from_the_decimal() {
        for (text, octal) in
            [("0400", Some(256)), ("-010", Some(-8)), ("007", None), ("08", None), ("400", None)]
        {
            assert_eq!(octal_value(text), octal, "{text}");
        }
    }
}
