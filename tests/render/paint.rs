//! Pages, photos of them, and what is painted.

use std::f64::consts::TAU;
use std::sync::Arc;

use meshclip::glam::dcamera::rh::{proj::directx, view::look_at_mat4};
use meshclip::glam::{DMat4, DVec2, DVec3};
use meshclip::render::image::{ImageEncoder, ImageFormat, codecs::jpeg::JpegEncoder, imageops};
use meshclip::render::{Corners, Painter, RenderError, RgbaImage, apply_paint, decode_photo, page};
use meshclip::scene::{Material, Node, Scene, Texture};
use meshclip::wgpu::TextureFormat;
use meshclip::{Attribute, Mesh, Submesh};

use crate::support::*;

fn painter() -> Painter {
    Painter::new(gpu().device(), gpu().queue())
}

fn whole(size: [u32; 2]) -> Corners {
    let [w, h] = size.map(f64::from);
    Corners::in_pixels([[0.0, 0.0], [w, 0.0], [w, h], [0.0, h]], size).unwrap()
}

/// Smooth in red and green, with a board of 8 by 8 squares in blue.
fn pattern(page: DVec2) -> [u8; 4] {
    let wave = |phase: f64| (127.5 + 127.5 * (TAU * phase).sin()).round() as u8;
    let square = (8.0 * page).floor().element_sum() as u8 % 2;
    [wave(2.0 * page.x), wave(3.0 * page.y), 255 * square, 255]
}

#[test]
fn a_page_in_strong_perspective_comes_back_within_three_levels() {
    const PHOTO: [u32; 2] = [1600, 1200];
    let view = look_at_mat4(DVec3::new(0.6, 0.5, 1.3), DVec3::new(0.53, 0.0, 0.7), DVec3::Y);
    let view_projection = directx::perspective(1.4, 4.0 / 3.0, 0.1, 10.0) * view;
    // The page is the unit square of the plane y = 0, and the photo is traced ray by ray.
    let (size, inverse) = (DVec2::from(PHOTO.map(f64::from)), view_projection.inverse());
    let photo = RgbaImage::from_fn(PHOTO[0], PHOTO[1], |x, y| {
        let clip = ((DVec2::new(x.into(), y.into()) + 0.5) / size * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let [near, far] = [0.0, 1.0].map(|depth| inverse.project_point3(clip.extend(depth)));
        let hit = near.lerp(far, near.y / (near.y - far.y));
        let page = DVec2::new(hit.x, hit.z);
        if page == page.clamp(DVec2::ZERO, DVec2::ONE) { pattern(page) } else { BLACK }.into()
    });
    let world = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0]];
    let pixels = world.map(|corner| {
        let clip = view_projection.project_point3(corner.into());
        (DVec2::new(clip.x + 1.0, 1.0 - clip.y) / 2.0 * size).to_array()
    });
    let side = |a: usize, b: usize| DVec2::from(pixels[a]).distance(pixels[b].into());
    assert!(side(2, 3) > 2.0 * side(0, 1), "the near edge should be over twice as long as the far one");

    for corners in [Corners::in_pixels(pixels, PHOTO), Corners::in_world(world, view_projection)] {
        assert!(corners.as_ref().unwrap().are_in_photo());
        let texture = painter().rectify(&photo, &corners.unwrap(), [256; 2]).unwrap();
        // Two texels either side of an edge are blurred by the photo's own pixels.
        let clear = || (0..256).filter(|at| (2..30).contains(&(at % 32)));
        let error =
            |x: u32, y: u32| difference(texture[(x, y)].0, pattern((DVec2::new(x.into(), y.into()) + 0.5) / 256.0));
        let worst = clear().flat_map(|x| clear().map(move |y| error(x, y))).max().unwrap();
        assert!(worst <= 3, "off by {worst}");
    }
}

#[test]
fn a_large_photo_is_averaged_not_skipped_through() {
    assert_quarters(&painter().rectify(&stripes(512), &whole([512; 2]), [64; 2]).unwrap(), [grey(0.25); 4]);
}

#[test]
fn video_frames_repaint_a_live_texture_and_keep_what_they_do_not_show() {
    let (frame, canvas) = (texture(TextureFormat::Rgba8Unorm, 1), texture(TextureFormat::Rgba8UnormSrgb, 1));
    let mut preview = preview(&textured(square(), file(&quarters(8, 8), ImageFormat::Png), Texture::new(0)));
    preview.show_texture(0, Some(&canvas));
    let left_half = Corners::in_pixels([[32.0, 0.0], [96.0, 0.0], [96.0, 64.0], [32.0, 64.0]], [SIDE; 2]).unwrap();
    let (mut painter, [dark, light]) = (painter(), [grey(0.1), grey(0.6)]);
    for (color, corners, expected) in
        [(dark, whole([SIDE; 2]), [dark; 4]), (light, left_half, [light, dark, light, dark])]
    {
        let pixels = RgbaImage::from_pixel(SIDE, SIDE, color.into());
        gpu().queue().write_texture(frame.texture().as_image_copy(), &pixels, ROWS, frame.texture().size());
        submit(&canvas, |encoder| painter.record(encoder, frame.texture(), &corners, canvas.texture()));
        assert_quarters(&preview.picture(&front(), [SIDE; 2]).unwrap(), expected);
    }
    preview.show_texture(0, None);
    assert_quarters(&preview.picture(&front(), [SIDE; 2]).unwrap(), QUARTERS);
}

