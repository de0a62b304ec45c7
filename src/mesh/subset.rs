//! Makes a mesh from some of another's triangles.

use super::{Mesh, Submesh};

impl Mesh {
    /// The mesh of the triangles that `keep` accepts, with only the vertices that they use, in their old order.
    /// Submeshes keep their numbers, even if they end up empty.
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let kept: Vec<u32> = (0..self.triangles().len() as u32).filter(|&t| keep(t as usize)).collect();
        self.select(&kept)
    }

    /// Like [`Self::filter`], from triangle numbers in ascending order.
    pub(crate) fn select(&self, triangles: &[u32]) -> Self {
        let mut indices: Vec<u32> = triangles.iter().flat_map(|&t| self.triangles()[t as usize]).collect();
        let vertices = compact_indices(&mut indices, self.positions.len());
        let place = |triangle: u32| triangles.partition_point(|&t| t < triangle) as u32;
        let moved =
            |submesh: &Submesh| submesh.with_triangles(place(submesh.triangles.start)..place(submesh.triangles.end));
        Self {
            indices,
            triangle_data: self.triangle_data.iter().map(|column| column.select(triangles)).collect(),
            submeshes: self.submeshes.iter().map(moved).collect(),
            origins: triangles.iter().map(|&t| self.packed_origin(t as usize)).collect(),
            ..self.select_vertices(&vertices, 0)
        }
    }

    /// The chosen vertices, with room for `spare` more, and nothing else.
    pub(crate) fn select_vertices(&self, vertices: &[u32], spare: usize) -> Self {
        let mut positions = Vec::with_capacity(vertices.len() + spare);
        positions.extend(vertices.iter().map(|&vertex| self.positions[vertex as usize]));
        let attributes = self.attributes.iter().map(|column| column.select(vertices)).collect();
        Self { positions, attributes, ..Self::default() }
    }
}

/// Renumbers `indices` to leave out the unused among `count` vertices, and returns the old numbers of the rest.
pub(crate) fn compact_indices(indices: &mut [u32], count: usize) -> Vec<u32> {
    // A table for every vertex would make thousands of small pieces cost the whole mesh each.
    if indices.len() < count / 64 {
        let mut vertices = indices.to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        indices.iter_mut().for_each(|index| *index = vertices.partition_point(|vertex| vertex < index) as u32);
        return vertices;
    }
    let mut used = vec![0_u64; count.div_ceil(64)];
    for &index in &*indices {
        used[index as usize / 64] |= 1 << (index % 64);
    }
    let mut vertices = Vec::with_capacity(used.iter().map(|bits| bits.count_ones() as usize).sum());
    let mut renumbered = vec![0_u32; count];
    for (word, bits) in used.into_iter().enumerate() {
        for vertex in crate::bits::ones(bits).map(|bit| word * 64 + bit) {
            renumbered[vertex] = vertices.len() as u32;
            vertices.push(vertex as u32);
        }
    }
    for index in indices {
        *index = renumbered[*index as usize];
    }
    vertices
}
