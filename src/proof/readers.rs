//! Finds the other projects that an edit may affect, because they read an edited file.

use crate::config::{File, Files, Layout, literal_value};
use crate::yaml::Node;
use foldhash::HashSet;

/// Returns the files of each other project that the edit may affect, before and after the edit.
pub(crate) fn affected_readers<'f>(
    original: &'f Files,
    edited: &'f Files,
) -> impl Iterator<Item = (Files, Files)> + 'f {
    let name = Layout::read(&original.project).name;
    let (prefix, repository) = (format!("{name}:"), &original.repository);
    let (mut others, mut seen) = (Vec::new(), HashSet::default());
    for (old, new) in original.changed_files(edited) {
        let path = old.source.real_path();
        // Many projects may share one stack file. Skip those that cannot read the edited keys, or
        // each project would be proven again for every other project's edit.
        if changes_only_keys_with(&prefix, old, new) {
            others.extend(repository.other_readers_of_namespace(path, name));
        } else {
            others.extend(repository.other_readers_of_file(path));
        }
    }
    others.retain(|other| seen.insert(other.files.project.source.path.clone()));
    others.into_iter().map(|other| {
        let old = other.files.with_shared_files_from(original);
        let new = old.with_shared_files_from(edited);
        (old, new)
    })
}

/// True if this is a stack file, and the edit changes only config keys that start with `prefix`,
/// such as `shop:size` for the prefix `shop:`.
fn changes_only_keys_with(prefix: &str, old: &File, new: &File) -> bool {
    fn other_keys<'f>(prefix: &str, file: &'f File) -> Vec<(&'f str, &'f str)> {
        let entries = file.root().get("config").into_iter().flat_map(Node::entries);
        let others = entries.filter(|(name, _)| !name.starts_with(prefix));
        others.map(|(name, entry)| (name, entry.value.span.slice(&file.source.text))).collect()
    }
    let other_fields = |file: &File| {
        let fields = file.root().entries().filter(|(name, _)| *name != "config");
        Vec::from_iter(fields.map(|(name, entry)| (name.to_owned(), literal_value(&entry.value))))
    };
    // With a YAML alias or an inline environment, editing one key could change another key too.
    old.stack_name().is_some()
        && old.document.first_alias.is_none()
        && old.root().get("environment").is_none()
        && other_keys(prefix, old) == other_keys(prefix, new)
        && other_fields(old) == other_fields(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_to_prefixed_keys_stays_within_its_project() {
        let stack = |config: &str| Files::sample("", config).stacks.remove(0);
        let old = stack("'app:a': 1.10, b: 1.10");
        assert!(changes_only_keys_with("app:", &old, &stack("'app:a': '1.10', b: 1.10")));
        assert!(!changes_only_keys_with("app:", &old, &stack("'app:a': 1.10, b: '1.10'")));
    }
}
