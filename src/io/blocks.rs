//! Encodes a file across the cores, and writes it in order.

use std::io::{self, Write};
use std::ops::Range;

use crate::mesh::runs;
use crate::parallel;

/// Writes what `encode` appends for each of `items`, which are small.
pub(super) fn write_each(
    file: &mut impl Write,
    items: Range<usize>,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    write_blocks(file, runs(items, 1 << 12), |run, bytes| {
        run.for_each(|item| encode(item, bytes));
        Ok(())
    })
}

/// Writes what `encode` appends for each of `blocks`. Only a few are in memory at a time.
pub(super) fn write_blocks<T: Send>(
    file: &mut impl Write,
    blocks: impl IntoIterator<Item = T>,
    encode: impl Fn(T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const WAVE: usize = 16;
    let (mut blocks, mut spare) = (blocks.into_iter().peekable(), Vec::<Vec<u8>>::new());
    while blocks.peek().is_some() {
        let wave = blocks.by_ref().take(WAVE).map(|block| (block, spare.pop().unwrap_or_default()));
        for bytes in parallel::map(wave, |(block, mut bytes)| encode(block, &mut bytes).map(|()| bytes)) {
            let mut bytes = bytes?;
            file.write_all(&bytes)?;
            bytes.clear();
            spare.push(bytes);
        }
    }
    Ok(())
}
