//! Gaussian splats: clouds of them, and crops by the passes that cut meshes.
//!
//! Coordinates and harmonics follow the 3DGS PLY convention, in which captures usually have -Y up.
//!
//! ```
//! use meshclip::splat::{Cloud, Crop, Splat};
//! use meshclip::{Clipper, Plane, glam::Vec3};
//!
//! let row: Vec<Splat> = (0..10).map(|x| Splat { center: Vec3::X * x as f32, ..Splat::default() }).collect();
//! let cloud = Cloud::new(&row, 0);
//! let cropped = Clipper::new()?.crop(&cloud, &Crop::to(Plane::new([1.0, 0.0, 0.0], -7.0)))?;
//! assert_eq!(cropped.inside, [7, 8, 9]);
//! assert_eq!(cloud.select(&cropped.inside).splat(0), row[7]);
//! # Ok::<(), meshclip::splat::SplatError>(())
//! ```

mod arrays;
mod cloud;
mod crop;
mod gaussian;
pub(crate) mod harmonics;
mod layout;
mod plan;
mod resident;
mod transform;

pub use arrays::Cropped;
pub use cloud::Cloud;
pub use crop::{Crop, Volume};
pub use gaussian::Splat;
#[cfg(feature = "io")]
pub(crate) use layout::{Field, Layout};
pub use resident::{GpuCloud, GpuCrop, Leaf};

use crate::{GeometryError, GpuError};

/// Why splats could not be cropped, turned or drawn.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum SplatError {
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("the crop is unusable: {0}")]
    Crop(&'static str),
    #[error("the crop has {count} planes and spheres, but the limit is {}; crop in several steps", Crop::MAX_SURFACES)]
    TooManySurfaces { count: usize },
    #[error("the transform stretches or shears; splats can be moved, turned, mirrored and scaled evenly")]
    NotSimilar,
    #[error("the cloud was uploaded by another clipper; upload it with this one or with a clone of it")]
    ForeignCloud,
}
