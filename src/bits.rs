//! Sets stored as the bits of a word.

/// The positions of the set bits, lowest first.
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The set of positions below `count`, which may be 64.
pub(crate) fn below(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}
