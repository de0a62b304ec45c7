//! Reads colours from a scene's images.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec4};
use image::RgbaImage;

use super::{Image, Scene, Texture, Wrap, srgb_to_linear};

/// A scene's images, each decoded when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Pixels(Vec<(Arc<[u8]>, Decoded)>);

/// `None` once the image has proved to be missing or unreadable.
type Decoded = OnceLock<Option<RgbaImage>>;

impl Pixels {
    /// A mean needs no more detail than this, and a scene may have hundreds of large textures.
    const MAX_SIDE: u32 = 1024;

    /// Follows any change to the scene's images.
    pub fn refresh(&mut self, scene: &Scene) {
        let is_same = |(known, image): &(&(Arc<[u8]>, _), &Image)| Arc::ptr_eq(&known.0, &image.bytes);
        let same = self.0.iter().zip(&scene.images).take_while(is_same).count();
        self.0.truncate(same);
        self.0.extend(scene.images[same..].iter().map(|image| (Arc::clone(&image.bytes), OnceLock::new())));
    }

    pub fn get(&self, image: usize) -> Option<&RgbaImage> {
        let (bytes, decoded) = &self.0[image];
        let decode = || {
            let image = image::load_from_memory(bytes).ok()?.into_rgba8();
            let step = image.width().max(image.height()).div_ceil(Self::MAX_SIDE).max(1);
            let (width, height) = (image.width().div_ceil(step), image.height().div_ceil(step));
            (width * height > 0).then(|| RgbaImage::from_fn(width, height, |x, y| *image.get_pixel(x * step, y * step)))
        };
        decoded.get_or_init(decode).as_ref()
    }
}

pub(super) fn size(image: &RgbaImage) -> Vec2 {
    glam::UVec2::from(image.dimensions()).as_vec2()
}

/// The nearest texel, in linear light.
pub(super) fn sample(texture: &Texture, image: &RgbaImage, uv: Vec2) -> Vec4 {
    let [x, y] = [0, 1].map(|axis| {
        let within = match texture.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => uv[axis],
        };
        (within * size(image)[axis]).min(size(image)[axis] - 1.0) as u32
    });
    let texel = Vec4::from(image.get_pixel(x, y).0.map(f32::from)) / 255.0;
    texel.truncate().map(srgb_to_linear).extend(texel.w)
}
