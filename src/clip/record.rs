//! Reads what `shaders/emit.wgsl` writes for each triangle that meets a plane.

use glam::Vec3;

use crate::bits;
use crate::cap::Crossing;
use crate::geometry::{PlaneSet, Sides};
use crate::mesh::vector_at;

/// The sizes that the records of one portion share.
#[derive(Debug, Clone, Copy)]
pub(super) struct RecordFormat {
    /// Words for one corner's sides, at 16 planes a word.
    pub side_words: usize,
    /// Words in a vertex.
    pub stride: usize,
}

impl RecordFormat {
    pub fn words(self) -> usize {
        Record::SIDES + 3 * (self.side_words + self.stride)
    }
}

/// An id; three indices; the plane that it simply crosses; two cut vertices, each a position and a share; the
/// corners' sides; and their whole vertices.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub words: &'a [u32],
    pub format: RecordFormat,
}

impl<'a> Record<'a> {
    const INDICES: usize = 1;
    const CROSSING: usize = 4;
    const CAP_EDGE: usize = 5;
    const SIDES: usize = 13;
    const DEFERRED: u32 = u32::MAX;

    pub fn id(self) -> u32 {
        self.words[0]
    }

    pub fn indices(self) -> [u32; 3] {
        [0, 1, 2].map(|corner| self.words[Self::INDICES + corner])
    }

    pub fn vertex(self, corner: usize) -> &'a [u32] {
        &self.words[Self::SIDES + 3 * self.format.side_words + corner * self.format.stride..][..self.format.stride]
    }

    pub fn position(self, corner: usize) -> Vec3 {
        vector_at(self.vertex(corner), 0)
    }

    /// Adds a corner's sides of the `tested` planes to those that culling found for its whole span.
    pub fn sides(self, corner: usize, tested: PlaneSet, mut sides: Sides) -> Sides {
        for (nth, k) in bits::ones(tested).enumerate() {
            let bits = self.words[Self::SIDES + 3 * (nth / 16) + corner] >> (2 * (nth % 16));
            sides.inside |= u64::from(bits & 1) << k;
            sides.outside |= u64::from(bits >> 1 & 1) << k;
        }
        sides
    }

    pub fn crossing(self, tested: PlaneSet) -> Option<Crossing> {
        let word = Some(self.words[Self::CROSSING]).filter(|&word| word != Self::DEFERRED)?;
        let cut = |at| Some((vector_at(self.words, at), f32::from_bits(self.words[at + 3])));
        Some(Crossing {
            plane: bits::ones(tested).nth(word as usize >> 3)?,
            cuts: [Self::CAP_EDGE, Self::CAP_EDGE + 4].map(cut),
        })
    }
}
