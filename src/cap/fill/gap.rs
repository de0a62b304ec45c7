//! Triangulates the gaps between neighbouring edges on the sweep line.
//!
//! All of a gap behind its *front* has its triangles. The front is a path from the start of the gap's lower edge to
//! the start of its upper edge. It advances up to its *peak*, the corner swept last, and retreats after it. It has
//! no ear left to cut, so a new vertex sees the whole of the side that its edge comes from.

use super::predicates::{Point, orient};
use super::{Filled, NONE};

pub(super) const LOWER: usize = 0;
pub(super) const UPPER: usize = 1;

/// A position, and the index that triangles name it by.
#[derive(Debug, Clone, Copy)]
pub(super) struct Corner {
    pub at: Point,
    pub index: u32,
}

/// The space between two edges. It has a front only if its winding number is not zero.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Gap {
    pub winding: i32,
    ends: [u32; 2],
    peak: u32,
}

#[derive(Clone, Copy)]
struct Node {
    corner: Corner,
    links: [u32; 2],
}

/// The fronts of all gaps, as linked lists.
#[derive(Default)]
pub(super) struct Fronts {
    nodes: Vec<Node>,
}

impl Fronts {
    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    /// Starts a gap between two edges that leave `corner`.
    pub fn open(&mut self, corner: Corner, winding: i32) -> Gap {
        let node = if winding == 0 { NONE } else { self.push(Node { corner, links: [NONE; 2] }) };
        Gap { winding, ends: [node; 2], peak: node }
    }

    /// Moves one end of the front to `corner`, where the edge on that `SIDE` ends.
    #[inline(always)]
    pub fn advance<const SIDE: usize>(&mut self, gap: &mut Gap, corner: Corner, filled: &mut Filled) {
        if gap.winding == 0 {
            return;
        }
        let mut end = gap.ends[SIDE];
        let mut past_peak = false;
        loop {
            past_peak |= end == gap.peak;
            let near = &self.nodes[end as usize];
            let next = near.links[1 - SIDE];
            let Some(far) = self.nodes.get(next as usize) else { break };
            let (lower, upper) = if SIDE == LOWER { (near.corner, far.corner) } else { (far.corner, near.corner) };
            if past_peak && orient(corner.at, upper.at, lower.at) <= 0.0 {
                break;
            }
            filled.add([corner.index, upper.index, lower.index], gap.winding);
            end = next;
        }
        let node = self.push(Node { corner, links: if SIDE == LOWER { [NONE, end] } else { [end, NONE] } });
        self.nodes[end as usize].links[SIDE] = node;
        gap.ends[SIDE] = node;
        gap.peak = node;
    }

    /// Finishes a gap whose edges both end at `corner`.
    pub fn close(&mut self, mut gap: Gap, corner: Corner, filled: &mut Filled) {
        gap.peak = NONE;
        self.advance::<LOWER>(&mut gap, corner, filled);
    }

    /// Parts a gap at its peak, for a vertex that appears inside it, into a lower and an upper gap.
    pub fn split(&mut self, gap: Gap) -> [Gap; 2] {
        if gap.winding == 0 {
            return [gap; 2];
        }
        let Node { corner, links: [_, above] } = self.nodes[gap.peak as usize];
        let copy = self.push(Node { corner, links: [NONE, above] });
        let top = self.link_above(copy, above, gap.ends[UPPER]);
        self.nodes[gap.peak as usize].links[UPPER] = NONE;
        [Gap { ends: [gap.ends[LOWER], gap.peak], ..gap }, Gap { ends: [copy, top], peak: copy, ..gap }]
    }

    /// Joins two gaps that have just advanced to the same corner from either side.
    pub fn merge(&mut self, mut lower: Gap, upper: Gap) -> Gap {
        if lower.winding != 0 {
            let above = self.nodes[upper.peak as usize].links[UPPER];
            lower.ends[UPPER] = self.link_above(lower.peak, above, upper.ends[UPPER]);
        }
        lower
    }

    /// Continues a front from `node` with the path from `first` to `last`, which may be empty. Returns its new end.
    fn link_above(&mut self, node: u32, first: u32, last: u32) -> u32 {
        self.nodes[node as usize].links[UPPER] = first;
        if first == NONE {
            return node;
        }
        self.nodes[first as usize].links[LOWER] = node;
        last
    }

    #[inline]
    fn push(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}
