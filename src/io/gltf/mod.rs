//! glTF 2.0 and GLB.
//!
//! The JSON is carried through as it is, and only what the scene models is written anew. Geometry always goes
//! out from the scene's meshes, never from the input's buffers, so what a cut removed is not in the output.

mod accessor;
mod buffers;
mod container;
mod cracks;
mod data;
mod draco;
mod extensions;
mod json;
mod material;
mod matrix;
mod names;
mod pack;
mod read;
mod read_mesh;
mod repair;
mod write;
mod write_material;
mod write_mesh;
mod write_node;
mod write_primitive;

pub(super) use read::read;
pub(super) use write::write;

/// Renumbers `indices` to leave out unused vertices, and returns the old numbers of the rest, in order.
///
/// The work depends on the span of the indices alone, as thousands of primitives may share one array of vertices.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let (first, last) = indices.iter().fold((u32::MAX, 0), |(first, last), &index| (first.min(index), last.max(index)));
    indices.iter_mut().for_each(|index| *index -= first);
    let mut vertices = crate::mesh::compact_indices(indices, last.saturating_sub(first) as usize + 1);
    vertices.iter_mut().for_each(|vertex| *vertex += first);
    vertices
}
