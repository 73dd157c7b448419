//! Checks whether the spelling of a scalar survives on its way to a provider.
//!
//! Three checks ask whether Pulumi changes a spelling. They differ in which step they model:
//!
//! - CLI, `is_respelled_by_cli`: the CLI parses an unquoted config scalar and prints it again.
//! - Reference, `is_respelled_by_reference`: the CLI's step, and then the type guess of `${key}`.
//! - Literal, `is_respelled_literal`: the host parses an unquoted number in the program.
//!
//! The others look only at the text:
//!
//! - Too long, `is_integer_too_long`: float64 cannot represent the integer.
//! - Common, `is_common_bool_or_ratio`: the spelling may change, but the author will not mind.
//! - Plain, `is_plain_decimal`: the text can only be meant as a number.
//! - Loss, `classify_loss`: how much it matters if the text is sent as a number.
//!
//! | YAML               | CLI | Reference | Literal | Too long | Common | Plain | Loss    |
//! |--------------------|-----|-----------|---------|----------|--------|-------|---------|
//! | `3`                |     |           |         |          |        | yes   | Nothing |
//! | `1.30`             | yes | yes       | yes     |          |        |       | Digits  |
//! | `"1.30"`           |     | yes       |         |          |        |       | Digits  |
//! | `0.50`             | yes | yes       | yes     |          | yes    |       | Form    |
//! | `"007"`            |     |           |         |          |        |       | Digits  |
//! | `0x1F`             | yes | yes       | yes     |          |        |       | Unclear |
//! | `1e-7`             |     |           |         |          |        |       | Nothing |
//! | `9007199254740993` |     | yes       | yes     | yes      |        | yes   | Digits  |
//! | `True`             | yes |           |         |          | yes    |       |         |

use super::{Decimal, Evidence, ExpectedType, NumberMeaning};
use crate::config::{
    File, HiddenValueHint, Placement, ResolvedScalar, Type, TypeGuessing, WrittenValue, is_secret,
    json_node, literal_value, parse_json, resolve_scalar,
};
use crate::eval::{Access, cli, read_scalar};
use crate::schema::StringCoercion;
use crate::text::Span;
use crate::yaml::{EmitStyle, Node, Scalar, Style, Tag, Value, number_text, to_flow_yaml};

/// True if `text` is a decimal in its shortest form, with no exponent and at most 16 digits before
/// the point. `1.5` is, but `1.50`, `+1` and `007` are not.
pub(super) fn is_plain_decimal(text: &str) -> bool {
    let exact = Decimal::parse(text);
    let shortest = exact.and_then(|number| number.to_fixed(u8::try_from(number.places()).ok()?));
    shortest.is_some_and(|shortest| shortest == text)
        && text.trim_start_matches('-').split('.').next().is_some_and(|text| text.len() < 17)
}

/// True if `written` is an unquoted scalar that the CLI rewrites, as it does `1.30` to `1.3`.
pub(crate) fn is_respelled_by_cli(written: &WrittenValue<'_>) -> bool {
    written.node.scalar().is_some() && contains_respelled_by_cli(written.file, &written.node)
}

/// True if `node` is or contains an unquoted value that the CLI rewrites. Map keys do not count.
pub(crate) fn contains_respelled_by_cli(file: &File, node: &Node) -> bool {
    match node.scalar() {
        Some(scalar) => {
            scalar.is_bare() && cli::normalized_text(scalar, file).as_ref() != Some(&scalar.text)
        }
        None => node.children().any(|child| contains_respelled_by_cli(file, child)),
    }
}

/// Returns the unquoted map keys inside a config value that the CLI rewrites.
pub(crate) fn keys_respelled_by_cli<'n>(file: &File, node: &'n Node) -> Vec<&'n Node> {
    let own = node
        .entries()
        .map(|(_, entry)| &entry.key)
        .filter(|key| contains_respelled_by_cli(file, key));
    own.chain(node.children().flat_map(|child| keys_respelled_by_cli(file, child))).collect()
}

