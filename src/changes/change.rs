//! One change between two snapshots, and what it makes Pulumi do.

use crate::config::{Step, path_text};
use crate::text::{OrderedMap, Text};
use crate::yaml::{EmitStyle, Value, to_flow_yaml};
use foldhash::HashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Change {
    /// The path in the snapshot, which continues into JSON text. A removed list item has its old
    /// index, and any other item its new one.
    pub path: Vec<Step>,
    /// The old and the new value. A side that has nothing there is `None`.
    pub values: [Option<Value>; 2],
    /// The lines that differ, if the values are multi-line strings.
    pub hunks: Vec<Hunk>,
    /// True if the old value is left out, because it may be a secret now.
    pub hides_old: bool,
    pub effect: Option<Effect>,
    /// The resources and outputs that read the changed function call or file.
    pub readers: Vec<String>,
}

/// Adjacent lines of a string that were replaced by others. Either list may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hunk {
    /// The number of the first line, in the new string.
    pub line: usize,
    pub lines: [Vec<String>; 2],
    /// True if the strings are base64, and these are lines of the text that they encode.
    pub is_decoded: bool,
}

/// What a change means, where its values do not show that.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    /// No resource has this one's URN any more, or an alias for it.
    Deleted(Deletion, Option<Successor>),
    Unprotected {
        /// True if the resource had the option from its parent.
        was_inherited: bool,
        /// False if the old or the new value of the option is unknown.
        is_certain: bool,
    },
    /// The resource has another key or URN, and Pulumi still recognises it.
    Kept {
        old_key: Option<Text>,
        by_alias: bool,
    },
    ProjectRenamed,
    Created,
    /// Two JSON texts differ, and spell the same data.
    Reformatted,
}

/// What Pulumi does with a resource that has left the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Deletion {
    Deletes,
    /// It has `protect`. Old releases do not pass that on from a parent, and delete the resource.
    Refuses {
        is_inherited: bool,
    },
    /// The value of its `protect` is unknown.
    MayRefuse,
    /// It has `retainOnDelete`, which old releases do not pass on either.
    Retains {
        is_inherited: bool,
    },
    /// It has `get`, so Pulumi never managed it.
    Forgets,
}

/// The new resource that seems to take the place of a deleted one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Successor {
    OtherKey(Text),
    /// It has the same key, and this part of its URN differs.
    SameKey(IdentityPart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IdentityPart {
    Type,
    Name,
    Parent,
}

impl Change {
    pub(super) fn with_effect(path: Vec<Step>, effect: Effect) -> Self {
        Self { path, effect: Some(effect), ..Self::default() }
    }

    /// Orders changes so that those which can lose data come first.
    fn priority(&self) -> u8 {
        match self.effect {
            Some(Effect::ProjectRenamed | Effect::Deleted(..)) => 0,
            Some(Effect::Unprotected { .. }) => 1,
            Some(Effect::Kept { .. }) => 2,
            _ if is_part_of_urn(&self.path) => 3,
            _ => 4,
        }
    }
}

fn is_part_of_urn(path: &[Step]) -> bool {
    let [Step::Field(section), _, rest @ ..] = path else { return false };
    section == "resources" && matches!(&*path_text(rest), "type" | "name" | "options.parent")
}

/// Lists each change once, with the stacks that have it. Deletions and lost protection come first,
/// and changes at one path stay together.
pub(crate) fn merge_stacks<'c>(
    stacks: impl IntoIterator<Item = (&'c str, &'c [Change])>,
) -> Vec<(&'c Change, Vec<&'c str>)> {
    let mut merged = OrderedMap::default();
    for (stack, changes) in stacks {
        // One stack can have equal changes, as when two equal items are removed from a list.
        let mut repeats: HashMap<_, usize> = HashMap::default();
        for change in changes {
            let Change { path, values, hunks, hides_old, effect, readers } = change;
            let values = values
                .each_ref()
                .map(|value| value.as_ref().map(|it| to_flow_yaml(it, EmitStyle::Compact)));
            let content = (path, values, hunks, hides_old, effect, readers);
            let repeat = repeats.entry(content.clone()).or_default();
            *repeat += 1;
            merged.entry((content, *repeat)).or_insert((change, Vec::new())).1.push(stack);
        }
    }
    let mut merged = Vec::from_iter(merged.into_values());
    let mut first_at_path = HashMap::default();
    for (index, (change, _)) in merged.iter().enumerate() {
        first_at_path.entry(&change.path).or_insert(index);
    }
    merged.sort_by_cached_key(|(change, _)| {
        (change.priority(), first_at_path.get(&change.path).copied())
    });
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_changes_are_merged_and_a_deletion_comes_first() {
        let path = |name: &str| vec![Step::Field(name.into())];
        let set = |name, number| Change {
            path: path(name),
            values: [None, Some(Value::Number(number))],
            ..Change::default()
        };
        let deleted = Change::with_effect(path("c"), Effect::Deleted(Deletion::Deletes, None));
        let (dev, prod) = ([set("a", 1.0), set("b", 1.0)], [set("a", 2.0), set("b", 1.0), deleted]);
        let merged = merge_stacks([("dev", &dev[..]), ("prod", &prod[..])]);
        let lines = merged
            .iter()
            .map(|(change, stacks)| format!("{} {}", path_text(&change.path), stacks.join(" ")));
        assert_eq!(Vec::from_iter(lines), ["c prod", "a dev", "a prod", "b dev prod"]);
    }
}
