//! Formats the YAML that a help text tells the user to add.

use super::{Value, to_block_yaml};

/// Returns `value` as lines of YAML, to be appended to a sentence that ends in a colon.
///
/// Names are quoted where YAML needs it. Each null is written as `leaf`, without quotes, which
/// allows a word such as `VALUE` for the user to fill in.
pub(crate) fn yaml_snippet(value: &Value, leaf: &str) -> String {
    let new_line = |line: &str| match line.strip_suffix("null") {
        Some(start) => format!("\n{start}{leaf}"),
        None => format!("\n{line}"),
    };
    to_block_yaml(value).lines().map(new_line).collect()
}

/// Wraps `value` in one map for each name, outermost first: `a`, `b` gives `{a: {b: value}}`.
pub(crate) fn nest_under(names: &[&str], value: Value) -> Value {
    names.iter().rfold(value, |inner, name| Value::map([(*name, inner)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_quoted_where_needed_and_the_leaf_is_not() {
        let value = nest_under(&["config", "aws:region", "null"], Value::Null);
        assert_eq!(
            yaml_snippet(&value, "VALUE"),
            "\nconfig:\n  \"aws:region\":\n    \"null\": VALUE"
        );
    }
}
