//! Ports of the functions in Go's `strconv` and `fmt` that Pulumi parses and prints values with.

use std::borrow::Cow;

/// Parses a boolean like Go's `ParseBool`.
pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "TRUE" | "true" | "True" => Some(true),
        "0" | "f" | "F" | "FALSE" | "false" | "False" => Some(false),
        _ => None,
    }
}

/// Returns whether the text is negative, and the text without its sign.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// Parses an integer like Go's `ParseInt` or `ParseUint` with base 0, where a prefix or a leading
/// zero selects the base.
pub(crate) fn parse_any_base(text: &str) -> Option<i128> {
    let (negative, digits) = split_sign(text);
    let (radix, skip) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'o' | b'O', ..] => (8, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let body = digits.get(skip..).filter(|body| !body.starts_with('+'))?;
    let magnitude = i128::from(u64::from_str_radix(body, radix).ok()?);
    let number = if negative { -magnitude } else { magnitude };
    (digits.len() == text.len() || i64::try_from(number).is_ok()).then_some(number)
}

/// Parses a float like Go's `ParseFloat`, which accepts `inf`, `nan`, hexadecimal and underscores,
/// and fails on overflow.
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    let (negative, body) = split_sign(text);
    if !body.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') {
        let signed_nan = body.len() < text.len() && body.eq_ignore_ascii_case("nan");
        return if signed_nan { None } else { text.parse().ok() };
    }
    let hex = matches!(body.as_bytes(), [b'0', b'x' | b'X', ..]);
    let is_digit = |letter: char| letter.is_digit(if hex { 16 } else { 10 });
    let is_between_digits = |(at, _): (usize, &str)| {
        (hex && at == 2 || body.get(..at).is_some_and(|before| before.ends_with(is_digit)))
            && body.get(at + 1..).is_some_and(|after| after.starts_with(is_digit))
    };
    if !body.match_indices('_').all(is_between_digits) {
        return None;
    }
    let body: Cow<str> =
        if body.contains('_') { body.replace('_', "").into() } else { body.into() };
    let magnitude = if hex { parse_hex_float(body.get(2..)?)? } else { body.parse().ok()? };
    magnitude.is_finite().then_some(if negative { -magnitude } else { magnitude })
}

/// Parses the part of a hexadecimal float after `0x`, such as `1.8p1`.
fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let magnitude =
        digits.try_fold(0.0, |sum, letter| Some(sum * 16.0 + f64::from(letter.to_digit(16)?)))?;
    let shift = i32::try_from(fraction.len()).ok()?.checked_mul(4)?;
    Some(magnitude * 2f64.powi(exponent.parse::<i32>().ok()?.checked_sub(shift)?))
}

/// Formats a float like Go's `%v`, which uses an exponent from one million up (`1e+06`).
pub(crate) fn print_float(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned();
    }
    let scientific = format!("{number:e}");
    let parts = scientific.split_once('e').and_then(|(a, b)| Some((a, b.parse::<i32>().ok()?)));
    match parts {
        Some((mantissa, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{mantissa}e{exponent:+03}")
        }
        _ => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_or_a_leading_zero_picks_the_base() {
        for (text, number) in [
            ("0x1F", Some(31)),
            ("-0b11", Some(-3)),
            ("017", Some(15)),
            ("09", None),
            ("0x+1", None),
            ("18446744073709551615", Some(u64::MAX.into())),
            ("+18446744073709551615", None),
        ] {
            assert_eq!(parse_any_base(text), number, "{text}");
        }
    }

    #[test]
    fn a_float_may_be_hexadecimal_and_have_underscores_between_digits() {
        for (text, number) in [
            ("1_000.5", Some(1000.5)),
            ("1__0", None),
            ("1_", None),
            ("0x1.8p1", Some(3.0)),
            ("0x18", None),
            ("-Inf", Some(f64::NEG_INFINITY)),
            ("+nan", None),
            ("1e999", None),
        ] {
            assert_eq!(parse_float(text), number, "{text}");
        }
    }

    #[test]
    fn a_float_is_printed_with_an_exponent_from_a_million() {
        assert_eq!(
            [999_999.0, 1e6, 0.0001, 0.00001].map(print_float),
            ["999999", "1e+06", "0.0001", "1e-05"]
        );
    }
}
