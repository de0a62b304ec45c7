//! Sweeps a line across the face, by x and then by y, and keeps the edges that it meets in order.
//!
//! At each vertex one unbroken run of those edges ends and another begins. An edge that is in the way, because the
//! input is not a valid polygon, is bent through the vertex to make that so.

use std::cell::RefCell;
use std::cmp::Ordering;

use super::events::{Edge, Events};
use super::gap::{Fronts, Gap, LOWER, UPPER};
use super::predicates::{Point, Segment, orient};
use super::skip_list::{RIM, SkipList};
use super::{Filled, NONE};

/// The edges cross or nest so often that the work is no longer in proportion to their number.
pub(super) struct OverBudget;

/// Adds the triangles of `edges` to `filled`, or changes nothing.
pub(super) fn fill(points: &mut Vec<Point>, edges: &[[u32; 2]], filled: &mut Filled) -> Result<(), OverBudget> {
    /// The most points for which a thread keeps its memory.
    const KEPT: usize = 1 << 16;
    thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

    let before = (points.len(), filled.triangles.len(), filled.crossings.len());
    let result = SCRATCH.with_borrow_mut(|scratch| {
        let Scratch { events, lanes, fronts, leaving } = scratch;
        let result = Sweep { points, filled, events, lanes, fronts, leaving, is_tangled: false, work: 0 }.run(edges);
        if edges.len() > KEPT {
            *scratch = Scratch::default();
        }
        result
    });
    if result.is_err() {
        points.truncate(before.0);
        filled.triangles.truncate(before.1);
        filled.crossings.truncate(before.2);
    }
    result
}

/// Allocating would cost a small face more than sweeping it.
#[derive(Default)]
struct Scratch {
    events: Events,
    lanes: SkipList<Lane>,
    fronts: Fronts,
    leaving: Vec<Edge>,
}

/// An edge on the sweep line, and the gap above it.
#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    pub segment: Segment,
    pub from: u32,
    pub to: u32,
    pub weight: i32,
    /// The next lane that ends at the same vertex.
    pub next: u32,
    gap: Gap,
}

pub(super) struct Sweep<'a> {
    pub points: &'a mut Vec<Point>,
    pub filled: &'a mut Filled,
    pub events: &'a mut Events,
    pub lanes: &'a mut SkipList<Lane>,
    fronts: &'a mut Fronts,
    /// The edges that leave the current vertex, lowest first.
    pub leaving: &'a mut Vec<Edge>,
    /// Until two edges have crossed, the lanes are in their exact order.
    pub is_tangled: bool,
    /// Steps that a valid polygon takes few of.
    pub work: usize,
}

