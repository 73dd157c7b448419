//! How grave it is that Pulumi makes a number or boolean of a text, where no type is known.

use super::{Decimal, Evidence, ExpectedType, Meaning, is_everyday, loses_digits};
use crate::config::{Placement, ResolvedScalar, Type, WrittenValue, read};
use crate::schema::AtStrings;
use crate::yaml::{Scalar, Style, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    /// The number is spelled as it was written.
    Nothing,
    /// People write a number in this way, and no digit that matters is gone.
    Form,
    /// People write both numbers and names in this way, such as `0x1F`.
    Unclear,
    /// What was written cannot be told from what arrives.
    Digits,
}

/// For the text of a number that is sent as `sent`.
pub(crate) fn of_number(text: &str, sent: f64, meaning: Meaning) -> Loss {
    let is_same = text == sent.to_string() || text == crate::yaml::number_text(sent);
    if loses_digits(text) || !sent.is_finite() {
        Loss::Digits
    } else if is_same {
        Loss::Nothing
    } else if meaning == Meaning::Version {
        Loss::Digits
    } else if is_written_as_a_number(text, meaning) {
        Loss::Form
    } else if may_be_a_number(text) {
        Loss::Unclear
    } else {
        Loss::Digits
    }
}

/// The same for a text in quotes. There `"16.0"` is a version as likely as not, while a ratio such
/// as `"1.0"` is what `pulumi config set` writes for a number.
pub(crate) fn of_quoted_number(text: &str, sent: f64, meaning: Meaning) -> Loss {
    match of_number(text.trim(), sent, meaning) {
        Loss::Form if text.trim().ends_with(".0") && sent.abs() > 1.0 => Loss::Digits,
        loss => loss,
    }
}

fn is_written_as_a_number(text: &str, meaning: Meaning) -> bool {
    let digits = text.trim_start_matches('-');
    is_everyday(text)
        || meaning.octal(text).is_some()
        || digits.starts_with("0o")
        || is_grouped(digits)
        || is_scientific(digits)
}

/// Longer texts of the last two kinds are telephone numbers and commit ids.
fn may_be_a_number(text: &str) -> bool {
    let is_short = text.len() <= 4;
    text.starts_with("0x")
        || text.starts_with("0b")
        || is_short && text.starts_with('+')
        || is_short && text.contains(['e', 'E'])
}

/// `10_000`, but not a date or version such as `2024_01`.
fn is_grouped(digits: &str) -> bool {
    digits.contains('_')
        && !digits.starts_with('0')
        && digits.split('_').skip(1).all(|text| text.len() == 3)
}

/// `1e-6` and `2.5e3`, but not a commit id such as `8812e47`, which has no point and no sign.
pub(crate) fn is_scientific(digits: &str) -> bool {
    let Some((mantissa, exponent)) = digits.split_once(['e', 'E']) else { return false };

    let is_no_hex = mantissa.contains('.') || exponent.starts_with(['+', '-']);
    let keeps_its_value = Decimal::parse(digits) == digits.parse().ok().and_then(Decimal::of);
    is_no_hex && keeps_its_value
}

/// The digits that a provider makes of a number in exponent form, at a string input that it
/// converts. `2.147483648e+09` arrives there as "2147483648". Either those digits or the text may be
/// meant, and Pulumi's own converter writes large numbers in this way, so the value is left alone.
pub(crate) fn converted_digits(
    scalar: &Scalar,
    expected_type: Option<ExpectedType>,
) -> Option<String> {
    /// A larger number, such as the commit id `8812e47`, does not arrive as exact digits.
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    let Some(ExpectedType { ty: Type::String, evidence: Evidence::Schema(schema_source) }) =
        expected_type
    else {
        return None;
    };
    let ResolvedScalar::Float(number) = read(scalar) else { return None };
    let is_converted = schema_source.at_strings == AtStrings::Converts
        && scalar.is_bare()
        && scalar.text.contains(['e', 'E']);
    let is_exact =
        number.abs() <= LARGEST_EXACT && Decimal::parse(&scalar.text) == Decimal::of(number);
    (is_converted && is_exact).then(|| number.to_string())
}

/// The same for a config value. Quotes at the top level say little: `pulumi config set` adds them, and
/// Pulumi's guess makes the number again. There, only the form that Pulumi itself prints has two readings.
pub(crate) fn converted_config_digits(
    written: &WrittenValue<'_>,
    expected_type: Option<ExpectedType>,
) -> Option<String> {
    let scalar = written.node.scalar()?;
    if scalar.is_bare() {
        return converted_digits(scalar, expected_type);
    }
    let is_as_printed = written.placement == Placement::Top
        && scalar.text.contains("e+")
        && scalar.text.contains('.');
    converted_digits(
        &is_as_printed.then(|| Scalar { style: Style::Plain, tag: Tag::None, ..scalar.clone() })?,
        expected_type,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_versions_lose_digits_and_ordinary_numbers_do_not() {
        for (text, sent, loss) in [
            ("3", 3.0, Loss::Nothing),
            ("1e-7", 1e-7, Loss::Nothing),
            ("0.50", 0.5, Loss::Form),
            ("16.0", 16.0, Loss::Form),
            ("1e6", 1e6, Loss::Unclear),
            ("2.5e-3", 0.0025, Loss::Form),
            ("10_000", 10000.0, Loss::Form),
            ("0x1F", 31.0, Loss::Unclear),
            ("+5", 5.0, Loss::Unclear),
            ("1.30", 1.3, Loss::Digits),
            ("007", 7.0, Loss::Digits),
            ("8812e47", 8812e47, Loss::Digits),
            ("2024_01", 202401.0, Loss::Digits),
            ("+15550100", 15550100.0, Loss::Digits),
            ("1234567890123456789", 1234567890123456789.0, Loss::Digits),
            ("inf", f64::INFINITY, Loss::Digits),
        ] {
            assert_eq!(of_number(text, sent, Meaning::Unknown), loss, "{text}");
        }
    }

    #[test]
    fn a_name_or_quotes_can_make_a_version_of_a_number() {
        assert_eq!(of_number("1.0", 1.0, Meaning::Version), Loss::Digits);
        assert_eq!(of_number("0644", 420.0, Meaning::FileMode), Loss::Form);
        assert_eq!(of_quoted_number("16.0", 16.0, Meaning::Unknown), Loss::Digits);
        assert_eq!(of_quoted_number("1.0", 1.0, Meaning::Unknown), Loss::Form);
        assert_eq!(of_quoted_number("3\n", 3.0, Meaning::Unknown), Loss::Nothing);
    }
}
