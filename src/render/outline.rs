//! A soft glow around a part, over a picture that is already drawn.
//!
//! The host's depth is only ever an attachment, so it needs no usage beyond that and may be multisampled.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{DMat4, DVec2, UVec2};
use wgpu::{BindingResource, BufferUsages, ColorWrites, CompareFunction, LoadOp, TextureFormat, TextureView};

use super::Target;
use super::gpu::{Gpu, Recipe, UNIFORM, begin, floats, texture_of};
use super::target::Formats;
use crate::{Bounds, GpuMesh, ToMatrix};

const MASK: TextureFormat = TextureFormat::Rg8Unorm;
const DEPTHS: TextureFormat = TextureFormat::Depth32Float;
const ROWS: TextureFormat = TextureFormat::Rg32Uint;

/// What an outline looks like.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Glow {
    /// Its colour and opacity next to the part.
    pub color: [f32; 4],
    /// The pixels over which it fades out, from 1 to 64.
    pub width: f32,
    /// Whether it shows even where the part is hidden.
    pub through: bool,
}

impl Default for Glow {
    /// Yellow, 8 pixels wide, and hidden where the part is.
    fn default() -> Self {
        Self { color: [1.0, 0.7, 0.0, 1.0], width: 8.0, through: false }
    }
}

/// Which way a depth buffer runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthOrder {
    /// 0 is near and 1 is far.
    Forward,
    /// 1 is near and 0 is far.
    Reversed,
}

/// One indexed draw of the part to be outlined.
#[derive(Debug, Clone)]
pub struct Silhouette<'a> {
    /// From the first position on. Each is three floats.
    pub vertices: wgpu::BufferSlice<'a>,
    /// Bytes from one position to the next.
    pub stride: u64,
    /// The index buffer.
    pub indices: wgpu::BufferSlice<'a>,
    /// The size of an index.
    pub index_format: wgpu::IndexFormat,
    /// The indices to draw.
    pub range: Range<u32>,
    /// What they make; a list, not a strip.
    pub topology: wgpu::PrimitiveTopology,
    /// From the positions to the world.
    pub transform: DMat4,
    /// A box around the positions, which spares the rest of the screen.
    pub bounds: Option<Bounds>,
}

impl<'a> Silhouette<'a> {
    /// The triangles of one submesh, or `None` if there is no such submesh.
    pub fn of(mesh: &'a GpuMesh, submesh: usize, transform: impl ToMatrix) -> Option<Self> {
        Some(Self {
            range: mesh.submeshes().get(submesh)?.indices(),
            vertices: mesh.vertices(),
            stride: mesh.layout().stride(),
            indices: mesh.indices(),
            index_format: wgpu::IndexFormat::Uint32,
            topology: wgpu::PrimitiveTopology::TriangleList,
            transform: transform.to_matrix(),
            bounds: mesh.bounds(),
        })
    }
}

/// Draws outlines. Keep it from frame to frame, as it holds pipelines and textures.
#[derive(Debug)]
pub struct Outliner {
    gpu: Gpu,
    silhouette: wgpu::ShaderModule,
    glow: wgpu::ShaderModule,
    /// For the pass along the rows, and for that along the columns.
    layouts: [wgpu::BindGroupLayout; 2],
    along_rows: wgpu::RenderPipeline,
    along_columns: HashMap<(Formats, CompareFunction), wgpu::RenderPipeline>,
    covers: HashMap<(Cover, u64, wgpu::PrimitiveTopology), wgpu::RenderPipeline>,
    scratch: Option<Scratch>,
}

/// One way to draw the part: into these channels of the mask, or with none, into depths of our own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Cover {
    channels: Option<ColorWrites>,
    depth: TextureFormat,
    compare: CompareFunction,
    samples: u32,
}

#[derive(Debug, Clone)]
struct Scratch {
    shape: ([u32; 2], u32),
    multisampled: Option<TextureView>,
    mask: TextureView,
    depths: TextureView,
    rows: TextureView,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Stamp {
    origin: [f32; 3],
    to_clip: [f32; 16],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    color: [f32; 4],
    lift: [f32; 2],
    width: f32,
    far: f32,
}

impl Outliner {
    /// An outliner on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let gpu = Gpu::new(device, queue);
        let silhouette = device.create_shader_module(wgpu::include_wgsl!("../../shaders/render/silhouette.wgsl"));
        let glow = device.create_shader_module(wgpu::include_wgsl!("../../shaders/render/glow.wgsl"));
        let layouts = [(2, floats(false)), (3, texture_of(wgpu::TextureSampleType::Uint))]
            .map(|source| gpu.group_layout("glow", &[(0, UNIFORM), (1, floats(false)), source]));
        let recipe =
            Recipe { groups: &[Some(&layouts[0])], color: Some(("along_rows", ROWS.into())), ..Recipe::default() };
        let along_rows = gpu.pipeline("glow along rows", &glow, recipe);
        let (along_columns, covers, scratch) = Default::default();
        Self { gpu, silhouette, glow, layouts, along_rows, along_columns, covers, scratch }
    }

