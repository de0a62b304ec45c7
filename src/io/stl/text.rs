//! Reads text STL. Each `solid` is an object.

use crate::Topology;
use crate::io::model::Model;
use crate::io::residual::Positions;
use crate::io::text::{self, Chunks, Fault, Words, find, quoted};
use crate::io::{Cause, Source, polygon};

/// A run of whole facets.
#[derive(Default)]
struct Chunk {
    positions: Vec<[f64; 3]>,
    /// The number of vertices in each facet.
    sizes: Vec<usize>,
    /// The number of facets before each `solid`, and its name.
    solids: Vec<(usize, String)>,
}

pub(super) fn read(source: &Source) -> Result<Model, Cause> {
    let boundary = |text: &[u8]| find(text, b"endfacet").map_or(text.len(), |at| at + b"endfacet".len());
    let chunks = Chunks::new(source, 0, boundary)?;
    let chunks = chunks.map(|text, number| parse(text, number + 1 == chunks.count()))?;

    let decimals: Vec<_> = chunks.iter().map(|chunk| &chunk.positions[..]).collect();
    let mut model = Model { positions: Positions::from_decimals(&decimals), ..Model::default() };
    let (mut name, mut facet, mut next) = (String::new(), Vec::new(), 0);
    for chunk in chunks {
        let mut solids = chunk.solids.into_iter().peekable();
        for at in 0..=chunk.sizes.len() {
            while let Some((_, next_name)) = solids.next_if(|solid| solid.0 == at) {
                end_solid(&mut model, std::mem::replace(&mut name, next_name));
            }
            facet.clear();
            facet.extend((next..).take(chunk.sizes.get(at).copied().unwrap_or(0)));
            next += facet.len() as u32;
            polygon::triangulate(&model.positions.points, &facet, |triangle| model.indices.extend(triangle));
        }
    }
    end_solid(&mut model, name);
    Ok(model)
}

fn end_solid(model: &mut Model, name: String) {
    if model.submeshes.last().map_or(0, |last| last.triangles().end) * 3 < model.indices.len() {
        model.end_submesh(Topology::Triangles).object = model.object_names.len() as u32;
        model.object_names.push(name);
    }
}

/// Each chunk but the last ends with a facet.
fn parse(text: &[u8], is_last: bool) -> Result<Chunk, Fault<'_>> {
    // Since `endsolid` shows that nothing is missing, any amount of padding may follow it.
    let is_padding = |byte: &&u8| byte.is_ascii_whitespace() || text::END_MARKS.contains(byte);
    let text = &text[..text.len() - text.iter().rev().take_while(is_padding).count()];
    let (mut words, mut chunk, mut is_complete) = (Words(text), Chunk::default(), false);
    while !words.is_done() {
        let word = words.word();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        is_complete = is("endsolid") || is("end");
        if is("facet") {
            let size = parse_facet(&mut words, &mut chunk.positions)?;
            chunk.sizes.push(size);
        } else if is("solid") || is("endsolid") || is("end") || is("color") {
            // Some files are all one line.
            let ends_name = |rest: &[u8]| matches!(rest[0], b'\n' | b'\r') || rest.starts_with(b"facet normal");
            let (name, rest) =
                words.0.split_at((0..words.0.len()).take_while(|&at| !ends_name(&words.0[at..])).count());
            chunk.solids.extend(is("solid").then(|| (chunk.sizes.len(), text::name(name))));
            words = Words(rest);
        } else {
            return Err(Fault::new(
                word,
                format!("{} is where `solid`, `facet` or `endsolid` should be", quoted(word)),
            ));
        }
    }
    if is_last && !is_complete {
        return Err(Fault::new(&text[text.len()..], "it ends before `endsolid`"));
    }
    Ok(chunk)
}

/// Reads through `endfacet`, and returns the number of vertices.
fn parse_facet<'a>(words: &mut Words<'a>, positions: &mut Vec<[f64; 3]>) -> Result<usize, Fault<'a>> {
    let mut size = 0;
    // The normal is often wrong, absent or not a number, and the winding says the same.
    let mut may_skip = "normal x y z outer loop".split(' ').count();
    loop {
        let word = words.word();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            positions.push(words.position()?);
            (size, may_skip) = (size + 1, 0);
        } else if is("endfacet") {
            return if size < 3 {
                Err(Fault::new(word, format!("a facet has only {size} vertices")))
            } else {
                Ok(size)
            };
        } else if word.is_empty() {
            return Err(Fault::new(word, "it ends inside a facet"));
        } else if may_skip > 0 {
            may_skip -= 1;
        } else if !is("endloop") {
            return Err(Fault::new(word, format!("{} is where `vertex` or `endfacet` should be", quoted(word))));
        }
    }
}
