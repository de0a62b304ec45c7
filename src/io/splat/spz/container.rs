//! The header, columns and extensions of an SPZ file.
//!
//! Up to version 3 they are one gzip stream, in that order. Version 4 has a plain header and extensions, then a
//! table of sizes, then a zstd stream for each column that is not empty.

use std::io::{Read, Write};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

use super::gzip;
use super::quantise::Packing;
use crate::io::Cause;
use crate::io::splat::unsupported_degree;
use crate::parallel;
use crate::splat::Cloud;

const MAGIC: &[u8; 4] = b"NGSP";
const ANTIALIASED: u8 = 1;
const HAS_EXTENSIONS: u8 = 2;
const COLUMNS: [&str; 6] = ["positions", "opacities", "colours", "scales", "rotations", "harmonics"];

/// Extensions beyond this many bytes are refused, since nothing else limits what they inflate to.
const MAX_EXTENSIONS: u64 = 1 << 28;

pub(super) struct Contents {
    pub packing: Packing,
    pub count: usize,
    pub is_antialiased: bool,
    pub columns: [Vec<u8>; 6],
    pub extensions: Vec<Extension>,
}

#[derive(Clone)]
pub(super) struct Extension {
    pub id: u32,
    pub payload: Vec<u8>,
}

pub(super) fn read(file: &[u8]) -> Result<Contents, Cause> {
    match file {
        [0x1f, 0x8b, ..] => read_gzip(file),
        _ if file.starts_with(MAGIC) => read_zstd(file),
        _ => Err(Cause::Malformed("it starts with neither gzip's signature nor `NGSP`".into())),
    }
}

/// Version 3 holds the same values as 4, and more programs read it.
pub(super) fn write(contents: &Contents, file: &mut impl Write) -> Result<(), Cause> {
    let Contents { packing, count, is_antialiased, columns, extensions } = contents;
    let version: u32 = if packing.has_short_rotations { 2 } else { 3 };
    let flags = (u8::from(*is_antialiased) * ANTIALIASED) | (u8::from(!extensions.is_empty()) * HAS_EXTENSIONS);
    let last = [packing.degree as u8, packing.fraction_bits, flags, 0];
    let header = [*MAGIC, version.to_le_bytes(), (*count as u32).to_le_bytes(), last];
    let framed = |Extension { id, payload }: &Extension| {
        [&id.to_le_bytes(), &(payload.len() as u32).to_le_bytes(), &payload[..]].concat()
    };
    let extensions: Vec<u8> = extensions.iter().flat_map(framed).collect();
    let body = columns.iter().chain([&extensions]).map(Vec::as_slice);
    Ok(gzip::write(file, [header.as_flattened()].into_iter().chain(body))?)
}

fn read_gzip(file: &[u8]) -> Result<Contents, Cause> {
    let mut stream = MultiGzDecoder::new(file);
    let (mut contents, has_extensions) = header(&take(&mut stream, 16, "header")?, 2..=3)?;
    // Deflate shrinks nothing by more than this.
    check_claim(&contents, 1032 * file.len() as u64)?;
    for ((column, width), name) in contents.columns.iter_mut().zip(contents.packing.widths()).zip(COLUMNS) {
        *column = take(&mut stream, contents.count as u64 * width as u64, name)?;
    }
    // The checksum is tested at the end of the stream.
    let rest = take_at_most(stream, MAX_EXTENSIONS, "last bytes")?;
    if rest.len() as u64 == MAX_EXTENSIONS || !(has_extensions || rest.is_empty()) {
        return Err(Cause::Malformed(format!(
            "it holds more than the {} splats that its header declares",
            contents.count
        )));
    }
    Ok(Contents { extensions: extensions(&rest)?, ..contents })
}

