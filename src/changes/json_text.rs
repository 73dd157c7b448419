//! Reads the JSON documents in a snapshot. One is either text, which may contain markers, or the
//! argument of an `fn::toJSON` whose result is unknown.

use crate::config::parse_json;
use crate::yaml::{EmitStyle, Value, to_flow_yaml};
use std::borrow::Cow;

/// How each kind of marker starts, and the character that ends it.
const MARKERS: [(&str, char); 4] =
    [("${", '}'), ("[secret", ']'), ("[ESC ", ']'), ("[config ", ']')];

/// Returns the list or map that a value spells as JSON, if it does.
pub(super) fn json_data(value: &Value) -> Option<Cow<'_, Value>> {
    let data = match value {
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            let data = parse_json(text).or_else(|| parse_json(&with_markers_as_strings(text)?))?;
            Cow::Owned(Some(data).filter(|data| !may_be_rounded(data))?)
        }
        Value::Map(entries) if entries.len() == 1 => Cow::Borrowed(entries.get("fn::toJSON")?),
        _ => return None,
    };
    Some(data).filter(|data| data.is_structure())
}

/// Makes text such as `{"port": ${db.port}}` valid JSON. A marker in place of a value becomes a
/// string that says so, and the quotes in a marker inside a string are escaped.
fn with_markers_as_strings(text: &str) -> Option<String> {
    let (mut json, mut rest, mut is_in_string) = (String::new(), text, false);
    while let Some(first) = rest.chars().next() {
        let marker = MARKERS.iter().find(|(start, _)| rest.starts_with(start));
        let length = match marker {
            Some((_, end)) => rest.find(*end)? + 1,
            None if ["\\\"", "\\\\", "$$"].iter().any(|escape| rest.starts_with(escape)) => 2,
            None => first.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at_checked(length)?;
        let quoted = |text: &str| to_flow_yaml(&Value::string(text), EmitStyle::Json);
        match marker {
            Some(_) if is_in_string => {
                json += quoted(piece).strip_prefix('"')?.strip_suffix('"')?
            }
            Some(_) => json += &quoted(&format!("{piece} (unquoted)")),
            None => json += piece,
        }
        is_in_string ^= piece == "\"";
    }
    Some(json)
}

/// True if parsing may have rounded an integer, which could hide a change of its last digits.
fn may_be_rounded(data: &Value) -> bool {
    match data {
        Value::Number(number) => number.abs() >= 2_f64.powi(53),
        Value::List(items) => items.iter().any(may_be_rounded),
        Value::Map(entries) => entries.values().any(may_be_rounded),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_do_not_keep_text_from_being_json() {
        let text =
            Value::string(r#"{"a": ${db.port}, "b": "\"[ESC zone, else "north"]", "c": "$${"}"#);
        assert_eq!(
            to_flow_yaml(&json_data(&text).unwrap(), EmitStyle::Yaml),
            r#"{a: "${db.port} (unquoted)", b: "\"[ESC zone, else \"north\"]", c: "$${"}"#
        );
        assert!(json_data(&Value::string("[secret pin]")).is_none());
    }
}
