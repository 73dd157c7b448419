//! Finds and renames the resources and function calls that a snapshot's markers refer to.

use crate::config::{Step, path_text};
use crate::text::Text;
use crate::yaml::Value;
use foldhash::HashMap;
use std::ops::Range;

/// Returns the first name of each `${...}` in `text`, with the range that spells it: `db` for
/// `${db.address}`, and `a.b` for `${["a.b"].id}`. A literal `$` is doubled, and starts nothing.
pub(super) fn referenced_names(text: &str) -> Vec<(&str, Range<usize>)> {
    let (mut names, mut escape_end) = (Vec::new(), 0);
    for (at, _) in text.match_indices('$') {
        let rest = text.get(at + 1..).unwrap_or_default();
        if at < escape_end {
            continue;
        } else if rest.starts_with('$') {
            escape_end = at + 2;
        } else if let Some(quoted) = rest.strip_prefix("{[\"") {
            let name = quoted.split(['"', '$']).next().unwrap_or_default();
            names.push((name, at + 2..at + 2 + name.len() + r#"[""]"#.len()));
        } else if let Some(plain) = rest.strip_prefix('{') {
            let name = plain.split(['.', '[', '}', '$']).next().unwrap_or_default();
            names.push((name, at + 2..at + 2 + name.len()));
        }
    }
    names
}

/// Returns `value` with each reference to a key of `renames` pointed at its new name.
pub(super) fn rename_references(value: &Value, renames: &HashMap<Text, Text>) -> Value {
    match value {
        _ if renames.is_empty() => value.clone(),
        Value::String(text) => Value::String(rename_in_text(text, renames)),
        Value::List(items) => {
            Value::List(items.iter().map(|item| rename_references(item, renames)).collect())
        }
        Value::Map(entries) => Value::map(entries.iter().map(|(name, value)| {
            (rename_in_text(name, renames), rename_references(value, renames))
        })),
        scalar => scalar.clone(),
    }
}

fn rename_in_text(text: &Text, renames: &HashMap<Text, Text>) -> Text {
    let (mut renamed, mut copied) = (String::new(), 0);
    for (name, range) in referenced_names(text) {
        if let (Some(new), Some(before)) = (renames.get(name), text.get(copied..range.start)) {
            renamed += before;
            renamed += &path_text(&[Step::Field(new.clone())]);
            copied = range.end;
        }
    }
    if copied == 0 {
        text.clone()
    } else {
        (renamed + text.get(copied..).unwrap_or_default()).into()
    }
}

/// Calls `visit` with each string in `value`, including the keys of maps.
pub(super) fn visit_strings<'v>(value: &'v Value, visit: &mut impl FnMut(&'v str)) {
    match value {
        Value::String(text) => visit(text),
        Value::List(items) => items.iter().for_each(|item| visit_strings(item, visit)),
        Value::Map(entries) => entries.iter().for_each(|(name, value)| {
            visit(name);
            visit_strings(value, visit);
        }),
        _ => {}
    }
}

/// Returns the entries of a section, such as `resources`. A missing section has none.
pub(super) fn entries_of<'v>(
    snapshot: &'v Value,
    section: &str,
) -> impl Iterator<Item = (&'v Text, &'v Value)> + use<'v> {
    let entries = match snapshot.get(section) {
        Some(Value::Map(entries)) => Some(entries.iter()),
        _ => None,
    };
    entries.into_iter().flatten()
}

/// Replaces a section's entries, if the snapshot has that section.
pub(super) fn set_entries(snapshot: &mut Value, section: &str, entries: Vec<(Text, Value)>) {
    if let Value::Map(sections) = snapshot
        && let Some(section @ Value::Map(_)) = sections.get_mut(section)
    {
        *section = Value::map(entries);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_in_markers_are_renamed() {
        let renames = HashMap::from_iter([("db".into(), "a.b".into()), ("x.y".into(), "z".into())]);
        let text = r#"db ${db.id} $${db} $$${db} ${dbs} ${["x.y"].id} ${"#;
        assert_eq!(
            rename_in_text(&text.into(), &renames),
            r#"db ${["a.b"].id} $${db} $$${["a.b"]} ${dbs} ${z.id} ${"#
        );
    }
}
