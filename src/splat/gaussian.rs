//! One splat.

use glam::{Mat3, Quat, Vec3};

use super::harmonics;

/// One Gaussian, with its values as a 3DGS PLY file stores them.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Splat {
    /// Where it is.
    pub center: Vec3,
    /// The natural logarithm of its standard deviation along each of its own axes.
    pub log_scale: Vec3,
    /// From its own axes to the world's. It need not have unit length.
    pub rotation: Quat,
    /// The logit of its opacity at the centre.
    pub logit_opacity: f32,
    /// Red, green and blue for each spherical harmonic, the constant one first. Zero past the cloud's degree.
    pub harmonics: [Vec3; 16],
}

impl Splat {
    /// Larger than any scene, yet safe to square.
    const MAX_SCALE: f32 = 1e15;

    /// Its opacity at the centre, from 0 to 1. NaN counts as transparent.
    pub fn opacity(&self) -> f32 {
        (1.0 / (1.0 + (-self.logit_opacity).exp())).max(0.0)
    }

    /// Its standard deviation along each of its own axes. NaN counts as huge.
    pub fn scale(&self) -> Vec3 {
        self.log_scale.map(|log| log.exp().min(Self::MAX_SCALE))
    }

    /// Its rotation at unit length. Zero and NaN count as no rotation.
    pub fn unit_rotation(&self) -> Quat {
        glam::Vec4::from(self.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }

    /// Its own axes as columns, each one standard deviation long. Its covariance is this times the transpose.
    pub fn axes(&self) -> Mat3 {
        Mat3::from_quat(self.unit_rotation()) * Mat3::from_diagonal(self.scale())
    }

    /// Its sRGB colour for someone who looks along the unit vector `direction`. It may stray outside 0 to 1.
    pub fn color(&self, direction: Vec3) -> Vec3 {
        let terms = std::iter::zip(self.harmonics, harmonics::basis(direction.as_dvec3()));
        terms.map(|(coefficient, weight)| coefficient * weight as f32).sum::<Vec3>() + 0.5
    }
}
