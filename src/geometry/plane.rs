use glam::{DVec3, DVec4};

use super::ToVector;

/// The half-space `ax + by + cz + d >= 0`. The normal `(a, b, c)` points inside and may have any length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane(pub(super) DVec4);

impl Plane {
    /// Keeps the points `p` where `normal · p + offset >= 0`.
    pub fn new(normal: impl ToVector, offset: impl Into<f64>) -> Self {
        Self(normal.to_vector().extend(offset.into()))
    }

    /// Passes through `point` and keeps the side that `normal` points to.
    pub fn through(point: impl ToVector, normal: impl ToVector) -> Self {
        let normal = normal.to_vector();
        Self::new(normal, -normal.dot(point.to_vector()))
    }

    /// The same plane, keeping the other side.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self(-self.0)
    }

    /// The unit normal.
    pub fn normal(self) -> DVec3 {
        self.rescaled().truncate().normalize()
    }

    /// How far `point` is inside the plane; negative if it is outside.
    pub fn distance(self, point: impl ToVector) -> f64 {
        let scaled = self.rescaled();
        scaled.dot(point.to_vector().extend(1.0)) / scaled.truncate().length()
    }

    /// Unit axes `(u, v)` in the plane that point right and up for someone who faces the kept part.
    ///
    /// They depend on the normal alone, so a texture stays put while the plane slides.
    pub fn axes(self) -> (DVec3, DVec3) {
        let towards_viewer = -self.normal();
        let up = if towards_viewer.z.abs() > std::f64::consts::FRAC_1_SQRT_2 { DVec3::Y } else { DVec3::Z };
        let u = up.cross(towards_viewer).normalize();
        (u, towards_viewer.cross(u))
    }

    /// `[a, b, c, d]`, as given.
    pub fn coefficients(self) -> [f64; 4] {
        self.0.into()
    }

    /// The coefficients, scaled so that the normal's largest is ±1.
    pub(super) fn rescaled(self) -> DVec4 {
        self.0 / self.0.truncate().abs().max_element()
    }
}
