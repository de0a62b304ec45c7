//! Cuts meshes by planes, boxes and frustums on the GPU, and closes every cut with a watertight cap.

mod bits;
mod cap;
mod geometry;
mod mesh;
mod parallel;

#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "scene")]
pub mod scene;
#[cfg(feature = "splat")]
pub mod splat;

pub use geometry::{Bounds, Camera, DepthRange, GeometryError, Lens, Plane, Region, ToMatrix, ToVector, Transform};
pub use mesh::{Attribute, Field, Mesh, MeshError, Origin, Scalar, Semantic, Submesh, Topology};
pub use {glam, wgpu};
