//! Parses the statements of an OBJ file, a chunk of lines to each task.

use super::lines;
use crate::io::seams::Key;
use crate::io::text::{self, Chunks, Fault, Words, quoted};
use crate::io::{Cause, Source};
use crate::{Mesh, Topology};

/// Stands for an index that a corner does not give.
pub(super) const ABSENT: u32 = u32::MAX;

/// The statements of some lines. Indices count from 0, over the whole file, and are in range.
#[derive(Default)]
pub(super) struct Chunk {
    pub positions: Vec<[f64; 3]>,
    /// RGBA. Stops after the last position that has one.
    pub colors: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// The position of each corner of each element.
    pub corners: Vec<u32>,
    /// The UV and normal of each corner. Stops after the last corner that has either.
    pub keys: Vec<Key>,
    pub statements: Vec<Statement>,
}

pub(super) enum Statement {
    /// A run of `count` faces, lines or sets of points, each with `size` corners.
    Elements {
        topology: Topology,
        size: usize,
        count: usize,
    },
    Object(String),
    Group(String),
    /// The name is matched as bytes, as old files are not UTF-8.
    Material(Vec<u8>),
    Library(String),
    /// Zero is off.
    Smoothing(u32),
    Unknown(String),
}

/// Numbers of positions, UVs and normals.
type Counts = [usize; 3];

pub(super) fn parse(source: &Source) -> Result<Vec<Chunk>, Cause> {
    let chunks = Chunks::new(source, 0, lines::boundary)?;
    // Counting first lets each task resolve and check its own indices.
    let counts = chunks.map(|text, _| Ok(count(lines::join_continued(text))))?;
    let (mut starts, mut total) = (Vec::new(), [0; 3]);
    for counts in &counts {
        starts.push(total);
        total = std::array::from_fn(|kind| total[kind] + counts[kind]);
    }
    total.into_iter().try_for_each(Mesh::check_count)?;
    chunks.map(|text, number| {
        let text = lines::join_continued(text);
        let (positions, uvs, normals) = counts[number].into();
        let chunk = Chunk {
            positions: Vec::with_capacity(positions),
            uvs: Vec::with_capacity(uvs),
            normals: Vec::with_capacity(normals),
            ..Chunk::default()
        };
        let end = (number + 1 == chunks.count()).then(|| text.as_ptr_range().end.addr());
        let mut parser = Parser { chunk, start: starts[number], total, end };
        text::lines(text).try_for_each(|line| parser.statement(line))?;
        if parser.chunk.counts() != counts[number] {
            return Err(Fault::new(text, "it changed while it was being read"));
        }
        Ok(parser.chunk)
    })
}

impl Chunk {
    fn counts(&self) -> Counts {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }
}

fn count(text: &[u8]) -> Counts {
    let mut counts = [0; 3];
    for mut line in text::lines(text) {
        match line.word() {
            b"v" => counts[0] += 1,
            b"vt" => counts[1] += 1,
            b"vn" => counts[2] += 1,
            _ => {}
        }
    }
    counts
}

struct Parser {
    chunk: Chunk,
    /// In the chunks before this one.
    start: Counts,
    /// In the whole file.
    total: Counts,
    /// The address of the file's end, if that is in this chunk.
    end: Option<usize>,
}

