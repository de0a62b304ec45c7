//! Rays, in world space.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use crate::scene::SceneError;
use crate::{Camera, Lens, ToVector};

/// A half-line in world space.
#[derive(Debug, Clone, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
    /// The distances at which a hit counts.
    pub(super) reach: RangeInclusive<f64>,
}

impl Ray {
    /// `direction` may have any length but zero.
    pub fn new(origin: impl ToVector, direction: impl ToVector) -> Result<Self, SceneError> {
        let (origin, direction) = (origin.to_vector(), direction.to_vector());
        if !(origin.is_finite() && direction.is_finite()) {
            return Err(SceneError::Ray("it has a NaN or infinite number"));
        }
        let direction = (direction / direction.abs().max_element()).try_normalize();
        let direction = direction.ok_or(SceneError::Ray("its direction is zero; give one to follow"))?;
        Ok(Self { origin, direction, reach: 0.0..=f64::INFINITY })
    }

    /// From the eye through `place` in a picture of `size`, between the lens's near and far planes.
    ///
    /// `place` is measured from the top left corner, so the middle of the first pixel is `[0.5, 0.5]`. As in a
    /// preview, the picture's own shape takes the place of the lens's aspect ratio.
    pub fn through(camera: &Camera, place: [f64; 2], size: [f64; 2]) -> Result<Self, SceneError> {
        let lens = Lens { aspect: size[0] / size[1], ..camera.lens };
        lens.region()?;
        let from_middle = (2.0 * DVec2::from(place) / DVec2::from(size) - 1.0) * DVec2::new(1.0, -1.0);
        let toward = (from_middle * lens.half_size()).extend(-1.0);
        let ray = Self::new(camera.eye, camera.placement()?.matrix().transform_vector3(toward))?;
        Ok(Self { reach: lens.near * toward.length()..=lens.far * toward.length(), ..ray })
    }

    /// Where it starts.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Where it heads, as a unit vector.
    pub fn direction(&self) -> DVec3 {
        self.direction
    }
}
