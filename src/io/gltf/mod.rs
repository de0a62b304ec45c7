//! glTF 2.0 and GLB.
//!
//! The JSON is carried through as it is, and only what the scene models is written anew. Geometry always goes
//! out from the scene's meshes, never from the input's buffers, so what a cut removed is not in the output.

mod accessor;
mod buffers;
mod container;
mod draco;
mod extensions;
mod json;
mod material;
mod names;
mod pack;
mod placement;
mod read;
mod read_mesh;
mod repair;
mod seams;
mod write;
mod write_material;
mod write_mesh;
mod write_node;

pub(super) use read::read;
pub(super) use write::write;
