//! The geometric tests. None has an absolute tolerance.

use glam::DVec2;

/// Arrays compare by x and then by y, which is the order of the sweep.
pub(super) type Point = [f64; 2];

/// Twice the area of a triangle, positive if it is counter-clockwise. The sign is exact.
#[inline(always)]
pub(super) fn orient(a: Point, b: Point, c: Point) -> f64 {
    let left = (a[0] - c[0]) * (b[1] - c[1]);
    let right = (a[1] - c[1]) * (b[0] - c[0]);
    let area = left - right;
    // Above the first error bound in Shewchuk's "Adaptive Precision Floating-Point Arithmetic".
    if area.abs() >= 2.0 * f64::EPSILON * (left + right).abs() { area } else { orient_exactly(a, b, c) }
}

#[cold]
fn orient_exactly(a: Point, b: Point, c: Point) -> f64 {
    let [a, b, c] = [a, b, c].map(|[x, y]| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}

/// A straight edge, from the end that the sweep meets first.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Segment {
    pub start: Point,
    pub end: Point,
}

impl Segment {
    /// Positive for a point above the segment, negative for one below.
    #[inline(always)]
    pub fn side(&self, point: Point) -> f64 {
        orient(self.start, self.end, point)
    }

    /// Whether this segment, now below `upper`, is above it when the first of them ends.
    #[inline(always)]
    pub fn rises_through(&self, upper: &Self) -> bool {
        if self.start[1].max(self.end[1]) < upper.start[1].min(upper.end[1]) {
            return false;
        }
        if self.end < upper.end { upper.side(self.end) > 0.0 } else { self.side(upper.end) < 0.0 }
    }

    /// The largest coordinate, which sets the size of rounding errors.
    pub fn magnitude(&self) -> f64 {
        DVec2::from(self.start).abs().max(DVec2::from(self.end).abs()).max_element()
    }

    /// How far a few roundings to `f32` can move a point of the segment.
    pub fn rounding(&self) -> f64 {
        4.0 * f64::from(f32::EPSILON) * self.magnitude()
    }

    /// The point this far from the start towards the end.
    pub fn at(&self, fraction: f64) -> Point {
        let start = DVec2::from(self.start);
        (start + (DVec2::from(self.end) - start) * fraction).into()
    }

    /// Whether `point` is on the segment but for rounding.
    pub fn grazes(&self, point: Point) -> bool {
        let start = DVec2::from(self.start);
        let along = DVec2::from(self.end) - start;
        let fraction = (DVec2::from(point) - start).dot(along) / along.length_squared();
        distance(self.at(fraction.clamp(0.0, 1.0)), point) <= self.rounding()
    }
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    DVec2::from(a).distance(b.into())
}
