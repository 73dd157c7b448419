//! Exact decimal numbers, for comparing and formatting without floating-point error.

use bigdecimal::BigDecimal;

/// A decimal number without trailing zeros, so that `1.50` equals `1.5`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Decimal(BigDecimal);

/// The longest text that is parsed. Any float64 written in full is shorter, and longer text would
/// be slow to parse.
const MAX_LENGTH: usize = 2000;
/// More digits than a float64 can have before the decimal point.
const MAX_WHOLE_DIGITS: i64 = 400;

impl From<BigDecimal> for Decimal {
    fn from(number: BigDecimal) -> Self {
        Self(number.normalized())
    }
}

impl From<Decimal> for BigDecimal {
    fn from(Decimal(number): Decimal) -> Self {
        number
    }
}

impl Decimal {
    /// Parses an optional sign, digits with an optional point, and an optional exponent.
    pub fn parse(text: &str) -> Option<Self> {
        // `BigDecimal` alone would also accept `1_000` and `.-5`.
        let is_plain = text.len() <= MAX_LENGTH && text.parse::<f64>().is_ok();
        let number: BigDecimal = is_plain.then(|| text.parse().ok())??;
        i32::try_from(number.fractional_digit_count()).is_ok().then(|| number.into())
    }

    /// Returns the shortest decimal that parses back to `number`.
    pub fn from_f64(number: f64) -> Option<Self> {
        Self::parse(&format!("{number:e}"))
    }

    /// Returns the nearest float.
    pub fn to_f64(&self) -> Option<f64> {
        self.0.to_scientific_notation().parse().ok()
    }

    /// Returns the number of digits needed after the decimal point.
    pub fn places(&self) -> i64 {
        self.0.fractional_digit_count().max(0)
    }

    /// Formats with exactly `places` decimals. Returns `None` if that would round, or if the number
    /// is far larger than any float64.
    pub fn to_fixed(&self, places: u8) -> Option<String> {
        let (own, places) = (self.0.fractional_digit_count(), i64::from(places));
        (own <= places && -own < MAX_WHOLE_DIGITS)
            .then(|| self.0.with_scale(places).to_plain_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_are_equal() {
        for (one, other) in [("1.50", "+15e-1"), ("-0", "0.00e9"), (".5", "0.5"), ("100.", "1E2")] {
            assert_eq!(Decimal::parse(one).unwrap(), Decimal::parse(other).unwrap());
        }
        for (one, other) in [("0.1", "0.10000000000000000001"), ("1e2000000000", "1e-2000000000")] {
            assert_ne!(Decimal::parse(one).unwrap(), Decimal::parse(other).unwrap());
        }
    }

    #[test]
    fn only_plain_decimal_text_is_read() {
        let (long, huge) = ("1".repeat(MAX_LENGTH + 1), "100e9223372036854775807");
        for text in ["", ".", "1_000", ".-5", "0x1F", "inf", "NaN", " 1", "1e", &long, huge] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }

    #[test]
    fn fixed_places_add_zeros_and_never_round() {
        for (text, places, fixed) in [
            ("1.5", 2, Some("1.50")),
            ("-.05", 2, Some("-0.05")),
            ("1e3", 0, Some("1000")),
            ("-0", 1, Some("0.0")),
            ("1.2500", 2, Some("1.25")),
            ("1.25", 1, None),
            ("1e400", 0, None),
        ] {
            assert_eq!(Decimal::parse(text).unwrap().to_fixed(places).as_deref(), fixed, "{text}");
        }
    }

    #[test]
    fn a_float_comes_back_as_it_was() {
        for number in [0.0, 0.1, -1.0e-7, f64::MAX, f64::MIN_POSITIVE] {
            assert_eq!(Decimal::from_f64(number).unwrap().to_f64(), Some(number));
        }
    }
}
