//! A text file that is parsed across the cores, and is never in memory whole.
//!
//! Text is several times the size of its model, and touching that many new pages would cost more than parsing it.

use std::ops::Range;

use super::{END_MARKS, Fault, malformed, start_mark};
use crate::io::{Cause, Source};
use crate::parallel;

/// Bytes in one task.
const SIZE: u64 = 1 << 19;

/// The parts of a text, each of which can be parsed alone.
pub(in crate::io) struct Chunks<'a> {
    source: &'a Source,
    ranges: Vec<Range<u64>>,
}

impl<'a> Chunks<'a> {
    /// The text from byte `start` on. `boundary` finds the first place in some text where a chunk may end, and
    /// otherwise gives its length.
    pub fn new(source: &'a Source, start: u64, boundary: impl Fn(&[u8]) -> usize) -> Result<Self, Cause> {
        let length = source.length()?;
        let mut start = start.max(start_mark(&source.bytes_in(0..length.min(3))?)? as u64);
        let last = length - u64::from(END_MARKS.contains(&source.bytes_in(length - 1..length)?[0]));
        let next_boundary = |from: u64| -> Result<u64, Cause> {
            let (mut seen, mut window) = (from, 1 << 10);
            while seen < last {
                seen = last.min(from + window);
                let found = from + boundary(&source.bytes_in(from..seen)?) as u64;
                if found < seen {
                    return Ok(found);
                }
                window *= 4;
            }
            Ok(last)
        };
        let mut ranges = Vec::new();
        while ranges.is_empty() || start < last {
            let end = next_boundary(start + SIZE)?.max(start);
            ranges.push(start..end);
            start = end;
        }
        Ok(Self { source, ranges })
    }

    /// The number of chunks, which is at least one.
    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    /// Makes one chunk of them all.
    pub fn join(&mut self) {
        self.ranges[0].end = self.ranges[self.count() - 1].end;
        self.ranges.truncate(1);
    }

    /// What `parse` makes of each chunk and its number, or else the first fault.
    pub fn map<T: Send>(
        &self,
        parse: impl Fn(&mut [u8], usize) -> Result<T, Fault<'_>> + Sync,
    ) -> Result<Vec<T>, Cause> {
        let parsed = parallel::map(self.ranges.iter().enumerate(), |(number, range)| {
            let mut text = self.source.bytes_in(range.clone())?;
            let first = text.as_ptr().addr();
            Ok(parse(&mut text, number)
                .map_err(|Fault { at, what }| (range.start + (at.as_ptr().addr() - first) as u64, what)))
        });
        let locate = |parsed: Result<Result<T, (u64, String)>, Cause>| match parsed? {
            Ok(value) => Ok(value),
            Err((at, what)) => Err(malformed(&self.source.bytes_in(0..at)?, &what)),
        };
        parsed.into_iter().map(locate).collect()
    }
}
