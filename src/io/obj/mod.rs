//! Wavefront OBJ with MTL. Each `o` is an object; its faces are sorted into a submesh for each group and material.

mod assemble;
mod lines;
mod mtl;
mod parse;
mod parts;
mod write;

pub(super) use write::write;

use super::{Cause, Source};
use crate::scene::Scene;

/// The triangle data that holds what `s` statements say.
fn smoothing_group() -> crate::Semantic {
    crate::Semantic::Named("smoothing_group".into())
}

pub(super) fn read(source: &mut Source) -> Result<Scene, Cause> {
    assemble::assemble(parse::parse(source)?, source)
}
