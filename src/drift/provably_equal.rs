//! Proves two strings equal by parsing both in one format: number, boolean, Kubernetes quantity,
//! duration or timestamp. Each parser follows its format's specification, with exact arithmetic.
//!
//! `1m` equals `0.001` as a quantity and `60s` as a duration. But `0.001` does not equal `60s`,
//! since no single format accepts both.

use super::equivalence::Equivalence;
use crate::infer::Decimal;
use bigdecimal::BigDecimal;

/// No quantity, duration or timestamp is longer, and arithmetic on a longer text would be slow.
const MAX_LENGTH: usize = 100;
const SECOND: u64 = 1_000_000_000;

/// Returns the first format in which both strings parse to the same value.
pub(super) fn detect(old: &str, new: &str) -> Option<Equivalence> {
    if is_same_number(old, new) {
        Some(Equivalence::Number)
    } else if parse_to_same_value(parse_switch, old, new) {
        Some(Equivalence::Switch)
    } else if old.len().max(new.len()) > MAX_LENGTH {
        None
    } else if parse_to_same_value(parse_quantity, old, new) {
        Some(Equivalence::Quantity)
    } else if parse_to_same_value(parse_duration, old, new) {
        Some(Equivalence::Duration)
    } else {
        parse_to_same_value(parse_timestamp, old, new).then_some(Equivalence::Timestamp)
    }
}

pub(super) fn is_same_number(old: &str, new: &str) -> bool {
    parse_to_same_value(Decimal::parse, old, new)
}

fn parse_to_same_value<T: PartialEq>(parse: fn(&str) -> Option<T>, old: &str, new: &str) -> bool {
    parse(old).is_some_and(|value| Some(value) == parse(new))
}

fn parse_switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}

fn is_digit_or_point(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}

/// Splits `1.5Gi` into the number 1.5 and `Gi`.
fn split_leading_number(text: &str) -> Option<(BigDecimal, &str)> {
    let (digits, rest) =
        text.split_at(text.find(|character| !is_digit_or_point(character)).unwrap_or(text.len()));
    Some((Decimal::parse(digits)?.into(), rest))
}

fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Parses a Kubernetes quantity, such as `500m`, `1Gi` or `1e3`.
pub(super) fn parse_quantity(text: &str) -> Option<Decimal> {
    if let Some(plain) = Decimal::parse(text) {
        return Some(plain);
    }
    let (sign, unsigned) = split_sign(Some(text).filter(|text| text.len() <= MAX_LENGTH)?);
    let (number, suffix) = split_leading_number(unsigned)?;
    let decimal =
        ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip((-9..).step_by(3));
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip((10..).step_by(10));
    let mut factors = (decimal
        .map(|(name, power): (_, i64)| (name, BigDecimal::new(1.into(), -power))))
    .chain(binary.map(|(name, power): (_, u32)| (name, BigDecimal::from(1u64 << power))));
    let (_, factor) = factors.find(|(name, _)| *name == suffix)?;
    Some((number * factor * sign).into())
}

/// A parsed duration. Months and days have no fixed length, so they are counted separately.
#[derive(Default, PartialEq)]
struct Duration {
    months: i64,
    days: i64,
    nanoseconds: BigDecimal,
}

fn parse_duration(text: &str) -> Option<Duration> {
    if split_sign(text).1.starts_with('P') {
        parse_iso_duration(text)
    } else {
        Some(Duration { nanoseconds: parse_go_duration(text)?, ..Duration::default() })
    }
}

/// Parses a Go duration, such as `1h30m` or `1.5s`, into nanoseconds.
fn parse_go_duration(text: &str) -> Option<BigDecimal> {
    let (sign, mut rest) = split_sign(text);
    let mut total = BigDecimal::default();
    if rest == "0" {
        return Some(total);
    }
    loop {
        let (number, after) = split_leading_number(rest)?;
        let (unit, after) = after.split_at(after.find(is_digit_or_point).unwrap_or(after.len()));
        let nanoseconds: u64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        total += number * nanoseconds;
        rest = after;
        if rest.is_empty() {
            return Some(total * sign);
        }
    }
}

/// Parses an ISO 8601 duration, such as `P1DT30M`.
fn parse_iso_duration(text: &str) -> Option<Duration> {
    let span = jiff::fmt::temporal::SpanParser::new().parse_span(text).ok()?;
    let time = span.years(0).months(0).weeks(0).days(0);
    Some(Duration {
        months: i64::from(span.get_years()) * 12 + i64::from(span.get_months()),
        days: i64::from(span.get_weeks()) * 7 + i64::from(span.get_days()),
        nanoseconds: jiff::SignedDuration::try_from(time).ok()?.as_nanos().into(),
    })
}

/// Parses a timestamp with a UTC offset. Rejects leap seconds and `[Zone/Name]` suffixes, because
/// `jiff` reads a leap second as the second before it, and ignores the zone.
fn parse_timestamp(text: &str) -> Option<jiff::Timestamp> {
    if text.contains('[') {
        return None;
    }
    let instant: jiff::Timestamp = text.parse().ok()?;
    let may_be_leap_second =
        instant.as_second().rem_euclid(60) == 59 && (text.contains(":60") || !text.contains(":59"));
    (!may_be_leap_second).then_some(instant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_must_parse_in_the_same_format() {
        for (old, new, expected) in [
            ("500m", "0.5", Some(Equivalence::Quantity)),
            ("1536Mi", "1.5Gi", Some(Equivalence::Quantity)),
            ("1k", "1e3", Some(Equivalence::Quantity)),
            ("-.5k", "-500", Some(Equivalence::Quantity)),
            ("1m", "0.001", Some(Equivalence::Quantity)),
            ("1m", "60s", Some(Equivalence::Duration)),
            ("6h0m0s", "6h", Some(Equivalence::Duration)),
            ("0s", "0", Some(Equivalence::Duration)),
            ("PT1H30M", "PT1.5H", Some(Equivalence::Duration)),
            ("P1W", "P7D", Some(Equivalence::Duration)),
            ("PT1M", "60s", Some(Equivalence::Duration)),
            ("2026-03-01T10:00:00Z", "2026-03-01T11:00:00.000+01:00", Some(Equivalence::Timestamp)),
            ("1M", "1m", None),
            ("1M", "60s", None),
            ("1m", "60", None),
            ("1G", "1Gi", None),
            ("1K", "1000", None),
            ("1h", "-1h", None),
            ("1..s", "1s", None),
            ("P1M", "PT1M", None),
            ("P1M", "P30D", None),
            ("P1D", "PT24H", None),
            ("9007199254740993m", "9007199254740992m", None),
            ("2026-03-01T10:00:00", "2026-03-01T10:00:00Z", None),
            ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z", None),
            ("2026-03-01T10:00:00Z", "2026-03-01T10:00:00.0000000001Z", None),
        ] {
            assert_eq!(detect(old, new), expected, "{old} and {new}");
        }
    }
}
