//! Repairs edges that cross, with slivers no wider than rounding and as few new points as it can.
//!
//! Two edges are tested when they become neighbours on the sweep line. If one merely grazes a vertex of the other, it
//! is bent through that vertex; otherwise both are bent through the point where they cross.

use super::NONE;
use super::events::{Edge, tidy};
use super::gap::{LOWER, UPPER};
use super::predicates::{Point, Segment, distance};
use super::skip_list::RIM;
use super::sweep::{Lane, Sweep};

impl Sweep<'_> {
    /// Which of the lanes below and above a point, if either, is really on its other side.
    #[inline]
    pub(super) fn misplaced(&self, [below, above]: [u32; 2], at: Point) -> Option<usize> {
        if below != RIM && self.lanes[below].segment.side(at) < 0.0 {
            return Some(LOWER);
        }
        (above != RIM && self.lanes[above].segment.side(at) > 0.0).then_some(UPPER)
    }

    /// Which of the lanes around a vertex, if either, is best bent through it.
    pub(super) fn obstacle(&self, around: [u32; 2], vertex: u32) -> Option<usize> {
        let start = self.events[vertex].corner.at;
        if self.is_tangled
            && let Some(side) = self.misplaced(around, start)
        {
            return Some(side);
        }
        let [below, above] = around.map(|lane| (lane != RIM).then(|| self.lanes[lane].segment));
        let [lowest, highest] = [self.leaving.first(), self.leaving.last()]
            .map(|edge| edge.map(|edge| Segment { start, end: self.events[edge.to].corner.at }));
        let must_part = |lower: Option<Segment>, upper: Option<Segment>| {
            lower.zip(upper).is_some_and(|(lower, upper)| {
                lower.rises_through(&upper) && !can_wait(&lower, &upper) && lower.grazes(start) && upper.grazes(start)
            })
        };
        if must_part(below, lowest.or(above)) { Some(LOWER) } else { must_part(highest, above).then_some(UPPER) }
    }

    /// Ends a lane at the current vertex, and has the rest of its edge leave from there.
    pub(super) fn bend_through(&mut self, lane: u32, vertex: u32) {
        let Lane { to, weight, .. } = self.lanes[lane];
        self.redirect(lane, vertex);
        self.leaving.push(Edge { to, weight, next: NONE });
    }

    /// Sees to it that a lane does not cross the one above by more than rounding.
    pub(super) fn uncross(&mut self, lower: u32, vertex: u32) {
        let upper = self.lanes.above(lower);
        if lower == RIM || upper == RIM || !self.lanes[lower].segment.rises_through(&self.lanes[upper].segment) {
            return;
        }
        self.is_tangled = true;
        let mut pair = [lower, upper];
        if self.lanes[upper].segment.end < self.lanes[lower].segment.end {
            pair.reverse();
        }
        let [short, long] = pair.map(|lane| self.lanes[lane]);
        if can_wait(&short.segment, &long.segment) {
            return;
        }
        if let Some(crossing) = self.add_crossing(&short, &long, self.events[vertex].corner.at) {
            pair.into_iter().for_each(|lane| self.detour(lane, crossing));
        }
    }

    /// The vertex where two lanes cross, unless `f64` has no place for it between `now` and the end of `short`.
    fn add_crossing(&mut self, short: &Lane, long: &Lane, now: Point) -> Option<u32> {
        let Segment { start, end } = short.segment;
        let [before, after] = [start, end].map(|point| long.segment.side(point));
        let fraction = (before / (before - after)).clamp(0.0, 1.0);
        let mut at = short.segment.at(fraction);
        let step = short.segment.magnitude() * f64::EPSILON;
        at[0] = at[0].max(now[0]).min(end[0]);
        if at <= now {
            at[0] += step;
        } else if at >= end {
            at[0] -= step;
        }
        let at = tidy(at);
        if !(now < at && at < end) {
            return None;
        }
        let ends = [short.from, short.to, long.from, long.to].map(|vertex| self.events[vertex].corner);
        let rounding = short.segment.rounding().max(long.segment.rounding());
        Some(self.events.find_or_add(at, || {
            // The sweep needs a vertex of its own here, but the triangles can do with one that is as good as the same.
            ends.iter().find(|end| distance(end.at, at) <= rounding).map(|end| end.index).unwrap_or_else(|| {
                self.filled.crossings.push(([ends[0].index, ends[1].index], fraction));
                self.points.push(at);
                self.points.len() as u32 - 1
            })
        }))
    }

    /// Bends a lane through a vertex that comes before its end.
    fn detour(&mut self, lane: u32, via: u32) {
        let Lane { to, weight, .. } = self.lanes[lane];
        self.redirect(lane, via);
        self.events.add_edge(via, to, weight);
    }

    /// Gives a lane a new end, and adds the triangle between the old edge and the path through that end.
    fn redirect(&mut self, lane: u32, end: u32) {
        let Lane { from, to, weight, next, .. } = self.lanes[lane];
        self.filled.add([from, to, end].map(|vertex| self.events[vertex].corner.index), weight);
        self.is_tangled = true;
        self.work += 1;

        let mut earlier = self.events[to].arriving;
        if earlier == lane {
            self.events[to].arriving = next;
        } else {
            while self.lanes[earlier].next != lane {
                earlier = self.lanes[earlier].next;
                self.work += 1;
            }
            self.lanes[earlier].next = next;
        }
        let next = std::mem::replace(&mut self.events[end].arriving, lane);
        let lane = &mut self.lanes[lane];
        (lane.to, lane.segment.end, lane.next) = (end, self.events[end].corner.at, next);
    }
}

/// Whether the first of two crossing segments to end does so on the other, which can then be bent when it is reached.
///
/// The distance is taken along the sweep line: a steep edge can be close to a vertex with many lanes between them.
fn can_wait(a: &Segment, b: &Segment) -> bool {
    let (end, long) = if a.end < b.end { (a.end, b) } else { (b.end, a) };
    long.side(end).abs() <= 4.0 * long.rounding() * (long.end[0] - long.start[0])
}
