//! Triangulates a face, given as directed edges in a plane.
//!
//! One sweep cuts the face into monotone polygons and triangulates them as it goes (de Berg et al., *Computational
//! Geometry*, chapter 3). Geometry only chooses among steps that each keep the boundary, so no input can open the
//! result. Every repair rests on one identity: the edge `a→b` is the path `a→v→b` plus the triangle `(a, b, v)`.

mod crossing;
mod events;
mod gap;
mod loops;
mod predicates;
mod skip_list;
mod sweep;
#[cfg(test)]
mod tests;

use predicates::Point;

/// Ends a linked list.
const NONE: u32 = u32::MAX;

/// Returns triangles whose boundary is exactly `edges`, which must leave each point as often as they reach it.
///
/// The face lies to the left of its edges: a place that they wind around `w` times is covered `|w|` times, by
/// counter-clockwise triangles if `w` is positive and clockwise ones if not. Where two edges cross by more than `f32`
/// rounding, a point may be appended to `points`. No triangle repeats an index.
pub(crate) fn fill(points: &mut Vec<[f64; 2]>, edges: &[[u32; 2]]) -> Filled {
    let mut filled = Filled { triangles: Vec::with_capacity(edges.len()), crossings: Vec::new() };
    if loops::fill_if_convex(points, edges, &mut filled) || sweep::fill(points, edges, &mut filled).is_ok() {
        return filled;
    }
    // The loops overlap so much that the exact answer is quadratic in size. Apart, each is likely to be simple.
    for outline in loops::split(edges) {
        if sweep::fill(points, &outline, &mut filled).is_err() {
            filled.fan(outline.iter().copied());
        }
    }
    filled
}

/// A triangulated face.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Filled {
    pub triangles: Vec<[u32; 3]>,
    /// For each appended point, two earlier points and how far it lies from the first towards the second.
    pub crossings: Vec<([u32; 2], f64)>,
}

impl Filled {
    /// Adds a triangle `times` times, reversed if that is negative. One that repeats an index has no boundary to add.
    #[inline]
    fn add(&mut self, [a, b, c]: [u32; 3], times: i32) {
        if a != b && b != c && c != a {
            let triangle = if times > 0 { [a, b, c] } else { [a, c, b] };
            for _ in 0..times.unsigned_abs() {
                self.triangles.push(triangle);
            }
        }
    }

    /// Joins every edge to the first point, which gives the right boundary whatever the shape.
    fn fan(&mut self, mut edges: impl Iterator<Item = [u32; 2]>) {
        if let Some([hub, _]) = edges.next() {
            edges.for_each(|[a, b]| self.add([hub, a, b], 1));
        }
    }
}
