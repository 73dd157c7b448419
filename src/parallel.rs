//! Spreads work over the cores, where there is enough of it to pay for the threads.

use rayon::prelude::*;
use std::ops::ControlFlow;

/// About what one core does while threads start, in references or files.
const MIN_PARALLEL_WEIGHT: usize = 2000;

/// Results keep the order of the items. `weight` is the work for one item.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    weight: usize,
    work: impl Fn(&T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() > 1 && items.len().saturating_mul(weight) >= MIN_PARALLEL_WEIGHT && has_threads()
    {
        items.par_iter().map(work).collect()
    } else {
        items.iter().map(work).collect()
    }
}

/// Runs both, side by side if `weight`, the work for each, is enough.
pub(crate) fn join<A: Send, B: Send>(
    weight: usize,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if weight >= MIN_PARALLEL_WEIGHT && has_threads() {
        rayon::join(one, other)
    } else {
        (one(), other())
    }
}

/// A share of the items for each side of a `join`. With too few for threads, the second has them all.
pub(crate) fn halves<T>(items: &[T]) -> (&[T], &[T]) {
    items.split_at(if items.len() >= MIN_PARALLEL_WEIGHT { items.len() / 2 } else { 0 })
}

/// Frees a value, on another core if `weight`, the work that went into it, is enough.
pub(crate) fn discard(weight: usize, value: impl Send + 'static) {
    if weight >= MIN_PARALLEL_WEIGHT && has_threads() {
        rayon::spawn(move || drop(value));
    }
}

/// Under a tight limit on processes or memory, no thread may start.
fn has_threads() -> bool {
    static STARTED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build_global().is_ok()
    });
    *STARTED || rayon::current_thread_index().is_some()
}

/// Hands the items to `consume` in order, until that breaks. With enough `weight`, they are
/// produced on another thread meanwhile.
pub(crate) fn pipeline<T: Send, I: Iterator<Item = T>, R>(
    produce: impl Fn() -> I + Sync,
    weight: usize,
    mut consume: impl FnMut(T) -> ControlFlow<R>,
) -> Option<R> {
    const BATCH_SIZE: usize = 1024;
    if weight < MIN_PARALLEL_WEIGHT {
        return produce().try_for_each(consume).break_value();
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = std::sync::mpsc::sync_channel::<Vec<T>>(8);
        let produce = &produce;
        let producer = std::thread::Builder::new().spawn_scoped(scope, move || {
            let mut items = produce();
            let batches = std::iter::repeat_with(|| {
                let mut batch = Vec::with_capacity(BATCH_SIZE);
                batch.extend(items.by_ref().take(BATCH_SIZE));
                batch
            });
            batches
                .take_while(|batch| !batch.is_empty())
                .try_for_each(|batch| sender.send(batch))
                .ok()
        });
        match producer {
            Ok(_) => receiver.into_iter().flatten().try_for_each(&mut consume).break_value(),
            Err(_) => produce().try_for_each(&mut consume).break_value(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_with_threads_or_without() {
        let items: Vec<usize> = (0..5000).collect();
        for weight in [0, MIN_PARALLEL_WEIGHT] {
            assert_eq!(map(&items, weight, |item| *item), items);
            let mut seen = Vec::new();
            let last = pipeline(
                || 0..,
                weight,
                |item| {
                    seen.push(item);
                    if item == 4999 { ControlFlow::Break(item) } else { ControlFlow::Continue(()) }
                },
            );
            assert_eq!((last, &seen), (Some(4999), &items));
        }
    }
}
