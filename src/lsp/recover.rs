//! Keeps the server alive through a bug in one piece of work.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Does the work, and gives `None` if it panics. The panic's message goes to stderr, which editors log.
///
/// The server's state cannot be left half changed in a way that matters: it holds only the text of
/// open files and an index that is stored once it is whole, and every answer is computed anew.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn catches_a_panic_even_from_a_worker_thread() {
        let numbers = Vec::from_iter(0..64);
        let divided = |by: i32| {
            catch_panic(|| crate::parallel::map(&numbers, usize::MAX / 64, |number| number / by))
        };
        assert_eq!(divided(0), None);
        assert_eq!(divided(1).as_ref(), Some(&numbers));
    }

    /// With `panic = "abort"`, nothing could be caught in a release build.
    #[test]
    fn no_profile_aborts_on_a_panic() {
        assert!(!include_str!("../../Cargo.toml").contains("\"abort\""));
    }
}
