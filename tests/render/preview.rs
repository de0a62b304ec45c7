//! Cameras, cuts, edits and hosts.

use meshclip::glam::{DMat4, DVec3, Quat, Vec3};
use meshclip::render::image::ImageFormat;
use meshclip::render::{Framing, Preview, RenderError, Shown, Target, View};
use meshclip::scene::{ClipOptions, NodeCopy, Scene, Texture};
use meshclip::wgpu::{self, TextureFormat};
use meshclip::{Attribute, Cut, Mesh, Options, Plane, Region};

use crate::support::*;

#[test]
fn the_near_and_far_planes_cut_the_picture_and_by_default_nothing_does() {
    let mut scene = Scene::default();
    for (distance, color) in [(0.01, [1.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 1.0, 0.0, 1.0]), (50.0, [0.0, 0.0, 1.0, 1.0])] {
        add(&mut scene, square(), unlit(color), at([distance; 3], [0.0, 0.0, 1.0 - distance]));
    }
    let lenses =
        [(0.0, f64::INFINITY, RED), (1.0, 2.0, GREEN), (2.0, 50.0, BLUE), (2.0, 49.0, BLACK), (60.0, 70.0, BLACK)];
    for (near, far, expected) in lenses {
        let mut view = front();
        (view.camera.lens.near, view.camera.lens.far) = (near, far);
        assert_pixel(&picture(&scene, &view), 32, 32, expected);
    }
}

#[test]
fn caps_are_marked_alike_in_a_cut_scene_and_in_a_resident_part() {
    let (cube, region) = (Mesh::cube(1.0), Region::from(Plane::new([0.0, 0.0, -1.0], 0.0)));
    let scene = Scene::from_mesh("cube", cube.clone());
    let mut view = View { cap_color: Some([1.0, 0.0, 0.0, 1.0]), ..front() };
    view.camera.eye = DVec3::new(1.2, 0.0, 0.8);
    let cut = scene.clip(gpu(), &region, &ClipOptions::default()).unwrap().inside.unwrap();
    let marked = picture(&cut, &view);
    assert_pixel(&marked, 32, 32, [grey(view.lights.shade(DVec3::Z))[0], 0, 0, 255]);
    assert_pixel(&marked, 46, 32, grey(view.lights.shade(DVec3::X)));
    let [red, green, blue, _] = picture(&cut, &View { cap_color: None, ..view.clone() })[(32, 32)].0;
    assert!(red > 0 && red == green && red == blue);

    let resident = gpu().upload(&cube).unwrap();
    let half = gpu().start(&[Cut::new(&resident, &region)], &Options::default()).unwrap().wait().unwrap().remove(0);
    let (mut preview, instance) = (preview(&scene), part(&scene, 0).remove(0).0);
    let whole = preview.picture(&view, [SIDE; 2]).unwrap();
    preview.show(&instance, Shown::Part(&half.inside.unwrap()));
    assert_eq!(differing(&preview.picture(&view, [SIDE; 2]).unwrap(), &marked), 0);
    preview.show(&instance, Shown::Hidden);
    assert!(preview.picture(&view, [SIDE; 2]).unwrap().pixels().all(|pixel| pixel.0 == BLACK));
    preview.show(&instance, Shown::Whole);
    assert_eq!(preview.picture(&view, [SIDE; 2]).unwrap(), whole);
}

#[test]
fn an_updated_preview_draws_what_a_new_one_does() {
    let mut scene = textured(square(), file(&quarters(8, 8), ImageFormat::Png), Texture::new(0));
    let mut preview = preview(&scene);
    let edits: [fn(&mut Scene); 6] = [
        |scene| scene.nodes[0].matrix = at([0.5; 3], [0.2, 0.0, 0.0]),
        |scene| scene.materials[0].color = [0.2, 0.5, 1.0, 1.0],
        |scene| scene.images[0] = file(&stripes(8), ImageFormat::Png),
        |scene| std::sync::Arc::make_mut(&mut scene.meshes[0].mesh).submeshes_mut()[0].material = None,
        |scene| _ = add(scene, Mesh::cube(0.3), unlit([1.0, 0.0, 0.0, 1.0]), DMat4::IDENTITY),
        |scene| scene.nodes[0].hidden = true,
    ];
    for edit in edits {
        let before = preview.picture(&front(), [SIDE; 2]).unwrap();
        edit(&mut scene);
        preview.update(&scene).unwrap();
        let after = preview.picture(&front(), [SIDE; 2]).unwrap();
        assert!(differing(&before, &after) > 50);
        assert_eq!(differing(&after, &picture(&scene, &front())), 0);
    }
}

