//! Makes a mesh from some of another's triangles.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Mesh, runs};
use crate::parallel::{self, BLOCK};

impl Mesh {
    /// The mesh of the triangles that `keep` accepts, with only the vertices that they use, in their old order.
    /// Submeshes keep their numbers, even if they end up empty.
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let kept: Vec<u32> = (0..self.triangles().len() as u32).filter(|&t| keep(t as usize)).collect();
        self.select(&kept)
    }

    /// Like [`Self::filter`], from triangle numbers in ascending order.
    pub(crate) fn select(&self, triangles: &[u32]) -> Self {
        self.excerpt(triangles, &(0..self.submeshes.len()).collect::<Vec<_>>())
    }

    /// The submesh that holds a triangle.
    pub(crate) fn submesh_of(&self, triangle: usize) -> usize {
        self.submeshes.partition_point(|submesh| submesh.triangles().end <= triangle)
    }

    /// The mesh of these triangles in these submeshes, which must hold them all. Both ascend. Its cost does not grow
    /// with the rest of the mesh.
    pub(crate) fn excerpt(&self, triangles: &[u32], submeshes: &[usize]) -> Self {
        let mut indices = triangles.iter().map(|&t| self.triangles()[t as usize]).collect::<Vec<_>>().into_flattened();
        let (first, last) = indices.iter().fold((u32::MAX, 0), |(first, last), &it| (first.min(it), last.max(it)));
        indices.iter_mut().for_each(|index| *index -= first);
        let mut vertices = compact_indices(&mut indices, (last + 1).saturating_sub(first) as usize);
        vertices.iter_mut().for_each(|vertex| *vertex += first);
        let place = |triangle: u32| triangles.partition_point(|&t| t < triangle) as u32;
        let submeshes = submeshes.iter().map(|&number| &self.submeshes[number]);
        Self {
            indices,
            submeshes: submeshes
                .map(|it| it.with_triangles(place(it.triangles.start)..place(it.triangles.end)))
                .collect(),
            triangle_data: self.triangle_data.iter().map(|column| column.select(triangles)).collect(),
            origins: triangles.iter().map(|&t| self.packed_origin(t as usize)).collect(),
            ..self.select_vertices(&vertices, 0)
        }
    }

    /// The chosen vertices, with room for `spare` more, and nothing else.
    pub(crate) fn select_vertices(&self, vertices: &[u32], spare: usize) -> Self {
        let mut positions = Vec::with_capacity(vertices.len() + spare);
        parallel::extend(&mut positions, vertices, |&vertex| self.positions[vertex as usize]);
        let attributes =
            parallel::map_if(vertices.len() > BLOCK / 4, &self.attributes, |column| column.select(vertices));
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
    // The threads that mark a vertex all store the same value, so their order cannot show.
    let mut numbers: Vec<AtomicU32> = bytemuck::zeroed_vec(count);
    let mark = |block: &[u32]| block.iter().for_each(|&index| numbers[index as usize].store(1, Relaxed));
    parallel::map(indices.chunks(4 * BLOCK), mark);
    let counts =
        parallel::map(numbers.chunks_mut(BLOCK), |block| block.iter_mut().map(|mark| *mark.get_mut()).sum::<u32>());
    let mut vertices = vec![0; counts.iter().sum::<u32>() as usize];
    let (mut free, mut next) = (&mut vertices[..], 0);
    let blocks = numbers.chunks_mut(BLOCK).zip(runs(0..count, BLOCK)).zip(counts).map(|(block, used)| {
        next += used;
        (block, next - used, free.split_off_mut(..used as usize).expect("the counts add up"))
    });
    parallel::map(blocks, |((numbers, old), first, vertices)| {
        let mut used = 0;
        for (number, vertex) in numbers.iter_mut().zip(old) {
            let Some(slot) = vertices.get_mut(used as usize) else { break };
            *slot = vertex as u32;
            used += std::mem::replace(number.get_mut(), first + used);
        }
    });
    if vertices.len() < count {
        parallel::map(indices.chunks_mut(4 * BLOCK), |block| {
            block.iter_mut().for_each(|index| *index = numbers[*index as usize].load(Relaxed));
        });
    }
    vertices
}
