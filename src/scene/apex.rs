//! Keeps the walls of a carved frustum out of the placing camera's picture.
//!
//! With no near plane, the walls that a camera carves from within a solid meet at its eye. Rounding puts that vertex
//! a little to one side, and from so near, a little is a pixel or more of wall along the picture's edge.

use glam::DVec3;

use super::SceneError;
use crate::{Bounds, Lens, Mesh, Origin, ToVector, Transform};

/// As a share of a mesh's largest coordinate, several times what cutting it and then drawing it can round by.
const ROUNDING: f64 = 2e-6;

/// Moves the apex of the walls in `carved` to just behind the eye. They still meet the surface where they did.
///
/// `source` holds the mesh before it was carved, and `placement` is the camera's in that mesh's space.
pub(super) fn recess_apex(
    carved: &mut Mesh,
    source: &Bounds,
    lens: &Lens,
    placement: &Transform,
) -> Result<(), SceneError> {
    let frustum = lens.region()?.transformed(placement);
    let (eye, back) = (placement.point(DVec3::ZERO), placement.linear().z_axis);
    let slack = ROUNDING * f64::from(source.magnitude().max_element());
    let inward: Vec<DVec3> = frustum.planes()[..4].iter().map(|wall| wall.normal()).collect();
    let is_apex =
        |position: [f32; 3]| inward.iter().all(|normal| normal.dot(position.to_vector() - eye).abs() <= slack);
    if !carved.positions().iter().copied().any(is_apex) {
        return Ok(());
    }
    // An eye on the surface itself is a vertex of that surface, which must stay where it is.
    let mut surface = (0..carved.triangles().len()).filter(|&it| matches!(carved.origin(it), Origin::Triangle(_)));
    if surface.any(|triangle| carved.corners(triangle).into_iter().any(is_apex)) {
        return Ok(());
    }
    let least_slope = inward.iter().map(|normal| -normal.dot(back)).fold(f64::INFINITY, f64::min);
    // Through a lens of almost no width, the step would be no small one.
    let step = (2.0 * slack / least_slope * back).clamp_length_max(1e3 * slack);
    for position in carved.positions.iter_mut().filter(|position| is_apex(**position)) {
        *position = (position.to_vector() + step).as_vec3().into();
    }
    Ok(())
}
