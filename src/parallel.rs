//! Runs work in parallel, but only when there is enough of it to pay for starting threads.
//!
//! Callers estimate the work as a `weight`. One unit is about the cost of tracing one reference.

use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// Roughly the work that one core does in the time that threads take to start.
const MIN_PARALLEL_WEIGHT: usize = 2000;
/// The same for waking a thread that is already running.
const MIN_WEIGHT_ONCE_STARTED: usize = 200;

static HAS_STARTED: OnceLock<bool> = OnceLock::new();

/// Maps `work` over the items, keeping their order. `weight` is the cost of one item.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    weight: usize,
    work: impl Fn(&T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() > 1 && is_worth_threads(items.len().saturating_mul(weight)) {
        items.par_iter().map(work).collect()
    } else {
        items.iter().map(work).collect()
    }
}

/// Runs both closures, in parallel if `weight`, the cost of each, is large enough.
pub(crate) fn join<A: Send, B: Send>(
    weight: usize,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_worth_threads(weight) { rayon::join(one, other) } else { (one(), other()) }
}

/// Splits the items between the two sides of a `join`. If there are too few to be worth a thread,
/// the first part is empty.
pub(crate) fn split_for_join<T>(items: &[T]) -> (&[T], &[T]) {
    items.split_at(if items.len() >= MIN_PARALLEL_WEIGHT { items.len() / 2 } else { 0 })
}

/// Drops a value, on another thread if `weight`, the cost of building it, is large enough.
pub(crate) fn drop_in_background(weight: usize, value: impl Send + 'static) {
    if weight >= MIN_PARALLEL_WEIGHT && start_threads() {
        rayon::spawn(move || drop(value));
    }
}

fn is_worth_threads(weight: usize) -> bool {
    let are_threads_idle = HAS_STARTED.get().is_some() && rayon::current_thread_index().is_none();
    let minimum = if are_threads_idle { MIN_WEIGHT_ONCE_STARTED } else { MIN_PARALLEL_WEIGHT };
    weight >= minimum && start_threads()
}

/// Starts the thread pool unless it is running. Returns false if that fails, as it can under a
/// tight limit on processes or memory.
pub(crate) fn start_threads() -> bool {
    let start = || rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build_global().is_ok();
    *HAS_STARTED.get_or_init(start) || rayon::current_thread_index().is_some()
}

/// Passes the items from `produce` to `consume` in order, until `consume` breaks, and returns the
/// break value. If `weight` is large enough, the items are produced on another thread.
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
