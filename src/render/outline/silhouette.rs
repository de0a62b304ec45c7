//! The part that an outline goes around, and the pixels that it covers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{DMat4, DVec2, UVec2};
use wgpu::{BufferUsages, ColorWrites, CompareFunction, TextureFormat};

use crate::render::gpu::{Gpu, Recipe};
use crate::{Bounds, GpuMesh, ToMatrix};

/// Red for the part's whole silhouette, and green for what is visible of it.
pub(super) const MASK: TextureFormat = TextureFormat::Rg8Unorm;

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

/// One way to draw the part: into these channels of the mask, or with none, into depths of our own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cover {
    pub channels: Option<ColorWrites>,
    pub depth: TextureFormat,
    pub compare: CompareFunction,
    pub samples: u32,
}

/// Mirrors `Stamp` in `shaders/render/silhouette.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Stamp {
    origin: [f32; 3],
    to_clip: [f32; 16],
}

/// The pipelines that draw silhouettes.
#[derive(Debug)]
pub(super) struct Covers {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    /// For each way to draw, stride and topology.
    pipelines: HashMap<(Cover, u64, wgpu::PrimitiveTopology), wgpu::RenderPipeline>,
}

impl Covers {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/render/silhouette.wgsl"));
        Self { gpu: gpu.clone(), module, pipelines: HashMap::default() }
    }

    /// An instance buffer that places each of `parts`.
    pub fn stamps(&self, parts: &[Silhouette], view_projection: &DMat4) -> wgpu::Buffer {
        let stamp = |part: &Silhouette| {
            let origin = part.bounds.map(|bounds| bounds.center()).unwrap_or_default();
            let to_clip = *view_projection * part.transform * DMat4::from_translation(origin.as_dvec3());
            Stamp { origin: origin.into(), to_clip: to_clip.as_mat4().to_cols_array() }
        };
        self.gpu.buffer("outline stamps", BufferUsages::VERTEX, &parts.iter().map(stamp).collect::<Vec<_>>())
    }

    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, parts: &[Silhouette], stamps: &wgpu::Buffer, cover: Cover) {
        pass.set_vertex_buffer(1, stamps.slice(..));
        for (index, part) in (0..).zip(parts).filter(|(_, part)| !part.range.is_empty()) {
            let build = || {
                let position = wgpu::vertex_attr_array![0 => Float32x3];
                let stamp = wgpu::vertex_attr_array![
                    1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4,
                ];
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
                self.gpu.pipeline("silhouette", &self.module, recipe)
            };
            pass.set_pipeline(self.pipelines.entry((cover, part.stride, part.topology)).or_insert_with(build));
            pass.set_vertex_buffer(0, part.vertices);
            pass.set_index_buffer(part.indices, part.index_format);
            pass.draw_indexed(part.range.clone(), 0, index..index + 1);
        }
    }
}

/// The corner and size of the pixels that the glow can reach, if it can reach any.
pub(super) fn rectangle(
    parts: &[Silhouette],
    view_projection: &DMat4,
    size: [u32; 2],
    width: f32,
) -> Option<[UVec2; 2]> {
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
