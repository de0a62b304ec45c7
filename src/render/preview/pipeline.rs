//! The pipelines of `surface.wgsl`, and the structs that it shares with us.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use wgpu::VertexFormat::{self, Float32x2, Float32x3};
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode};

use crate::render::gpu::{Gpu, Recipe, UNIFORM};
use crate::render::target::Formats;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Frame {
    pub projection: [f32; 4],
    pub key: [f32; 4],
    pub fill: [f32; 4],
    pub ambient: f32,
    pub encode: u32,
    pub padding: [u32; 2],
}

/// One drawing of one batch.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Stamp {
    pub origin: [f32; 3],
    pub place: [[f32; 4]; 3],
    pub normal: [[f32; 3]; 3],
    pub tint: [f32; 4],
    pub uv: [[f32; 3]; 2],
    pub shift: [f32; 2],
    pub lit: f32,
    pub cutoff: f32,
    /// What is read in place of a normal or UV that the mesh lacks.
    pub zeros: [f32; 3],
    /// And in place of a colour.
    pub ones: [f32; 3],
}

/// All that tells one pipeline from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub formats: Formats,
    pub stride: u64,
    /// Where a vertex has its normal, colour and UV.
    pub attributes: [Option<(u64, VertexFormat)>; 3],
    pub topology: wgpu::PrimitiveTopology,
    pub cull_mode: Option<wgpu::Face>,
    pub fragment: Fragment,
}

/// The fragment shaders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fragment {
    Opaque,
    Masked,
    Blended,
}

#[derive(Debug)]
pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    pub frame_layout: wgpu::BindGroupLayout,
    built: std::sync::Mutex<HashMap<Variant, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            module: gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/render/surface.wgsl")),
            frame_layout: gpu.group_layout("preview frame", &[(0, UNIFORM)]),
            built: Default::default(),
        }
    }

    pub fn get(&self, gpu: &Gpu, texture_layout: &wgpu::BindGroupLayout, variant: Variant) -> wgpu::RenderPipeline {
        let mut built = self.built.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        built.entry(variant).or_insert_with(|| self.build(gpu, texture_layout, variant)).clone()
    }

    fn build(&self, gpu: &Gpu, texture_layout: &wgpu::BindGroupLayout, variant: Variant) -> wgpu::RenderPipeline {
        let mut of_vertex = wgpu::vertex_attr_array![0 => Float32x3].to_vec();
        let mut of_stamp = wgpu::vertex_attr_array![
            4 => Float32x3, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x3, 9 => Float32x3,
            10 => Float32x3, 11 => Float32x4, 12 => Float32x3, 13 => Float32x3, 14 => Float32x4,
        ]
        .to_vec();
        let (zeros, ones) = (offset_of!(Stamp, zeros) as u64, offset_of!(Stamp, ones) as u64);
        let stand_ins = [(zeros, Float32x3), (ones, Float32x3), (zeros, Float32x2)];
        for ((shader_location, own), stand_in) in (1..).zip(variant.attributes).zip(stand_ins) {
            let (offset, format) = own.unwrap_or(stand_in);
            let list = if own.is_some() { &mut of_vertex } else { &mut of_stamp };
            list.push(VertexAttribute { format, offset, shader_location });
        }

        let Variant { formats, stride, topology, cull_mode, .. } = variant;
        let (fragment, blend) = match variant.fragment {
            Fragment::Opaque => ("opaque", None),
            Fragment::Masked => ("masked", None),
            Fragment::Blended => ("blended", Some(wgpu::BlendState::ALPHA_BLENDING)),
        };
        let buffer =
            |array_stride, step_mode, attributes| Some(VertexBufferLayout { array_stride, step_mode, attributes });
        let recipe = Recipe {
            groups: &[Some(&self.frame_layout), Some(texture_layout)],
            buffers: &[
                buffer(stride, VertexStepMode::Vertex, &of_vertex),
                buffer(size_of::<Stamp>() as u64, VertexStepMode::Instance, &of_stamp),
            ],
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            color: Some((fragment, wgpu::ColorTargetState { blend, ..formats.color.into() })),
            depth: Some((formats.depth, wgpu::CompareFunction::GreaterEqual, blend.is_none())),
            multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
        };
        gpu.pipeline("preview", &self.module, recipe)
    }
}

#[cfg(test)]
mod tests {
    use crate::gpu::testing::{assert_layout, fields};

    #[test]
    fn the_uniform_has_the_same_layout_in_rust_and_wgsl() {
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render/surface.wgsl"));
        assert_layout(source, "Frame", fields!(super::Frame: projection, key, fill, ambient, encode));
    }
}