fn read_zstd(file: &[u8]) -> Result<Contents, Cause> {
    let start = take(file, 32, "header")?;
    let (mut contents, has_extensions) = header(&start, 4..=4)?;
    // A block of one repeated byte takes four, and holds 128 KiB.
    check_claim(&contents, (1 << 15) * file.len() as u64)?;
    let table_start = u32::from_le_bytes(start.as_chunks().0[4]) as usize;
    let misplaced = || Cause::Malformed(format!("its table of streams cannot start at byte {table_start}"));
    let before_table = file.get(32..table_start).ok_or_else(misplaced)?;
    contents.extensions = extensions(if has_extensions { before_table } else { &[] })?;

    let sizes = contents.packing.widths().map(|width| contents.count as u64 * width as u64);
    let (streams, needed) = (usize::from(start[15]), sizes.iter().filter(|&&size| size > 0).count());
    if streams < needed {
        return Err(Cause::Malformed(format!("it has {streams} streams, but its splats need {needed}")));
    }
    let mut rest = &file[table_start..];
    let table = take(&mut rest, 16 * streams as u64, "table of streams")?;
    let mut work = Vec::new();
    for ((entry, size), name) in table.as_chunks::<8>().0.chunks(2).zip(sizes).zip(COLUMNS).take(needed) {
        let [stored, claimed] = [entry[0], entry[1]].map(u64::from_le_bytes);
        if claimed != size {
            return Err(Cause::Malformed(format!("its {name} claim {claimed} bytes, but its splats need {size}")));
        }
        work.push((take(&mut rest, stored, name)?, size, name));
    }
    let columns = parallel::map(work, |(stored, size, name)| {
        let mut stream = StreamingDecoder::new(&stored[..]).map_err(|error| corrupt(name, error))?;
        let column = take(&mut stream, size, name)?;
        let is_at_end = take_at_most(&mut stream, 1, name)?.is_empty();
        let checksum = stream.decoder.get_checksum_from_data();
        let is_sound = is_at_end && (checksum.is_none() || checksum == stream.decoder.get_calculated_checksum());
        if is_sound { Ok(column) } else { Err(corrupt(name, "wrong length or checksum")) }
    });
    for (slot, column) in contents.columns.iter_mut().zip(columns) {
        *slot = column?;
    }
    Ok(contents)
}

/// Reads the first 16 bytes, which all versions share, and tells whether there are extensions.
fn header(bytes: &[u8], versions: std::ops::RangeInclusive<u32>) -> Result<(Contents, bool), Cause> {
    let words = bytes.as_chunks::<4>().0;
    let [version, count] = [words[1], words[2]].map(u32::from_le_bytes);
    let [degree, fraction_bits, flags, _] = words[3];
    if words[0] != *MAGIC {
        return Err(Cause::Malformed("its header does not start with `NGSP`".into()));
    } else if !(2..=4).contains(&version) {
        return Err(Cause::Unsupported(format!("it is SPZ version {version}; export it as version 2, 3 or 4")));
    } else if !versions.contains(&version) {
        return Err(Cause::Malformed(format!("it is not compressed as SPZ version {version} must be")));
    } else if usize::from(degree) > Cloud::MAX_DEGREE {
        return Err(unsupported_degree(degree.into()));
    } else if fraction_bits > 30 {
        return Err(Cause::Malformed(format!("its 24-bit positions claim {fraction_bits} bits of fraction")));
    }
    let packing = Packing {
        degree: degree.into(),
        fraction_bits,
        has_short_rotations: version == 2,
        signs: Packing::USUAL_SIGNS,
    };
    let (count, is_antialiased, (columns, extensions)) = (count as usize, flags & ANTIALIASED != 0, Default::default());
    Ok((Contents { packing, count, is_antialiased, columns, extensions }, flags & HAS_EXTENSIONS != 0))
}

fn check_claim(Contents { count, packing, .. }: &Contents, most_bytes: u64) -> Result<(), Cause> {
    let is_possible = *count as u64 <= most_bytes / packing.size() as u64;
    is_possible
        .then_some(())
        .ok_or_else(|| Cause::Malformed(format!("its header claims {count} splats, more than it can hold")))
}

/// Each is an id, a length and that many bytes.
fn extensions(mut rest: &[u8]) -> Result<Vec<Extension>, Cause> {
    let mut found = Vec::new();
    while !rest.is_empty() {
        if found.len() == 1024 {
            return Err(Cause::Malformed("it has more than 1024 extensions".into()));
        }
        let start = take(&mut rest, 8, "extensions")?;
        let [id, length] = [0, 1].map(|at| u32::from_le_bytes(start.as_chunks().0[at]));
        found.push(Extension { id, payload: take(&mut rest, length.into(), "extensions")? });
    }
    Ok(found)
}

/// The next `length` bytes. Memory grows with what arrives, and not with what was claimed.
fn take(stream: impl Read, length: u64, what: &str) -> Result<Vec<u8>, Cause> {
    let bytes = take_at_most(stream, length, what)?;
    let found = bytes.len() as u64;
    if found == length {
        Ok(bytes)
    } else {
        Err(Cause::Malformed(format!("it ends after {found} of the {length} bytes of its {what}")))
    }
}

fn take_at_most(stream: impl Read, length: u64, what: &str) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    stream.take(length).read_to_end(&mut bytes).map_err(|error| corrupt(what, error))?;
    Ok(bytes)
}

fn corrupt(what: &str, error: impl std::fmt::Display) -> Cause {
    Cause::Malformed(format!("its {what} cannot be decompressed ({error})"))
}
