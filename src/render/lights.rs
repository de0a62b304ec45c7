//! The light rig.

use glam::{DVec3, Vec3};

use crate::{Camera, ToVector};

/// Two soft lights and an ambient one. Each lights a surface and its back alike, so the shading depends on neither
/// the viewpoint nor the winding, and can be baked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lights {
    /// The main light's unit direction, in world space.
    pub key: Vec3,
    /// The weaker light's.
    pub fill: Vec3,
}

impl Lights {
    pub(super) const AMBIENT: f32 = 0.16;
    pub(super) const KEY: f32 = 0.8;
    pub(super) const FILL: f32 = 0.18;

    /// A rig for this camera, with the key above it to the left and the fill to its right.
    pub fn for_camera(camera: &Camera) -> Self {
        // Drawing reports an unusable camera.
        let axes = camera.placement().unwrap_or_default().matrix();
        let toward = |x, y, z| axes.transform_vector3(DVec3::new(x, y, z)).normalize().as_vec3();
        Self { key: toward(-0.35, 0.52, 0.78), fill: toward(0.7, -0.1, 0.7) }
    }

    /// What multiplies the linear colour of a surface with this world normal, which need not be unit.
    /// With a rig from [`Self::for_camera`] it is below 1.
    ///
    /// A preview takes it at each vertex that has a normal and interpolates it with the vertex's colour. Elsewhere
    /// it takes it for the triangle's own normal. Lines and points without normals are unlit.
    pub fn shade(&self, normal: impl ToVector) -> f32 {
        let normal = normal.to_vector().normalize_or_zero().as_vec3();
        Self::AMBIENT + Self::KEY * normal.dot(self.key).powi(2) + Self::FILL * normal.dot(self.fill).powi(2)
    }
}
