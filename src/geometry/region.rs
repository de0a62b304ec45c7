use std::sync::Arc;

use glam::DVec3;

use super::{GeometryError, LocalPlane, Plane, ToMatrix, ToVector, Transform};

/// What lies inside all of its planes: a convex volume, bounded or not. With no planes, it is all of space.
///
/// A [`Plane`] converts into a region, and so does an array or a vector of them.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Region {
    planes: Arc<[Plane]>,
}

/// The depths that a projection matrix maps the visible volume to. Reversed Z uses the same two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthRange {
    /// wgpu, Vulkan, Direct3D and Metal.
    ZeroToOne,
    /// OpenGL.
    MinusOneToOne,
}

impl Region {
    /// The most planes that one cut takes.
    pub const MAX_PLANES: usize = 64;

    /// The axis-aligned box between two corners.
    pub fn aabb(min: impl ToVector, max: impl ToVector) -> Result<Self, GeometryError> {
        let (min, max) = (min.to_vector(), max.to_vector());
        if !(min.is_finite() && max.is_finite()) {
            return Err(GeometryError::NonFinite { what: "box" });
        }
        if let Some(i) = (0..3).find(|&i| min[i] > max[i]) {
            return Err(GeometryError::InvertedBox { axis: ['x', 'y', 'z'][i], min: min[i], max: max[i] });
        }
        Ok(DVec3::AXES.into_iter().flat_map(|axis| [Plane::through(min, axis), Plane::through(max, -axis)]).collect())
    }

    /// The box that reaches `half_size` either way along each axis, moved by `placement`.
    pub fn oriented_box(half_size: impl ToVector, placement: impl ToMatrix) -> Result<Self, GeometryError> {
        let half_size = half_size.to_vector();
        Ok(Self::aabb(-half_size, half_size)?.transformed(&Transform::new(placement)?))
    }

    /// What a camera with this matrix sees: perspective or orthographic, reversed Z or not, its far plane at any
    /// distance or at infinity.
    pub fn from_view_projection(matrix: impl ToMatrix, depth: DepthRange) -> Result<Self, GeometryError> {
        let matrix = matrix.to_matrix();
        if !matrix.is_finite() {
            return Err(GeometryError::NonFinite { what: "view-projection matrix" });
        }
        if matrix.determinant() == 0.0 {
            return Err(GeometryError::Singular);
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let least_depth = if depth == DepthRange::ZeroToOne { z } else { w + z };
        let at_infinity = |plane: &glam::DVec4| plane.truncate() == DVec3::ZERO && plane.w > 0.0;
        let planes = [w + x, w - x, w + y, w - y, least_depth, w - z];
        Ok(planes.into_iter().filter(|plane| !at_infinity(plane)).map(Plane).collect())
    }

    /// The planes, in the order that [`Origin::Cap`](crate::Origin::Cap) counts them.
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// What lies in both regions.
    #[must_use]
    pub fn intersect(self, other: impl Into<Self>) -> Self {
        self.planes.iter().chain(other.into().planes()).copied().collect()
    }

    /// The region, moved by `transform`.
    #[must_use]
    pub fn transformed(&self, transform: &Transform) -> Self {
        let back = transform.inverse();
        let moved = |plane: Plane| if plane.0.truncate() == DVec3::ZERO { plane } else { back.pull_back(plane) };
        self.planes.iter().copied().map(moved).collect()
    }

    /// The planes as the kernels take them, for a mesh that `transform` places.
    pub(crate) fn to_local(
        &self,
        transform: &Transform,
    ) -> Result<impl Iterator<Item = Result<LocalPlane, GeometryError>>, GeometryError> {
        self.validate()?;
        Ok(self.planes.iter().map(|&plane| {
            let plane = LocalPlane::new(transform.pull_back(plane));
            let is_finite = plane.normal.is_finite() && plane.offset.is_finite();
            is_finite.then_some(plane).ok_or(GeometryError::NonFinite { what: "transformed plane" })
        }))
    }

    /// Fails if a cut would refuse this region.
    pub fn validate(&self) -> Result<(), GeometryError> {
        if self.planes.len() > Self::MAX_PLANES {
            return Err(GeometryError::TooManyPlanes { count: self.planes.len() });
        }
        if !self.planes.iter().all(|plane| plane.0.is_finite()) {
            return Err(GeometryError::NonFinite { what: "plane" });
        }
        match self.planes.iter().position(|plane| plane.0.truncate() == DVec3::ZERO) {
            Some(plane) => Err(GeometryError::ZeroNormal { plane }),
            None => Ok(()),
        }
    }
}

impl FromIterator<Plane> for Region {
    fn from_iter<I: IntoIterator<Item = Plane>>(planes: I) -> Self {
        Self { planes: planes.into_iter().collect() }
    }
}

impl From<Plane> for Region {
    fn from(plane: Plane) -> Self {
        [plane].into()
    }
}

impl From<Vec<Plane>> for Region {
    fn from(planes: Vec<Plane>) -> Self {
        Self { planes: planes.into() }
    }
}

impl<const N: usize> From<[Plane; N]> for Region {
    fn from(planes: [Plane; N]) -> Self {
        Self { planes: planes.into() }
    }
}

impl From<&Region> for Region {
    fn from(region: &Region) -> Self {
        region.clone()
    }
}