impl Parser {
    fn statement<'a>(&mut self, mut line: Words<'a>) -> Result<(), Fault<'a>> {
        let keyword = line.word();
        let statement = match keyword {
            b"v" => return self.position(line),
            b"vt" => {
                let u = line.number()?;
                let v = if line.is_at_comment() { 0.0 } else { line.number()? };
                self.chunk.uvs.push([u as f32, v as f32]);
                return Ok(());
            }
            b"vn" => {
                self.chunk.normals.push([line.number()?, line.number()?, line.number()?].map(|value| value as f32));
                return Ok(());
            }
            b"f" | b"fo" => return self.element(Topology::Triangles, line),
            b"l" => return self.element(Topology::Lines, line),
            b"p" => return self.element(Topology::Points, line),
            b"o" => Statement::Object(text::name(line.0)),
            b"g" => Statement::Group(text::name(line.0)),
            b"usemtl" => Statement::Material(line.0.trim_ascii().into()),
            b"mtllib" => Statement::Library(text::name(line.0)),
            b"s" => {
                Statement::Smoothing(line.integer().map_or_else(|| (line.word() == b"on").into(), |group| group as u32))
            }
            [b'#', ..] => return Ok(()),
            // Skipping a damaged `v` would shift every index after it.
            b"V" | b"F" | [b'v' | b'f', b'0'..=b'9' | b'-' | b'.', ..] => return Err(unknown(keyword)),
            [b'a'..=b'z' | b'A'..=b'Z', ..] if keyword.iter().all(|c| c.is_ascii_alphanumeric() || *c == b'_') => {
                Statement::Unknown(quoted(keyword))
            }
            _ => return Err(unknown(keyword)),
        };
        self.chunk.statements.push(statement);
        Ok(())
    }

    fn position<'a>(&mut self, mut line: Words<'a>) -> Result<(), Fault<'a>> {
        let position = line.position()?;
        let (mut color, mut count) = ([f32::NAN; 4], 0);
        while count < 4 && !line.is_at_comment() {
            color[count] = line.number()? as f32;
            count += 1;
        }
        match count {
            // One more number is a weight, which only curves use.
            0 | 1 => {}
            2 => return Err(Fault::new(line.0, "a vertex has five numbers, which are not a position and a colour")),
            _ => {
                self.chunk.colors.resize(self.chunk.positions.len(), [f32::NAN; 4]);
                self.chunk.colors.push(color);
            }
        }
        self.chunk.positions.push(position);
        Ok(())
    }

    fn element<'a>(&mut self, topology: Topology, mut line: Words<'a>) -> Result<(), Fault<'a>> {
        let first = self.chunk.corners.len();
        while !line.is_at_comment() {
            let mut word = line;
            let position = self.index(&mut line, 0)?;
            let uv = if line.skip(b'/') { self.index(&mut line, 1)? } else { ABSENT };
            let normal = if line.skip(b'/') { self.index(&mut line, 2)? } else { ABSENT };
            if position == ABSENT || line.0.first().is_some_and(|next| !next.is_ascii_whitespace() && *next != b'#') {
                return Err(Fault::new(word.0, format!("{} is not an index", quoted(word.word()))));
            }
            if [uv, normal] != [ABSENT; 2] {
                self.chunk.keys.resize(self.chunk.corners.len(), [ABSENT; 2]);
                self.chunk.keys.push([uv, normal]);
            }
            self.chunk.corners.push(position);
        }
        let size = self.chunk.corners.len() - first;
        if topology == Topology::Triangles && size < 3 && self.end == Some(line.0.as_ptr_range().end.addr()) {
            return Err(Fault::new(line.0, "it ends inside a face"));
        }
        match self.chunk.statements.last_mut() {
            Some(Statement::Elements { topology: t, size: s, count }) if (*t, *s) == (topology, size) => *count += 1,
            _ => self.chunk.statements.push(Statement::Elements { topology, size, count: 1 }),
        }
        Ok(())
    }

    /// Reads an index of the `kind`th of positions, UVs and normals.
    #[inline(always)]
    fn index<'a>(&self, line: &mut Words<'a>, kind: usize) -> Result<u32, Fault<'a>> {
        let Some(given) = line.digits() else { return Ok(ABSENT) };
        let index = if given < 0 { (self.start[kind] + self.chunk.counts()[kind]) as i64 + given } else { given - 1 };
        if (0..self.total[kind] as i64).contains(&index) {
            Ok(index as u32)
        } else if kind > 0 && (given == 0 || self.total[kind] == 0) {
            // Some programs give all three indices whether or not there is anything to index.
            Ok(ABSENT)
        } else {
            let (what, total) = (["vertex", "texture coordinate", "normal"][kind], self.total[kind]);
            Err(Fault::new(line.0, format!("{what} {given} is out of range: the file has {total}, numbered from 1")))
        }
    }
}

fn unknown(keyword: &[u8]) -> Fault<'_> {
    Fault::new(keyword, format!("{} is not an OBJ statement", quoted(keyword)))
}
