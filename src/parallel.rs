//! Spreads work over the cores if the `parallel` feature is on. Results keep their order either way.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// So many cheap items, such as indices, repay waking another core.
pub(crate) const BLOCK: usize = 1 << 16;

/// Maps `items` across the cores.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, f: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    #[cfg(feature = "parallel")]
    if items.len() > 1 {
        return items.into_par_iter().map(f).collect();
    }
    items.into_iter().map(f).collect()
}

/// Like [`map`], but stays on this thread unless the work is `large` enough to repay waking the others.
pub(crate) fn map_if<T: Send, R: Send>(
    large: bool,
    items: impl IntoIterator<Item = T>,
    f: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    if large { map(items, f) } else { items.into_iter().map(f).collect() }
}

/// Appends `f` of each item to `out`, for items that are many and cheap.
pub(crate) fn extend<T: Sync, R: Send>(out: &mut Vec<R>, items: &[T], f: impl Fn(&T) -> R + Send + Sync) {
    #[cfg(feature = "parallel")]
    if items.len() > 2 * BLOCK {
        return out.par_extend(items.par_iter().with_min_len(BLOCK).map(f));
    }
    out.extend(items.iter().map(f));
}

/// Sorts across the cores. Equal items may swap, so they must be indistinguishable.
pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    #[cfg(feature = "parallel")]
    items.par_sort_unstable();
    #[cfg(not(feature = "parallel"))]
    items.sort_unstable();
}
