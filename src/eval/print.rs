//! The two ways in which the host turns a value into text: Go's `%v`, and Go's JSON.

use super::{Content, DeliveredValue, Marks};
use crate::config::go;
use crate::text::Text;
use crate::yaml::{Value, number_text};
use std::fmt::Write;

/// Formats a scalar as the host does in an interpolated string: 1000000 becomes `1e+06`.
pub(crate) fn print_scalar(value: &Value) -> String {
    let mut text = String::new();
    write_go_format(&DeliveredValue::from(value), &mut text);
    text
}

fn sorted_entries(delivered: &DeliveredValue) -> Vec<&(Text, DeliveredValue)> {
    let mut entries: Vec<_> = delivered.entries().collect();
    entries.sort_by_key(|(name, _)| name);
    entries
}

/// Writes a value as Go's `%v` does, such as `map[a:[1 2]]`. It must have no unknown part.
pub(super) fn write_go_format(delivered: &DeliveredValue, out: &mut String) {
    match delivered.content() {
        Content::Null => out.push_str("<nil>"),
        Content::Bool(flag) => out.push_str(&flag.to_string()),
        Content::Number(integer) if delivered.has_mark(Marks::GO_TYPED) => {
            _ = write!(out, "{integer}")
        }
        Content::Number(number) => out.push_str(&go::print_float(*number)),
        Content::String(text) => out.push_str(text),
        Content::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { " " });
                write_go_format(item, out);
            }
            out.push(']');
        }
        Content::Map(_) => {
            out.push_str("map[");
            for (index, (name, value)) in sorted_entries(delivered).into_iter().enumerate() {
                out.extend([if index == 0 { "" } else { " " }, name, ":"]);
                write_go_format(value, out);
            }
            out.push(']');
        }
        Content::Resource(_) | Content::Unknown(_) => {}
    }
}

/// Writes a value as Go's `json.Marshal` does. It must have no unknown part. Returns `None` for NaN
/// or infinity.
pub(super) fn write_json(delivered: &DeliveredValue, out: &mut String) -> Option<()> {
    match delivered.content() {
        Content::Null | Content::Resource(_) | Content::Unknown(_) => out.push_str("null"),
        Content::Bool(flag) => out.push_str(&flag.to_string()),
        Content::Number(number) => out.push_str(&number.is_finite().then(|| number_text(*number))?),
        Content::String(text) => write_json_string(text, out),
        Content::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_json(item, out)?;
            }
            out.push(']');
        }
        Content::Map(_) => {
            out.push('{');
            for (index, (name, value)) in sorted_entries(delivered).into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_json_string(name, out);
                out.push(':');
                write_json(value, out)?;
            }
            out.push('}');
        }
    }
    Some(())
}

/// Writes a JSON string. Like Go, this also escapes characters that are unsafe in HTML.
fn write_json_string(text: &str, out: &mut String) {
    for character in serde_json::Value::from(text).to_string().chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_json;

    #[test]
    fn values_print_as_in_go() {
        for (value, printed, marshalled) in [
            ("1000000", "1e+06", "1000000"),
            ("1e21", "1e+21", "1e+21"),
            (
                r#"{"b": null, "a": [1, "<"]}"#,
                "map[a:[1 <] b:<nil>]",
                r#"{"a":[1,"\u003c"],"b":null}"#,
            ),
        ] {
            let value = parse_json(value).unwrap();
            let mut text = String::new();
            write_json(&DeliveredValue::from(&value), &mut text).unwrap();
            assert_eq!((print_scalar(&value).as_str(), text.as_str()), (printed, marshalled));
        }
    }
}
