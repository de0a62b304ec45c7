//! Cuts the triangles that simply cross one plane, which are nearly all of the rim.
//!
//! A triangle's outline leaves the plane on one edge and enters it on another, where a neighbour's leaves. So the
//! first is cut as the triangle comes in, and the second looked up once all have. That nearly always finds it, which
//! a processor can predict.

use std::hint::select_unpredictable;

use super::dedup::Corner;
use super::patch::Piece;
use super::point::Spot;
use super::rim::Rim;
use super::stitch::Edge;
use super::{INSIDE, OUTSIDE};
use crate::bits;
use crate::geometry::Sides;

/// A triangle that has been cut where it leaves its plane.
pub(super) struct Crossing {
    /// The sides that either end of its entering edge is on.
    reach: Sides,
    owner: u32,
    leaving: u32,
    plane: u8,
    /// The corner that it leaves from. The next is outside, and the last may be either.
    first: u8,
    is_last_inside: bool,
    /// One that a later plane removes stays whole, and serves only to keep this plane's loops whole.
    is_removed: bool,
}

impl Crossing {
    #[inline(always)]
    fn corners(&self) -> [u32; 3] {
        let [first, next, last] = in_order(self.first);
        [3 * self.owner + first as u32, 3 * self.owner + next as u32, 3 * self.owner + last as u32]
    }

    /// From its inside end.
    #[inline(always)]
    fn entering_edge(&self) -> [u32; 2] {
        let [first, next, last] = self.corners();
        select_unpredictable(self.is_last_inside, [last, next], [first, last])
    }
}

/// Of the planes before the first that has a triangle wholly outside, the one that it crosses, if it meets no other
/// and has no corner on this one.
#[inline(always)]
pub(super) fn only_plane_crossed([a, b, c]: &[Corner; 3], planes: usize) -> Option<usize> {
    let all = a.sides & b.sides & c.sides;
    let met = bits::below(planes) & !all.inside & !all.outside & all.outside.wrapping_sub(1);
    let touched = a.sides.undecided(planes) | b.sides.undecided(planes) | c.sides.undecided(planes);
    (met & met.wrapping_sub(1) == 0 && met & !touched != 0).then_some(met.trailing_zeros() as usize)
}

impl Rim<'_> {
    #[inline(always)]
    pub(super) fn start_crossing(&mut self, owner: u32, corners: &[Corner; 3], plane: usize, found: Option<Spot>) {
        let is_inside = |corner: usize| corners[corner].sides.inside >> plane & 1;
        let inside = is_inside(0) | is_inside(1) << 1 | is_inside(2) << 2;
        let [first, next, last] = in_order(((inside & !(inside >> 1 | inside << 2)) >> 1) as u8);
        let is_last_inside = is_inside(last) != 0;
        let ends = [3 * owner + first as u32, 3 * owner + next as u32];
        let leaving = self.patch.vertices.cut_unchecked(ends, corners[first].sides | corners[next].sides, plane, found);
        self.crossings.push(Crossing {
            reach: corners[last].sides | corners[select_unpredictable(is_last_inside, next, first)].sides,
            owner,
            leaving,
            plane: plane as u8,
            first: first as u8,
            is_last_inside,
            is_removed: (corners[0].sides & corners[1].sides & corners[2].sides).outside != 0,
        });
    }

    pub(super) fn finish_crossings(&mut self) {
        let (mut crossings, vertices) = (std::mem::take(&mut self.crossings), &mut self.patch.vertices);
        for (nth, vertex) in vertices.check_cuts() {
            crossings[nth].leaving = vertex;
        }
        if let Some(crossing) = crossings.first() {
            // Most meshes meet one plane, even of a region that has more.
            self.cap_edges[usize::from(crossing.plane)].reserve(crossings.len());
        }
        let found = vertices.find_cuts(&crossings, Crossing::entering_edge);
        for (crossing, found) in crossings.iter().zip(found) {
            let &Crossing { reach, owner, leaving, plane, is_last_inside, is_removed, .. } = crossing;
            let entering =
                found.unwrap_or_else(|| self.patch.vertices.cut_source(crossing.entering_edge(), reach, plane.into()));
            if self.shell(owner).capped {
                self.cap_edges[usize::from(plane)].push(Edge { from: entering, to: leaving, owner, is_border: false });
            }
            if is_removed {
                self.emit(OUTSIDE, [3 * owner, 3 * owner + 1, 3 * owner + 2], owner);
                continue;
            }
            let [first, next, last] = crossing.corners();
            let inside = [[first, leaving, entering], [entering, last, first]];
            let outside =
                [[leaving, next, select_unpredictable(is_last_inside, entering, last)], [leaving, last, entering]];
            self.emit_one_or_two(INSIDE, inside, is_last_inside, owner);
            self.emit_one_or_two(OUTSIDE, outside, !is_last_inside, owner);
        }
    }

    /// Writes both and takes one back, since a branch here could not be predicted.
    #[inline(always)]
    fn emit_one_or_two(&mut self, part: usize, [first, second]: [[u32; 3]; 2], has_two: bool, owner: u32) {
        self.patch.is_occupied[part] = true;
        if self.setup.wanted[part] {
            let pieces = &mut self.patch.pieces[part];
            let count = pieces.len() + 1 + usize::from(has_two);
            pieces.extend([Piece { corners: first, owner }, Piece { corners: second, owner }]);
            pieces.truncate(count);
        }
    }
}

/// A triangle's corners, starting from `first`.
#[inline(always)]
fn in_order(first: u8) -> [usize; 3] {
    [[0, 1, 2], [1, 2, 0], [2, 0, 1]][usize::from(first)]
}
