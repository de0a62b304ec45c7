//! What a crop keeps.

use glam::DVec3;

use super::SplatError;
use crate::{Plane, Region, ToVector};

/// A part of space. Its surface belongs to it.
#[derive(Debug, Clone, PartialEq)]
pub enum Volume {
    /// Planes, a box or a frustum.
    Region(Region),
    /// A ball.
    Sphere {
        /// Its middle.
        center: DVec3,
        /// How far it reaches.
        radius: f64,
    },
}

impl Volume {
    /// A ball.
    pub fn sphere(center: impl ToVector, radius: f64) -> Self {
        Self::Sphere { center: center.to_vector(), radius }
    }
}

impl From<Region> for Volume {
    fn from(region: Region) -> Self {
        Self::Region(region)
    }
}

impl From<Plane> for Volume {
    fn from(plane: Plane) -> Self {
        Self::Region(plane.into())
    }
}

/// The tests that a splat must all pass to be kept. They run in one pass. The default keeps everything.
#[derive(Debug, Clone, PartialEq)]
pub struct Crop {
    /// It must lie in every one of these.
    pub all: Vec<Volume>,
    /// It must lie in at least one of these, unless there are none.
    pub any: Vec<Volume>,
    /// Reverses those two tests, taken together: it must lie outside what they describe.
    pub is_inverted: bool,
    /// It must lie in none of these.
    pub kill: Vec<Volume>,
    /// The least opacity, from 0 to 1.
    pub min_opacity: f32,
    /// The greatest standard deviation along any of its axes.
    pub max_size: f32,
    /// At 0 a splat is its centre. Otherwise it reaches this many standard deviations from there, and is dropped if
    /// that crosses the surface of a volume; 3 gives a clean edge.
    ///
    /// Against a plane this is exact. Against a sphere, a splat is as wide every way as along its longest axis, and it
    /// is clear of a region only if it is wholly outside one of that region's planes.
    pub extent: f32,
}

impl Default for Crop {
    fn default() -> Self {
        let (all, any, kill) = Default::default();
        Self { all, any, is_inverted: false, kill, min_opacity: 0.0, max_size: f32::INFINITY, extent: 0.0 }
    }
}

impl Crop {
    /// The most planes and spheres in one crop. It holds a thread's loops well below the 65,535 turns after which
    /// some software adapters end them.
    pub const MAX_SURFACES: usize = 1024;

    /// Keeps the splats whose centres lie in `volume`.
    pub fn to(volume: impl Into<Volume>) -> Self {
        Self { all: vec![volume.into()], ..Self::default() }
    }

    /// Fails if a clipper would refuse this crop.
    pub fn validate(&self) -> Result<(), SplatError> {
        let require = |holds: bool, cure| holds.then_some(()).ok_or(SplatError::Crop(cure));
        require((0.0..=1.0).contains(&self.min_opacity), "the least opacity must be from 0 to 1")?;
        require(self.max_size >= 0.0, "the greatest size must be zero or more")?;
        require((0.0..=100.0).contains(&self.extent), "a splat's extent must be from 0 to 100 standard deviations")?;
        let mut count = 0;
        for volume in self.all.iter().chain(&self.any).chain(&self.kill) {
            count += match volume {
                Volume::Region(region) => region.validate().map(|()| region.planes().len().max(1))?,
                Volume::Sphere { center, radius } => {
                    require(*radius >= 0.0, "a sphere's radius must be zero or more")?;
                    require(
                        center.extend(*radius).abs().cmplt([1e17; 4].into()).all(),
                        "a sphere's numbers must be below 1e17",
                    )?;
                    1
                }
            };
        }
        if count > Self::MAX_SURFACES { Err(SplatError::TooManySurfaces { count }) } else { Ok(()) }
    }
}
