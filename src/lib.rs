//! Cuts meshes by planes, boxes and frustums on the GPU, and closes every cut with a watertight cap.
//!
//! | To | Start with |
//! | --- | --- |
//! | Cut arrays and get arrays | [`Mesh::new`], [`Clipper::clip`], [`Clipper::clip_all`] |
//! | Cut each frame and draw the result | [`Clipper::from_device`], [`Clipper::upload`], [`Clipper::start`] |
//! | Say where to cut | [`Plane`], [`Region`], [`Camera`] |
//! | Get outlines | [`Clipper::sections`] |
//!
//! A plane `(a, b, c, d)` keeps `ax + by + cz + d >= 0`. The modules behind features add files, scenes, previews and
//! Gaussian splats. [`wgpu`] and [`glam`] are re-exported in the versions that the API uses.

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

/// Runs the code in the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/renderers.md")]
    struct Renderers;
}
