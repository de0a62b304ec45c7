//! Lines, words and numbers in text formats.

use super::Cause;
use crate::mesh::is_usable;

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

/// What is left of a text, read a word at a time.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    /// Skips blanks, and says whether that was all.
    #[inline]
    pub fn is_done(&mut self) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.is_empty()
    }

    /// Like [`Self::is_done`], but a comment counts as the end.
    #[inline]
    pub fn is_at_comment(&mut self) -> bool {
        self.is_done() || self.0[0] == b'#'
    }

    /// The next word; empty at the end.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.is_done();
        self.take(self.0.iter().position(u8::is_ascii_whitespace).unwrap_or(self.0.len()))
    }

    /// The rest of this line.
    #[inline]
    pub fn line(&mut self) -> &'a [u8] {
        self.take(line_end(self.0))
    }

    /// The next number, which may be NaN or infinite.
    #[inline]
    pub fn number(&mut self) -> Result<f64, Fault<'a>> {
        self.is_done();
        match fast_float2::parse_partial(self.0) {
            Ok((number, length)) if self.0.get(length).is_none_or(u8::is_ascii_whitespace) => {
                self.take(length);
                Ok(number)
            }
            _ => self.not_a_number(),
        }
    }

    /// The next three numbers, which must be fit for a mesh.
    #[inline]
    pub fn position(&mut self) -> Result<[f64; 3], Fault<'a>> {
        let start = self.0;
        let position = [self.number()?, self.number()?, self.number()?];
        let is_fit = position.iter().all(|&coordinate| is_usable(coordinate as f32));
        if is_fit { Ok(position) } else { Err(Fault::new(start, "a coordinate is NaN, infinite or beyond 1e36")) }
    }

    /// The next word as a whole number, if it is one. Faster than [`Self::number`].
    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        self.is_done();
        let mut rest = *self;
        let integer = rest.digits().filter(|_| rest.0.first().is_none_or(u8::is_ascii_whitespace))?;
        *self = rest;
        Some(integer)
    }

    /// The whole number that starts right here, whatever follows it.
    #[inline]
    pub fn digits(&mut self) -> Option<i64> {
        let sign = usize::from(matches!(self.0.first(), Some(b'-' | b'+')));
        let digits = self.0[sign..].iter().take(18).take_while(|byte| byte.is_ascii_digit());
        let (count, size) = digits.fold((0, 0), |(count, size), byte| (count + 1, size * 10 + i64::from(byte - b'0')));
        (count > 0).then(|| if self.take(sign + count)[0] == b'-' { -size } else { size })
    }

    /// Steps over `byte` if it is next.
    #[inline]
    pub fn skip(&mut self, byte: u8) -> bool {
        self.take(usize::from(self.0.first() == Some(&byte))).len() == 1
    }

    #[inline]
    fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    #[cold]
    fn not_a_number(&mut self) -> Result<f64, Fault<'a>> {
        let word = self.word();
        // Microsoft's C library prints 1.#INF, -1.#IND and -nan(ind).
        if find(word, b"1.#").is_some() || find(word, b"nan(").is_some() {
            return Ok(f64::NAN);
        }
        let hint = if word.contains(&b',') { " (decimals take a point, and blanks part numbers)" } else { "" };
        let what = format!("{} is not a number{hint}", quoted(word));
        Err(Fault::new(word, if word.is_empty() { "a number is missing" } else { &what }))
    }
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

/// `name`, made unable to end its line or to continue it.
pub(super) fn within_line(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_");
    name.trim().strip_suffix('\\').map_or_else(|| name.trim().into(), |start| format!("{start}_"))
}

/// Hands out names that differ from each other, changing only those that were taken.
#[derive(Default)]
pub(super) struct UniqueNames(foldhash::HashMap<String, usize>);

impl UniqueNames {
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(wanted.into()).and_modify(|uses| *uses += 1).or_default();
            name = format!("{wanted}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

/// Appends a blank and the shortest decimal that reads back as `number`.
pub(super) fn push_number(text: &mut Vec<u8>, number: impl ryu::Float) {
    let mut buffer = ryu::Buffer::new();
    let digits = buffer.format(number);
    text.push(b' ');
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}
