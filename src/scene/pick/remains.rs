//! What a cut leaves of an instance, known from its source, its region and its caps alone.

use std::cell::Cell;

use glam::Vec3;

use super::clusters::{Effort, Surface};
use super::sight::Crossing;
use crate::cap::{INSIDE, OUTSIDE};
use crate::geometry::LocalPlane;
use crate::scene::SceneError;
use crate::{Bounds, Cap, Clipped, Keep, Mesh, Placement, Region, Transform};

#[derive(Debug)]
pub(super) struct Remains {
    planes: Vec<LocalPlane>,
    placement: Placement,
    pub keep: Keep,
    /// Each with its submesh.
    pub caps: Vec<(usize, Surface)>,
}

impl Remains {
    pub fn new<M>(region: &Region, placed: &Transform, clipped: &Clipped<M>, keep: Keep) -> Result<Self, SceneError> {
        let surface = |cap: &Cap| -> Result<_, SceneError> {
            let points: Vec<_> = cap.points.iter().map(Vec3::to_array).collect();
            Ok((cap.submesh, Surface::new(Mesh::new(points, cap.triangles.as_flattened())?.into(), Effort::Sorted)))
        };
        let caps = clipped.report.caps.iter().map(surface).collect::<Result<_, _>>()?;
        Ok(Self {
            planes: region.to_local(placed)?.collect::<Result<_, _>>()?,
            placement: clipped.placement,
            keep,
            caps,
        })
    }

    /// Whether the point where a ray crosses a triangle of the source is still there.
    pub fn holds(&self, source: &Surface, triangle: usize, crossing: &Crossing) -> bool {
        let is_inside = match self.placement {
            Placement::Split => self.planes.iter().all(|&plane| is_inside(plane, source, triangle, crossing)),
            whole => whole == Placement::Inside,
        };
        self.keep.parts()[if is_inside { INSIDE } else { OUTSIDE }]
    }
}

/// Decides as the clipper does, by the sides of the corners first.
fn is_inside(plane: LocalPlane, source: &Surface, triangle: usize, crossing: &Crossing) -> bool {
    let corners = source.mesh.corners(triangle).map(Vec3::from);
    let (sides, [a, b, c]) = (corners.map(|corner| plane.side(corner)), corners.map(Vec3::as_dvec3));
    match (sides.contains(&1), sides.contains(&-1)) {
        (true, true) => crossing.is_positive([a, b, c].map(|corner| plane.height(corner))),
        // A face in the plane goes to the side that its back faces, unless the plane takes nothing from its object.
        (false, false) => {
            (b - a).cross(c - a).dot(plane.normal.as_dvec3()) < 0.0 || !reaches_beyond(plane, source, triangle)
        }
        (is_inside, _) => is_inside,
    }
}

/// Whether the object that `triangle` belongs to has a vertex strictly outside the plane.
fn reaches_beyond(plane: LocalPlane, source: &Surface, triangle: usize) -> bool {
    let object_of = |triangle| source.mesh.submeshes()[source.mesh.submesh_of(triangle)].object;
    let (object, found) = (object_of(triangle), Cell::new(false));
    let may_reach = |bounds: &Bounds| {
        let lowest = Vec3::select(plane.normal.cmplt(Vec3::ZERO), bounds.max, bounds.min);
        !found.get() && plane.height(lowest.as_dvec3()) < 0.0
    };
    source.clusters.search(may_reach, |other| {
        let is_beyond = source.mesh.corners(other).into_iter().any(|corner| plane.side(corner.into()) < 0);
        found.set(found.get() || is_beyond && object_of(other) == object);
    });
    found.get()
}
