//! What the text formats share: lines, chunks for the cores, and faults that know their line.

mod words;
mod write;

pub(super) use words::Words;
pub(super) use write::{UniqueNames, push_number, within_line};

use super::Cause;

/// Stands for the line break in a continued line: a blank between words, but still a line when they are counted.
pub(super) const SOFT_BREAK: u8 = 0x0c;

/// Bytes of text in one task.
const CHUNK: usize = 1 << 20;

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

    /// Names the line, given the whole text and the number of lines before it.
    pub fn locate(self, text: &[u8], skipped: usize) -> Cause {
        let before = &text[..self.at.as_ptr().addr() - text.as_ptr().addr()];
        let ends_line = |&at: &usize| match text[at] {
            b'\r' => text.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n' || byte == SOFT_BREAK,
        };
        let line = skipped + 1 + (0..before.len()).filter(ends_line).count();
        Cause::Malformed(format!("line {line}: {}", self.what))
    }
}

/// A text file without the marks that editors put before and after it.
pub(super) fn content(bytes: &[u8]) -> Result<&[u8], Cause> {
    match bytes {
        [] => Err(Cause::Malformed("it is empty".into())),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Cause::Unsupported("it is UTF-16 text; save it as UTF-8".into())),
        [0xef, 0xbb, 0xbf, text @ ..] | text => Ok(text.strip_suffix(&[0x1a]).unwrap_or(text)),
    }
}

/// Where the first line ends, be it with LF, CR or the text.
pub(super) fn line_end(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    // Eight bytes at a time: the lowest set bit of this marks the first zero byte.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let (words, tail) = text.as_chunks::<8>();
    for (at, word) in words.iter().map(|&bytes| u64::from_le_bytes(bytes)).enumerate() {
        let breaks = zeros(word ^ (ONES * u64::from(b'\n'))) | zeros(word ^ (ONES * u64::from(b'\r')));
        if breaks != 0 {
            return at * 8 + breaks.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().position(is_break).unwrap_or(tail.len())
}

/// The lines that are not blank.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Words<'_>> {
    let mut rest = Words(text);
    std::iter::from_fn(move || (!rest.is_done()).then(|| Words(rest.line())))
}

/// Cuts `text` into pieces to parse in parallel. `boundary` finds the first place in a text where one may end.
pub(super) fn chunks(mut text: &[u8], boundary: impl Fn(&[u8]) -> usize) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.get(CHUNK..).map_or(text.len(), |tail| CHUNK + boundary(tail)));
        chunks.push(chunk);
        text = rest;
    }
    chunks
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
