//! Colours, light, textures and alpha.

use meshclip::glam::{Affine2, DMat4, DVec3, Vec2, Vec3};
use meshclip::render::image::ImageFormat;
use meshclip::render::{Preview, Shown, View};
use meshclip::scene::{AlphaMode, Image, Material, Scene, Texture, Wrap};
use meshclip::{Attribute, Mesh, Topology, wgpu};

use crate::support::*;

#[test]
fn an_unlit_colour_reaches_the_picture_as_srgb() {
    let picture = picture(&scene_of(square(), unlit([0.5, 0.2159, 0.0, 1.0])), &front());
    assert!(picture.pixels().all(|pixel| difference(pixel.0, [188, 128, 0, 255]) <= 1));
}

#[test]
fn a_half_covered_pixel_has_half_the_light_or_half_the_alpha() {
    let mut scene = Scene::default();
    add(&mut scene, square(), unlit([1.0; 4]), at([1.0; 3], [1.0 + 1.0 / f64::from(SIDE), 0.0, 0.0]));
    assert_pixel(&picture(&scene, &front()), 32, 10, grey(0.5));
    let cut_out = picture(&scene, &View { background: [1.0, 0.0, 0.0, 0.0], ..front() });
    for (x, expected) in [(31, [0; 4]), (32, [255, 255, 255, 128]), (33, WHITE)] {
        assert_pixel(&cut_out, x, 10, expected);
    }
}

#[test]
fn a_surface_is_shaded_by_its_world_normal_from_any_viewpoint() {
    let matrix = DMat4::from_scale(DVec3::new(3.0, 1.0, 0.5)) * DMat4::from_rotation_y(0.9);
    let expected = grey(front().lights.shade(matrix.inverse().transpose().transform_vector3(DVec3::Z)));
    let with_normals = |normal| square().with_attribute(Attribute::normals(&[normal; 4])).unwrap();
    for mesh in [square(), with_normals([0.0, 0.0, 7.0]), with_normals([0.0; 3])] {
        let mut scene = Scene::default();
        add(&mut scene, mesh, Material { double_sided: true, ..Material::default() }, matrix);
        for eye in [[0.0, 0.0, 1.0], [1.0, 2.0, 3.0], [0.5, 0.0, -2.0]] {
            let mut view = front();
            view.camera.eye = eye.into();
            assert_pixel(&picture(&scene, &view), 32, 32, expected);
        }
    }
}

#[test]
fn shade_baked_into_vertex_colours_gives_the_same_picture() {
    let (cube, mut view) = (Mesh::cube(0.6), front());
    view.camera.eye = DVec3::new(0.5, 0.4, 0.6);
    let normals: Vec<_> = cube.positions().iter().map(|&corner| Vec3::from(corner).normalize().to_array()).collect();
    let shades: Vec<_> = normals.iter().map(|&normal| [view.lights.shade(normal); 3]).collect();
    let lit = scene_of(cube.clone().with_attribute(Attribute::normals(&normals)).unwrap(), Material::default());
    let baked = scene_of(cube.with_attribute(Attribute::colors(&shades)).unwrap(), unlit([1.0; 4]));
    let lit = picture(&lit, &view);
    assert!(lit.pixels().filter(|pixel| pixel.0 != BLACK).count() > 500);
    assert_eq!(differing(&lit, &picture(&baked, &view)), 0);
}

#[test]
fn textures_of_every_format_are_upright() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let scene = textured(square(), file(&quarters(96, 64), format), Texture::new(0));
        assert_quarters(&picture(&scene, &front()), QUARTERS);
    }
}

#[test]
fn a_texture_follows_its_uv_set_transform_and_wrap() {
    let image = || file(&quarters(64, 64), ImageFormat::Png);
    let turned = square().with_attribute(Attribute::uvs(1, &[[1.0, 1.0], [1.0, 0.0], [0.0, 0.0], [0.0, 1.0]])).unwrap();
    let scene = textured(turned, image(), Texture { uv_set: 1, ..Texture::new(0) });
    assert_quarters(&picture(&scene, &front()), [WHITE, BLUE, GREEN, RED]);

    let quarter_turn = Affine2::from_cols(Vec2::Y, -Vec2::X, Vec2::X);
    let scene = textured(square(), image(), Texture { transform: quarter_turn, ..Texture::new(0) });
    assert_quarters(&picture(&scene, &front()), [GREEN, WHITE, RED, BLUE]);

    let wraps = [
        (Wrap::Repeat, QUARTERS),
        (Wrap::Mirror, [GREEN, RED, WHITE, BLUE]),
        (Wrap::Clamp, [GREEN, GREEN, WHITE, WHITE]),
    ];
    for (wrap, expected) in wraps {
        let texture = Texture { transform: Affine2::from_translation(Vec2::X), wrap: [wrap; 2], ..Texture::new(0) };
        assert_quarters(&picture(&textured(square(), image(), texture), &front()), expected);
    }
}

