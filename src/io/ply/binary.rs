//! Streams binary records into columns.
//!
//! Records whose lists are as long as their neighbours' have the same layout, so each run of them is decoded a
//! property at a time, in a tight loop.

use std::io::Read;
use std::ops::Range;

use super::header::{Element, Encoding, Header, Kind};
use super::table::{Table, Values};
use crate::io::Cause;

/// Returns the tables, and whether data follows them.
pub(super) fn read(reader: impl Read, header: &Header) -> Result<(Vec<Table>, bool), Cause> {
    let mut stream = Stream { reader, buffer: Vec::new(), start: 0, left: header.body.end - header.body.start };
    let is_big = header.encoding == Encoding::BigEndian;
    let tables = header.elements.iter().map(|element| read_table(&mut stream, element, is_big));
    Ok((tables.collect::<Result<_, _>>()?, stream.left > super::LINE_BREAK))
}

/// Where one property is in a record.
struct Slot {
    /// Where a list's length is; empty for a single value.
    prefix: Range<usize>,
    /// The number of values, which follow the prefix.
    length: usize,
}

fn read_table(stream: &mut Stream<impl Read>, element: &Element, is_big: bool) -> Result<Table, Cause> {
    let mut table = Table::new(element, element.records(), |property| property.kind == Kind::F64);
    let (mut done, mut last_count, mut slots) = (0, 1, Vec::new());
    while done < table.count {
        let fault = |what| Cause::Malformed(format!("{} {done} of {} {what}", element.name, element.count));
        let cut_short = || fault("runs past the end of the file");
        let mut size = 0_usize;
        slots.clear();
        for property in &element.properties {
            let prefix = size..size.saturating_add(property.length.map_or(0, Kind::size));
            let length = match property.length {
                Some(_) => read_length(&stream.peek(prefix.end)?.ok_or_else(cut_short)?[prefix.clone()], is_big),
                None => 1,
            };
            size = prefix.end.saturating_add(length.saturating_mul(property.kind.size()));
            slots.push(Slot { prefix, length });
        }

        let bytes = stream.peek(size)?.ok_or_else(cut_short)?;
        let mut count = (bytes.len() / size).min(table.count - done);
        // Looking only as far as the last run went keeps short runs from costing a scan of the whole buffer.
        count = count.min(2 * last_count);
        for at in slots.iter().flat_map(|slot| slot.prefix.clone()) {
            count = bytes[at..].iter().step_by(size).take(count).take_while(|&&byte| byte == bytes[at]).count();
        }
        last_count = count;
        for (column, slot) in table.columns.iter_mut().zip(&slots) {
            let range = slot.prefix.end..slot.prefix.end + slot.length * column.property.kind.size();
            let cells = Cells { records: &bytes[..count * size], size, range, is_big };
            cells.decode(&mut column.values, column.property.kind);
            column.add_run(slot.length, count);
        }
        stream.consume(count * size);
        done += count;
    }
    Ok(table)
}

/// A negative length reads as a huge one, which no file can hold.
fn read_length(bytes: &[u8], is_big: bool) -> usize {
    let append = |length: usize, &byte: &u8| length << 8 | usize::from(byte);
    if is_big { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
}

/// One property's values in a run of records.
struct Cells<'a> {
    records: &'a [u8],
    /// Of a record.
    size: usize,
    /// Within a record.
    range: Range<usize>,
    is_big: bool,
}

impl Cells<'_> {
    fn decode(&self, values: &mut Values, kind: Kind) {
        match (values, kind) {
            (Values::Doubles(doubles), _) => self.append(doubles, f64::from_le_bytes),
            (Values::Words(words), Kind::I8) => self.append(words, |bytes| i8::from_le_bytes(bytes) as u32),
            (Values::Words(words), Kind::U8) => self.append(words, |[byte]| byte.into()),
            (Values::Words(words), Kind::I16) => self.append(words, |bytes| i16::from_le_bytes(bytes) as u32),
            (Values::Words(words), Kind::U16) => self.append(words, |bytes| u16::from_le_bytes(bytes).into()),
            (Values::Words(words), _) => self.append(words, u32::from_le_bytes),
        }
    }

    fn append<T: Copy + Default, const N: usize>(&self, values: &mut Vec<T>, from_little: impl Fn([u8; N]) -> T) {
        let (start, length) = (values.len(), self.range.len() / N);
        values.resize(start + length * (self.records.len() / self.size), T::default());
        // One long loop for each place in a list is several times as fast as a short one for each record.
        for place in 0..length {
            let at = self.range.start + place * N;
            for (row, record) in values[start..].chunks_exact_mut(length).zip(self.records.chunks_exact(self.size)) {
                let mut bytes = record[at..at + N].as_chunks::<N>().0[0];
                if self.is_big {
                    bytes.reverse();
                }
                row[place] = from_little(bytes);
            }
        }
    }
}

/// A window on the file that grows to hold one record, however long.
struct Stream<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    /// The bytes from `start` to the end of the file.
    left: u64,
}

impl<R: Read> Stream<R> {
    /// At least `least` bytes, unless the file has fewer.
    fn peek(&mut self, least: usize) -> Result<Option<&[u8]>, Cause> {
        if least as u64 > self.left {
            return Ok(None);
        } else if self.buffer.len() - self.start < least {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let held = self.buffer.len();
            self.buffer.resize(self.left.min(least.max(1 << 17) as u64) as usize, 0);
            self.reader.read_exact(&mut self.buffer[held..])?;
        }
        Ok(Some(&self.buffer[self.start..]))
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        self.left -= count as u64;
    }
}
