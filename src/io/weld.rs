//! Numbers the vertices that an indexed format stores.

use std::hash::{BuildHasher, Hasher};

use super::flat::Flat;
use crate::Topology;
use crate::mesh::position_key;

const NONE: u32 = u32::MAX;

/// A column's words, and how many of them make a row.
pub(super) type Column<'a> = (&'a [u32], usize);

/// Which vertices are written, and under which numbers.
pub(super) struct Numbering {
    /// The vertices to write, in their old order.
    pub vertices: Vec<u32>,
    /// For each vertex that is used, its place in `vertices`.
    pub numbers: Vec<u32>,
}

/// The submesh that first uses each vertex.
pub(super) struct Owners<'a> {
    flat: &'a Flat<'a>,
    submeshes: Vec<u32>,
}

impl<'a> Owners<'a> {
    pub fn new(flat: &'a Flat) -> Self {
        let mut submeshes = vec![NONE; flat.mesh.positions().len()];
        for (index, submesh) in flat.mesh.submeshes().iter().enumerate().rev() {
            for &vertex in flat.mesh.triangles()[submesh.triangles()].as_flattened() {
                submeshes[vertex as usize] = index as u32;
            }
        }
        Self { flat, submeshes }
    }

    /// The submesh of a vertex that is used.
    #[inline]
    pub fn of(&self, vertex: usize) -> &'a crate::Submesh {
        &self.flat.mesh.submeshes()[self.submeshes[vertex] as usize]
    }

    /// Keeps apart the vertices of different submeshes.
    pub fn column(&self) -> Column<'_> {
        (&self.submeshes, 1)
    }

    /// Numbers the vertices of each object by their position and `columns`.
    ///
    /// Only a soup is welded, or a mesh that `has_seams` which the format does not need: elsewhere vertices that
    /// coincide were kept apart on purpose. Points are never welded.
    pub fn weld_positions(&self, columns: &[Column], has_seams: bool) -> Numbering {
        let mesh = &self.flat.mesh;
        // A connected surface has half a vertex for each triangle, and a soup has three.
        if !has_seams && mesh.positions().len() <= mesh.triangles().len() * 5 / 4 {
            return self.number(|_, next| next);
        }
        let doubles = self.flat.doubles.as_deref().map(|doubles| (bytemuck::cast_slice(doubles), 6));
        let columns: Vec<Column> = columns.iter().copied().chain(doubles).collect();
        self.weld(&columns, |vertex| {
            let (submesh, [x, y, z]) = (self.of(vertex), position_key(mesh.positions()[vertex]).map(u128::from));
            (submesh.topology != Topology::Points).then_some(x << 96 | y << 64 | z << 32 | u128::from(submesh.object))
        })
    }

    /// Numbers the distinct rows of one column.
    pub fn weld_rows(&self, column: Column) -> Numbering {
        self.weld(&[column], |_| Some(0))
    }

    /// Numbers the vertices in use, welding none.
    pub fn keep_apart(&self) -> Numbering {
        self.number(|_, next| next)
    }

    /// Welds the vertices that have the same `key` and the same rows.
    fn weld(&self, columns: &[Column], key: impl Fn(usize) -> Option<u128>) -> Numbering {
        let rows = |vertex: usize| columns.iter().map(move |(words, width)| &words[vertex * width..][..*width]);
        let state = foldhash::fast::RandomState::default();
        // Open addressing over vertex numbers takes a tenth of the memory of a map that stores its keys.
        let mut table = vec![NONE; (self.submeshes.len() * 5 / 4 + 1).next_power_of_two()];
        self.number(|vertices, next| {
            let vertex = vertices[next as usize] as usize;
            let Some(own) = key(vertex) else { return next };
            let mut hasher = state.build_hasher();
            hasher.write_u128(own);
            rows(vertex).for_each(|row| hasher.write(bytemuck::cast_slice(row)));
            let mut slot = hasher.finish() as usize;
            loop {
                slot &= table.len() - 1;
                let Some(&other) = vertices.get(table[slot] as usize) else {
                    table[slot] = next;
                    return next;
                };
                if key(other as usize) == Some(own) && rows(other as usize).zip(rows(vertex)).all(|(a, b)| a == b) {
                    return table[slot];
                }
                slot += 1;
            }
        })
    }

    /// Offers each used vertex, as the last of those so far, the next number; `choose` may give an earlier one.
    fn number(&self, mut choose: impl FnMut(&[u32], u32) -> u32) -> Numbering {
        let (mut vertices, mut numbers) = (Vec::new(), vec![0; self.submeshes.len()]);
        for vertex in (0..numbers.len()).filter(|&vertex| self.submeshes[vertex] != NONE) {
            let next = vertices.len() as u32;
            vertices.push(vertex as u32);
            numbers[vertex] = choose(&vertices, next);
            if numbers[vertex] != next {
                vertices.pop();
            }
        }
        Numbering { vertices, numbers }
    }
}
