//! Lets callers pass `f32` or `f64`, as glam types or as plain arrays from any other maths library.

use glam::{DMat4, DVec3, Mat4, Vec3};

/// A point or direction: `[f32; 3]`, `[f64; 3]`, [`Vec3`] or [`DVec3`].
pub trait ToVector {
    /// The same vector in double precision.
    fn to_vector(self) -> DVec3;
}

/// A column-major 4x4 matrix: `[[f32; 4]; 4]`, `[[f64; 4]; 4]`, [`Mat4`] or [`DMat4`].
pub trait ToMatrix {
    /// The same matrix in double precision.
    fn to_matrix(self) -> DMat4;
}

impl<T: Into<f64>> ToVector for [T; 3] {
    #[inline]
    fn to_vector(self) -> DVec3 {
        let [x, y, z] = self;
        DVec3::new(x.into(), y.into(), z.into())
    }
}

impl ToVector for Vec3 {
    fn to_vector(self) -> DVec3 {
        self.as_dvec3()
    }
}

impl ToVector for DVec3 {
    fn to_vector(self) -> DVec3 {
        self
    }
}

impl<T: Into<f64>> ToMatrix for [[T; 4]; 4] {
    fn to_matrix(self) -> DMat4 {
        DMat4::from_cols_array_2d(&self.map(|column| column.map(T::into)))
    }
}

impl ToMatrix for Mat4 {
    fn to_matrix(self) -> DMat4 {
        self.as_dmat4()
    }
}

impl ToMatrix for DMat4 {
    fn to_matrix(self) -> DMat4 {
        self
    }
}
