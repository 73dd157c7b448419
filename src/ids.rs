//! Typed indices, and the append-only lists that issue them.
//!
//! An id is created only by pushing to its list, and a list never shrinks. So an id is always a
//! valid index into that list, and into any table derived from it with `map`.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// An index into an `IdList<K, _>`. The marker type `K` keeps ids of different lists apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id<K>(usize, PhantomData<K>);

/// A range of consecutive ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IdRange<K> {
    start: usize,
    end: usize,
    kind: PhantomData<K>,
}

impl<K> IdRange<K> {
    pub const NONE: Self = Self { start: 0, end: 0, kind: PhantomData };

    pub fn iter(self) -> impl Iterator<Item = Id<K>> {
        (self.start..self.end).map(|index| Id(index, PhantomData))
    }

    pub fn first(self) -> Option<Id<K>> {
        self.iter().next()
    }

    pub fn contains(self, id: Id<K>) -> bool {
        (self.start..self.end).contains(&id.0)
    }
}

#[derive(Clone)]
pub(crate) struct IdList<K, T>(Vec<T>, PhantomData<K>);

impl<K, T> Default for IdList<K, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<K, T> IdList<K, T> {
    pub fn push(&mut self, item: T) -> Id<K> {
        self.push_with_id(|_| item)
    }

    /// Pushes an item that needs to know its own id.
    pub fn push_with_id(&mut self, make: impl FnOnce(Id<K>) -> T) -> Id<K> {
        let index = self.0.len();
        self.0.push(make(Id(index, PhantomData)));
        Id(index, PhantomData)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> IdRange<K> {
        IdRange { end: self.len(), ..IdRange::NONE }
    }

    /// Returns the ids pushed since `all` returned `earlier`.
    pub fn added_since(&self, earlier: IdRange<K>) -> IdRange<K> {
        IdRange { start: earlier.end, ..self.all() }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub fn with_ids(&self) -> impl Iterator<Item = (Id<K>, &T)> {
        self.all().iter().zip(&self.0)
    }

    /// Returns the items just before and just after `id`.
    pub fn neighbours(&self, id: Id<K>) -> [Option<&T>; 2] {
        [id.0.checked_sub(1).and_then(|index| self.0.get(index)), self.0.get(id.0 + 1)]
    }

    /// Builds a table with one entry per item, indexed by the same ids.
    pub fn map<'l, U>(&'l self, entry: impl FnMut(&'l T) -> U) -> IdList<K, U> {
        IdList(self.0.iter().map(entry).collect(), PhantomData)
    }
}

impl<'l, K, T> IntoIterator for &'l IdList<K, T> {
    type Item = &'l T;
    type IntoIter = std::slice::Iter<'l, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, T> Index<Id<K>> for IdList<K, T> {
    type Output = T;

    fn index(&self, id: Id<K>) -> &T {
        &self.0[id.0]
    }
}

impl<K, T> IndexMut<Id<K>> for IdList<K, T> {
    fn index_mut(&mut self, id: Id<K>) -> &mut T {
        &mut self.0[id.0]
    }
}

impl<K, T> Index<IdRange<K>> for IdList<K, T> {
    type Output = [T];

    fn index(&self, ids: IdRange<K>) -> &[T] {
        &self.0[ids.start..ids.end]
    }
}

/// Declares a marker type for a list, and an alias for its ids: `id_kind!(Words, WordId)`.
macro_rules! id_kind {
    ($kind:ident, $id:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum $kind {}
        pub(crate) type $id = $crate::ids::Id<$kind>;
    };
}
pub(crate) use id_kind;

#[cfg(test)]
mod tests {
    use super::*;

    id_kind!(Words, WordId);

    #[test]
    fn an_id_finds_its_item_in_the_list_and_in_a_table_made_from_it() {
        let mut words = IdList::<Words, &str>::default();
        let first: WordId = words.push("one");
        let earlier = words.all();
        let second = words.push("three");
        assert_eq!((words[first], words.map(|word| word.len())[second]), ("one", 5));
        assert_eq!(words[words.added_since(earlier)], ["three"]);
        assert!(earlier.contains(first) && !earlier.contains(second));
    }
}
