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
    pub fn get_or(&self, key: &K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.known().get(key) {
            return known.clone();
        }
        let answer = work();
        self.known().entry(key.clone()).or_insert(answer).clone()
    }

    /// Brings every answer up to date.
    pub fn revise(&self, revise: impl FnMut(&mut V)) {
        self.known().values_mut().for_each(revise);
    }

    fn known(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Like `OnceLock::get_or_init`, but holds no lock during `work`. A pool's thread that waits inside
/// `work` may pick up a job that asks for the same cell, and would then wait for itself.
pub(crate) fn get_or_compute<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let answer = work();
        cell.get_or_init(|| answer)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_answer_stays_and_work_may_ask_for_another_key() {
        let memo = Memo::default();
        assert_eq!(memo.get_or(&"outer", || memo.get_or(&"inner", || 1) + 1), 2);
        assert_eq!([memo.get_or(&"inner", || 0), memo.get_or(&"outer", || 0)], [1, 2]);
    }
}
