//! Source text, locations, edits and helpers for messages. Nothing here depends on YAML or Pulumi.

mod edit;
mod help;
mod source;
mod table;
mod typos;
mod wording;

pub(crate) use edit::{Edit, Span, splice};
pub(crate) use help::{Command, Help, help};
pub(crate) use source::{Location, Source};
pub(crate) use table::{Named, Table};
pub(crate) use typos::{
    best_guess, closest_name, is_typo_of, letters_of, other_number, split_words,
};
pub(crate) use wording::{
    escape_uri_path, join_names, on_stacks, pluralize, shell_quote, short_sha1, shorten,
};

/// An immutable string that is cheap to clone.
pub(crate) type Text = smol_str::SmolStr;
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
pub(crate) type OrderedSet<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;

/// Groups items by a key. The groups, and the items in each, keep the order of `items`.
pub(crate) fn group_by<K: std::hash::Hash + Eq, T>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> OrderedMap<K, Vec<T>> {
    let mut groups = OrderedMap::<K, Vec<T>>::default();
    items.into_iter().for_each(|item| groups.entry(key_of(&item)).or_default().push(item));
    groups
}
