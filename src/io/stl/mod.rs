//! STL: a soup of triangles. It loads unwelded, because a cut matches edges by position.

mod binary;
mod colors;
mod text;
mod write;

use std::io::Read;

pub(super) use write::write;

use super::text::{content, find};
use super::{Cause, Source};
use crate::scene::Scene;

pub(super) fn read(source: &mut Source) -> Result<Scene, Cause> {
    let (file, length) = source.open()?;
    let mut start = Vec::new();
    (&file).take(512).read_to_end(&mut start)?;
    // Many binary files start with `solid` too, but their count of triangles is not made of letters.
    let is_binary_byte = |byte: &u8| *byte == 0xff || byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let reads_as_text = |text: &[u8]| !text.iter().any(is_binary_byte) || find(text, b"outer loop").is_some();
    let model = if binary::declared_length(&start) != Some(length) && reads_as_text(content(&start)?) {
        text::read(source)?
    } else {
        binary::read(file, &start, length, source)?
    };
    model.into_scene(source)
}