/// True if a top-level value's text is itself in double quotes, as in `'"0.01"'`. Pulumi's guess
/// strips them, so they may be either a defence against the guess or a part of the value.
pub(crate) fn has_inner_quotes(written: &WrittenValue<'_>) -> bool {
    let text = written.node.text().unwrap_or_default();
    written.placement == Placement::Top
        && text.trim_start().starts_with('"')
        && matches!(parse_json(text), Some(Value::String(_)))
}

/// Classifies a value for a planner that must not see the value itself.
pub(crate) fn classify_hidden_value(written: &WrittenValue<'_>) -> HiddenValueHint {
    if written.node.text().is_none_or(|text| json_node(text, Span::default()).is_some()) {
        HiddenValueHint::Structure
    } else if has_inner_quotes(written) {
        HiddenValueHint::InnerQuotes
    } else if is_respelled_by_reference(written) {
        HiddenValueHint::Damaged
    } else {
        HiddenValueHint::Intact
    }
}

/// True if `node` is an unquoted number in the program that the host sends with different digits.
pub(crate) fn is_respelled_literal(node: &Node) -> bool {
    let Some(text) =
        node.scalar().filter(|scalar| scalar.is_bare()).map(|scalar| scalar.text.as_str())
    else {
        return false;
    };
    let is_ordinary_integer =
        text == "-0" || text.parse::<i32>().is_ok_and(|number| number.to_string() == text);
    !is_ordinary_integer
        && matches!(literal_value(node), Value::Number(number) if classify_loss(text, number, NumberMeaning::Unknown) != Loss::Nothing)
}

/// True if `${key}` loses the spelling of the value or of any part of it, as when `"1.30"` arrives
/// as `1.3`. A change of type alone does not count, nor does `True` arriving as `true`.
pub(crate) fn is_respelled_by_reference(written: &WrittenValue<'_>) -> bool {
    let Some(scalar) = written.node.scalar() else {
        let mut parts = written.node.children();
        return !is_secret(&written.node)
            && parts.any(|node| is_respelled_by_reference(&written.nested(node)));
    };
    // JSON text is meant to be parsed into a structure, and may be long.
    if scalar.text.trim_start().starts_with(['{', '[']) || has_inner_quotes(written) {
        return false;
    }
    match read_scalar(written, Access::Native, TypeGuessing::ByHost) {
        _ if resolve_scalar(scalar) == ResolvedScalar::Null => false,
        Some(Value::String(text)) => text != scalar.text,
        Some(Value::Bool(flag)) => !scalar.text.eq_ignore_ascii_case(&flag.to_string()),
        Some(value) => {
            !value.is_structure() && to_flow_yaml(&value, EmitStyle::Compact) != scalar.text
        }
        None => true,
    }
}

/// True for the usual ways to write a boolean or ratio that Pulumi prints differently, such as
/// `True`, `1.0` and `0.50`.
pub(crate) fn is_common_bool_or_ratio(text: &str) -> bool {
    let digits = text.trim_start_matches('-');
    let is_ratio = digits.starts_with("0.")
        || digits.starts_with('.')
        || digits.ends_with(".0") && !digits.starts_with('0');
    let exact = if is_ratio { Decimal::parse(digits) } else { None };
    matches!(text, "True" | "TRUE" | "False" | "FALSE")
        || exact.is_some() && digits.parse().ok().and_then(Decimal::from_f64) == exact
}

/// True if `float` preserves `exact`, the value of `text`. An integer that is written out must be
/// represented exactly; for other numbers it is enough that the float prints the same.
pub(super) fn fits_float64(text: &str, exact: &Decimal, float: f64) -> bool {
    let written_out = exact.places() == 0 && !text.contains(['e', 'E']);
    Decimal::from_f64(float).as_ref() == Some(exact)
        && (!written_out || Decimal::parse(&format!("{float:.0}")).as_ref() == Some(exact))
}

/// True if `text` is an integer that float64 cannot represent exactly.
pub(crate) fn is_integer_too_long(text: &str) -> bool {
    let is_digits = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    let exact = if is_digits { Decimal::parse(text) } else { None };
    exact.is_some_and(|exact| !fits_float64(text, &exact, text.parse().unwrap_or(f64::NAN)))
}

