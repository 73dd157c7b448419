//! Source text, places in it, and edits. Nothing here knows YAML or Pulumi.

mod edit;
mod source;
mod wording;

pub(crate) use edit::{Edit, Span, splice};
pub(crate) use source::{Location, Source};
pub(crate) use wording::{count, list, shorten, uri_path};

pub(crate) type Text = compact_str::CompactString;
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