    /// Records one glow around all of `parts`, over the target's colour. Its depth is tested and left as it is.
    ///
    /// `view_projection` is the one that the target was drawn with, perspective or orthographic.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        view_projection: impl ToMatrix,
        order: DepthOrder,
        parts: &[Silhouette],
        glow: &Glow,
    ) {
        let (view_projection, size, formats) = (view_projection.to_matrix(), target.size(), target.formats());
        let width = if glow.width >= 1.0 { glow.width.min(64.0) } else { 1.0 };
        let Some([corner, extent]) = rectangle(parts, &view_projection, size, width) else { return };
        let (far, nearer) = match order {
            DepthOrder::Forward => (1.0, CompareFunction::LessEqual),
            DepthOrder::Reversed => (0.0, CompareFunction::GreaterEqual),
        };
        let visible = if glow.through { CompareFunction::Always } else { nearer };
        let lift = |pixels: f32| lift(&view_projection, order, f64::from(pixels) * 2.0 / f64::from(size[1]));

        // The host rounded its own depths differently, so the part is tested a pixel's width nearer than it is.
        let [scale, offset] = lift(1.0);
        let mut nudge = DMat4::IDENTITY;
        let quantum = if formats.depth == TextureFormat::Depth16Unorm { 2e-5 } else { 2e-7 * f64::from(far) };
        (nudge.z_axis.z, nudge.w_axis.z) = (scale, offset + quantum * f64::from(1.0 - 2.0 * far));
        let stamp = |part: &Silhouette| {
            let origin = part.bounds.map(|bounds| bounds.center()).unwrap_or_default();
            let to_clip = nudge * view_projection * part.transform * DMat4::from_translation(origin.as_dvec3());
            Stamp { origin: origin.into(), to_clip: to_clip.as_mat4().to_cols_array() }
        };
        let stamps =
            self.gpu.buffer("outline stamps", BufferUsages::VERTEX, &parts.iter().map(stamp).collect::<Vec<_>>());

        let Scratch { multisampled, mask, depths, rows, .. } = self.scratch(size, formats.samples);
        let mut pass = begin(encoder, "outline depths", None, Some((&depths, LoadOp::Clear(far))));
        self.cover(&mut pass, parts, &stamps, Cover { channels: None, depth: DEPTHS, compare: nearer, samples: 1 });
        drop(pass);

        let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let color = multisampled.as_ref().map_or((&mask, None, clear), |samples| (samples, Some(&mask), clear));
        let mut pass = begin(encoder, "outline mask", Some(color), Some((target.depth, LoadOp::Load)));
        for (channel, compare) in [(ColorWrites::RED, CompareFunction::Always), (ColorWrites::GREEN, visible)] {
            let cover = Cover { channels: Some(channel), depth: formats.depth, compare, samples: formats.samples };
            self.cover(&mut pass, parts, &stamps, cover);
        }
        drop(pass);

        // Far enough to clear a floor that the part stands on, down to a view about 15° above it.
        let lift = lift(4.0 * width).map(|term| term as f32);
        let uniform = Uniform { color: target.encoded(glow.color), lift, width, far };
        let uniform = self.gpu.buffer("glow", BufferUsages::UNIFORM, &[uniform]);
        let along_columns = self.along_columns(formats, visible);
        let spread = |mut pass: wgpu::RenderPass, pipeline, layout, binding, source| {
            let [mask, source] = [&mask, source].map(BindingResource::TextureView);
            let bound = [(0, uniform.as_entire_binding()), (1, mask), (binding, source)];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.gpu.group("glow", layout, &bound), &[]);
            pass.set_scissor_rect(corner.x, corner.y, extent.x, extent.y);
            pass.draw(0..3, 0..1);
        };
        let pass = begin(encoder, "glow along rows", Some((&rows, None, clear)), None);
        spread(pass, &self.along_rows, &self.layouts[0], 2, &depths);
        spread(target.begin(encoder, "glow along columns", None), &along_columns, &self.layouts[1], 3, &rows);
    }

    fn scratch(&mut self, size: [u32; 2], samples: u32) -> Scratch {
        self.scratch.take_if(|scratch| scratch.shape != (size, samples));
        let create = || Scratch {
            shape: (size, samples),
            multisampled: (samples > 1).then(|| self.gpu.attachment("outline samples", size, MASK, samples)),
            mask: self.gpu.attachment("outline mask", size, MASK, 1),
            depths: self.gpu.attachment("outline depths", size, DEPTHS, 1),
            rows: self.gpu.attachment("outline rows", size, ROWS, 1),
        };
        self.scratch.get_or_insert_with(create).clone()
    }

    fn cover(&mut self, pass: &mut wgpu::RenderPass, parts: &[Silhouette], stamps: &wgpu::Buffer, cover: Cover) {
        pass.set_vertex_buffer(1, stamps.slice(..));
        for (index, part) in (0..).zip(parts).filter(|(_, part)| !part.range.is_empty()) {
            let build = || {
                let position = wgpu::vertex_attr_array![0 => Float32x3];
                let stamp = wgpu::vertex_attr_array![1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4];
                let buffers = [
                    (part.stride, wgpu::VertexStepMode::Vertex, &position[..]),
                    (size_of::<Stamp>() as u64, wgpu::VertexStepMode::Instance, &stamp[..]),
                ];
                let recipe = Recipe {
                    groups: &[],
                    buffers: &buffers.map(|(array_stride, step_mode, attributes)| {
                        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
                    }),
                    primitive: wgpu::PrimitiveState { topology: part.topology, ..Default::default() },
                    color: cover
                        .channels
                        .map(|write_mask| ("cover", wgpu::ColorTargetState { write_mask, ..MASK.into() })),
                    depth: Some((cover.depth, cover.compare, cover.channels.is_none())),
                    multisample: wgpu::MultisampleState { count: cover.samples, ..Default::default() },
                };
                self.gpu.pipeline("silhouette", &self.silhouette, recipe)
            };
            pass.set_pipeline(self.covers.entry((cover, part.stride, part.topology)).or_insert_with(build));
            pass.set_vertex_buffer(0, part.vertices);
            pass.set_index_buffer(part.indices, part.index_format);
            pass.draw_indexed(part.range.clone(), 0, index..index + 1);
        }
    }

    fn along_columns(&mut self, formats: Formats, compare: CompareFunction) -> wgpu::RenderPipeline {
        let build = || {
            let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
            let recipe = Recipe {
                groups: &[Some(&self.layouts[1])],
                color: Some(("along_columns", wgpu::ColorTargetState { blend, ..formats.color.into() })),
                depth: Some((formats.depth, compare, false)),
                multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
                ..Recipe::default()
            };
            self.gpu.pipeline("glow along columns", &self.glow, recipe)
        };
        self.along_columns.entry((formats, compare)).or_insert_with(build).clone()
    }
}

