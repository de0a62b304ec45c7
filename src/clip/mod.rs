//! The passes, and the jobs that drive them.
//!
//! Both ways to cut share their middle: [`task`] culls, [`band`] and [`passes`] run the kernels on what is left,
//! and [`outcome`] runs the CPU stage. [`assemble`] then puts the parts together in host memory, and [`finish`] on
//! the GPU.

mod arrays;
mod assemble;
mod band;
mod cap_vertex;
mod clipper;
mod clusters;
mod cull;
mod finish;
mod gpu_mesh;
mod import;
mod job;
mod lineage;
mod options;
mod outcome;
mod part;
mod passes;
#[cfg(test)]
mod portability;
mod pose;
mod record;
mod report;
mod rows;
mod sections;
mod shape;
#[cfg(feature = "splat")]
mod sift;
mod splice;
mod stopwatch;
mod task;
mod transfer;

pub use clipper::Clipper;
pub use gpu_mesh::GpuMesh;
pub use import::{HostAttribute, HostMesh};
pub use job::{Job, RecordedJob};
pub use options::{CapSubmesh, Caps, Cut, Keep, Options};
pub use report::{Cap, Clipped, Loop, OpenChain, Outline, Placement, Report, Section};
#[cfg(feature = "splat")]
pub(crate) use sift::{Sieve, Sifted};

use crate::{GeometryError, GpuError, MeshError};

/// Why a cut failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum ClipError {
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("the option {0}")]
    Option(&'static str),
    #[error("the buffer for {what} {fault}")]
    HostBuffer { what: String, fault: String },
    #[error("the mesh was uploaded by another clipper; upload it with this one or with a clone of it")]
    ForeignMesh,
    #[error("the job has already given its result")]
    AlreadyFinished,
}