#[test]
fn corners_that_no_page_could_have_are_errors() {
    let faults = [
        ([[0.0, 0.0], [9.0, 0.0], [0.0, 9.0], [9.0, 9.0]], "crossed"),
        ([[0.0, 0.0], [4.0, 4.0], [9.0, 9.0], [0.0, 9.0]], "collinear"),
        ([[0.0, 0.0], [0.0, 0.0], [9.0, 9.0], [0.0, 9.0]], "collinear"),
        ([[0.0, 0.0], [0.0, 9.0], [9.0, 9.0], [9.0, 0.0]], "counter-clockwise"),
        ([[0.0, 0.0], [9.0, 0.0], [2.0, 2.0], [0.0, 9.0]], "not convex"),
        ([[20.0, 0.0], [29.0, 0.0], [29.0, 9.0], [20.0, 9.0]], "outside the photo"),
        ([[f64::NAN, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]], "finite"),
    ];
    for (corners, cause) in faults {
        let message = Corners::in_pixels(corners, [10, 10]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let behind = [[-1.0, 1.0, 2.0], [1.0, 1.0, 2.0], [1.0, -1.0, 2.0], [-1.0, -1.0, 2.0]];
    assert!(
        Corners::in_world(behind, directx::perspective(1.0, 1.0, 0.1, 9.0))
            .unwrap_err()
            .to_string()
            .contains("in front")
    );
}

#[test]
fn a_jpeg_is_turned_as_its_orientation_tag_says() {
    // A TIFF header and one entry: orientation 6, to be turned a quarter clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (stored, mut jpeg) = (imageops::rotate270(&quarters(96, 64)), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 100);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.encode_image(&stored).unwrap();
    let photo = decode_photo(&jpeg).unwrap();
    assert_eq!(photo.dimensions(), (96, 64));
    assert_quarters(&photo, QUARTERS);
    assert!(matches!(decode_photo(b"not an image"), Err(RenderError::Decode(_))));
}

#[test]
fn a_page_shows_the_borders_of_islands_and_marks_its_top_left() {
    // The island is the same on the page wherever the texture's repeats put it.
    for shift in [0.0, -1.0, 3.0] {
        let uvs = [[0.25, 0.125], [0.25, 0.5], [0.75, 0.5], [0.75, 0.125]].map(|uv| uv.map(|x| x + shift));
        let scene = Scene::from_mesh("square", square().with_attribute(Attribute::uvs(0, &uvs)).unwrap());
        let page = page(gpu().device(), gpu().queue(), &scene, &part(&scene, 0), 512).unwrap();
        for (x, y) in [(128, 160), (384, 160), (256, 64), (256, 256), (6, 6), (510, 1), (510, 510), (1, 510)] {
            assert_pixel(&page, x, y, BLACK);
        }
        for (x, y) in [(256, 160), (256, 448), (505, 6), (505, 505), (6, 505)] {
            assert_pixel(&page, x, y, WHITE);
        }
    }
}

#[test]
fn paint_changes_only_the_chosen_part() {
    let halves = square().with_submeshes([Submesh::new("lower", 0..1), Submesh::new("upper", 1..2)]).unwrap();
    let mut scene = Scene::default();
    add(&mut scene, halves, unlit([0.0, 0.0, 1.0, 1.0]), at([0.5; 3], [-0.5, 0.5, 0.0]));
    scene.nodes.push(Node { mesh: Some(0), matrix: at([0.5; 3], [0.5, 0.5, 0.0]), ..Node::default() });
    let (before, parts) = (scene.clone(), part(&scene, 1));
    apply_paint(&mut scene, &parts, file(&RgbaImage::from_pixel(4, 4, GREEN.into()), ImageFormat::Png)).unwrap();

    let picture = picture(&scene, &front());
    for (x, y, expected) in [(8, 24, BLUE), (24, 8, BLUE), (40, 24, GREEN), (56, 8, BLUE)] {
        assert_pixel(&picture, x, y, expected);
    }
    assert!(Arc::ptr_eq(&scene.meshes[0].mesh, &before.meshes[0].mesh) && scene.materials[0] == before.materials[0]);
}

#[test]
fn a_part_without_uvs_is_an_error_that_changes_nothing() {
    let mut scene = Scene::default();
    add(&mut scene, Mesh::cube(1.0), Material::default(), DMat4::IDENTITY);
    let parts = part(&scene, 0);
    assert!(matches!(page(gpu().device(), gpu().queue(), &scene, &parts, 64), Err(RenderError::NoUvs)));
    assert!(matches!(apply_paint(&mut scene, &parts, Default::default()), Err(RenderError::NoUvs)));
    assert!(scene.images.is_empty() && scene.materials.len() == 1);
}
