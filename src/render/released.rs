//! Generated files of the first release, whose guard checked only the stack.

use super::guard::PREFIX;
use super::{Destination, for_scope};
use crate::bind::EMPTY;
use crate::config::{Scope, Stamp, literal};
use crate::program::{Part, Program, parts};
use crate::text::{OrderedMap, Source, Text};
use crate::yaml::{Value, load};

/// Whether such a file holds the same program as `render` would write now, apart from the guard
/// and the side on which empty text stands.
pub(crate) fn is_same_program<'a>(
    program: &'a Program<'a>,
    scope: &Scope,
    generated: &Source,
) -> bool {
    let old = load(&generated.text, false).ok().map(|it| literal(&it.root));
    let Some(Value::Map(mut old)) =
        old.filter(|_| Stamp::read(&generated.text) == Stamp::Intact(scope.clone()))
    else {
        return false;
    };
    let had_guard = remove_guard(&mut old);
    let mut old = Value::Map(old);
    let was_reordered = put_empty_text_first(&mut old);
    (had_guard || was_reordered)
        && for_scope(program, scope, Destination::Printed).output.is_some_and(|new| {
            let mut new = literal(new.root());
            put_empty_text_first(&mut new);
            new == old
        })
}

/// That release wrote `${db.port}${emptyText}` for what is now `${emptyText}${db.port}`.
/// Says whether the program had such a text.
fn put_empty_text_first(program: &mut Value) -> bool {
    let Value::Map(root) = &*program else { return false };
    let Some(Value::Map(variables)) = root.get("variables") else { return false };
    let empties: Vec<String> = variables
        .iter()
        .filter(|(name, value)| name.starts_with(EMPTY) && **value == Value::string(""))
        .map(|(name, _)| format!("${{{name}}}"))
        .collect();
    move_to_front(program, &empties)
}

/// Moves one of the references `empties` before the lone reference that it follows.
fn move_to_front(value: &mut Value, empties: &[String]) -> bool {
    let move_inside = |was_moved: bool, it: &mut Value| move_to_front(it, empties) || was_moved;
    match value {
        Value::String(text) => {
            let swapped = empties.iter().find_map(|empty| {
                let other = text.strip_suffix(empty.as_str()).filter(|it| is_one_reference(it))?;
                Some(Text::from(format!("{empty}{other}")))
            });
            swapped.map(|swapped| *text = swapped).is_some()
        }
        Value::List(items) => items.iter_mut().fold(false, move_inside),
        Value::Map(entries) => entries.values_mut().fold(false, move_inside),
        _ => false,
    }
}

fn is_one_reference(text: &str) -> bool {
    matches!(parts(text).next(), Some((span, Part::Reference(_))) if span.of(text) == text)
}

type Map = OrderedMap<Text, Value>;

/// Removes entries from `parent`'s map `name`, and that map if nothing is left in it.
fn remove_under(parent: &mut Map, name: &str, is_removed: fn(&str, &Value) -> bool) -> bool {
    let Some(Value::Map(entries)) = parent.get_mut(name) else { return false };
    let before = entries.len();
    entries.retain(|name, value| !is_removed(name, value));
    let was_changed = entries.len() < before;
    if was_changed && entries.is_empty() {
        parent.shift_remove(name);
    }
    was_changed
}

fn remove_guard(root: &mut Map) -> bool {
    if let Some(Value::Map(resources)) = root.get_mut("resources") {
        for resource in resources.values_mut() {
            if let Value::Map(resource) = resource {
                remove_under(
                    resource,
                    "options",
                    |_, value| matches!(value, Value::String(text) if text.contains(PREFIX)),
                );
            }
        }
    }
    remove_under(root, "variables", |name, _| name.starts_with(PREFIX) && !name.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_empty_text_changes_sides() {
        let program = |text: &str| {
            let variables = [("emptyText", ""), ("emptyText2", ""), ("emptyTextual", "x")];
            Value::map([
                ("variables", Value::map(variables.map(|(name, it)| (name, Value::string(it))))),
                ("outputs", Value::List(vec![Value::string(text); 2])),
            ])
        };
        for (text, moved) in [
            ("${db.port}${emptyText}", "${emptyText}${db.port}"),
            ("${db.port}${emptyText2}", "${emptyText2}${db.port}"),
            ("${emptyText}${db.port}", "${emptyText}${db.port}"),
            ("${db.port}${emptyTextual}", "${db.port}${emptyTextual}"),
            ("a${db.port}${emptyText}", "a${db.port}${emptyText}"),
            ("${db.port}$${emptyText}", "${db.port}$${emptyText}"),
        ] {
            let mut reordered = program(text);
            assert_eq!(put_empty_text_first(&mut reordered), text != moved, "{text}");
            assert_eq!(reordered, program(moved));
        }
    }
}
