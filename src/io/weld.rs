//! Numbers the vertices that an indexed format stores.

use std::hash::{BuildHasher, Hasher};

use super::flat::Flat;
use crate::Topology;
use crate::mesh::{position_key, runs};
use crate::scene::push;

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
            return self.keep_apart();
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
        self.number(|_| ())
    }

    /// Welds the vertices that have the same `key` and the same rows.
    fn weld(&self, columns: &[Column], key: impl Fn(usize) -> Option<u128>) -> Numbering {
        let rows = |vertex: usize| columns.iter().map(move |(words, width)| &words[vertex * width..][..*width]);
        let state = foldhash::quality::RandomState::default();
        let hash = |vertex: usize| {
            let mut hasher = state.build_hasher();
            hasher.write_u128(key(vertex)?);
            rows(vertex).flatten().for_each(|&word| hasher.write_u32(word));
            Some(hasher.finish() as u32)
        };
        let are_same = |a: usize, b: usize| key(a) == key(b) && rows(a).zip(rows(b)).all(|(a, b)| a == b);
        let mut firsts = Firsts::new(self.submeshes.len());
        let mut hashes = Vec::new();
        self.number(|batch| {
            hashes.clear();
            hashes.extend(batch.iter().map(|&vertex| hash(vertex as usize)));
            firsts.prefetch(hashes.iter().flatten());
            for (vertex, hash) in batch.iter_mut().zip(&hashes) {
                let is_same = |other: u32| are_same(other as usize, *vertex as usize);
                *vertex = hash.map_or(*vertex, |hash| firsts.get_or_insert(hash, *vertex, is_same));
            }
        })
    }

    /// Numbers the vertices in use. `weld` may replace each of a batch by an earlier one, whose number it then shares.
    fn number(&self, mut weld: impl FnMut(&mut [u32])) -> Numbering {
        let (mut vertices, mut numbers, mut batch) = (Vec::new(), vec![0; self.submeshes.len()], Vec::new());
        for run in runs(0..self.submeshes.len(), 256) {
            let used = run.filter(|&vertex| self.submeshes[vertex] != NONE).map(|vertex| vertex as u32);
            batch.clear();
            batch.extend(used.clone());
            weld(&mut batch);
            for (vertex, &first) in used.zip(&batch) {
                numbers[vertex as usize] =
                    if first == vertex { push(&mut vertices, vertex) as u32 } else { numbers[first as usize] };
            }
        }
        Numbering { vertices, numbers }
    }
}

/// The first vertex of each kind, by open addressing. Waiting for memory is most of a weld's time, and a library's
/// table cannot be asked for many slots at once.
struct Firsts {
    /// A vertex, and in the bits above `mask` those of its hash.
    slots: Vec<u32>,
    mask: u32,
}

impl Firsts {
    fn new(vertices: usize) -> Self {
        let size = (vertices * 5 / 4 + 2).next_power_of_two();
        Self { slots: vec![NONE; size], mask: size as u32 - 1 }
    }

    /// Loads that do not depend on each other wait together.
    fn prefetch<'a>(&self, hashes: impl Iterator<Item = &'a u32>) {
        std::hint::black_box(hashes.fold(0, |any, hash| any | self.slots[(hash & self.mask) as usize]));
    }

    fn get_or_insert(&mut self, hash: u32, vertex: u32, is_same: impl Fn(u32) -> bool) -> u32 {
        let (tag, mut at) = (hash & !self.mask, hash & self.mask);
        loop {
            let slot = &mut self.slots[at as usize];
            if *slot == NONE {
                *slot = tag | vertex;
                return vertex;
            } else if *slot & !self.mask == tag && is_same(*slot & self.mask) {
                return *slot & self.mask;
            }
            at = (at + 1) & self.mask;
        }
    }
}
