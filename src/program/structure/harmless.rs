//! Tells an unknown field that does no harm, such as a note, from a setting that is lost.

use crate::config::literal_value;
use crate::grammar::{DECLARATION, INVOKE_OPTIONS, OPTIONS, RESOURCE, Record, TIMEOUTS};
use crate::yaml::{Entry, Node, Value};

/// Names for text that is written for people.
const NOTES: [&str; 8] =
    ["comment", "comments", "description", "doc", "docs", "note", "notes", "todo"];

/// True if the deployment is as intended although Pulumi ignores `entry`, an unknown field of
/// `node` that is neither a typo nor misplaced.
pub(super) fn is_harmless(record: &Record, node: &Node, entry: &Entry) -> bool {
    let name = entry.key_text().to_ascii_lowercase();
    let (value, is) = (&entry.value, |other: &Record| std::ptr::eq(record, other));
    if is(&RESOURCE) {
        name == "condition" && literal_value(value) == Value::Bool(true)
    } else if NOTES.contains(&name.as_str()) || name.starts_with("x-") || name.starts_with('_') {
        // `description` is also a common name of an argument.
        name != "description" || record.catch_all.is_none_or(|field| node.field(field).is_some())
    } else if is(&DECLARATION) {
        !states_secrecy_or_default(&name, node, value)
            && value.field("type").or(value.field("default")).is_none()
    } else if is(&INVOKE_OPTIONS) {
        // A call has no state to protect, replace or import.
        name == "async" || OPTIONS.field(&name).is_some() && name != "additionalsecretoutputs"
    } else if is(&TIMEOUTS) {
        value.text().is_some_and(|text| !text.starts_with(|first| matches!(first, '0'..='9' | '$')))
    } else {
        // A reference or a `type` shows that this was meant as a part of the program.
        let is_program = |node: &Node| {
            node.text().is_some_and(|text| text.contains("${")) || node.get("type").is_some()
        };
        record.has_harmless_extras && !value.any_node(&is_program)
    }
}

/// True if the field is another tool's word for a `secret` or `default` that `declaration` lacks.
fn states_secrecy_or_default(name: &str, declaration: &Node, value: &Node) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let lacks = |field| declaration.field(field).is_none();
    has_any(&["secret", "secure", "sensitive", "encrypt", "noecho"])
        && lacks("secret")
        && literal_value(value) != Value::Bool(false)
        || has_any(&["default", "fallback"]) && lacks("default")
}
