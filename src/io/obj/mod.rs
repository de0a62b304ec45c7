//! Wavefront OBJ with MTL. Each `o` is an object; its faces are sorted into a submesh for each group and material.

mod assemble;
mod mtl;
mod parse;
mod parts;
mod write;

pub(super) use write::write;

use super::text::{self, SOFT_BREAK};
use super::{Cause, Source};
use crate::scene::Scene;

/// The triangle data that holds what `s` statements say.
fn smoothing_group() -> crate::Semantic {
    crate::Semantic::Named("smoothing_group".into())
}

pub(super) fn read(source: &mut Source) -> Result<Scene, Cause> {
    let mut bytes = source.bytes()?;
    join_continued_lines(&mut bytes);
    let text = text::content(&bytes)?;
    let chunks = parse::parse(text).map_err(|fault| fault.locate(text, 0))?;
    drop(bytes);
    assemble::assemble(chunks, source)
}

/// Blanks out each backslash that ends a line, and the break after it. A comment does not continue.
fn join_continued_lines(text: &mut [u8]) {
    let mut start = if text.contains(&b'\\') { 0 } else { text.len() };
    while start < text.len() {
        let end = start + text::line_end(&text[start..]);
        let next = text.len().min(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 });
        let line = text[start..end].trim_ascii_end();
        if line.ends_with(b"\\") && !line.contains(&b'#') {
            let backslash = start + line.len() - 1;
            text[backslash..next].fill(b' ');
            text[backslash] = SOFT_BREAK;
        }
        start = next;
    }
}