#[test]
fn a_fine_texture_averages_to_its_mean_light() {
    let picture = picture(&textured(square(), file(&stripes(1024), ImageFormat::Png), Texture::new(0)), &front());
    assert_quarters(&picture, [grey(0.25); 4]);
}

#[test]
fn a_texture_beyond_the_device_limit_is_shrunk() {
    let small = clipper_with(wgpu::Limits { max_texture_dimension_2d: 128, ..Default::default() });
    let scene = textured(square(), file(&quarters(300, 200), ImageFormat::Png), Texture::new(0));
    let mut preview = Preview::new(small.device(), small.queue(), &scene).unwrap();
    assert_quarters(&preview.picture(&front(), [SIDE; 2]).unwrap(), QUARTERS);
}

#[test]
fn an_image_that_cannot_be_decoded_is_left_out_with_a_notice() {
    for bytes in [&b""[..], b"\x89PNG\r\n\x1a\n and no more"] {
        let mut preview =
            preview(&textured(square(), Image { name: "skin.png".into(), bytes: bytes.into() }, Texture::new(0)));
        assert_quarters(&preview.picture(&front(), [SIDE; 2]).unwrap(), [WHITE; 4]);
        assert!(matches!(&preview.notices()[..], [notice] if notice.contains("skin.png")));
    }
}

#[test]
fn material_vertex_and_face_colours_multiply() {
    let mesh = square().with_attribute(Attribute::colors(&[[0.5; 3]; 4])).unwrap();
    let mesh = mesh.with_triangle_data(Attribute::colors(&[[1.0, 1.0, 1.0, 1.0], [0.0, 1.0, 0.0, 1.0]])).unwrap();
    let picture = picture(&scene_of(mesh, unlit([0.5, 0.5, 0.5, 1.0])), &front());
    assert_pixel(&picture, 16, 48, grey(0.25));
    assert_pixel(&picture, 48, 16, [0, grey(0.25)[1], 0, 255]);
}

#[test]
fn alpha_is_ignored_cut_off_or_blended() {
    let modes = [
        (AlphaMode::Opaque, WHITE),
        (AlphaMode::Mask(0.2), WHITE),
        (AlphaMode::Mask(0.3), BLACK),
        (AlphaMode::Blend, grey(0.25)),
    ];
    for (alpha, expected) in modes {
        let scene = scene_of(square(), Material { alpha, ..unlit([1.0, 1.0, 1.0, 0.25]) });
        assert_quarters(&picture(&scene, &front()), [expected; 4]);
    }
}

#[test]
fn blended_surfaces_are_drawn_from_the_back() {
    let (mut scene, glass) = (Scene::default(), |color| Material { alpha: AlphaMode::Blend, ..unlit(color) });
    add(&mut scene, square(), glass([1.0, 0.0, 0.0, 0.5]), at([1.0; 3], [0.0, 0.0, 0.2]));
    add(&mut scene, square(), glass([0.0, 1.0, 0.0, 0.5]), at([1.0; 3], [0.0, 0.0, 0.1]));
    add(&mut scene, square(), unlit([0.0, 0.0, 1.0, 1.0]), DMat4::IDENTITY);
    assert_pixel(&picture(&scene, &front()), 32, 32, [grey(0.5)[0], grey(0.25)[0], grey(0.25)[0], 255]);
}

#[test]
fn a_mirror_keeps_the_front_face_and_back_faces_show_only_if_asked() {
    let shows = |scale, double_sided, back_faces| {
        let mut scene = Scene::default();
        add(&mut scene, square(), Material { double_sided, ..unlit([1.0; 4]) }, at(scale, [0.0; 3]));
        picture(&scene, &View { back_faces, ..front() })[(20, 40)].0 == WHITE
    };
    assert!(shows([-1.0, 1.0, 1.0], false, false));
    assert!(!shows([1.0, 1.0, -1.0], false, false) && !shows([-1.0, 1.0, -1.0], false, false));
    assert!(shows([-1.0, 1.0, -1.0], true, false) && shows([-1.0, 1.0, -1.0], false, true));
}

#[test]
fn lines_and_points_are_drawn_alike_from_arrays_and_from_buffers() {
    let positions = [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0]];
    for (topology, indices, between) in
        [(Topology::Lines, [0, 1, 1, 2, 3, 3], WHITE), (Topology::Points, [0, 0, 0, 3, 3, 3], BLACK)]
    {
        let mut mesh = Mesh::new(positions, indices).unwrap();
        mesh.submeshes_mut()[0].topology = topology;
        let scene = Scene::from_mesh("wire", mesh.clone());
        let mut preview = preview(&scene);
        let picture = preview.picture(&front(), [SIDE; 2]).unwrap();
        for (x, y, expected) in
            [(16, 16, WHITE), (47, 47, WHITE), (32, 16, between), (32, 48, between), (32, 32, BLACK)]
        {
            assert_pixel(&picture, x, y, expected);
        }
        preview.show(&part(&scene, 0)[0].0, Shown::Part(&gpu().upload(&mesh).unwrap()));
        assert_eq!(differing(&picture, &preview.picture(&front(), [SIDE; 2]).unwrap()), 0);
    }
}
