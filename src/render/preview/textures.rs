//! The images that materials show.

use std::sync::Arc;

use foldhash::HashMap;
use image::RgbaImage;
use wgpu::{AddressMode, BindingResource};

use crate::parallel;
use crate::render::gpu::{Gpu, IMAGE, Recipe, SAMPLER, begin, floats};
use crate::scene::{Scene, Texture, Wrap};

/// A texture, or the notice that says why there is none.
type Upload = Result<wgpu::TextureView, String>;

#[derive(Debug)]
pub(super) struct Textures {
    pub layout: wgpu::BindGroupLayout,
    /// wgpu's own blitter will not do, as it takes the nearest texel when it shrinks.
    halve: wgpu::RenderPipeline,
    /// For a material with no texture.
    pub white: wgpu::BindGroup,
    /// By index in the scene: each image's bytes, and what they became.
    images: HashMap<usize, (Arc<[u8]>, Upload)>,
    /// The host's textures, shown in place of images.
    replaced: HashMap<usize, wgpu::TextureView>,
    /// For each image and way to wrap it that a material has asked for.
    groups: HashMap<(usize, [Wrap; 2]), wgpu::BindGroup>,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = gpu.group_layout("preview texture", &[(0, floats(true)), (1, SAMPLER)]);
        let white = gpu.upload("white", &RgbaImage::from_pixel(1, 1, [255; 4].into()), false);
        let white = bind(gpu, &layout, &white.create_view(&Default::default()), [Wrap::Clamp; 2]);
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/render/mipmap.wgsl"));
        let recipe = Recipe { groups: &[Some(&layout)], color: Some(("halve", IMAGE.into())), ..Recipe::default() };
        let halve = gpu.pipeline("mipmap", &module, recipe);
        let (images, replaced, groups) = Default::default();
        Self { layout, halve, white, images, replaced, groups }
    }

    /// Uploads the images of base colours that are new or changed, and forgets those no longer used.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene) {
        let mut used: Vec<usize> =
            scene.materials.iter().filter_map(|material| Some(material.texture?.image)).collect();
        used.sort_unstable();
        used.dedup();
        self.images.retain(|index, (bytes, _)| {
            used.binary_search(index).is_ok() && Arc::ptr_eq(bytes, &scene.images[*index].bytes)
        });
        self.groups.retain(|(index, _), _| self.images.contains_key(index));
        used.retain(|index| !self.images.contains_key(index));

        // A few at a time, as a decoded image is many times the size of its file.
        for indices in used.chunks(8) {
            // glTF has a texture's orientation tag ignored, so this is not `decode_photo`.
            let decode = |&index: &usize| image::load_from_memory(&scene.images[index].bytes).map(|it| it.into_rgba8());
            for (&index, decoded) in indices.iter().zip(parallel::map(indices, decode)) {
                let image = &scene.images[index];
                let texture = decoded.map(|pixels| self.mipmapped(gpu, &pixels)).map_err(|error| {
                    let cause = if image.bytes.is_empty() { "it is missing".into() } else { error.to_string() };
                    format!("texture {index} ({:?}) is not drawn: {cause}", image.name)
                });
                self.images.insert(index, (image.bytes.clone(), texture));
            }
        }
    }

    /// Shows a host's texture in place of an image, or with `None`, the image again.
    pub fn replace(&mut self, image: usize, texture: Option<&wgpu::TextureView>) {
        self.groups.retain(|&(index, _), _| index != image);
        match texture {
            Some(texture) => self.replaced.insert(image, texture.clone()),
            None => self.replaced.remove(&image),
        };
    }

    /// `None` if the image cannot be shown.
    pub fn group(&mut self, gpu: &Gpu, &Texture { image, wrap, .. }: &Texture) -> Option<wgpu::BindGroup> {
        let view = self.replaced.get(&image).or(self.images.get(&image)?.1.as_ref().ok())?;
        Some(self.groups.entry((image, wrap)).or_insert_with(|| bind(gpu, &self.layout, view, wrap)).clone())
    }

    pub fn notices(&self) -> Vec<String> {
        let mut notices: Vec<_> = self.images.values().filter_map(|(_, texture)| texture.clone().err()).collect();
        notices.sort();
        notices
    }

    fn mipmapped(&self, gpu: &Gpu, pixels: &RgbaImage) -> wgpu::TextureView {
        let texture = gpu.upload("preview texture", pixels, true);
        let one = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let level = |base_mip_level| texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, ..one });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for next in 1..texture.mip_level_count() {
            let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let mut pass = begin(&mut encoder, "mipmap", Some((&level(next), None, clear)), None);
            pass.set_pipeline(&self.halve);
            pass.set_bind_group(0, &bind(gpu, &self.layout, &level(next - 1), [Wrap::Clamp; 2]), &[]);
            pass.draw(0..3, 0..1);
        }
        gpu.queue.submit([encoder.finish()]);
        texture.create_view(&Default::default())
    }
}

fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, view: &wgpu::TextureView, wrap: [Wrap; 2]) -> wgpu::BindGroup {
    let sampler = gpu.sampler(wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    }));
    let bound = [(0, BindingResource::TextureView(view)), (1, BindingResource::Sampler(&sampler))];
    gpu.group("preview texture", layout, &bound)
}
