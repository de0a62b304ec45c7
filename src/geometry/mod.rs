//! Planes, regions, bounds and cameras.
//!
//! A plane `(a, b, c, d)` keeps the points where `ax + by + cz + d >= 0`, so its normal points inside.

mod bounds;
mod camera;
mod convert;
mod local_plane;
mod plane;
mod region;
mod transform;

pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use convert::{ToMatrix, ToVector};
pub(crate) use local_plane::{LocalPlane, PlaneSet, Sides};
pub use plane::Plane;
pub use region::{DepthRange, Region};
pub use transform::Transform;

/// A region, camera or transform that describes nothing that can be cut by.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum GeometryError {
    #[error("plane {plane} has a zero normal; at least one of A, B and C must not be zero")]
    ZeroNormal { plane: usize },
    #[error("the {what} has a NaN or infinite number")]
    NonFinite { what: &'static str },
    #[error("the region has {count} planes, but the limit is {}; cut in several steps", Region::MAX_PLANES)]
    TooManyPlanes { count: usize },
    #[error("the box is inverted: its least {axis} is {min} but its greatest is {max}; give the lower corner first")]
    InvertedBox { axis: char, min: f64, max: f64 },
    #[error("the camera is unusable: {0}")]
    Camera(&'static str),
    #[error("the matrix is singular: it flattens space, so nothing under it has an inside")]
    Singular,
    #[error("the matrix is not affine: its last row must be 0, 0, 0, 1 (is it transposed?)")]
    NotAffine,
}
