//! Places new points on edges, and decides their sides.

use glam::{DVec3, Vec3};

use crate::bits;
use crate::geometry::{LocalPlane, PlaneSet, Sides};

/// A position on an edge, and how far it lies from the first end towards the second.
pub(crate) type Spot = (Vec3, f32);

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3,
    /// For a cut, how far it lies along its edge.
    pub share: f32,
    pub sides: Sides,
}

/// An edge, and the sides that at least one of its ends is on.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub ends: [Vec3; 2],
    pub reach: Sides,
}

impl Segment {
    /// Where plane `k` crosses it, from its first end, which is inside. The GPU may have `found` that already.
    #[inline(always)]
    pub fn cut(self, planes: &[LocalPlane], k: usize, found: Option<Spot>) -> Point {
        self.point(planes, 1 << k, found.unwrap_or_else(|| self.find_cut(planes, k)))
    }

    pub fn at(self, planes: &[LocalPlane], share: f64) -> Point {
        self.point(planes, 0, self.spot(planes, 0, share))
    }

    fn find_cut(self, planes: &[LocalPlane], k: usize) -> Spot {
        let (above, below) = (planes[k].height(self.ends[0].as_dvec3()), planes[k].height(self.ends[1].as_dvec3()));
        // An inherited side can disagree with a position by a rounding.
        let share = if above > below { (above / (above - below)).clamp(0.0, 1.0) } else { 0.5 };
        self.spot(planes, 1 << k, share)
    }

    fn spot(self, planes: &[LocalPlane], cut: PlaneSet, share: f64) -> Spot {
        let position = self.ends[0].as_dvec3().lerp(self.ends[1].as_dvec3(), share);
        (settle(planes, position, self.reach.undecided(planes.len()) | cut), share as f32)
    }

    /// A point on the planes `cut`. It inherits each other side unless the two ends disagree; only then is it measured.
    #[inline(always)]
    fn point(self, planes: &[LocalPlane], cut: PlaneSet, (position, share): Spot) -> Point {
        let disputed = self.reach.inside & self.reach.outside;
        let mut sides = Sides { inside: self.reach.inside & !disputed, outside: self.reach.outside & !disputed };
        for k in bits::ones(disputed & !cut) {
            sides.set(k, planes[k].side(position));
        }
        Point { position, share, sides }
    }
}

/// Moves a point by a rounding, onto all the planes `on`, so that a later cut finds it there.
fn settle(planes: &[LocalPlane], mut point: DVec3, on: PlaneSet) -> Vec3 {
    if on.count_ones() > 1 {
        point = project(planes, point, on);
    }
    // Where all of a plane's terms are near zero, such as z = 0, only the exact solution is on it.
    let mut point = point.as_vec3();
    for plane in bits::ones(on).map(|k| planes[k]) {
        if plane.side(point) != 0 {
            let axis = plane.axis();
            point[axis] = 0.0;
            point[axis] = 0.0 - plane.normal[axis] * plane.height(point.as_dvec3()) as f32;
        }
    }
    point
}

fn project(planes: &[LocalPlane], mut point: DVec3, on: PlaneSet) -> DVec3 {
    let mut fixed = [DVec3::ZERO; 3];
    let mut count = 0;
    for plane in bits::ones(on).map(|k| planes[k]) {
        let normal = plane.normal.as_dvec3();
        let free = fixed[..count].iter().fold(normal, |free, axis| free - *axis * axis.dot(free));
        // Reaching a plane that is nearly parallel to an earlier one would move the point far.
        if count < 3 && free.length_squared() > 1e-2 {
            point -= free * (plane.height(point) / free.length_squared());
            fixed[count] = free.normalize();
            count += 1;
        }
    }
    point
}
