//! Reads what `shaders/emit.wgsl` writes for each triangle that meets a plane.

use glam::Vec3;

use crate::cap::{Corner, Spot};
use crate::geometry::Sides;

/// The sizes that the records of one portion share.
#[derive(Debug, Clone, Copy)]
pub(super) struct RecordFormat {
    /// Words for one corner's sides, at 16 planes a word.
    pub side_words: usize,
    /// Words in a vertex.
    pub stride: usize,
}

/// Laid out as `shaders/shared/record.wgsl` says.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The corners, the cut and the first sides.
    head: &'a [[u32; 4]; 5],
    more_sides: &'a [[u32; 4]],
    vertices: &'a [[u32; 4]],
}

impl RecordFormat {
    pub fn words(self) -> usize {
        let vertex = if self.stride > 3 { self.stride.next_multiple_of(4) } else { 0 };
        4 * (Record::SIDES + self.side_words) + 3 * vertex
    }

    #[inline(always)]
    pub fn read(self, words: &[u32]) -> Record<'_> {
        let (head, rest) = words.as_chunks().0.split_first_chunk().expect("every record has a head");
        let (more_sides, vertices) = rest.split_at(self.side_words - 1);
        Record { head, more_sides, vertices }
    }
}

impl<'a> Record<'a> {
    const CUT: usize = 3;
    const SIDES: usize = 4;
    const NO_CUT: u32 = u32::MAX;

    pub fn id(self) -> u32 {
        self.head[Self::SIDES][3]
    }

    /// A whole vertex and its padding. Empty if a vertex is only a position.
    pub fn vertex(self, corner: usize) -> &'a [u32] {
        let size = self.vertices.len() / 3;
        self.vertices[corner * size..][..size].as_flattened()
    }

    #[inline(always)]
    pub fn corners(self) -> [Corner; 3] {
        let corner = |i: usize| Corner {
            index: self.head[i][3],
            position: position(self.head[i]),
            sides: unpack_sides(self.head[Self::SIDES][i], 0),
        };
        let mut corners = [corner(0), corner(1), corner(2)];
        for (nth, words) in std::iter::zip(1.., self.more_sides) {
            for (corner, &word) in corners.iter_mut().zip(words) {
                corner.sides = corner.sides | unpack_sides(word, nth);
            }
        }
        corners
    }

    /// Where its outline leaves the first plane that it meets. That means something only if it simply crosses it.
    #[inline(always)]
    pub fn cut(self) -> Option<Spot> {
        let cut = self.head[Self::CUT];
        (cut[3] != Self::NO_CUT).then(|| (position(cut), f32::from_bits(cut[3])))
    }
}

#[inline(always)]
fn position([x, y, z, _]: [u32; 4]) -> Vec3 {
    Vec3::new(f32::from_bits(x), f32::from_bits(y), f32::from_bits(z))
}

/// A word for each 16 planes: those inside, and above them those outside.
pub(super) fn pack_sides(sides: Sides) -> [u32; 4] {
    let word =
        |nth: usize| u32::from((sides.inside >> (16 * nth)) as u16) | ((sides.outside >> (16 * nth)) as u32) << 16;
    [word(0), word(1), word(2), word(3)]
}

#[inline(always)]
fn unpack_sides(word: u32, nth: usize) -> Sides {
    Sides { inside: u64::from(word & 0xffff) << (16 * nth), outside: u64::from(word >> 16) << (16 * nth) }
}