/// The scale and offset that move a depth toward the eye, by as far as `span` of clip space's height is long there.
fn lift(view_projection: &DMat4, order: DepthOrder, span: f64) -> [f64; 2] {
    let [y, z, w] = [1, 2, 3].map(|row| view_projection.row(row).truncate());
    if w == glam::DVec3::ZERO {
        let step = span * z.length() / y.length();
        return [1.0, if order == DepthOrder::Reversed { step } else { -step }];
    }
    // In perspective, depth differs from its value at infinity in proportion to one over the distance.
    let (gain, at_infinity) = (span * w.length() / y.length(), z.dot(w) / w.length_squared());
    [1.0 + gain, -gain * at_infinity]
}

/// The corner and size of the pixels that the glow can reach, if it can reach any.
fn rectangle(parts: &[Silhouette], view_projection: &DMat4, size: [u32; 2], width: f32) -> Option<[UVec2; 2]> {
    let size = UVec2::from(size).as_dvec2();
    let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for part in parts.iter().filter(|part| !part.range.is_empty()) {
        let to_clip = *view_projection * part.transform;
        let corners = part.bounds.map(|bounds| bounds.corners().map(|corner| to_clip * corner.as_dvec3().extend(1.0)));
        let Some(corners) = corners.filter(|corners| corners.iter().all(|corner| corner.w > 0.0)) else {
            return Some([UVec2::ZERO, size.as_uvec2()]);
        };
        for corner in corners {
            let pixel = (DVec2::new(corner.x, -corner.y) / corner.w + 1.0) * size / 2.0;
            (min, max) = (min.min(pixel), max.max(pixel));
        }
    }
    let margin = f64::from(width) + 2.0;
    let [min, max] = [min - margin, max + margin].map(|pixel| pixel.min(size).as_uvec2());
    min.cmplt(max).all().then(|| [min, max - min])
}

#[cfg(test)]
mod tests {
    use crate::gpu::testing::{assert_layout, fields};

    #[test]
    fn the_uniform_has_the_same_layout_in_rust_and_wgsl() {
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render/glow.wgsl"));
        assert_layout(source, "Glow", fields!(super::Uniform: color, lift, width, far));
    }
}
