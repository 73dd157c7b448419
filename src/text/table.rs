//! A map from names to values that keeps their order.
//!
//! Nearly every map in a program has a handful of entries. A general ordered map spends most of
//! its time and memory on a hash table for each, so this one indexes only the large ones.

use super::{OrderedSet, Text};

const MOST_UNINDEXED: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Table<V> {
    entries: Vec<(Text, V)>,
    index: Option<Box<OrderedSet<Text>>>,
}

impl<V> Table<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), index: None }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.get_index_of(name),
            None => self.entries.iter().position(|(other, _)| other == name),
        }
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        self.entries.get(self.position(name)?).map(|(_, value)| value)
    }

    /// Returns the value that the name had before.
    pub fn insert(&mut self, name: Text, value: V) -> Option<V> {
        if let Some((_, old)) = self.position(&name).and_then(|at| self.entries.get_mut(at)) {
            return Some(std::mem::replace(old, value));
        }
        if self.entries.len() >= MOST_UNINDEXED {
            let names = self.entries.iter().map(|(name, _)| name.clone());
            self.index.get_or_insert_with(|| Box::new(names.collect())).insert(name.clone());
        }
        self.entries.push((name, value));
        None
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (Text, V)> {
        self.entries.iter()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> {
        self.entries.iter().map(|(_, value)| value)
    }
}

impl<V> FromIterator<(Text, V)> for Table<V> {
    fn from_iter<I: IntoIterator<Item = (Text, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut table = Self::with_capacity(entries.size_hint().0);
        for (name, value) in entries {
            table.insert(name, value);
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_tables_keep_order_and_replace_in_place() {
        for size in [3, MOST_UNINDEXED, MOST_UNINDEXED + 1, 100] {
            let mut table: Table<usize> = (0..size).map(|n| (n.to_string().into(), n)).collect();
            assert_eq!(table.insert("1".into(), 1), Some(1));
            assert!(table.values().copied().eq(0..size));
            assert!((0..size).all(|n| table.get(&n.to_string()) == Some(&n)));
            assert_eq!(table.get("none"), None);
        }
    }
}
