//! Generated files of the first release, whose guard checked only the stack.

use super::guard::PREFIX;
use super::{Destination, for_scope};
use crate::bind::EMPTY;
use crate::config::{Scope, Stamp, literal};
use crate::program::Program;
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
    let old = Value::Map(old);
    let reordered = empty_text_first(old.clone());
    (had_guard || reordered != old)
        && for_scope(program, scope, Destination::Printed)
            .output
            .is_some_and(|new| empty_text_first(literal(new.root())) == reordered)
}

/// That release wrote `${db.port}${emptyText}` for what is now `${emptyText}${db.port}`.
fn empty_text_first(value: Value) -> Value {
    match value {
        Value::String(text) => match text.rsplit_once("${").filter(|it| it.1.starts_with(EMPTY)) {
            Some((before, empty)) => Value::string(format!("${{{empty}{before}")),
            None => Value::String(text),
        },
        Value::List(items) => Value::List(items.into_iter().map(empty_text_first).collect()),
        Value::Map(entries) => {
            Value::map(entries.into_iter().map(|(name, it)| (name, empty_text_first(it))))
        }
        other => other,
    }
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
        for (text, moved) in [
            ("${db.port}${emptyText}", "${emptyText}${db.port}"),
            ("${emptyText2}${db.port}", "${emptyText2}${db.port}"),
            ("${db.host}${db.port}", "${db.host}${db.port}"),
        ] {
            let nested = |text: &str| Value::map([("a", Value::List(vec![Value::string(text)]))]);
            assert_eq!(empty_text_first(nested(text)), nested(moved));
        }
    }
}
