//! Cuts meshes by planes, boxes and frustums on the GPU, and closes every cut with a watertight cap.

mod bits;
mod cap;
mod clip;
mod geometry;
mod gpu;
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

pub use clip::{
    Cap, CapSubmesh, Caps, ClipError, Clipped, Clipper, Cut, GpuMesh, HostAttribute, HostMesh, Job, Keep, Loop,
    OpenChain, Options, Outline, Placement, RecordedJob, Report, Section,
};
pub use geometry::{Bounds, Camera, DepthRange, GeometryError, Lens, Plane, Region, ToMatrix, ToVector, Transform};
pub use gpu::{GpuError, adapters, choose_adapter};
pub use mesh::{
    Attribute, Field, Mesh, MeshError, Origin, Piece, Pose, Scalar, Semantic, Submesh, Topology, VertexLayout,
};
pub use {glam, wgpu};