impl Sweep<'_> {
    fn run(&mut self, edges: &[[u32; 2]]) -> Result<(), OverBudget> {
        let budget = self.filled.triangles.len() + 64 * edges.len() + (1 << 15);
        self.events.load(self.points, edges, self.filled);
        self.lanes.reset();
        self.fronts.clear();
        while let Some(vertex) = self.events.pop() {
            if !self.pass_through(vertex) {
                self.visit(vertex);
            }
            if self.work + self.filled.triangles.len() > budget {
                return Err(OverBudget);
            }
        }
        Ok(())
    }

    /// The usual case of [`Self::visit`]: one edge takes over the lane of another, clear of its neighbours.
    #[inline(always)]
    fn pass_through(&mut self, vertex: u32) -> bool {
        let (corner, lane) = (self.events[vertex].corner, self.events[vertex].arriving);
        let Some(&Edge { to, next: NONE, .. }) = self.events.edges.get(self.events[vertex].leaving as usize) else {
            return false;
        };
        if lane == NONE || self.lanes[lane].next != NONE {
            return false;
        }
        let (below, above) = (self.lanes.below(lane), self.lanes.above(lane));
        let segment = Segment { start: corner.at, end: self.events[to].corner.at };
        if below != RIM && self.lanes[below].segment.rises_through(&segment)
            || above != RIM && segment.rises_through(&self.lanes[above].segment)
            || self.is_tangled && self.misplaced([below, above], corner.at).is_some()
        {
            return false;
        }
        self.fronts.advance::<UPPER>(&mut self.lanes[below].gap, corner, self.filled);
        let next = std::mem::replace(&mut self.events[to].arriving, lane);
        let lane = &mut self.lanes[lane];
        self.fronts.advance::<LOWER>(&mut lane.gap, corner, self.filled);
        (lane.segment, lane.from, lane.to, lane.next) = (segment, vertex, to, next);
        true
    }

    #[inline(never)]
    fn visit(&mut self, vertex: u32) {
        self.leaving.clear();
        let mut next = self.events[vertex].leaving;
        while let Some(&edge) = self.events.edges.get(next as usize) {
            self.leaving.push(edge);
            next = edge.next;
        }
        self.sort_leaving(vertex);
        let Some(mut around) = self.locate(vertex) else { return };
        while let Some(side) = self.obstacle(around, vertex) {
            self.bend_through(around[side], vertex);
            self.sort_leaving(vertex);
            self.work += self.leaving.len();
            around[side] = if side == LOWER { self.lanes.below(around[side]) } else { self.lanes.above(around[side]) };
        }
        let [below, above] = around;
        self.replace_lanes(below, above, vertex);
        self.uncross(below, vertex);
        if !self.leaving.is_empty() {
            self.uncross(self.lanes.below(above), vertex);
        }
    }

    /// Sorts the leaving edges from the lowest up, and sums those with the same end.
    fn sort_leaving(&mut self, vertex: u32) {
        let at = |vertex: u32| self.events[vertex].corner.at;
        self.leaving.sort_unstable_by(|a, b| {
            let turn = orient(at(vertex), at(b.to), at(a.to));
            turn.partial_cmp(&0.0).unwrap_or(Ordering::Equal).then(a.to.cmp(&b.to))
        });
        self.leaving.dedup_by(|edge, kept| {
            kept.weight += if edge.to == kept.to { edge.weight } else { 0 };
            edge.to == kept.to
        });
        self.leaving.retain(|edge| edge.weight != 0);
    }

    /// The lanes just below and above a vertex, if it has any edges. All lanes between them then end at it.
    fn locate(&mut self, vertex: u32) -> Option<[u32; 2]> {
        let (at, first) = (self.events[vertex].corner.at, self.events[vertex].arriving);
        if first == NONE {
            let heading = self.events[self.leaving.last()?.to].corner.at;
            let below = self.lanes.search(|lane| {
                let side = lane.segment.side(at);
                side > 0.0 || side == 0.0 && lane.segment.side(heading) > 0.0
            });
            return Some([below, self.lanes.above(below)]);
        }
        // Look both ways at once, so that the cost is in proportion to the run that is found.
        let (mut run, mut probes) = ([first; 2], [first; 2]);
        let mut missing = self.lanes[first].next;
        while missing != NONE {
            for side in [LOWER, UPPER] {
                let probe = &mut probes[side];
                if *probe != RIM {
                    *probe = if side == LOWER { self.lanes.below(*probe) } else { self.lanes.above(*probe) };
                }
                if *probe != RIM && self.lanes[*probe].to == vertex {
                    run[side] = *probe;
                    missing = self.lanes[missing].next;
                }
            }
        }
        let (mut lane, count) = (run[LOWER], self.leaving.len());
        while lane != run[UPPER] {
            if self.lanes[lane].to != vertex {
                self.bend_through(lane, vertex);
            }
            lane = self.lanes.above(lane);
        }
        if self.leaving.len() > count {
            self.sort_leaving(vertex);
        }
        Some([self.lanes.below(run[LOWER]), self.lanes.above(run[UPPER])])
    }

    /// Ends the lanes between `below` and `above` at a vertex, and starts one for each edge that leaves it.
    fn replace_lanes(&mut self, below: u32, above: u32, vertex: u32) {
        let corner = self.events[vertex].corner;
        let [mut lower, mut upper] = if self.lanes.above(below) == above {
            self.fronts.split(self.lanes[below].gap)
        } else {
            loop {
                let lane = self.lanes.above(below);
                let gap = self.lanes[lane].gap;
                self.lanes.remove(lane);
                if self.lanes.above(below) == above {
                    break [self.lanes[below].gap, gap];
                }
                self.fronts.close(gap, corner, self.filled);
            }
        };
        self.fronts.advance::<UPPER>(&mut lower, corner, self.filled);
        self.fronts.advance::<LOWER>(&mut upper, corner, self.filled);
        self.lanes[below].gap = if self.leaving.is_empty() { self.fronts.merge(lower, upper) } else { lower };

        let (mut lane, mut winding) = (below, lower.winding);
        for at in 0..self.leaving.len() {
            self.order_overlap(at, winding, corner.at);
            let Edge { to, weight, .. } = self.leaving[at];
            winding += weight;
            let gap = if at + 1 == self.leaving.len() { upper } else { self.fronts.open(corner, winding) };
            let segment = Segment { start: corner.at, end: self.events[to].corner.at };
            let next = self.events[to].arriving;
            lane = self.lanes.insert(lane, Lane { segment, from: vertex, to, weight, next, gap });
            self.events[to].arriving = lane;
        }
    }

    /// Two leaving edges that overlap may go in either order. Picks the one that leaves less to fill between them.
    fn order_overlap(&mut self, at: usize, winding: i32, start: Point) {
        if let [edge, next, ..] = &mut self.leaving[at..]
            && (winding + next.weight).abs() < (winding + edge.weight).abs()
            && orient(start, self.events[edge.to].corner.at, self.events[next.to].corner.at) == 0.0
        {
            std::mem::swap(edge, next);
        }
    }
}
