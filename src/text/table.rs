//! An insertion-ordered map from names to entries, optimised for small sizes.
//!
//! Nearly every map in a program has a handful of entries. A general ordered map spends most of its
//! time and memory on a hash table for each, so this one builds an index only when it is large.

use super::{OrderedSet, Text};
use std::sync::OnceLock;

const MAX_UNINDEXED: usize = 12;

/// An entry that contains its own key.
pub(crate) trait Named {
    fn name(&self) -> &Text;
}

impl<V> Named for (Text, V) {
    fn name(&self) -> &Text {
        &self.0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table<E> {
    entries: Vec<E>,
    index: Option<Box<Index>>,
}

#[derive(Clone, Debug)]
struct Index {
    names: OrderedSet<Text>,
    /// The position of the first entry with each name in lower case. It is built on first use.
    by_lowercase: OnceLock<foldhash::HashMap<String, usize>>,
}

/// The most entries that a search which ignores case compares one by one.
const MAX_SCANNED: usize = 32;

impl<E: Named> Table<E> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), index: None }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.names.get_index_of(name),
            None => self.entries.iter().position(|entry| entry.name() == name),
        }
    }

    pub fn get(&self, name: &str) -> Option<&E> {
        self.entries.get(self.position(name)?)
    }

    /// Returns the first entry whose name differs from `name` at most in ASCII case.
    pub fn get_ignoring_case(&self, name: &str) -> Option<&E> {
        let Some(index) = self.index.as_ref().filter(|_| self.len() > MAX_SCANNED) else {
            return self.iter().find(|entry| entry.name().eq_ignore_ascii_case(name));
        };
        let positions = index.by_lowercase.get_or_init(|| {
            let names = index.names.iter().enumerate().rev();
            names.map(|(at, name)| (name.to_ascii_lowercase(), at)).collect()
        });
        self.entries.get(*positions.get(&name.to_ascii_lowercase())?)
    }

    /// Adds an entry. If one with the same name exists, replaces it in place and returns it.
    pub fn insert(&mut self, entry: E) -> Option<E> {
        if let Some(old) = self.position(entry.name()).and_then(|at| self.entries.get_mut(at)) {
            return Some(std::mem::replace(old, entry));
        }
        if self.entries.len() >= MAX_UNINDEXED {
            let (entries, capacity) = (&self.entries, self.entries.capacity());
            let index = self.index.get_or_insert_with(|| {
                let mut names = OrderedSet::with_capacity_and_hasher(capacity, Default::default());
                names.extend(entries.iter().map(|entry| entry.name().clone()));
                Box::new(Index { names, by_lowercase: OnceLock::new() })
            });
            index.names.insert(entry.name().clone());
            index.by_lowercase.take();
        }
        self.entries.push(entry);
        None
    }

    pub fn iter(&self) -> std::slice::Iter<'_, E> {
        self.entries.iter()
    }
}

impl<E: Named> FromIterator<E> for Table<E> {
    fn from_iter<I: IntoIterator<Item = E>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut table = Self::with_capacity(entries.size_hint().0);
        entries.for_each(|entry| _ = table.insert(entry));
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_tables_keep_order_and_replace_in_place() {
        for size in [3, MAX_UNINDEXED, MAX_UNINDEXED + 1, 100] {
            let entry = |number: usize| (Text::from(number.to_string()), number);
            let mut table: Table<_> = (0..size).map(entry).collect();
            assert_eq!(table.insert(entry(1)), Some(entry(1)));
            assert!(table.iter().cloned().eq((0..size).map(entry)));
            assert!((0..size).all(|n| table.get(&n.to_string()) == Some(&entry(n))));
            assert_eq!(table.get("none"), None);
        }
    }

    #[test]
    fn ignoring_case_finds_the_first_match_also_after_an_insertion() {
        for size in [0, MAX_SCANNED, 100] {
            let mut table: Table<_> = (0..size).map(|n| (Text::from(n.to_string()), n)).collect();
            assert_eq!(table.get_ignoring_case("type"), None);
            table.insert(("Type".into(), 1));
            table.insert(("type".into(), 2));
            assert_eq!(table.get_ignoring_case("TYPE"), Some(&("Type".into(), 1)));
        }
    }
}
