//! The text that opens every PLY file, be it a mesh, a cloud or splats.

use std::io::BufRead;
use std::ops::Range;

use crate::io::Cause;
use crate::io::text::{self, Words, quoted};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::io) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// The type of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::io) enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Kind {
    /// The original name, which we write, and the later one.
    const NAMES: [(Self, &str, &str); 8] = [
        (Self::I8, "char", "int8"),
        (Self::U8, "uchar", "uint8"),
        (Self::I16, "short", "int16"),
        (Self::U16, "ushort", "uint16"),
        (Self::I32, "int", "int32"),
        (Self::U32, "uint", "uint32"),
        (Self::F32, "float", "float32"),
        (Self::F64, "double", "float64"),
    ];

    fn parse(word: &[u8]) -> Result<Self, String> {
        let found = Self::NAMES.iter().find(|(_, old, new)| [old, new].iter().any(|name| name.as_bytes() == word));
        found.map(|&(kind, ..)| kind).ok_or_else(|| format!("{} is not a PLY type", quoted(word)))
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// In bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 4, 8][self as usize]
    }

    pub fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }
}

#[derive(Debug, Clone)]
pub(in crate::io) struct Property {
    pub name: String,
    pub kind: Kind,
    /// For a list, the type of its length.
    pub length: Option<Kind>,
}

/// A table: `count` records, each with a value or a list for every property.
#[derive(Debug, Clone)]
pub(in crate::io) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The number of records that take up any of the file.
    pub fn records(&self) -> usize {
        if self.properties.is_empty() { 0 } else { self.count }
    }

    /// The bytes in a binary record whose lists, if it has any, are empty.
    pub fn record_size(&self) -> usize {
        self.properties.iter().map(|property| property.length.unwrap_or(property.kind).size()).sum()
    }
}

#[derive(Debug, Clone)]
pub(in crate::io) struct Header {
    pub encoding: Encoding,
    pub comments: Vec<String>,
    /// In the order that their records follow.
    pub elements: Vec<Element>,
    /// The bytes of the file after it, which are at least what the elements need.
    pub body: Range<u64>,
}

impl Header {
    /// Leaves `reader` at the first record, given the `length` of the whole file.
    pub fn read(reader: &mut impl BufRead, length: u64) -> Result<Self, Cause> {
        let start = reader.fill_buf()?;
        if !Words(text::content(start)?).word().eq_ignore_ascii_case(b"ply") {
            return Err(Cause::Malformed("it does not start with `ply`".into()));
        }
        let mut lines = Lines { reader, left: length, has_lone_cr: false };
        let mut header = Self { encoding: Encoding::Text, comments: Vec::new(), elements: Vec::new(), body: 0..0 };
        let mut number = 0;
        loop {
            let line = lines.next()?;
            number += 1;
            if line.trim_ascii() == b"end_header" {
                header.body = length - lines.left..length;
                return header.check_claims().map(|()| header);
            } else if number > 1 {
                header.add(Words(&line)).map_err(|what| Cause::Malformed(format!("line {number}: {what}")))?;
            }
        }
    }

    fn add(&mut self, mut line: Words) -> Result<(), String> {
        match line.word() {
            b"format" => {
                self.encoding = match line.word() {
                    b"ascii" => Encoding::Text,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    other => return Err(format!("{} is not a PLY format", quoted(other))),
                }
            }
            b"element" => {
                let name = text::name(line.word());
                let word = line.word();
                let count = Words(word).integer().and_then(|count| count.try_into().ok());
                let count = count.ok_or_else(|| format!("{} is not a count", quoted(word)))?;
                self.elements.push(Element { name, count, properties: Vec::new() });
            }
            b"property" => {
                let element = self.elements.last_mut().ok_or("a property comes before any element")?;
                let (length, kind) = match line.word() {
                    b"list" => (Some(Kind::parse(line.word())?), Kind::parse(line.word())?),
                    kind => (None, Kind::parse(kind)?),
                };
                if length.is_some_and(|length| !length.is_integer()) {
                    return Err("the length of a list must have an integer type".into());
                } else if element.properties.len() == 4096 {
                    return Err("an element has more than 4096 properties".into());
                }
                element.properties.push(Property { name: text::name(line.0), kind, length });
            }
            b"comment" | b"obj_info" => self.comments.push(text::name(line.0)),
            // Old versions of Blender wrote their name without `comment`.
            b"" | b"ply" | b"Created" => {}
            other => {
                return Err(format!("{} does not belong in a header, and `end_header` has not come", quoted(other)));
            }
        }
        Ok(())
    }

    /// Makes it safe to allocate by the counts.
    fn check_claims(&self) -> Result<(), Cause> {
        let is_text = self.encoding == Encoding::Text;
        // In text each value takes a digit and a blank, but for the last.
        let mut left = self.body.end - self.body.start + u64::from(is_text);
        for element @ Element { name, count, properties } in &self.elements {
            let size = if is_text { 2 * properties.len() } else { element.record_size() } as u64;
            left = left.checked_sub(size.saturating_mul(*count as u64)).ok_or_else(|| {
                let most = left / size;
                Cause::Malformed(format!("its header claims {count} of element `{name}`, but it holds {most} at most"))
            })?;
        }
        Ok(())
    }
}

/// Reads lines without reading past them.
struct Lines<'a, R> {
    reader: &'a mut R,
    left: u64,
    /// Then an LF after the header's last CR is data.
    has_lone_cr: bool,
}

impl<R: BufRead> Lines<'_, R> {
    fn next(&mut self) -> Result<Vec<u8>, Cause> {
        let mut line = Vec::new();
        loop {
            match self.take_if(|_| true)? {
                None if line.is_empty() => return Err(Cause::Malformed("it ends before `end_header`".into())),
                None | Some(b'\n') => return Ok(line),
                Some(b'\r') => {
                    let is_data = self.has_lone_cr && line.trim_ascii() == b"end_header";
                    self.has_lone_cr = self.take_if(|next| next == b'\n' && !is_data)?.is_none();
                    return Ok(line);
                }
                Some(byte) => line.push(byte),
            }
        }
    }

    fn take_if(&mut self, accept: impl Fn(u8) -> bool) -> Result<Option<u8>, Cause> {
        let next = self.reader.fill_buf()?.first().copied().filter(|&byte| self.left > 0 && accept(byte));
        self.reader.consume(next.iter().len());
        self.left -= next.iter().len() as u64;
        Ok(next)
    }
}
