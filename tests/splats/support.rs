//! Devices and clouds.

use fastrand::Rng;
use meshclip::Transform;
use meshclip::glam::{DMat4, DQuat, DVec3, Quat, Vec3, Vec4};
use meshclip::splat::{Cloud, Splat};

pub use crate::devices::{clipper_with, gpu};

/// Each coordinate from -1 to 1.
pub fn vector(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// Splats of all shapes and colours in the cube from -1 to 1, with rotations that are not of unit length.
pub fn random_splats(count: usize, seed: u64) -> Vec<Splat> {
    let random = &mut Rng::with_seed(seed);
    let splat = |_| Splat {
        center: vector(random),
        log_scale: vector(random) - 3.5,
        rotation: Quat::from_vec4(Vec4::from((vector(random), 2.0 * random.f32() - 1.0))),
        logit_opacity: 6.0 * random.f32() - 3.0,
        harmonics: std::array::from_fn(|k| vector(random) * if k == 0 { 1.0 } else { 0.25 }),
    };
    (0..count).map(splat).collect()
}

pub fn random_cloud(count: usize, degree: usize) -> Cloud {
    Cloud::new(&random_splats(count, count as u64), degree)
}

/// A turn about no particular axis, a scale and a move.
pub fn tilt(scale: f64) -> Transform {
    let rotation = DQuat::from_axis_angle(DVec3::new(1.0, -2.0, 0.5).normalize(), 2.1);
    Transform::new(DMat4::from_scale_rotation_translation(DVec3::splat(scale), rotation, DVec3::new(3.0, 0.0, -1.0)))
        .unwrap()
}
