use glam::{DMat4, DVec3};

use super::{GeometryError, Plane, Region, ToVector, Transform};

/// A perspective lens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lens {
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// Width over height.
    pub aspect: f64,
    /// The distance to the near plane; at 0 the frustum starts at the eye.
    pub near: f64,
    /// The distance to the far plane; may be infinite.
    pub far: f64,
}

impl Default for Lens {
    /// 60°, 16:9, from the eye to infinity.
    fn default() -> Self {
        Self { fov: 60.0, aspect: 16.0 / 9.0, near: 0.0, far: f64::INFINITY }
    }
}

impl Lens {
    /// Half the picture's width and height at a distance of 1.
    pub fn half_size(&self) -> glam::DVec2 {
        glam::DVec2::new(self.aspect, 1.0) * (self.fov.to_radians() / 2.0).tan()
    }

    /// The frustum of a camera at the origin that looks down -Z with +Y up: left, right, bottom, top, near, far.
    /// A near plane at the eye and a far plane at infinity are left out.
    pub fn region(&self) -> Result<Region, GeometryError> {
        let require = |holds: bool, cure| holds.then_some(()).ok_or(GeometryError::Camera(cure));
        require(self.fov > 0.0 && self.fov < 180.0, "its field of view must be between 0 and 180 degrees")?;
        require(self.aspect > 0.0 && self.aspect.is_finite(), "its aspect ratio must be positive")?;
        require(self.near >= 0.0, "its near distance must not be negative")?;
        require(self.far > self.near, "its far distance must be greater than its near distance")?;
        let [w, h] = self.half_size().into();
        let sides = [[1.0, 0.0, -w], [-1.0, 0.0, -w], [0.0, 1.0, -h], [0.0, -1.0, -h]].map(|n| Plane::new(n, 0.0));
        let near = (self.near > 0.0).then(|| Plane::new(DVec3::NEG_Z, -self.near));
        let far = self.far.is_finite().then(|| Plane::new(DVec3::Z, self.far));
        Ok(sides.into_iter().chain(near).chain(far).collect())
    }
}

/// A perspective camera.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// The point in the middle of its picture.
    pub target: DVec3,
    /// A direction that points up in its picture.
    pub up: DVec3,
    /// What it takes in.
    pub lens: Lens,
}

impl Camera {
    /// A camera with +Y up and the default lens.
    pub fn new(eye: impl ToVector, target: impl ToVector) -> Self {
        Self { eye: eye.to_vector(), target: target.to_vector(), up: DVec3::Y, lens: Lens::default() }
    }

    /// From the camera's own space, where it looks down -Z with +Y up, to the world.
    pub fn placement(&self) -> Result<Transform, GeometryError> {
        if !(self.eye.is_finite() && self.target.is_finite() && self.up.is_finite()) {
            return Err(GeometryError::NonFinite { what: "camera" });
        }
        let back = (self.eye - self.target).try_normalize().ok_or(GeometryError::Camera("its eye is at its target"))?;
        let right = self.up.normalize_or_zero().cross(back);
        if right.length() < 1e-9 {
            return Err(GeometryError::Camera("it looks along its up direction; choose another up"));
        }
        let [x, y, z] = [right.normalize(), back.cross(right.normalize()), back].map(|axis| axis.extend(0.0));
        Transform::new(DMat4::from_cols(x, y, z, self.eye.extend(1.0)))
    }

    /// The frustum, in world space.
    pub fn region(&self) -> Result<Region, GeometryError> {
        Ok(self.lens.region()?.transformed(&self.placement()?))
    }
}
