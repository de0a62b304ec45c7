//! The CPU stage: dedups cut vertices, closes the rim plane by plane, and fills each face once at the end.
//!
//! A cap and a triangle that meets several planes are both a *face*: a set of directed edges. Cutting a face and
//! filling it keep its boundary exactly, so rounding can move a vertex but never open a seam.

mod buckets;
mod close;
mod coplanar;
mod crossing;
mod dedup;
mod face;
mod fill;
mod gaps;
mod nest;
mod patch;
mod point;
mod rim;
mod stitch;

pub(crate) use dedup::{Corner, Vertices};
#[cfg(feature = "io")]
pub(crate) use fill::fill;
pub(crate) use patch::{CapFace, Patch, Piece};
pub(crate) use point::Spot;
pub(crate) use rim::{Owner, Rim, Setup, Shell};

/// Indexes the arrays that hold something for each part.
pub(crate) const INSIDE: usize = 0;
pub(crate) const OUTSIDE: usize = 1;
