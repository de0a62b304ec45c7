//! Reads what `shaders/emit.wgsl` writes for each triangle that meets a plane.

use crate::bits;
use crate::cap::{Corner, Crossing};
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
        self.corner(3)
    }

    fn corner(self, corner: usize) -> usize {
        Record::SIDES + 4 * self.side_words + corner * self.stride.next_multiple_of(4)
    }
}

/// Laid out as `shaders/shared/record.wgsl` says.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub words: &'a [u32],
    pub format: RecordFormat,
}

impl<'a> Record<'a> {
    const CAP_EDGE: usize = 4;
    const SIDES: usize = 12;
    const DEFERRED: u32 = u32::MAX;

    pub fn id(self) -> u32 {
        self.words[0]
    }

    pub fn indices(self) -> [u32; 3] {
        [self.words[1], self.words[2], self.words[3]]
    }

    pub fn vertex(self, corner: usize) -> &'a [u32] {
        &self.words[self.format.corner(corner)..][..self.format.stride]
    }

    /// The corners, with their sides of the `tested` planes added to those that culling found for the whole span.
    #[inline]
    pub fn corners(self, indices: [u32; 3], tested: PlaneSet, sides: Sides) -> [Corner; 3] {
        let corner =
            |i: usize| Corner { index: indices[i], position: vector_at(self.words, self.format.corner(i)), sides };
        let mut corners = [corner(0), corner(1), corner(2)];
        for (nth, k) in bits::ones(tested).enumerate() {
            for (corner, word) in corners.iter_mut().zip(&self.words[Self::SIDES + 4 * (nth / 16)..]) {
                let bits = word >> (2 * (nth % 16));
                corner.sides.inside |= u64::from(bits & 1) << k;
                corner.sides.outside |= u64::from(bits >> 1 & 1) << k;
            }
        }
        corners
    }

    #[inline]
    pub fn crossing(self, tested: PlaneSet) -> Option<Crossing> {
        let word = Some(self.words[self.format.corner(0) - 1]).filter(|&word| word != Self::DEFERRED)?;
        let cut = |at| Some((vector_at(self.words, at), f32::from_bits(self.words[at + 3])));
        Some(Crossing {
            plane: bits::ones(tested).nth(word as usize >> 3)?,
            cuts: [cut(Self::CAP_EDGE), cut(Self::CAP_EDGE + 4)],
        })
    }
}
