//! Buffers and their views, with meshopt compression undone.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use meshoptimizer_rs::{Limits, Workspace, codec};

use super::extensions::MESHOPT;
use super::json::Item;
use crate::io::{Cause, Source};

/// How many more bytes the file may decode to.
///
/// Compression, sparse accessors and sharing all let a few bytes claim any amount of data, so sizes are charged
/// here before they are allocated.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    const ANY_FILE: usize = 64 << 20;
    const PER_BYTE: usize = 512;

    pub fn new(file_bytes: usize) -> Self {
        Self(Cell::new(file_bytes.saturating_mul(Self::PER_BYTE).saturating_add(Self::ANY_FILE)))
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    /// Charges `count` things of `size` bytes to `item`.
    pub fn spend(&self, item: &Item, count: usize, size: usize) -> Result<(), Cause> {
        let left = self.left().checked_sub(count.saturating_mul(size));
        let fault = || item.error(format_args!("makes the data over {} times as large as the file", Self::PER_BYTE));
        self.0.set(left.ok_or_else(fault)?);
        Ok(())
    }
}

/// Where a URI leads.
pub(super) enum Target {
    Bytes(Vec<u8>),
    Path(String),
}

pub(super) fn follow(item: &Item, uri: &str) -> Result<Target, Cause> {
    use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let Some(data) = uri.strip_prefix("data:") else {
        return Ok(Target::Path(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into()));
    };
    let (header, payload) = data.split_once(',').ok_or_else(|| item.error("has a data URI with no comma"))?;
    // Looking for an escape is many times as fast as decoding text that has none.
    let payload: Cow<[u8]> = if payload.contains('%') {
        percent_encoding::percent_decode_str(payload).into()
    } else {
        payload.as_bytes().into()
    };
    if !header.ends_with(";base64") {
        return Ok(Target::Bytes(payload.into()));
    }
    BASE64.decode(payload).map(Target::Bytes).map_err(|error| item.error(format_args!("has bad base64 ({error})")))
}

fn meshopt<'a>(item: &Item<'a>) -> Result<Option<Item<'a>>, Cause> {
    Ok(item.extension(MESHOPT[0])?.or(item.extension(MESHOPT[1])?))
}

/// The bytes of each buffer. `binary` is a GLB's own chunk.
pub(super) fn load<'a>(
    root: &Item,
    binary: Option<&'a [u8]>,
    source: &mut Source,
) -> Result<Vec<Cow<'a, [u8]>>, Cause> {
    // Many buffers may name one large file, so this too has a budget; it grows with each file that is new.
    let (mut seen, mut fresh, mut repeated) = (foldhash::HashSet::default(), 0_usize, 0_usize);
    let mut buffers = Vec::new();
    for (index, buffer) in root.children("buffers")?.iter().enumerate() {
        if meshopt(buffer)?.map(|extension| extension.flag("fallback")).transpose()?.flatten() == Some(true) {
            buffers.push(Cow::default());
            continue;
        }
        let bytes = match buffer.text("uri")?.map(|uri| follow(buffer, uri)).transpose()? {
            Some(Target::Bytes(bytes)) => Cow::Owned(bytes),
            Some(Target::Path(path)) => {
                let bytes = source.side_file(&path)?;
                *if seen.insert(fingerprint(&bytes)) { &mut fresh } else { &mut repeated } += bytes.len();
                Budget::new(fresh / Budget::PER_BYTE * 8).spend(buffer, repeated, 1)?;
                Cow::Owned(bytes)
            }
            None if index == 0 => Cow::Borrowed(binary.ok_or_else(|| buffer.missing("uri"))?),
            // A placeholder for compressed views need not be marked as one.
            None => {
                buffers.push(Cow::default());
                continue;
            }
        };
        let length = buffer.required_size("byteLength")?;
        if length > bytes.len() {
            return Err(buffer.error(format_args!("claims {length} bytes, but has only {}", bytes.len())));
        }
        buffers.push(bytes);
    }
    Ok(buffers)
}

/// Tells files apart cheaply; a false match only makes the budget stricter.
fn fingerprint(bytes: &[u8]) -> (usize, Vec<u8>) {
    (bytes.len(), bytes.iter().step_by(bytes.len() / 256 + 1).copied().collect())
}

/// A buffer view, uncompressed.
pub(super) struct View<'a> {
    pub item: Item<'a>,
    pub bytes: Cow<'a, [u8]>,
    /// Whether anything that we understand reads it.
    pub claimed: Cell<bool>,
}

pub(super) fn views<'a>(root: &Item<'a>, buffers: &'a [Cow<[u8]>], budget: &Budget) -> Result<Vec<View<'a>>, Cause> {
    let slice = |item: &Item| {
        let buffer: &'a [u8] = &buffers[item.required_index("buffer", buffers.len())?];
        let (start, length) = (item.size("byteOffset")?.unwrap_or(0), item.required_size("byteLength")?);
        let fault = || item.error(format_args!("reaches past the {} bytes of its buffer", buffer.len()));
        buffer.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(fault)
    };
    let view = |item: Item<'a>| {
        let bytes = match meshopt(&item)? {
            Some(compressed) => Cow::Owned(decompress(&compressed, slice(&compressed)?, budget)?),
            None => Cow::Borrowed(slice(&item)?),
        };
        Ok(View { item, bytes, claimed: Cell::new(false) })
    };
    root.children("bufferViews")?.into_iter().map(view).collect()
}

fn decompress(item: &Item, source: &[u8], budget: &Budget) -> Result<Vec<u8>, Cause> {
    let (count, stride) = (item.required_size("count")?, item.required_size("byteStride")?);
    let workspace = &mut Workspace::new(Limits { max_bytes: budget.left(), max_work: u64::MAX });
    budget.spend(item, count, stride.max(1))?;
    let broken = |error| item.error(format_args!("cannot be decompressed ({error})"));
    let mut bytes = match item.text("mode")? {
        Some("ATTRIBUTES") => codec::decode_vertex_buffer(count, stride, source, workspace),
        Some("TRIANGLES") => codec::decode_index_buffer(count, stride, source, workspace),
        Some("INDICES") => codec::decode_index_sequence(count, stride, source, workspace),
        _ => return Err(item.missing("known mode")),
    }
    .map_err(broken)?;
    match item.text("filter")? {
        None | Some("NONE") => Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        Some("QUATERNION") => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        Some("EXPONENTIAL") => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        Some("COLOR") => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        Some(_) => return Err(item.missing("known filter")),
    }
    .map_err(broken)?;
    Ok(bytes)
}