/// How much is lost when text is sent as a number, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    /// The number prints exactly as it was written.
    Nothing,
    /// Only formatting is lost, from a usual way to write a number, such as `0.50` or `10_000`.
    Form,
    /// The text could be a number or an identifier, such as `0x1F`.
    Unclear,
    /// Digits that matter are lost, as in the version `1.30` or the id `007`.
    Digits,
}

/// Classifies what is lost when `text` is sent as the number `sent`.
pub(crate) fn classify_loss(text: &str, sent: f64, meaning: NumberMeaning) -> Loss {
    let is_same = text == sent.to_string() || text == number_text(sent);
    if is_integer_too_long(text) || !sent.is_finite() {
        Loss::Digits
    } else if is_same {
        Loss::Nothing
    } else if meaning == NumberMeaning::Version {
        Loss::Digits
    } else if is_common_number_form(text, meaning) {
        Loss::Form
    } else if may_be_number_or_id(text) {
        Loss::Unclear
    } else {
        Loss::Digits
    }
}

/// Like `classify_loss`, for quoted text. A quoted `"16.0"` may well be a version, whereas a ratio
/// such as `"1.0"` is what `pulumi config set` writes for a number.
pub(crate) fn classify_quoted_loss(text: &str, sent: f64, meaning: NumberMeaning) -> Loss {
    match classify_loss(text.trim(), sent, meaning) {
        Loss::Form if text.trim().ends_with(".0") && sent.abs() > 1.0 => Loss::Digits,
        loss => loss,
    }
}

fn is_common_number_form(text: &str, meaning: NumberMeaning) -> bool {
    let digits = text.trim_start_matches('-');
    is_common_bool_or_ratio(text)
        || meaning.parse_file_mode(text).is_some()
        || digits.starts_with("0o")
        || has_thousands_groups(digits)
        || is_scientific(digits)
}

/// True for hex, binary, and short texts such as `+5` or `1e6`. Longer texts of those two forms are
/// phone numbers and commit ids.
fn may_be_number_or_id(text: &str) -> bool {
    let is_short = text.len() <= 4;
    text.starts_with("0x")
        || text.starts_with("0b")
        || is_short && text.starts_with('+')
        || is_short && text.contains(['e', 'E'])
}

/// True for `10_000`, but not for a date or version such as `2024_01`.
fn has_thousands_groups(digits: &str) -> bool {
    digits.contains('_')
        && !digits.starts_with('0')
        && digits.split('_').skip(1).all(|text| text.len() == 3)
}

/// True for `1e-6` and `2.5e3`, but not for a commit id such as `8812e47`, which has neither a
/// point nor an exponent sign.
pub(crate) fn is_scientific(digits: &str) -> bool {
    let Some((mantissa, exponent)) = digits.split_once(['e', 'E']) else { return false };

    let cannot_be_hex = mantissa.contains('.') || exponent.starts_with(['+', '-']);
    let keeps_its_value = Decimal::parse(digits) == digits.parse().ok().and_then(Decimal::from_f64);
    cannot_be_hex && keeps_its_value
}

/// Returns the string that a provider makes of an unquoted number in exponent form, at a string
/// input that converts numbers: `2.147483648e+09` becomes "2147483648".
///
/// Callers leave such a value alone. Either the digits or the text may be intended, and Pulumi's
/// own converter writes large numbers this way.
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
    let ResolvedScalar::Float(number) = resolve_scalar(scalar) else { return None };
    let is_converted = schema_source.at_strings == StringCoercion::Converts
        && scalar.is_bare()
        && scalar.text.contains(['e', 'E']);
    let is_exact =
        number.abs() <= LARGEST_EXACT && Decimal::parse(&scalar.text) == Decimal::from_f64(number);
    (is_converted && is_exact).then(|| number.to_string())
}

