use std::io::Cursor;
use std::sync::mpsc;

use meshclip::glam::{DMat4, DVec3};
use meshclip::render::image::{DynamicImage, ImageFormat};
use meshclip::render::{Preview, RgbaImage, View};
use meshclip::scene::{Image, Instance, Material, Scene, Texture, linear_to_srgb};
use meshclip::{Attribute, Camera, Mesh, Transform, wgpu};

pub use crate::devices::{clipper_with, gpu};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

/// The side of most pictures.
pub const SIDE: u32 = 64;

pub fn preview(scene: &Scene) -> Preview {
    Preview::new(gpu().device(), gpu().queue(), scene).unwrap()
}

pub fn picture(scene: &Scene, view: &View) -> RgbaImage {
    preview(scene).picture(view, [SIDE; 2]).unwrap()
}

/// Looks down -Z on black, so that [`square`] just fills the picture.
pub fn front() -> View {
    let mut camera = Camera::new([0.0, 0.0, 1.0], [0.0; 3]);
    camera.lens.fov = 90.0;
    View { background: [0.0, 0.0, 0.0, 1.0], ..View::new(camera) }
}

/// From -1 to 1, facing +Z, with its texture upright.
pub fn square() -> Mesh {
    let mesh = Mesh::new([[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]], [0, 1, 2, 0, 2, 3]);
    mesh.unwrap().with_attribute(Attribute::uvs(0, &[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]])).unwrap()
}

pub fn unlit(color: [f32; 4]) -> Material {
    Material { color, unlit: true, ..Material::default() }
}

pub fn at(scale: [f64; 3], place: [f64; 3]) -> DMat4 {
    DMat4::from_translation(place.into()) * DMat4::from_scale(DVec3::from(scale))
}

/// Adds a node with a material of its own.
pub fn add(scene: &mut Scene, mut mesh: Mesh, material: Material, matrix: DMat4) -> usize {
    mesh.submeshes_mut().iter_mut().for_each(|submesh| submesh.material = Some(scene.materials.len() as u32));
    scene.materials.push(material);
    scene.add(format!("node{}", scene.nodes.len()), mesh, &Transform::new(matrix).unwrap())
}

pub fn scene_of(mesh: Mesh, material: Material) -> Scene {
    let mut scene = Scene::default();
    add(&mut scene, mesh, material, DMat4::IDENTITY);
    scene
}

pub fn textured(mesh: Mesh, image: Image, texture: Texture) -> Scene {
    Scene { images: vec![image], ..scene_of(mesh, Material { texture: Some(texture), ..unlit([1.0; 4]) }) }
}

/// The first submesh of an instance.
pub fn part(scene: &Scene, instance: usize) -> Vec<(Instance, Vec<usize>)> {
    vec![(scene.instances().unwrap().remove(instance), vec![0])]
}

/// Red and green above, blue and white below.
pub const QUARTERS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];

pub fn quarters(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| QUARTERS[(2 * x / width + 2 * (2 * y / height)) as usize].into())
}

/// Every fourth column is white.
pub fn stripes(side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, _| if x % 4 == 0 { WHITE } else { BLACK }.into())
}

pub fn file(image: &RgbaImage, format: ImageFormat) -> Image {
    let (image, mut bytes) = (DynamicImage::from(image.clone()), Cursor::new(Vec::new()));
    let image = if format == ImageFormat::Jpeg { image.into_rgb8().into() } else { image };
    image.write_to(&mut bytes, format).unwrap();
    Image { name: "image".into(), bytes: bytes.into_inner().into() }
}

pub fn grey(linear: f32) -> [u8; 4] {
    let byte = (255.0 * linear_to_srgb(linear)).round() as u8;
    [byte, byte, byte, 255]
}

pub fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// The pixels that differ by more than rounding.
pub fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| difference(a.0, b.0) > 2).count()
}

#[track_caller]
pub fn assert_pixel(picture: &RgbaImage, x: u32, y: u32, expected: [u8; 4]) {
    let found = picture[(x, y)].0;
    assert!(difference(found, expected) <= 2, "pixel {x},{y} is {found:?}, not {expected:?}");
}

#[track_caller]
pub fn assert_quarters(picture: &RgbaImage, expected: [[u8; 4]; 4]) {
    for ((x, y), expected) in [(1, 1), (3, 1), (1, 3), (3, 3)].into_iter().zip(expected) {
        assert_pixel(picture, x * picture.width() / 4, y * picture.height() / 4, expected);
    }
}

/// A host's own texture, [`SIDE`] square.
pub fn texture(format: wgpu::TextureFormat, sample_count: u32) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let is_plain = sample_count == 1 && !format.is_depth_stencil_format();
    let more = if is_plain { Usage::COPY_SRC | Usage::COPY_DST | Usage::TEXTURE_BINDING } else { Usage::empty() };
    let texture = gpu().device().create_texture(&wgpu::TextureDescriptor {
        label: Some("host"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | more,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub const ROWS: wgpu::TexelCopyBufferLayout =
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIDE), rows_per_image: None };

/// Submits what `record` records, and returns what `texture` then holds.
pub fn submit(texture: &wgpu::TextureView, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> RgbaImage {
    let (device, texture) = (gpu().device(), texture.texture());
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("host readback"),
        size: u64::from(4 * SIDE * SIDE),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut encoder);
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: ROWS };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    let (sender, mapped) = mpsc::channel();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    gpu().queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    RgbaImage::from_raw(SIDE, SIDE, buffer.get_mapped_range(..).unwrap().to_vec()).unwrap()
}
