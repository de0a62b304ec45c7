//! Planes as the kernels see them, and the rule that puts a point on a side of one.

use glam::{DVec3, Vec3};

use super::{Bounds, Plane};

/// Some of a region's planes: bit `k` stands for plane `k`.
pub(crate) type PlaneSet = u64;

/// Where a point or a box lies, plane by plane. In neither set means *on* the plane, or for a box, undecided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Sides {
    pub inside: PlaneSet,
    pub outside: PlaneSet,
}

impl Sides {
    /// +1 inside plane `k`, 0 on it, -1 outside.
    pub fn of(self, k: usize) -> i32 {
        (self.inside >> k & 1) as i32 - (self.outside >> k & 1) as i32
    }

    /// Those of the first `count` planes that are in neither set.
    pub fn undecided(self, count: usize) -> PlaneSet {
        crate::bits::below(count) & !(self.inside | self.outside)
    }

    /// Records a side, as [`Self::of`] gives it, for a plane that has none yet.
    pub fn set(&mut self, k: usize, side: i32) {
        self.inside |= u64::from(side > 0) << k;
        self.outside |= u64::from(side < 0) << k;
    }
}

/// The sides that either is on.
impl std::ops::BitOr for Sides {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { inside: self.inside | other.inside, outside: self.outside | other.outside }
    }
}

/// The sides that both are on.
impl std::ops::BitAnd for Sides {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { inside: self.inside & other.inside, outside: self.outside & other.outside }
    }
}

/// A plane in a mesh's own space, rounded to `f32`. As in `shaders/shared/side.wgsl`.
///
/// The normal's largest component is ±1, so solving for that coordinate puts a point on the plane with no division.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct LocalPlane {
    pub normal: Vec3,
    pub offset: f32,
}

impl LocalPlane {
    /// A point is *on* a plane when its distance is within this share of the distance's own terms.
    pub const ON: f32 = 1.0 / (1 << 21) as f32;

    /// Or within this share of the mesh's largest coordinate. CAD programs write 1e-17 for 0, and a face like that
    /// lies in the plane `z = 0` although its terms say otherwise.
    const NOISE: f32 = 1.0 / (1_u64 << 36) as f32;

    /// Further than any coordinate that a mesh may have, yet safe to add to three of them.
    const FAR: f64 = 1e38;

    pub fn new(plane: Plane) -> Self {
        let scaled = plane.rescaled();
        Self { normal: scaled.truncate().as_vec3(), offset: scaled.w.clamp(-Self::FAR, Self::FAR) as f32 }
    }

    /// What is added to every tolerance for a mesh with these bounds.
    pub fn noise(bounds: Option<Bounds>) -> f32 {
        bounds.filter(|bounds| !bounds.is_empty()).map_or(0.0, |bounds| Self::NOISE * bounds.magnitude().max_element())
    }

    /// The axis along which the plane faces most.
    pub fn axis(self) -> usize {
        self.normal.abs().max_position()
    }

    /// Proportional to the signed distance.
    pub fn height(self, point: DVec3) -> f64 {
        self.normal.as_dvec3().dot(point) + f64::from(self.offset)
    }

    /// The greatest height that counts as *on*, for a point whose coordinates have these magnitudes.
    pub fn tolerance(self, magnitude: Vec3) -> f32 {
        Self::ON * (self.normal.abs().dot(magnitude) + self.offset.abs())
    }

    /// +1 inside, 0 on, -1 outside. Only for new points: the GPU decides the sides of a mesh's own.
    pub fn side(self, point: Vec3) -> i32 {
        let (height, tolerance) = (self.height(point.as_dvec3()), f64::from(self.tolerance(point.abs())));
        i32::from(height > tolerance) - i32::from(height < -tolerance)
    }

    /// +1 or -1 if every adapter must find all of `bounds` strictly on that side, else 0.
    pub fn side_of_bounds(self, bounds: &Bounds, noise: f32) -> i32 {
        let (a, b) = (self.normal * bounds.min, self.normal * bounds.max);
        // Four times *on* covers rounding here and there; the constant covers flushed subnormals.
        let margin = 4.0 * (self.tolerance(bounds.magnitude()) + noise) + 8.0 * f32::MIN_POSITIVE;
        i32::from(a.min(b).element_sum() + self.offset > margin)
            - i32::from(a.max(b).element_sum() + self.offset < -margin)
    }
}
