//! What a caller asks for.

use super::ClipError;
use crate::{Pose, Region, Transform};

/// One instance of a mesh, and the region to cut it by. `M` is [`Mesh`](crate::Mesh) or [`GpuMesh`](crate::GpuMesh).
#[derive(Debug)]
pub struct Cut<'m, 'r, M> {
    pub(super) mesh: &'m M,
    pub(super) region: &'r Region,
    pub(super) transform: Transform,
    pub(super) pose: Option<&'r Pose>,
}

impl<'m, 'r, M> Cut<'m, 'r, M> {
    /// Cuts `mesh` where it stands.
    pub fn new(mesh: &'m M, region: &'r Region) -> Self {
        Self { mesh, region, transform: Transform::IDENTITY, pose: None }
    }

    /// Places the mesh in the region's space. The parts stay in the mesh's own, so kept vertices keep their bits.
    #[must_use]
    pub fn transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Cuts where the region crosses the mesh in this pose. The parts come back in bind pose, and still animate.
    #[must_use]
    pub fn pose(self, pose: &'r Pose) -> Self {
        Self { pose: Some(pose), ..self }
    }
}

impl<M> Clone for Cut<'_, '_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Cut<'_, '_, M> {}

/// What a cut returns. The default is the inside, capped.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// Which parts to make.
    pub keep: Keep,
    /// How to cap them; `None` leaves them open.
    pub caps: Option<Caps>,
    /// Whether to list the loops in [`Report::sections`](crate::Report::sections).
    pub sections: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { keep: Keep::Inside, caps: Some(Caps::default()), sections: false }
    }
}

impl From<Keep> for Options {
    fn from(keep: Keep) -> Self {
        Self { keep, ..Self::default() }
    }
}

impl Options {
    pub(super) fn validate(&self) -> Result<(), ClipError> {
        match &self.caps {
            Some(caps) if !caps.uv_scale.is_finite() => Err(ClipError::Option("uv_scale must be finite")),
            Some(caps) if caps.close_gaps.is_nan() || caps.close_gaps < 0.0 => {
                Err(ClipError::Option("close_gaps must be zero or more"))
            }
            _ => Ok(()),
        }
    }
}

/// Which parts a cut makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Keep {
    /// What lies within the region.
    #[default]
    Inside,
    /// The rest, as one mesh.
    Outside,
    /// Both, for little more than the cost of one.
    Both,
    /// Neither, and no caps: for the [`Report`](crate::Report)'s loops and sections alone.
    Neither,
}

impl Keep {
    /// Indexed by `INSIDE` and `OUTSIDE`.
    pub(crate) fn parts(self) -> [bool; 2] {
        [matches!(self, Self::Inside | Self::Both), matches!(self, Self::Outside | Self::Both)]
    }

    pub(crate) fn wanted(self) -> impl Iterator<Item = usize> {
        (0..2).filter(move |&part| self.parts()[part])
    }
}

/// How cuts are capped.
///
/// A cap gets a flat normal and tangent, and planar UVs in set 0, wherever the mesh has those attributes. Its other
/// data comes from the rim.
#[derive(Debug, Clone, PartialEq)]
pub struct Caps {
    /// Where their triangles go.
    pub submesh: CapSubmesh,
    /// Texture repeats per world unit. Seen from outside, u runs right and v down.
    pub uv_scale: f64,
    /// Closes gaps in an open mesh up to this wide, in world units; may be infinite. Hairline cracks, under 1e-5 of
    /// the object's diagonal, are always closed.
    pub close_gaps: f64,
}

impl Default for Caps {
    fn default() -> Self {
        Self { submesh: CapSubmesh::Named("cap".to_owned()), uv_scale: 1.0, close_gaps: 0.0 }
    }
}

/// The submesh that a cap joins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CapSubmesh {
    /// The one of this name in the cap's object. It is appended if there is none, so repeated cuts reuse it.
    Named(String),
    /// That of a triangle on its rim.
    Surface,
}
