use meshclip::glam::{DMat3, DVec2, DVec3, Vec3};
use meshclip::render::RgbaImage;
use meshclip::render::splat::{SplatPreview, SplatView};
use meshclip::splat::{Cloud, Splat};
use meshclip::{Camera, Clipper, wgpu};

use crate::support::{clipper_with, gpu, random_cloud, random_splats, tilt};

const SIZE: [u32; 2] = [96, 64];

fn preview(clipper: &Clipper, cloud: &Cloud) -> SplatPreview {
    SplatPreview::new(clipper.device(), clipper.queue(), cloud).unwrap()
}

fn picture(cloud: &Cloud, view: &SplatView) -> RgbaImage {
    preview(gpu(), cloud).picture(view, SIZE).unwrap()
}

fn view() -> SplatView {
    let camera = Camera { up: SplatView::UP, ..Camera::new([1.0, -1.2, -3.0], [0.1, 0.0, 0.0]) };
    SplatView { background: [0.0, 0.0, 0.0, 1.0], ..SplatView::new(camera) }
}

fn largest_difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Each pixel by the formulas of 3DGS, on black, with the projection differentiated numerically.
fn reference(cloud: &Cloud, camera: &Camera) -> RgbaImage {
    let to_view = camera.placement().unwrap().inverse();
    let half = DVec2::from(SIZE.map(f64::from)) / 2.0;
    let project = |point: DVec3| {
        let seen = to_view.point(point);
        half + DVec2::new(seen.x, -seen.y) / -seen.z * half.y / (camera.lens.fov.to_radians() / 2.0).tan()
    };
    let mut splats: Vec<Splat> = cloud.splats().collect();
    splats.sort_by(|a, b| to_view.point(a.center).z.total_cmp(&to_view.point(b.center).z));
    let mut pixels = vec![DVec3::ZERO; (SIZE[0] * SIZE[1]) as usize];
    for splat in splats {
        let (center, axes): (_, DMat3) = (splat.center.as_dvec3(), splat.axes().as_dmat3());
        let reaches = [0, 1, 2].map(|axis| (project(center + 1e-6 * axes.col(axis)) - project(center)) * 1e6);
        let [xx, xy, yy] = reaches.map(|r| DVec3::new(r.x * r.x, r.x * r.y, r.y * r.y)).iter().sum::<DVec3>().into();
        let (a, c) = (xx + 0.3, yy + 0.3);
        let fade = if cloud.is_antialiased() { ((xx * yy - xy * xy) / (a * c - xy * xy)).sqrt() } else { 1.0 };
        let color = splat.color((center - camera.eye).normalize().as_vec3()).max(Vec3::ZERO).as_dvec3();
        let middle = project(center);
        for (at, pixel) in (0..).zip(&mut pixels) {
            let DVec2 { x, y } = DVec2::new(f64::from(at % SIZE[0]), f64::from(at / SIZE[0])) + 0.5 - middle;
            let square = (c * x * x - 2.0 * xy * x * y + a * y * y) / (a * c - xy * xy);
            if square <= 9.0 {
                let alpha = (f64::from(splat.opacity()) * fade * (-square / 2.0).exp()).min(0.99);
                *pixel = pixel.lerp(color, if alpha >= 1.0 / 255.0 { alpha } else { 0.0 });
            }
        }
    }
    let bytes = pixels.iter().flat_map(|pixel| pixel.extend(1.0).to_array().map(|value| (255.0 * value).round() as u8));
    RgbaImage::from_raw(SIZE[0], SIZE[1], bytes.collect()).unwrap()
}

#[test]
fn pictures_equal_the_formulas_at_every_degree() {
    let full = random_cloud(1500, 3);
    for degree in 0..=3 {
        let cloud = random_cloud(1500, degree).antialiased(degree == 2);
        let (got, expected) = (picture(&cloud, &view()), reference(&cloud, &view().camera));
        // A pixel at the very end of a splat's reach gets a hundredth of it, or none.
        assert!(largest_difference(&got, &expected) <= 4, "degree {degree}: {}", largest_difference(&got, &expected));
        assert!(got.pixels().filter(|pixel| pixel[0] > 60).count() > 800);
        assert!(got == picture(&full.clone().antialiased(degree == 2), &SplatView { degree, ..view() }));
    }
}

#[test]
fn a_turned_cloud_seen_from_a_camera_turned_with_it_gives_the_same_picture() {
    let (cloud, view) = (random_cloud(3000, 3), view());
    let expected = picture(&cloud, &view);
    for transform in [tilt(1.0), tilt(250.0)] {
        let Camera { eye, target, up, lens } = view.camera;
        let up = transform.matrix().transform_vector3(up);
        let camera = Camera { eye: transform.point(eye), target: transform.point(target), up, lens };
        let (turned, view) = (cloud.transformed(&transform).unwrap(), SplatView { camera, ..view });
        assert!(largest_difference(&picture(&turned, &view), &expected) <= 3);

        // The test can tell: with its harmonics left as they were, the cloud looks different.
        let stale = turned.splats().zip(cloud.splats()).map(|(new, old)| Splat { harmonics: old.harmonics, ..new });
        assert!(largest_difference(&picture(&Cloud::new(&stale.collect::<Vec<_>>(), 3), &view), &expected) > 30);
    }
}

#[test]
fn a_cloud_in_many_layers_and_a_shown_part_draw_as_they_would_alone() {
    let small = clipper_with(wgpu::Limits { max_texture_dimension_2d: 128, ..Default::default() });
    let cloud = random_cloud(7000, 3);
    let mut layered = preview(&small, &cloud);
    assert!(layered.picture(&view(), SIZE).unwrap() == picture(&cloud, &view()));
    for indices in [(0..7000).step_by(7).collect(), Vec::new()] {
        layered.show(Some(indices.clone()));
        assert!(layered.picture(&view(), SIZE).unwrap() == picture(&cloud.select(&indices), &view()));
    }
}

#[test]
fn broken_splats_and_strays_change_neither_framing_nor_picture() {
    let mut splats = random_splats(1000, 8);
    (splats[0].center.x, splats[1].harmonics[5].y, splats[2].log_scale.z) = (f32::NAN, f32::NAN, f32::NAN);
    (splats[3].logit_opacity, splats[4].center) = (f32::NAN, Vec3::splat(1e30));
    let cloud = Cloud::new(&splats, 3);
    let view = SplatView::new(SplatView::framing().around_cloud(&cloud).unwrap());
    assert!(view.camera.eye.length() < 10.0 && view.camera.eye.y < 0.0);
    assert!(picture(&cloud, &view) == picture(&Cloud::new(&splats[5..], 3), &view));
}

#[test]
fn a_tint_multiplies_colour_and_opacity_over_a_transparent_background() {
    let grey = Cloud::new(&[Splat { center: Vec3::X * 0.1, logit_opacity: 20.0, ..Splat::default() }], 0);
    let tinted = picture(&grey, &SplatView { tint: [1.0, 0.0, 0.214, 0.5], background: [0.0; 4], ..view() });
    let middle = tinted.get_pixel(48, 32).0;
    assert!(middle.iter().zip([128, 0, 64, 127]).all(|(got, expected)| got.abs_diff(expected) <= 1), "{middle:?}");
    assert_eq!(tinted.get_pixel(0, 0)[3], 0);
}
