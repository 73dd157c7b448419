//! Remembers what has been worked out, for any thread that asks again.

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
    /// `work` may ask for other keys. If two threads work out the same one, both get the first answer.
    pub fn get_or(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        if let Some(cached) = self.entries().get(key) {
            return cached.clone();
        }
        let value = compute();
        self.entries().entry(key.clone()).or_insert(value).clone()
    }

    /// Brings every answer up to date.
    pub fn update_all(&self, update: impl FnMut(&mut V)) {
        self.entries().values_mut().for_each(update);
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Like `OnceLock::get_or_init`, but holds no lock during `work`. A pool's thread that waits inside
/// `work` may pick up a job that asks for the same cell, and would then wait for itself.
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
        assert_eq!(memo.get_or(&"outer", || memo.get_or(&"inner", || 1) + 1), 2);
        assert_eq!([memo.get_or(&"inner", || 0), memo.get_or(&"outer", || 0)], [1, 2]);
    }
}