/// Like `converted_digits`, for a config value. Top-level quotes say little, because
/// `pulumi config set` adds them and Pulumi's guess makes a number again. So a quoted value counts
/// too, but only in the format that Pulumi itself prints (`2.1e+09`).
pub(crate) fn converted_config_digits(
    written: &WrittenValue<'_>,
    expected_type: Option<ExpectedType>,
) -> Option<String> {
    let scalar = written.node.scalar()?;
    if scalar.is_bare() {
        return converted_digits(scalar, expected_type);
    }
    let is_pulumi_format = written.placement == Placement::Top
        && scalar.text.contains("e+")
        && scalar.text.contains('.');
    converted_digits(
        &is_pulumi_format.then(|| Scalar {
            style: Style::Plain,
            tag: Tag::None,
            ..scalar.clone()
        })?,
        expected_type,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::Analysis;

    /// The table in the module comment.
    #[test]
    fn the_checks_differ_as_documented() {
        for (yaml, expected_checks, expected_loss) in [
            ("3", "plain", Some(Loss::Nothing)),
            ("1.30", "cli reference literal", Some(Loss::Digits)),
            ("\"1.30\"", "reference", Some(Loss::Digits)),
            ("0.50", "cli reference literal common", Some(Loss::Form)),
            ("\"007\"", "", Some(Loss::Digits)),
            ("0x1F", "cli reference literal", Some(Loss::Unclear)),
            ("1e-7", "", Some(Loss::Nothing)),
            ("9007199254740993", "reference literal too-long plain", Some(Loss::Digits)),
            ("True", "cli common", None),
        ] {
            let analysis = Analysis::sample("outputs: {it: '${k}'}", &format!("k: {yaml}"));
            let written = analysis.uses[0].stack_uses[0].lookup.written_value().unwrap();
            let text = written.node.text().unwrap();
            let checks = [
                ("cli", is_respelled_by_cli(written)),
                ("reference", is_respelled_by_reference(written)),
                ("literal", is_respelled_literal(&written.node)),
                ("too-long", is_integer_too_long(text)),
                ("common", is_common_bool_or_ratio(text)),
                ("plain", is_plain_decimal(text)),
            ];
            let true_checks = checks.iter().filter(|(_, is_true)| *is_true).map(|(name, _)| *name);
            assert_eq!(Vec::from_iter(true_checks).join(" "), expected_checks, "{yaml}");

            let sent = match literal_value(&written.node) {
                Value::Number(number) => Some(number),
                _ => text.parse().ok(),
            };
            let loss = sent.map(|sent| classify_loss(text, sent, NumberMeaning::Unknown));
            assert_eq!(loss, expected_loss, "{yaml}");
        }
    }

    #[test]
    fn only_the_recursive_check_looks_inside_structures() {
        for (yaml, contains_respelled) in [("{a: [1.30]}", true), ("{1.30: ['1.30']}", false)] {
            let analysis = Analysis::sample("outputs: {it: '${k}'}", &format!("k: {yaml}"));
            let written = analysis.uses[0].stack_uses[0].lookup.written_value().unwrap();
            assert!(!is_respelled_by_cli(written), "{yaml}");
            assert_eq!(
                contains_respelled_by_cli(written.file, &written.node),
                contains_respelled,
                "{yaml}"
            );
        }
    }

    #[test]
    fn ratios_and_capitalised_booleans_are_common_spellings() {
        for text in ["True", "1.0", "0.50", "-.5"] {
            assert!(is_common_bool_or_ratio(text), "{text}");
        }
        for text in ["1.10", "007", "00.0", "1e3", "0.12345678901234567891"] {
            assert!(!is_common_bool_or_ratio(text), "{text}");
        }
    }

    #[test]
    fn long_integers_lose_digits() {
        for (text, loses) in
            [("9007199254740992", false), ("9007199254740993", true), ("0.1", false), ("", false)]
        {
            assert_eq!(is_integer_too_long(text), loses, "{text}");
        }
    }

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
            assert_eq!(classify_loss(text, sent, NumberMeaning::Unknown), loss, "{text}");
        }
    }

    #[test]
    fn a_name_or_quotes_can_make_a_version_of_a_number() {
        assert_eq!(classify_loss("1.0", 1.0, NumberMeaning::Version), Loss::Digits);
        assert_eq!(classify_loss("0644", 420.0, NumberMeaning::FileMode), Loss::Form);
        assert_eq!(classify_quoted_loss("16.0", 16.0, NumberMeaning::Unknown), Loss::Digits);
        assert_eq!(classify_quoted_loss("1.0", 1.0, NumberMeaning::Unknown), Loss::Form);
        assert_eq!(classify_quoted_loss("3\n", 3.0, NumberMeaning::Unknown), Loss::Nothing);
    }
}
