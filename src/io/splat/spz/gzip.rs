//! Writes one gzip member (RFC 1952) across the cores.
//!
//! Deflate streams that end in a flush, and not in a final block, may follow each other as one. Several members
//! would be simpler, but SPZ's readers stop after the first.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use crate::io::blocks::write_blocks;

/// Deflate, with no name and no date, from an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
/// An empty block that is marked as the last.
const END: [u8; 2] = [3, 0];

/// Compresses `parts`, one after another.
pub(super) fn write<'a>(file: &mut impl Write, parts: impl IntoIterator<Item = &'a [u8]>) -> io::Result<()> {
    let mut crc = Crc::new();
    let blocks = parts.into_iter().flat_map(|part| part.chunks(1 << 19)).inspect(|block| crc.update(block));
    file.write_all(&HEADER)?;
    write_blocks(file, blocks, |block, bytes| {
        let mut stream = DeflateEncoder::new(Vec::new(), Compression::new(4));
        stream.write_all(block)?;
        stream.flush()?;
        bytes.append(stream.get_mut());
        Ok(())
    })?;
    file.write_all(&[&END[..], &crc.sum().to_le_bytes(), &crc.amount().to_le_bytes()].concat())
}
