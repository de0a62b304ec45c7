//! The automatic camera.

use meshclip::glam::{DMat4, DQuat, DVec3};
use meshclip::render::{Framing, RgbaImage, View};
use meshclip::scene::{ClipOptions, Material, Scene};
use meshclip::{Mesh, Plane, Transform};

use crate::support::*;

fn framed(scene: &Scene) -> RgbaImage {
    let mut framing = Framing::default();
    framing.lens.aspect = 1.0;
    let view = View::new(framing.camera(scene).unwrap());
    picture(scene, &View { background: [0.0, 0.0, 0.0, 1.0], cap_color: Some([1.0, 0.0, 0.0, 1.0]), ..view })
}

fn covered(picture: &RgbaImage) -> Vec<[u32; 2]> {
    picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 != BLACK).map(|(x, y, _)| [x, y]).collect()
}

fn directions() -> impl Iterator<Item = DVec3> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

#[test]
fn a_scene_fills_its_picture_without_touching_the_edge() {
    let pixels = covered(&framed(&Scene::from_mesh("ring", Mesh::ring(2000))));
    let span =
        |axis: usize| [pixels.iter().map(|p| p[axis]).min().unwrap(), pixels.iter().map(|p| p[axis]).max().unwrap()];
    let [[left, right], [top, bottom]] = [span(0), span(1)];
    assert!(left.min(top) >= 2 && right.max(bottom) < SIDE - 2);
    assert!((right - left).max(bottom - top) >= 55);
}

#[test]
fn the_picture_is_the_same_at_any_scale_and_distance_from_the_origin() {
    let usual = framed(&Scene::from_mesh("cube", Mesh::cube(1.0)));
    let mut moved = Scene::default();
    moved.add("cube", Mesh::cube(1.0), &Transform::new(at([1.0; 3], [4e8, -7e8, 1e9])).unwrap());
    let baked = Mesh::cube(1.0).transformed(&Transform::new(at([1.0; 3], [4e6, 1e6, -2e6])).unwrap()).unwrap();
    let meshes = [Mesh::cube(1e-25), Mesh::cube(1e25), baked].map(|mesh| Scene::from_mesh("cube", mesh));
    for scene in meshes.iter().chain([&moved]) {
        // Rounding may move an edge across a sample.
        assert!(differing(&framed(scene), &usual) <= 4);
    }
}

#[test]
fn a_flat_model_is_seen_from_its_front_whichever_way_it_faces() {
    for normal in directions() {
        let mut scene = Scene::default();
        add(&mut scene, square(), Material::default(), DMat4::from_quat(DQuat::from_rotation_arc(DVec3::Z, normal)));
        assert!(covered(&framed(&scene)).len() > 1200, "facing {normal}");
    }
}

#[test]
fn a_cut_model_is_seen_from_its_caps() {
    for normal in directions() {
        let cut =
            Scene::from_mesh("cube", Mesh::cube(1.0)).clip(gpu(), Plane::new(normal, 0.2), &ClipOptions::default());
        let picture = framed(&cut.unwrap().inside.unwrap());
        assert!(picture.pixels().filter(|pixel| pixel[0] > 50 && pixel[1] == 0).count() > 800, "keeping {normal}");
    }
}

#[test]
fn a_solid_that_is_inside_out_is_seen_from_its_caps_too() {
    let cube = Mesh::cube(1.0);
    let reversed: Vec<u32> = cube.indices().iter().rev().copied().collect();
    let scene = Scene::from_mesh("cube", Mesh::new(cube.positions(), reversed).unwrap());
    for normal in directions() {
        let picture =
            framed(&scene.clip(gpu(), Plane::new(normal, 0.2), &ClipOptions::default()).unwrap().inside.unwrap());
        assert!(picture.pixels().filter(|pixel| pixel[0] > 50 && pixel[1] == 0).count() > 800, "keeping {normal}");
    }
}

#[test]
fn a_wide_ground_is_not_what_is_framed() {
    let mut scene = Scene::from_mesh("ring", Mesh::ring(200));
    let alone = Framing::default().camera(&scene).unwrap();
    add(&mut scene, Mesh::cube(1.0), Material::default(), at([900.0, 1.0, 900.0], [0.0, -2.0, 0.0]));
    assert_eq!(Framing::default().camera(&scene).unwrap(), alone);
    scene.nodes[1].matrix = at([900.0; 3], [0.0, -500.0, 0.0]);
    assert!(Framing::default().camera(&scene).unwrap().eye.length() > 900.0);
}

#[test]
fn nothing_and_a_single_point_still_get_a_camera() {
    assert!(covered(&framed(&Scene::default())).is_empty());
    let camera = Framing::default().around([[5.0, 6.0, 7.0]]).unwrap();
    assert!(camera.region().is_ok() && camera.target.abs_diff_eq(DVec3::new(5.0, 6.0, 7.0), 1e-9));
}
