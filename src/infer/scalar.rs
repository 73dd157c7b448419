//! One scalar in a needed type, and what its spelling tells.

use super::loss::{self, Loss};
use super::number::{self, Fault};
use super::{Decimal, Meaning};
use crate::config::{
    File, HiddenValueHint, Placement, ResolvedScalar, Type, TypeGuessing, WrittenValue, is_secret,
    json_node, literal, parse_json, read,
};
use crate::eval::{Access, cli, read_scalar};
use crate::text::{Span, shorten};
use crate::yaml::{EmitStyle, Node, Scalar, Tag, Value, flow, number_text, quote};

pub(super) fn convert(scalar: &Scalar, ty: Type) -> Result<Value, Fault> {
    match ty {
        Type::String => Ok(match (scalar.tag, read(scalar)) {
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
        Type::Json => {
            as_written(scalar).map(|value| Value::string(flow(&value, EmitStyle::Compact)))
        }
        _ => number::convert(scalar, ty),
    }
}

/// The type that a scalar looks like, unless its spelling and its YAML value tell two stories.
pub(super) fn as_written(scalar: &Scalar) -> Result<Value, Fault> {
    let two_readings = |other: String| {
        let text = shorten(&quote(&scalar.text));
        let help = "quote it, or give the placeholder a type such as `|string` or `|number`";
        Err((format!("has two readings: the string {text} and {other}"), help.to_owned()))
    };
    let number = match read(scalar) {
        ResolvedScalar::Bool(flag) => return Ok(Value::Bool(flag)),
        ResolvedScalar::Null if scalar.text.is_empty() => return Ok(Value::string("")),
        ResolvedScalar::Null => return two_readings("no value".to_owned()),
        ResolvedScalar::Int(number) => number as f64,
        ResolvedScalar::Float(number) => number,
        _ => return convert(scalar, Type::String),
    };
    match number::convert(scalar, Type::Number) {
        Ok(exact) if scalar.tag != Tag::None || is_canonical(&scalar.text) => Ok(exact),
        Err(fault) if scalar.tag != Tag::None => Err(fault),
        _ => two_readings(format!("the number {}", number_text(number))),
    }
}

/// Digits as a number is ordinarily written, with no zero or sign that a number would drop.
fn is_canonical(text: &str) -> bool {
    let exact = Decimal::parse(text);
    let shortest = exact.and_then(|number| number.fixed(u8::try_from(number.places()).ok()?));
    shortest.is_some_and(|shortest| shortest == text)
        && text.trim_start_matches('-').split('.').next().is_some_and(|text| text.len() < 17)
}

/// Whether it is an unquoted scalar that the CLI spells in another way.
pub(crate) fn is_respelled(written: &WrittenValue<'_>) -> bool {
    is_respelled_in(written.file, &written.node)
}

pub(super) fn is_respelled_in(file: &File, node: &Node) -> bool {
    let scalar = node.scalar().filter(|scalar| scalar.is_bare());
    scalar.is_some_and(|scalar| cli::text(scalar, file).as_ref() != Some(&scalar.text))
}

/// The unquoted keys of the maps inside a config value that the CLI spells in another way.
pub(crate) fn respelled_keys<'n>(file: &File, node: &'n Node) -> Vec<&'n Node> {
    let own = node.entries().map(|(_, entry)| &entry.key).filter(|key| is_respelled_in(file, key));
    own.chain(node.children().flat_map(|child| respelled_keys(file, child))).collect()
}

/// Whether the text stands in double quotes of its own, as in `'"0.01"'`. Pulumi's guess takes
/// them off, so they are either a guard against the guess or a part of the value.
pub(crate) fn has_inner_quotes(written: &WrittenValue<'_>) -> bool {
    let text = written.node.text().unwrap_or_default();
    written.placement == Placement::Top
        && text.trim_start().starts_with('"')
        && matches!(parse_json(text), Some(Value::String(_)))
}

/// What a plan may know of a value that it must not see.
pub(crate) fn sighting(written: &WrittenValue<'_>) -> HiddenValueHint {
    if written.node.text().is_none_or(|text| json_node(text, Span::default()).is_some()) {
        HiddenValueHint::Structure
    } else if has_inner_quotes(written) {
        HiddenValueHint::InnerQuotes
    } else if is_damaged(written) {
        HiddenValueHint::Damaged
    } else {
        HiddenValueHint::Intact
    }
}

/// Whether it is a number in the program that the host sends in other digits than are written.
pub(crate) fn loses_its_spelling(node: &Node) -> bool {
    let Some(text) =
        node.scalar().filter(|scalar| scalar.is_bare()).map(|scalar| scalar.text.as_str())
    else {
        return false;
    };
    let is_ordinary_integer = text.parse::<i32>().is_ok() && !text.starts_with(['0', '+']);
    !is_ordinary_integer
        && matches!(literal(node), Value::Number(number) if loss::of_number(text, number, Meaning::Unknown) != Loss::Nothing)
}

/// Whether a native reference loses the spelling of the value, or of a part of it, as when
/// `"1.30"` arrives as `1.3`. A change of type alone is no damage, nor is `True` for true.
pub(crate) fn is_damaged(written: &WrittenValue<'_>) -> bool {
    let Some(scalar) = written.node.scalar() else {
        let mut parts = written.node.children();
        return !is_secret(&written.node) && parts.any(|node| is_damaged(&written.part(node)));
    };
    // JSON text is meant to become a structure, and may be long.
    if scalar.text.trim_start().starts_with(['{', '[']) || has_inner_quotes(written) {
        return false;
    }
    match read_scalar(written, Access::Native, TypeGuessing::ByHost) {
        _ if read(scalar) == ResolvedScalar::Null => false,
        Some(Value::String(text)) => text != scalar.text,
        Some(Value::Bool(flag)) => !scalar.text.eq_ignore_ascii_case(&flag.to_string()),
        Some(value) => !value.is_structure() && flow(&value, EmitStyle::Compact) != scalar.text,
        None => true,
    }
}

/// `True`, `1.0` and `0.50` are how people ordinarily write booleans and ratios.
pub(crate) fn is_everyday(text: &str) -> bool {
    let digits = text.trim_start_matches('-');
    let is_ratio = digits.starts_with("0.")
        || digits.starts_with('.')
        || digits.ends_with(".0") && !digits.starts_with('0');
    let exact = if is_ratio { Decimal::parse(digits) } else { None };
    matches!(text, "True" | "TRUE" | "False" | "FALSE")
        || exact.is_some() && digits.parse().ok().and_then(Decimal::of) == exact
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_and_capitalised_booleans_are_everyday_spellings() {
        for text in ["True", "1.0", "0.50", "-.5"] {
            assert!(is_everyday(text), "{text}");
        }
        for text in ["1.10", "007", "00.0", "1e3", "0.12345678901234567891"] {
            assert!(!is_everyday(text), "{text}");
        }
    }
}
