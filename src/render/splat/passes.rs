//! The two passes of a frame: `draw` blends the splats in half floats, and `composite` writes the target.

use foldhash::HashMap;
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureFormat};

use super::SplatView;
use super::sort::Order;
use super::texture::SplatTexture;
use crate::render::Target;
use crate::render::gpu::{Gpu, Recipe, UNIFORM, begin, floats};
use crate::render::target::{Formats, holds_raw_srgb};
use crate::scene::linear_to_srgb;
use crate::splat::{GpuCrop, harmonics};

const DRAW: &str = include_str!("../../../shaders/splat/draw.wgsl");
const COMPOSITE: &str = include_str!("../../../shaders/splat/composite.wgsl");

/// Eight bits would round away the many faint splats that make up a pixel.
const BLENDED: TextureFormat = TextureFormat::Rgba16Float;

/// Mirrors `Frame` in `shaders/splat/draw.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Frame {
    to_view: [Vec4; 3],
    eye: Vec3,
    focal: f32,
    tint: Vec4,
    half_size: [f32; 2],
    stride: u32,
    harmonics: u32,
    is_antialiased: u32,
    padding: [u32; 3],
}

/// Mirrors `Composite` in `shaders/splat/composite.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Composite {
    background: Vec4,
    decode: u32,
    padding: [u32; 3],
}

#[derive(Debug)]
pub(super) struct Passes {
    draw_layout: wgpu::BindGroupLayout,
    draw: wgpu::RenderPipeline,
    composite_layout: wgpu::BindGroupLayout,
    composite: HashMap<Formats, wgpu::RenderPipeline>,
    /// Kept while the target's size stays the same.
    blended: Option<([u32; 2], wgpu::TextureView)>,
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Self {
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2Array);
        let splats = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let draw_layout = gpu.group_layout("splat draw", &[(0, UNIFORM), (1, splats)]);
        let attributes = &wgpu::vertex_attr_array![0 => Uint32];
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let recipe = Recipe {
            groups: &[Some(&draw_layout)],
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: 4,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes,
            })],
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            color: Some(("fragment", wgpu::ColorTargetState { blend, ..BLENDED.into() })),
            ..Recipe::default()
        };
        let draw = compile(gpu, "splat draw", DRAW, recipe);
        let composite_layout = gpu.group_layout("splat composite", &[(0, UNIFORM), (1, floats(false))]);
        Self { draw_layout, draw, composite_layout, composite: HashMap::default(), blended: None }
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        view: &SplatView,
        splats: &SplatTexture,
        order: &Order,
    ) {
        let size = target.size();
        let blended = self.blended.take().filter(|(last, _)| *last == size);
        let blended = blended.unwrap_or_else(|| (size, gpu.attachment("blended splats", size, BLENDED, 1)));
        let (half_size, to_view) = (size.map(|side| side as f32 / 2.0), order.to_view);
        let frame = Frame {
            to_view: [to_view.x_axis, to_view.y_axis, to_view.z_axis].map(|column| column.extend(0.0)),
            eye: order.camera.eye.as_vec3(),
            focal: half_size[1] / order.camera.lens.half_size().y as f32,
            tint: to_srgb(view.tint),
            half_size,
            stride: splats.stride as u32,
            harmonics: harmonics::count(view.degree.min(splats.degree)) as u32,
            is_antialiased: splats.is_antialiased.into(),
            padding: [0; 3],
        };
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let mut pass = begin(encoder, "splat draw", Some((&blended.1, None, clear)), None);
        if order.count > 0 {
            pass.set_pipeline(&self.draw);
            pass.set_bind_group(0, &group(gpu, "splat frame", &self.draw_layout, frame, &splats.view), &[]);
            pass.set_vertex_buffer(0, order.indices.slice(..));
            pass.draw(0..GpuCrop::VERTICES, 0..order.count);
        }
        drop(pass);
        self.composite(gpu, encoder, target, to_srgb(view.background), &blended.1);
        self.blended = Some(blended);
    }

    fn composite(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        background: Vec4,
        blended: &wgpu::TextureView,
    ) {
        let formats = target.formats();
        let pipeline = self.composite.entry(formats).or_insert_with(|| {
            let recipe = Recipe {
                groups: &[Some(&self.composite_layout)],
                color: Some(("fragment", formats.color.into())),
                depth: Some((formats.depth, wgpu::CompareFunction::Always, false)),
                multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
                ..Recipe::default()
            };
            compile(gpu, "splat composite", COMPOSITE, recipe)
        });
        let background = background.with_w(1.0) * background.w;
        let composite = Composite { background, decode: u32::from(!holds_raw_srgb(formats.color)), padding: [0; 3] };
        let mut pass = target.begin(encoder, "splat composite", Some([0.0; 4]));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group(gpu, "splat composite", &self.composite_layout, composite, blended), &[]);
        pass.draw(0..3, 0..1);
    }
}

fn compile(gpu: &Gpu, label: &str, source: &str, recipe: Recipe) -> wgpu::RenderPipeline {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
    gpu.pipeline(label, &gpu.device.create_shader_module(descriptor), recipe)
}

fn group(
    gpu: &Gpu,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    uniform: impl bytemuck::Pod,
    texture: &wgpu::TextureView,
) -> wgpu::BindGroup {
    let uniform = gpu.buffer(label, BufferUsages::UNIFORM, &[uniform]);
    gpu.group(label, layout, &[(0, uniform.as_entire_binding()), (1, BindingResource::TextureView(texture))])
}

fn to_srgb([red, green, blue, alpha]: [f32; 4]) -> Vec4 {
    Vec3::from([red, green, blue].map(linear_to_srgb)).extend(alpha)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_layout, assert_portable, fields};

    #[test]
    fn the_shaders_are_portable_and_their_structs_match() {
        [DRAW, COMPOSITE].into_iter().for_each(assert_portable);
        assert_layout(
            DRAW,
            "Frame",
            fields!(Frame: to_view, eye, focal, tint, half_size, stride, harmonics, is_antialiased),
        );
        assert_layout(COMPOSITE, "Composite", fields!(Composite: background, decode));
    }
}
