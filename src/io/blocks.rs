//! Encodes a file across the cores, and writes it in order.

use std::io::{self, Write};
use std::ops::Range;

use crate::parallel;

/// Writes what `encode` appends for each of `items`, encoding a few blocks at a time across the cores.
pub(super) fn write_each(
    file: &mut impl Write,
    items: Range<usize>,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    const BLOCK: usize = 1 << 12;
    const WAVE: usize = 16;
    let mut buffers = vec![Vec::new(); items.len().div_ceil(BLOCK).min(WAVE)];
    for wave in items.clone().step_by(BLOCK * WAVE) {
        parallel::map(buffers.iter_mut().enumerate(), |(block, buffer)| {
            let start = wave + block * BLOCK;
            // Neighbouring vectors share a cache line, so each task grows its own on its stack.
            let mut bytes = std::mem::take(buffer);
            bytes.clear();
            (start..items.end.min(start + BLOCK)).for_each(|item| encode(item, &mut bytes));
            *buffer = bytes;
        });
        buffers.iter().try_for_each(|bytes| file.write_all(bytes))?;
    }
    Ok(())
}
