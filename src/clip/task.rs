//! One instance's cut, from its region to its band.

use super::cull::{Culled, cull, sides_of_bounds};
use super::shape::Shape;
use super::{ClipError, Cut, Placement};
use crate::geometry::{LocalPlane, Sides};
use crate::{Pose, Region, Transform};

pub(super) struct Task {
    pub region: Region,
    pub transform: Transform,
    pub pose: Option<Pose>,
    pub planes: Vec<LocalPlane>,
    /// See [`LocalPlane::noise`].
    pub noise: f32,
    /// Set if the mesh's bounds alone place it.
    pub placement: Option<Placement>,
    pub culled: Culled,
    /// Its pieces of the band, in order: a portion, and a span of that.
    pub spans: Vec<(usize, usize)>,
}

impl Task {
    /// `has_bounds` is false if the bounds in `shape` are not those of the pose.
    pub fn new<M>(cut: &Cut<M>, shape: &Shape, has_bounds: bool) -> Result<Self, ClipError> {
        let planes = cut.region.to_local(&cut.transform)?;
        let noise = LocalPlane::noise(shape.bounds);
        let bounds = shape.bounds.filter(|_| has_bounds);
        let sides =
            bounds.map_or(Sides::default(), |bounds| sides_of_bounds(&planes, &bounds, noise, Sides::default()));
        let placement = if sides.outside != 0 || shape.triangle_count() == 0 {
            Some(Placement::Outside)
        } else {
            (sides.undecided(planes.len()) == 0).then_some(Placement::Inside)
        };
        let culled = if placement.is_some() { Culled::default() } else { cull(shape, &planes, sides, has_bounds) };
        let pose = cut.pose.filter(|_| placement.is_none()).cloned();
        Ok(Self {
            region: cut.region.clone(),
            transform: cut.transform,
            pose,
            planes,
            noise,
            placement,
            culled,
            spans: Vec::new(),
        })
    }
}
