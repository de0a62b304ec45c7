//! Rectifies a page on the GPU.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use image::RgbaImage;
use wgpu::{BindingResource, LoadOp, TextureView};

use super::Corners;
use crate::render::RenderError;
use crate::render::gpu::{Gpu, Recipe, SAMPLER, UNIFORM, begin, floats};
use crate::render::target::holds_raw_srgb;

/// Turns a photo of a page into a texture. Keep it from frame to frame, as it holds a pipeline.
#[derive(Debug)]
pub struct Painter {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Page {
    to_photo: [[f32; 4]; 3],
    texel: [f32; 2],
    decode: u32,
    encode: u32,
}

impl Painter {
    /// A painter on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let gpu = Gpu::new(device, queue);
        Self {
            module: device.create_shader_module(wgpu::include_wgsl!("../../../shaders/render/rectify.wgsl")),
            layout: gpu.group_layout("rectify", &[(0, UNIFORM), (1, floats(true)), (2, SAMPLER)]),
            sampler: gpu.sampler([wgpu::AddressMode::ClampToEdge; 2]),
            pipelines: HashMap::default(),
            gpu,
        }
    }

    /// Records one pass that fills the first level of `texture` with the page in `photo`, and reads nothing back.
    ///
    /// Whatever of the page is outside the photo keeps its colour from earlier frames. The photo must be a texture
    /// binding and `texture` a render attachment. A format of 8 or 10 bits a channel is taken to hold sRGB.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        photo: &wgpu::Texture,
        corners: &Corners,
        texture: &wgpu::Texture,
    ) {
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        self.draw(encoder, photo, corners, &texture.create_view(&first_level), LoadOp::Load);
    }

    /// The page in `photo`, upright, as an image of this `size`. Whatever of it is outside the photo is white.
    pub fn rectify(&mut self, photo: &RgbaImage, corners: &Corners, size: [u32; 2]) -> Result<RgbaImage, RenderError> {
        self.gpu.clone().picture(size, |encoder, texture| {
            let photo = self.gpu.upload("photo", photo, false);
            self.draw(encoder, &photo, corners, texture, LoadOp::Clear(wgpu::Color::WHITE));
            Ok(())
        })
    }

    fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        photo: &wgpu::Texture,
        corners: &Corners,
        target: &TextureView,
        load: LoadOp<wgpu::Color>,
    ) {
        let (texture, to_photo) = (target.texture(), corners.homography().as_mat3());
        let page = Page {
            to_photo: [0, 1, 2].map(|column| to_photo.col(column).extend(0.0).into()),
            texel: [texture.width(), texture.height()].map(|side| 1.0 / side as f32),
            decode: holds_raw_srgb(photo.format()).into(),
            encode: holds_raw_srgb(texture.format()).into(),
        };
        let page = self.gpu.buffer("page", wgpu::BufferUsages::UNIFORM, &[page]);
        let photo = photo.create_view(&Default::default());
        let bound = [
            (0, page.as_entire_binding()),
            (1, BindingResource::TextureView(&photo)),
            (2, BindingResource::Sampler(&self.sampler)),
        ];
        let pipeline = self.pipelines.entry(texture.format()).or_insert_with(|| {
            let color = Some(("rectify", texture.format().into()));
            self.gpu.pipeline(
                "rectify",
                &self.module,
                Recipe { groups: &[Some(&self.layout)], color, ..Recipe::default() },
            )
        });
        let mut pass = begin(encoder, "rectify", Some((target, None, load)), None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.gpu.group("rectify", &self.layout, &bound), &[]);
        pass.draw(0..3, 0..1);
    }
}

#[cfg(test)]
mod tests {
    use crate::gpu::testing::{assert_layout, fields};

    #[test]
    fn the_uniform_has_the_same_layout_in_rust_and_wgsl() {
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render/rectify.wgsl"));
        assert_layout(source, "Page", fields!(super::Page: to_photo, texel, decode, encode));
    }
}
