//! Writes values as YAML. Every string is quoted, so that its type is unambiguous.

use super::{Value, number_text};
use crate::text::{Text, shorten};
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EmitStyle {
    /// Keys are unquoted where that is safe.
    Yaml,
    /// Keys are quoted, so that a JSON file stays JSON.
    Json,
    /// JSON with no spaces.
    Compact,
}

/// True if every YAML parser accepts the character unescaped in a scalar.
pub(super) fn is_printable(letter: char) -> bool {
    !letter.is_control()
        && !matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Appends `text` escaped for a double-quoted string, using only escapes that JSON has too.
pub(super) fn escape(text: &str, out: &mut String) {
    for letter in text.chars() {
        match letter {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_printable(letter) => out.push(letter),
            _ => _ = write!(out, "\\u{:04x}", u32::from(letter)),
        }
    }
}

pub(crate) fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    escape(text, &mut out);
    out.push('"');
    out
}

/// Formats a mapping key, with quotes unless every parser would read it as the same string.
pub(super) fn key_text(text: &str, style: EmitStyle) -> String {
    const RESERVED_WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let name = text.strip_prefix("fn::").unwrap_or(text);
    let bare = style == EmitStyle::Yaml
        && name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'))
        && !RESERVED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name));
    if bare { text.to_owned() } else { quote(text) }
}

/// Formats a value on one line, in a form that is valid in both block and flow context.
pub(crate) fn to_flow_yaml(value: &Value, style: EmitStyle) -> String {
    let (comma, colon) = if style == EmitStyle::Compact { (",", ":") } else { (", ", ": ") };
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        // Without an exponent, some parsers read this as an integer that overflows.
        Value::Number(number) if number.abs() >= 9e18 && style != EmitStyle::Compact => {
            format!("{number:e}").replace('e', "e+")
        }
        Value::Number(number) => number_text(*number),
        Value::String(text) => quote(text),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(|item| to_flow_yaml(item, style)).collect();
            format!("[{}]", items.join(comma))
        }
        Value::Map(entries) => {
            let entry = |(name, value): (&Text, _)| {
                format!("{}{colon}{}", key_text(name, style), to_flow_yaml(value, style))
            };
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(comma))
        }
    }
}

/// Formats a value as a block-style document, with one line for each scalar.
pub(crate) fn to_block_yaml(value: &Value) -> String {
    let mut out = String::new();
    write_block(value, 0, &mut out);
    out
}

/// Appends the lines of `value`. The caller has already indented the first one.
fn write_block(value: &Value, indent: usize, out: &mut String) {
    let indent_by = |width: usize, out: &mut String| out.extend(std::iter::repeat_n(' ', width));
    match value {
        Value::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                indent_by(if index == 0 { 0 } else { indent }, out);
                out.push_str("- ");
                write_block(item, indent + 2, out);
            }
            return;
        }
        Value::Map(entries) if !entries.is_empty() => {
            for (index, (name, value)) in entries.iter().enumerate() {
                indent_by(if index == 0 { 0 } else { indent }, out);
                out.push_str(&key_text(name, EmitStyle::Yaml));
                if value.has_children() {
                    out.push_str(":\n");
                    indent_by(indent + 2, out);
                } else {
                    out.push_str(": ");
                }
                write_block(value, indent + 2, out);
            }
            return;
        }
        Value::Number(number) if number.is_nan() => out.push_str(".nan"),
        Value::Number(number) if number.is_infinite() => {
            out.push_str(&number.to_string().replace("inf", ".inf"))
        }
        _ => out.push_str(&to_flow_yaml(value, EmitStyle::Yaml)),
    }
    out.push('\n');
}

impl Value {
    fn has_children(&self) -> bool {
        matches!(self, Self::List(items) if !items.is_empty())
            || matches!(self, Self::Map(entries) if !entries.is_empty())
    }

    /// Formats the value for a message: on one line, and truncated if it is long.
    pub fn to_short_text(&self) -> String {
        match self {
            // Cut before quoting, since the string may be very long and the rest is never shown.
            Self::String(text) => shorten(&quote(&text.chars().take(100).collect::<String>())),
            _ => shorten(&to_flow_yaml(self, EmitStyle::Yaml)),
        }
    }

    /// Formats the value with its type, as in `the number 1.1`.
    pub fn describe(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            _ => format!("the {} {}", self.type_name(), self.to_short_text()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_unquoted_only_if_every_parser_reads_it_as_a_string() {
        let keys = ["name", "fn::select", "on", "8080", "a.b", ""]
            .map(|text| key_text(text, EmitStyle::Yaml));
        assert_eq!(keys, ["name", "fn::select", r#""on""#, r#""8080""#, r#""a.b""#, r#""""#]);
        assert_eq!(key_text("name", EmitStyle::Json), r#""name""#);
    }

    #[test]
    fn a_quoted_string_is_json_too() {
        let text = "a\"\\\n\t\u{1}\u{85}\u{2028}é😀";
        assert_eq!(serde_json::from_str::<String>(&quote(text)).unwrap(), text);
        assert!(quote(text).chars().all(is_printable));
    }

    #[test]
    fn a_block_has_one_line_for_each_scalar() {
        let item = Value::map([("a", Value::string("1")), ("b", Value::List([].into()))]);
        let list = Value::List([item, Value::Number(f64::NEG_INFINITY)].into());
        assert_eq!(
            to_block_yaml(&Value::map([("k", list)])),
            "k:\n  - a: \"1\"\n    b: []\n  - -.inf\n"
        );
    }
}
