//! What the text formats share: lines, chunks for the cores, and faults that know their line.

mod chunks;
mod words;
mod write;

pub(super) use chunks::Chunks;
pub(super) use words::Words;
pub(super) use write::{UniqueNames, push_number, within_line};

use super::Cause;

/// Old systems end a text file with the first, and careless C programs with the second.
pub(super) const END_MARKS: [u8; 2] = [0x1a, 0];

/// Something wrong in a text. Lines are counted only once there is a fault to report.
pub(super) struct Fault<'a> {
    at: &'a [u8],
    what: String,
}

impl<'a> Fault<'a> {
    /// A fault at the start of `at`, which is part of the text.
    #[cold]
    pub fn new(at: &'a [u8], what: impl Into<String>) -> Self {
        Self { at, what: what.into() }
    }

    /// Names the line, given the whole text.
    pub fn locate(self, text: &[u8]) -> Cause {
        malformed(&text[..offset(text, self.at)], &self.what)
    }
}

/// Where `part` starts in `text`.
pub(super) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The error for a fault that has this text `before` it.
fn malformed(before: &[u8], what: &str) -> Cause {
    let ends_line = |&at: &usize| before[at] == b'\n' || before[at] == b'\r' && before.get(at + 1) != Some(&b'\n');
    Cause::Malformed(format!("line {}: {what}", 1 + (0..before.len()).filter(ends_line).count()))
}

/// A text file without the marks that editors put before and after it.
pub(super) fn content(bytes: &[u8]) -> Result<&[u8], Cause> {
    let text = &bytes[start_mark(bytes)?..];
    Ok(text.split_last().filter(|(last, _)| END_MARKS.contains(last)).map_or(text, |(_, rest)| rest))
}

/// The length of the byte-order mark, given at least the first three bytes of a file.
fn start_mark(bytes: &[u8]) -> Result<usize, Cause> {
    match bytes {
        [] => Err(Cause::Malformed("it is empty".into())),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Cause::Unsupported("it is UTF-16 text; save it as UTF-8".into())),
        [0xef, 0xbb, 0xbf, ..] => Ok(3),
        _ => Ok(0),
    }
}

/// Where the first line ends, be it with LF, CR or the text.
#[inline]
pub(super) fn line_end(text: &[u8]) -> usize {
    first_of(text, b'\r', |byte| matches!(byte, b'\n' | b'\r'))
}

/// Where the first byte that `is_wanted` is, or else the end. No such byte is above `limit`, and few others are not.
#[inline(always)]
fn first_of(text: &[u8], limit: u8, is_wanted: impl Fn(u8) -> bool) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let mut at = 0;
    while let Some(&bytes) = text[at..].first_chunk() {
        // Eight bytes at a time: the lowest set bit of this marks the first that is within the limit.
        let word = u64::from_le_bytes(bytes);
        let within = word.wrapping_sub(ONES * u64::from(limit + 1)) & !word & (ONES << 7);
        if within == 0 {
            at += 8;
            continue;
        }
        at += within.trailing_zeros() as usize / 8;
        if is_wanted(text[at]) {
            return at;
        }
        at += 1;
    }
    at + text[at..].iter().take_while(|&&byte| !is_wanted(byte)).count()
}

/// The lines that are not blank.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Words<'_>> {
    let mut rest = Words(text);
    std::iter::from_fn(move || (!rest.is_done()).then(|| Words(rest.line())))
}

/// Where `needle` first starts.
pub(super) fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    text.windows(needle.len()).position(|window| window.eq_ignore_ascii_case(needle))
}

/// A name from a file, without the blanks around it.
pub(super) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.trim_ascii()).into()
}

/// The start of `bytes`, for a message.
pub(super) fn quoted(bytes: &[u8]) -> String {
    format!("`{}`", name(&bytes[..bytes.len().min(40)]))
}