#[test]
fn every_copy_of_a_node_is_drawn_and_a_flattened_one_is_harmless() {
    let mut scene = scene_of(square(), unlit([1.0; 4]));
    let copy = |x, y, scale| NodeCopy { translation: Vec3::new(x, y, 0.0), rotation: Quat::IDENTITY, scale };
    scene.nodes[0].copies =
        vec![copy(-0.5, 0.5, Vec3::splat(0.2)), copy(0.5, 0.5, Vec3::ZERO), copy(0.5, -0.5, Vec3::new(-0.2, 0.2, 0.2))];
    assert_quarters(&picture(&scene, &front()), [WHITE, BLACK, BLACK, WHITE]);
}

#[test]
fn what_reaches_into_the_picture_by_a_pixel_is_drawn() {
    let last = SIDE - 1;
    for (x, y, pixel) in [(1.0, 0.0, [last, 32]), (-1.0, 0.0, [0, 32]), (0.0, 1.0, [32, 0]), (0.0, -1.0, [32, last])] {
        let (mut scene, away) = (Scene::default(), 2.0 - 2.0 / f64::from(SIDE));
        add(&mut scene, square(), unlit([1.0; 4]), at([1.0; 3], [away * x, away * y, 0.0]));
        assert_pixel(&picture(&scene, &front()), pixel[0], pixel[1], WHITE);
    }
}

#[test]
fn a_mesh_larger_than_a_buffer_draws_the_same() {
    let small = clipper_with(wgpu::Limits { max_buffer_size: 1 << 16, ..Default::default() });
    let ring = Mesh::ring(20_000);
    let colors: Vec<_> = (0..ring.triangles().len()).map(|triangle| [triangle as f32 / 20_000.0, 0.5, 0.2]).collect();
    for mesh in [ring.clone(), ring.with_triangle_data(Attribute::colors(&colors)).unwrap()] {
        let scene = Scene::from_mesh("ring", mesh);
        let view = View { highlight: part(&scene, 0), ..View::new(Framing::default().camera(&scene).unwrap()) };
        let chunked = Preview::new(small.device(), small.queue(), &scene).unwrap().picture(&view, [SIDE; 2]).unwrap();
        assert!(differing(&chunked, &picture(&Scene::default(), &view)) > 1000);
        assert_eq!(differing(&chunked, &picture(&scene, &view)), 0);
    }
}

#[test]
fn a_host_target_gets_srgb_whether_or_not_its_format_encodes() {
    let mut scene = Scene::default();
    add(&mut scene, square(), unlit([0.2, 0.2, 0.2, 1.0]), at([0.5; 3], [-0.5, 0.5, 0.0]));
    let (mut preview, view) = (preview(&scene), View { background: [0.5, 0.5, 0.5, 1.0], ..front() });
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let (color, depth) = (texture(format, 1), texture(TextureFormat::Depth24PlusStencil8, 1));
        let picture = submit(&color, |encoder| preview.draw(encoder, &Target::new(&color, &depth), &view).unwrap());
        assert_quarters(&picture, [grey(0.2), grey(0.5), grey(0.5), grey(0.5)]);
    }
    let corner = preview.view_projection(&view.camera, [SIDE; 2]).unwrap().project_point3(DVec3::new(-1.0, 1.0, 0.0));
    assert!(corner.truncate().abs_diff_eq([-1.0, 1.0].into(), 1e-12) && corner.z > 0.0 && corner.z < 1.0);
}

#[test]
fn an_impossible_size_or_camera_is_an_error() {
    let mut preview = preview(&Scene::default());
    for size in [[0, 10], [10, 0], [8193, 10]] {
        assert!(matches!(preview.picture(&front(), size), Err(RenderError::Size { .. })));
    }
    let mut view = front();
    view.camera.eye = view.camera.target;
    assert!(preview.picture(&view, [10, 10]).unwrap_err().to_string().contains("its eye is at its target"));
    assert_eq!(preview.picture(&front(), [33, 7]).unwrap().dimensions(), (33, 7));
}
