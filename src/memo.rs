//! Thread-safe caches that hold no lock while a value is computed.

use foldhash::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// Returns the cached value for `key`, computing it if needed. `compute` may query other keys.
    /// If two threads compute the same key, both get the value that was stored first.
    pub fn get_or_compute(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        if let Some(cached) = self.get(key) {
            return cached;
        }
        let value = compute();
        self.entries().entry(key.clone()).or_insert(value).clone()
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries().get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) {
        self.entries().insert(key, value);
    }

    /// Applies `update` to every cached value.
    pub fn update_all(&self, update: impl FnMut(&mut V)) {
        self.entries().values_mut().for_each(update);
    }

    pub fn clear(&self) {
        self.entries().clear();
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Like `OnceLock::get_or_init`, but holds no lock during `compute`. A pool thread that waits
/// inside `compute` may pick up a job that needs the same cell, which would otherwise deadlock.
pub(crate) fn get_or_compute<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_value_is_cached_and_computing_it_may_query_another_key() {
        let memo = Memo::default();
        assert_eq!(memo.get_or_compute(&"outer", || memo.get_or_compute(&"inner", || 1) + 1), 2);
        assert_eq!(
            [memo.get_or_compute(&"inner", || 0), memo.get_or_compute(&"outer", || 0)],
            [1, 2]
        );
    }
}
