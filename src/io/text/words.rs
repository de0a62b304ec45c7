//! Words and numbers, read from the front of a text.

use super::{Fault, find, first_of, line_end, quoted};
use crate::mesh::is_usable;

/// What is left of a text, read a word at a time.
#[derive(Clone, Copy)]
pub(in crate::io) struct Words<'a>(pub &'a [u8]);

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
        self.take(first_of(self.0, b' ', |byte| byte.is_ascii_whitespace()))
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
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        self.is_done();
        let mut rest = *self;
        let integer = rest.digits().filter(|_| rest.0.first().is_none_or(u8::is_ascii_whitespace))?;
        *self = rest;
        Some(integer)
    }

    /// The whole number that starts right here, whatever follows it.
    #[inline(always)]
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
