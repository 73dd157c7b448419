//! Source text, places in it, and edits. Nothing here knows YAML or Pulumi.

mod edit;
mod help;
mod source;
mod table;
mod wording;

pub(crate) use edit::{Edit, Span, splice};
pub(crate) use help::{Command, Help, help};
pub(crate) use source::{Location, Source};
pub(crate) use table::{Named, Table};
pub(crate) use wording::{
    count, digest, is_typo_of, list, nearest, on_stacks, shell_word, shorten, typos_between,
    uri_path,
};

/// A string whose copies share their bytes.
pub(crate) type Text = smol_str::SmolStr;
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
pub(crate) type OrderedSet<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;
