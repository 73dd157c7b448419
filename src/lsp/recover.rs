//! Keeps the server running when a handler panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, and returns `None` if it panics. The panic message goes to stderr, which editors
/// log.
///
/// A panic cannot corrupt the server's state. That state is only the text of the open files, and
/// results that are stored once complete.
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
