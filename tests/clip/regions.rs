//! Every way to describe a region.

use meshclip::glam::{DMat4, DQuat, DVec3, DVec4};
use meshclip::{Camera, DepthRange, Lens, Mesh, Plane, Region};

use crate::reference::measure;
use crate::solids::{block, direction};
use crate::support::{assert_near, both_ways, gpu, open_edges};

fn volume_in(region: Region) -> f64 {
    gpu().clip(&Mesh::cube(20.0), region).unwrap().volume()
}

/// Looks down -Z, with a 90° square lens. `depth` is the row that gives clip-space z.
fn perspective(depth: [f64; 2]) -> DMat4 {
    DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::new(0.0, 0.0, depth[0], -1.0), DVec4::new(0.0, 0.0, depth[1], 0.0))
}

#[test]
fn every_kind_of_projection_gives_its_frustum() {
    use DepthRange::*;
    let pyramid = |far: f64| 4.0 / 3.0 * (far.powi(3) - 1.0);
    let orthographic = DMat4::from_scale(DVec3::new(0.5, 0.25, -0.125));
    for (matrix, depth, expected) in [
        (perspective([-1.25, -1.25]), ZeroToOne, pyramid(5.0)),
        (perspective([-1.5, -2.5]), MinusOneToOne, pyramid(5.0)),
        (perspective([0.25, 1.25]), ZeroToOne, pyramid(5.0)),
        (perspective([-1.0, -1.0]), ZeroToOne, pyramid(10.0)),
        (perspective([0.0, 1.0]), ZeroToOne, pyramid(10.0)),
        (perspective([-1.0, -2.0]), MinusOneToOne, pyramid(10.0)),
        (orthographic, ZeroToOne, 4.0 * 8.0 * 8.0),
        (orthographic, MinusOneToOne, 4.0 * 8.0 * 16.0),
    ] {
        let turned = matrix.as_mat4() * meshclip::glam::Mat4::from_rotation_y(std::f32::consts::FRAC_PI_2);
        assert_near(
            volume_in(Region::from_view_projection(turned.to_cols_array_2d(), depth).unwrap()),
            expected,
            1e-5 * expected,
        );
    }
}

#[test]
fn a_camera_and_an_oriented_box_hold_their_volumes() {
    let lens = Lens { fov: 90.0, aspect: 0.5, near: 1.0, far: 4.0 };
    assert_near(
        volume_in(Camera { lens, ..Camera::new([1.0, 2.0, 0.0], [-3.0, 1.0, 2.0]) }.region().unwrap()),
        42.0,
        1e-4,
    );
    assert_near(
        volume_in(
            Camera { lens: Lens { fov: 90.0, aspect: 1.0, ..Lens::default() }, ..Camera::new(DVec3::ZERO, DVec3::X) }
                .region()
                .unwrap(),
        ),
        4000.0 / 3.0,
        1e-3,
    );
    let placement = DMat4::from_rotation_translation(DQuat::from_rotation_z(0.7), DVec3::ONE);
    assert_near(volume_in(Region::oriented_box([1.0, 2.0, 3.0], placement).unwrap()), 48.0, 1e-4);
}

#[test]
fn sixty_four_planes_cut_at_once() {
    let random = &mut fastrand::Rng::with_seed(64);
    let region: Region = (0..Region::MAX_PLANES).map(|_| Plane::new(direction(random), 0.9)).collect();
    for mesh in [Mesh::ring(20_000), Mesh::cube(9.0)] {
        for parts in both_ways(&mesh, &region) {
            assert_eq!(parts.both().map(open_edges), [0, 0]);
            assert_near(parts.inside.volume(), measure(&mesh, &region, 0.0).volume, 1e-5);
        }
    }
}

#[test]
fn many_planes_that_are_all_but_the_same_neither_fold_nor_explode() {
    let (ring, random) = (Mesh::ring(2000), &mut fastrand::Rng::with_seed(65));
    let once = gpu().clip(&ring, Plane::new([0.1, 0.2, 1.0], 0.05)).unwrap();
    for noise in [1e-7, 1e-6, 1e-5, 5e-5] {
        let region: Region =
            (0..64).map(|_| Plane::new(DVec3::new(0.1, 0.2, 1.0) + noise * direction(random), 0.05)).collect();
        let inside = gpu().clip(&ring, region).unwrap();
        assert_eq!(open_edges(&inside), 0);
        assert_near(inside.area(), once.area(), 1e-2);
        assert!(inside.triangles().len() < 50 * once.triangles().len(), "{}", inside.triangles().len());
    }
}

#[test]
fn a_region_in_doubles_keeps_its_precision_far_from_the_origin() {
    let place = DVec3::new(700_000.0, 5_600_000.0, 0.0);
    let transform = meshclip::Transform::new(DMat4::from_translation(place)).unwrap();
    let (mesh, region) = (block([0.0; 3], [1.0; 3]), Plane::through(place + 0.123_456, -DVec3::Y).into());
    let clipped =
        gpu().clip_all(&[meshclip::Cut::new(&mesh, &region).transform(transform)], &Default::default()).unwrap();
    assert_near(clipped[0].inside.as_ref().unwrap().volume(), 0.123_456, 1e-7);
}

#[test]
fn carving_splits_only_what_the_region_touches() {
    let floor = crate::solids::voxels([20, 20, 1].into(), |_| true);
    for parts in both_ways(&floor, Region::aabb([3.2, 3.2, -1.0], [3.8, 3.8, 2.0]).unwrap()) {
        assert!(parts.outside.triangles().len() < floor.triangles().len() + 40);
        assert_near(parts.outside.volume(), 400.0 - 0.36, 1e-4);
    }
}
