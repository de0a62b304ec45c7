use glam::{DMat3, DMat4, DVec3, DVec4};

use super::{GeometryError, Plane, ToMatrix, ToVector};

/// An affine map that can be undone, from a mesh's own space to the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform(DMat4);

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(DMat4::IDENTITY);

    /// Fails if the matrix is singular, projective or not finite.
    pub fn new(matrix: impl ToMatrix) -> Result<Self, GeometryError> {
        let matrix = matrix.to_matrix();
        if !matrix.is_finite() {
            return Err(GeometryError::NonFinite { what: "matrix" });
        }
        // An inverse computed in f32 ends in a 1 that is a rounding away from exact.
        if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-5) {
            return Err(GeometryError::NotAffine);
        }
        let [x, y, z] = [0, 1, 2].map(|column| matrix.col(column).truncate());
        if x.normalize_or_zero().cross(y.normalize_or_zero()).dot(z.normalize_or_zero()).abs() < 1e-12 {
            return Err(GeometryError::Singular);
        }
        Ok(Self(DMat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), matrix.w_axis.with_w(1.0))))
    }

    /// The matrix.
    pub fn matrix(&self) -> DMat4 {
        self.0
    }

    /// The map back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self(glam::DAffine3::from_mat4(self.0).inverse().into())
    }

    /// Where `point` goes.
    pub fn point(&self, point: impl ToVector) -> DVec3 {
        self.0.transform_point3(point.to_vector())
    }

    /// Whether it turns a right hand into a left one.
    pub fn is_mirror(&self) -> bool {
        self.linear().determinant() < 0.0
    }

    /// The part that acts on tangents.
    pub(crate) fn linear(&self) -> DMat3 {
        DMat3::from_mat4(self.0)
    }

    /// The plane in the mesh's own space that maps onto `plane`.
    pub(crate) fn pull_back(&self, plane: Plane) -> Plane {
        Plane(self.0.transpose() * plane.rescaled())
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl std::ops::Mul for Transform {
    type Output = Self;

    /// Applies `first`, then `self`.
    fn mul(self, first: Self) -> Self {
        Self(self.0 * first.0)
    }
}
