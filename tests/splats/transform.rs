use fastrand::Rng;
use meshclip::Transform;
use meshclip::glam::{DMat4, DVec3, Mat3};
use meshclip::splat::{Splat, SplatError};

use crate::support::{random_cloud, tilt, vector};

#[test]
fn covariances_and_colours_follow_turns_scales_and_mirrors() {
    let random = &mut Rng::with_seed(5);
    let mirror = Transform::new(DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0))).unwrap();
    for (degree, transform) in
        (0..=3).flat_map(|degree| [tilt(1.0), tilt(40.0), mirror * tilt(0.5)].map(|each| (degree, each)))
    {
        let (cloud, linear) = (random_cloud(200, degree), Mat3::from_mat4(transform.matrix().as_mat4()));
        for (before, after) in cloud.splats().zip(cloud.transformed(&transform).unwrap().splats()) {
            assert_eq!(after.center, transform.point(before.center).as_vec3());
            assert_eq!(after.logit_opacity, before.logit_opacity);
            let [expected, got] = [linear * before.axes(), after.axes()].map(|axes| axes * axes.transpose());
            assert!(got.abs_diff_eq(expected, 1e-5 * after.scale().length_squared()), "{got} is not {expected}");
            let direction = vector(random).normalize();
            assert!(after.color((linear * direction).normalize()).abs_diff_eq(before.color(direction), 1e-5));
        }
    }
}

#[test]
fn a_scale_leaves_rotations_and_harmonics_as_they_were_and_a_stretch_is_refused() {
    let cloud = random_cloud(50, 3);
    let scaled = |scale: DVec3| cloud.transformed(&Transform::new(DMat4::from_scale(scale)).unwrap());
    for (before, after) in cloud.splats().zip(scaled(DVec3::splat(0.3)).unwrap().splats()) {
        assert_eq!(Splat { center: before.center, log_scale: before.log_scale, ..after }, before);
        assert!(after.scale().abs_diff_eq(0.3 * before.scale(), 1e-7));
    }
    assert_eq!(scaled(DVec3::new(1.0, 1.0, 2.0)).unwrap_err(), SplatError::NotSimilar);
}

/// The constants are those that trainers and viewers of 3DGS use.
#[test]
fn harmonics_have_the_order_and_signs_of_3dgs() {
    let expected = [
        0.282_095, -0.209_401, 0.418_802, -0.139_601, 0.133_781, -0.401_344, 0.379_757, -0.267_563, -0.055_742,
        -0.015_482, 0.303_388, -0.523_671, 0.215_420, -0.349_114, -0.126_412, 0.079_131,
    ];
    for (k, expected) in expected.into_iter().enumerate() {
        let mut splat = Splat::default();
        splat.harmonics[k].x = 1.0;
        let got = splat.color([2.0, 3.0, 6.0].map(|x| x / 7.0).into()).x - 0.5;
        assert!((got - expected).abs() < 2e-6, "harmonic {k} is {got}");
    }
}
