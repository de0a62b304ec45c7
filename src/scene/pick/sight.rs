//! Looks down a ray, so that a mesh becomes flat and the ray a point at the origin.
//!
//! A vertex lands in the same place whichever triangle asks, and sides of an edge are then decided exactly. A tie
//! is broken as if the ray were moved by (ε, ε²), so of the triangles round an edge or a vertex, one takes the hit.
//! Nothing is inverted, so a matrix may flatten space.

use std::ops::RangeInclusive;

use glam::{DMat4, DVec3, DVec4};

use super::Ray;
use crate::{Bounds, ToVector};

/// A ray, as one instance's mesh meets it.
pub(super) struct Sight {
    /// From the mesh's space to two coordinates across the ray, and the distance along it.
    rows: [DVec4; 3],
    /// Planes that hold the ray, each with the magnitudes that its rounding scales with. Three are parallel to an
    /// axis, and those separate the ray from any box that it misses.
    pencil: [(DVec4, DVec4); 5],
    reach: RangeInclusive<f64>,
    /// The winding, seen from here, of a triangle whose front the ray meets.
    front: f64,
}

/// Where a ray passes through a triangle.
pub(super) struct Crossing {
    pub distance: f64,
    pub is_front: bool,
    /// Each corner's share of the point, not normalised, and then how that changes with the ray's two tiny moves.
    shares: [DVec3; 3],
}

impl Sight {
    /// Far more than `f64` loses in a few products.
    const SLACK: f64 = 1e-13;

    /// `matrix` places the mesh in the world.
    pub fn new(ray: &Ray, matrix: &DMat4) -> Self {
        let direction = ray.direction();
        let along = direction.abs().max_position();
        let from_origin = |axis: usize| matrix.row(axis) - ray.origin()[axis] * DVec4::W;
        // A shear, not a turn: it rounds nothing for a ray along an axis or a diagonal.
        let across = |axis: usize| from_origin(axis) - direction[axis] / direction[along] * from_origin(along);
        let (x, y) = (across((along + 1) % 3), across((along + 2) % 3));
        let mixes = [(1.0, 0.0), (0.0, 1.0), (y.x, -x.x), (y.y, -x.y), (y.z, -x.z)];
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        Self {
            rows: [x, y, from_origin(along) / direction[along]],
            pencil: mixes.map(|(a, b)| (a * x + b * y, (a * x).abs() + (b * y).abs())),
            reach: ray.reach.clone(),
            front: -handedness * direction[along].signum(),
        }
    }

    /// False only if the ray crosses no triangle within `bounds`.
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let (middle, half) = (min.midpoint(max).extend(1.0), ((max - min) / 2.0).extend(0.0));
        let slack = Self::SLACK * (middle.abs() + half);
        let span = |plane: DVec4, terms: DVec4| (plane.dot(middle), plane.abs().dot(half) + terms.dot(slack));
        let (distance, depth) = span(self.rows[2], self.rows[2].abs());
        let is_beyond_reach = distance + depth < *self.reach.start() || distance - depth > *self.reach.end();
        let mut spans = self.pencil.iter().map(|&(plane, terms)| span(plane, terms));
        !(is_beyond_reach || spans.any(|(height, reach)| height.abs() > reach))
    }

    /// A triangle that is seen edge-on, or has no area, is never crossed.
    pub fn cross(&self, corners: [[f32; 3]; 3]) -> Option<Crossing> {
        let [a, b, c] = corners.map(|corner| DVec3::from(self.rows.map(|row| row.dot(corner.to_vector().extend(1.0)))));
        let shares = [edge(b, c), edge(c, a), edge(a, b)];
        let winding = sign(shares[0]);
        if winding == 0.0 || sign(shares[1]) != winding || sign(shares[2]) != winding {
            return None;
        }
        let weights = DVec3::from(shares.map(|share| share.x));
        // Measured from one corner, a face that is square to the ray gets its own distance exactly.
        let distance = a.z + (weights.y * (b.z - a.z) + weights.z * (c.z - a.z)) / weights.element_sum();
        let crossing = Crossing { distance, is_front: winding == self.front, shares: shares.map(|it| winding * it) };
        self.reach.contains(&distance).then_some(crossing)
    }
}

impl Crossing {
    /// Whether what has these values at the corners is positive here. Zero is settled by the same tiny moves.
    pub fn is_positive(&self, values: [f64; 3]) -> bool {
        sign(self.shares.iter().zip(values).map(|(share, value)| *share * value).sum()) > 0.0
    }
}

/// Twice the signed area between an edge and the ray, and its slopes as the ray moves. All three signs are exact.
fn edge(from: DVec3, to: DVec3) -> DVec3 {
    let [a, b, ray] = [from, to, DVec3::ZERO].map(|point| robust::Coord { x: point.x, y: point.y });
    DVec3::new(robust::orient2d(a, b, ray), from.y - to.y, to.x - from.x)
}

/// The sign of the first term that is not zero.
fn sign(terms: DVec3) -> f64 {
    terms.to_array().into_iter().find(|&term| term != 0.0).map_or(0.0, f64::signum)
}
