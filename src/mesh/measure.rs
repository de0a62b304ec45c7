//! Area, volume and closedness.

use std::hash::BuildHasher;

use glam::DVec3;

use super::{Mesh, Submesh, Topology};
use crate::parallel::BLOCK;
use crate::{ToVector, parallel};

/// A crack is a hairline up to this share of its object's diagonal.
pub(crate) const HAIRLINE: f64 = 1e-5;

/// A position's bits, with -0 as 0: equal exactly when the positions weld.
#[inline]
pub(crate) fn position_key([x, y, z]: [f32; 3]) -> [u32; 3] {
    [(x + 0.0).to_bits(), (y + 0.0).to_bits(), (z + 0.0).to_bits()]
}

impl Mesh {
    /// The total area of the triangles.
    pub fn area(&self) -> f64 {
        self.sum(|[a, b, c]| (b - a).cross(c - a).length()) / 2.0
    }

    /// The enclosed volume: negative for a solid that is inside out, and meaningless unless the mesh is closed.
    pub fn volume(&self) -> f64 {
        let Some(&first) = self.indices.first() else { return 0.0 };
        let apex = self.positions[first as usize].to_vector();
        self.sum(|[a, b, c]| (a - apex).dot((b - a).cross(c - a))) / 6.0
    }

    /// Whether, after welding equal positions, every directed edge is matched by its reverse.
    ///
    /// It compares 64-bit checksums, so it needs no memory and is wrong about once in 2⁶⁰ open meshes.
    pub fn is_closed(&self) -> bool {
        let checksums = self.submeshes.iter().map(|submesh| self.border_checksum(submesh));
        checksums.fold(0, u64::wrapping_add) == 0
    }

    /// For each submesh, a number that is shared by those that must be closed together. A closed object has one of
    /// its own. The open objects, which may close each other, all have 0.
    pub(crate) fn bodies(&self) -> Vec<u32> {
        if self.submeshes.iter().all(|submesh| submesh.object == self.submeshes[0].object) {
            return vec![0; self.submeshes.len()];
        }
        let mut objects: foldhash::HashMap<u32, (u32, u64)> = foldhash::HashMap::default();
        for (number, submesh) in std::iter::zip(1.., &self.submeshes) {
            let (_, border) = objects.entry(submesh.object).or_insert((number, 0));
            *border = border.wrapping_add(self.border_checksum(submesh));
        }
        self.submeshes
            .iter()
            .map(|submesh| objects[&submesh.object])
            .map(|(number, border)| if border == 0 { number } else { 0 })
            .collect()
    }

    /// A sum over directed edges in which an edge cancels its reverse, so that it depends on the border alone.
    pub(crate) fn border_checksum(&self, submesh: &Submesh) -> u64 {
        if submesh.topology != Topology::Triangles {
            return 0;
        }
        let hasher = foldhash::quality::FixedState::default();
        let hash = |vertex: u32| {
            let [x, y, z] = position_key(self.positions[vertex as usize]);
            hasher.hash_one((x, y, z))
        };
        let edge = |a: u64, b: u64| a.wrapping_mul(b.rotate_left(32)).wrapping_sub(b.wrapping_mul(a.rotate_left(32)));
        let of_triangle = |&[a, b, c]: &[u32; 3]| {
            let [a, b, c] = [hash(a), hash(b), hash(c)];
            edge(a, b).wrapping_add(edge(b, c)).wrapping_add(edge(c, a))
        };
        let blocks = self.triangles()[submesh.triangles()].chunks(BLOCK);
        let sums = parallel::map(blocks, |block| block.iter().map(of_triangle).fold(0, u64::wrapping_add));
        sums.into_iter().fold(0, u64::wrapping_add)
    }

    fn sum(&self, term: impl Fn([DVec3; 3]) -> f64 + Sync) -> f64 {
        let position = |vertex: u32| glam::Vec3::from(self.positions[vertex as usize]).as_dvec3();
        let corners = |&[a, b, c]: &[u32; 3]| [position(a), position(b), position(c)];
        let sums = parallel::map(self.triangles().chunks(BLOCK), |block| block.iter().map(corners).map(&term).sum());
        sums.into_iter().fold(0.0, |total: f64, sum: f64| total + sum)
    }
}
