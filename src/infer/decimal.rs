//! Exact decimal numbers, for comparing and respelling without floats.

/// `digits` times ten to the `exponent`, with no zero at either end of `digits`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

/// More than a float64 can have before the point.
const MAX_WHOLE_DIGITS: i64 = 400;

impl Decimal {
    /// Reads a sign, digits with an optional point, and an optional exponent.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let kept = all.trim_end_matches('0');
        let shift =
            i64::try_from(all.len() - kept.len()).ok()? - i64::try_from(fraction.len()).ok()?;
        let exponent = i64::from(exponent.parse::<i32>().ok()?) + shift;
        Some(match kept.trim_start_matches('0') {
            "" => Self::default(),
            digits => Self { negative: text.starts_with('-'), digits: digits.to_owned(), exponent },
        })
    }

    /// The shortest decimal that reads back as this float.
    pub fn of(number: f64) -> Option<Self> {
        Self::parse(&format!("{number:e}"))
    }

    /// The nearest float.
    pub fn float(&self) -> Option<f64> {
        format!("{}0{}e{}", if self.negative { "-" } else { "" }, self.digits, self.exponent)
            .parse()
            .ok()
    }

    /// How many decimals it takes to write it.
    pub fn places(&self) -> i64 {
        (-self.exponent).max(0)
    }

    /// With exactly `places` decimals, or `None` when that would round or is absurdly long.
    pub fn fixed(&self, places: u8) -> Option<String> {
        let zeros =
            Some(self.exponent + i64::from(places)).filter(|_| self.exponent < MAX_WHOLE_DIGITS)?;
        let scaled = self.digits.clone() + &"0".repeat(usize::try_from(zeros).ok()?);
        let padded = format!("{scaled:0>width$}", width = usize::from(places) + 1);
        let (whole, fraction) = padded.split_at_checked(padded.len() - usize::from(places))?;
        let sign = if self.negative { "-" } else { "" };
        let point = if places == 0 { "" } else { "." };
        Some(format!("{sign}{whole}{point}{fraction}"))
    }
}
