//! Meshes in the form that they are drawn from.

use std::ops::Range;

use wgpu::{BufferUsages, PrimitiveTopology};

use crate::render::gpu::Gpu;
use crate::scene::join::face_colors;
use crate::{Attribute, Bounds, GpuMesh, Mesh, Origin, Semantic, Submesh, Topology};

/// The buffers of one mesh: ours, or those of a [`GpuMesh`].
#[derive(Debug)]
pub(super) struct Geometry {
    pub bounds: Bounds,
    /// False if the positions are known only to the GPU, so that the bounds are a guess.
    pub stays_in_bounds: bool,
    /// Bytes from one vertex to the next. Each starts with its position.
    pub stride: u64,
    /// Each attribute's meaning, offset in bytes, and number of floats.
    fields: Vec<(Semantic, u64, usize)>,
    /// More than one only if the mesh is larger than a buffer.
    pub chunks: Vec<Chunk>,
}

#[derive(Debug)]
pub(super) struct Chunk {
    buffers: Buffers,
    pub batches: Vec<Batch>,
}

#[derive(Debug)]
enum Buffers {
    Own { vertices: wgpu::Buffer, indices: wgpu::Buffer },
    Resident(GpuMesh),
}

/// Indices that are drawn alike; never none.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Batch {
    pub submesh: usize,
    pub material: Option<u32>,
    pub is_cap: bool,
    pub topology: PrimitiveTopology,
    pub indices: Range<u32>,
}

impl Geometry {
    pub fn upload(gpu: &Gpu, mesh: &Mesh) -> Self {
        let face_colors = face_colors(mesh);
        let is_drawn = |column: &&Attribute| matches!(column.field().semantic, Semantic::Normal | Semantic::Uv(_));
        let columns =
            mesh.attributes().iter().filter(is_drawn).map(|it| (it.field().semantic.clone(), it.field().width));
        let color = face_colors.or(mesh.attribute(&Semantic::Color)).map(|_| (Semantic::Color, 4));
        let mut geometry =
            Self { bounds: mesh.bounds(), stays_in_bounds: true, stride: 12, fields: Vec::new(), chunks: Vec::new() };
        for (semantic, width) in columns.chain(color) {
            geometry.fields.push((semantic, geometry.stride, width));
            geometry.stride += 4 * width as u64;
        }

        let limit = gpu.device.limits().max_buffer_size.min(1 << 30) as usize;
        let (stride, count) = (geometry.stride as usize, mesh.triangles().len());
        let vertices = if face_colors.is_some() { 3 * count } else { mesh.positions().len() };
        geometry.chunks = if count > 0 && (vertices * stride).max(12 * count) <= limit {
            vec![geometry.chunk(gpu, mesh)]
        } else {
            let step = (limit / (3 * stride)).max(1);
            let piece = |start| mesh.filter(|triangle| (start..start + step).contains(&triangle));
            (0..count).step_by(step).map(|start| geometry.chunk(gpu, &piece(start))).collect()
        };
        geometry
    }

    /// Submeshes from `first_cap` on are taken for caps. `bounds` stand in if the mesh does not know its own.
    pub fn resident(mesh: &GpuMesh, first_cap: usize, bounds: Bounds) -> Self {
        let mut batches = Vec::new();
        for (index, submesh) in mesh.submeshes().iter().enumerate().filter(|(_, it)| !it.indices().is_empty()) {
            let batch = |indices| Batch::new(index, submesh, index >= first_cap, indices);
            match submesh.topology {
                // A line is stored with its end repeated, which no list of lines can step over.
                Topology::Lines => batches.extend(submesh.indices().step_by(3).map(|start| batch(start..start + 2))),
                _ => batches.push(batch(submesh.indices())),
            }
        }
        let fields = mesh.layout().fields().map(|(field, offset)| (field.semantic.clone(), offset, field.width));
        Self {
            bounds: mesh.bounds().unwrap_or(bounds),
            stays_in_bounds: mesh.bounds().is_some(),
            stride: mesh.layout().stride(),
            fields: fields.collect(),
            chunks: vec![Chunk { buffers: Buffers::Resident(mesh.clone()), batches }],
        }
    }

    /// Where a vertex holds a normal, colour or UV, if it does.
    pub fn attribute(&self, semantic: Semantic) -> Option<(u64, wgpu::VertexFormat)> {
        use wgpu::VertexFormat::{Float32x2, Float32x3, Float32x4};
        let (_, offset, width) = self.fields.iter().find(|field| field.0 == semantic)?;
        Some((*offset, [Float32x2, Float32x3, Float32x4][width - 2]))
    }

    pub fn batches(&self) -> impl Iterator<Item = (&Chunk, &Batch)> {
        self.chunks.iter().flat_map(|chunk| chunk.batches.iter().map(move |batch| (chunk, batch)))
    }

    fn chunk(&self, gpu: &Gpu, mesh: &Mesh) -> Chunk {
        // A face's colour needs vertices of the face's own, as WebGPU does not tell a fragment its triangle.
        let face_colors = face_colors(mesh);
        let count = if face_colors.is_some() { mesh.indices().len() } else { mesh.positions().len() };
        let source = |row: usize| if face_colors.is_some() { mesh.indices()[row] as usize } else { row };

        let words = self.stride as usize / 4;
        let mut vertices = vec![1.0_f32; count * words];
        let mut multiply = |offset: u64, width: usize, values: &[f32], source: &dyn Fn(usize) -> usize| {
            for (row, vertex) in vertices.chunks_exact_mut(words).enumerate() {
                let values = &values[source(row) * width..][..width];
                std::iter::zip(&mut vertex[offset as usize / 4..], values).for_each(|(word, value)| *word *= value);
            }
        };
        multiply(0, 3, mesh.positions().as_flattened(), &source);
        for (semantic, offset, _) in &self.fields {
            if let Some(column) = mesh.attribute(semantic) {
                multiply(*offset, column.field().width, column.values().unwrap_or_default(), &source);
            }
            if let (Semantic::Color, Some(colors)) = (semantic, face_colors) {
                multiply(*offset, colors.field().width, colors.values().unwrap_or_default(), &|row| row / 3);
            }
        }

        let (mut indices, mut batches) = (Vec::with_capacity(mesh.indices().len()), Vec::new());
        for (index, submesh) in mesh.submeshes().iter().enumerate() {
            let corners = match submesh.topology {
                Topology::Triangles => 3,
                Topology::Lines => 2,
                Topology::Points => 1,
            };
            for is_cap in [false, true] {
                let start = indices.len() as u32;
                for triangle in submesh.triangles().filter(|&t| matches!(mesh.origin(t), Origin::Cap { .. }) == is_cap)
                {
                    let own = [0, 1, 2].map(|corner| 3 * triangle as u32 + corner);
                    indices.extend(&if face_colors.is_some() { own } else { mesh.triangles()[triangle] }[..corners]);
                }
                let range = start..indices.len() as u32;
                batches.extend((!range.is_empty()).then(|| Batch::new(index, submesh, is_cap, range)));
            }
        }
        let vertices = gpu.buffer("preview vertices", BufferUsages::VERTEX, &vertices);
        let indices = gpu.buffer("preview indices", BufferUsages::INDEX, indices.as_slice() as &[u32]);
        Chunk { buffers: Buffers::Own { vertices, indices }, batches }
    }
}

impl Chunk {
    /// Its vertices and its 32-bit indices.
    pub fn buffers(&self) -> [wgpu::BufferSlice<'_>; 2] {
        match &self.buffers {
            Buffers::Own { vertices, indices } => [vertices.slice(..), indices.slice(..)],
            Buffers::Resident(mesh) => [mesh.vertices(), mesh.indices()],
        }
    }
}

impl Batch {
    fn new(index: usize, submesh: &Submesh, is_cap: bool, indices: Range<u32>) -> Self {
        let topology = match submesh.topology {
            Topology::Triangles => PrimitiveTopology::TriangleList,
            Topology::Lines => PrimitiveTopology::LineList,
            Topology::Points => PrimitiveTopology::PointList,
        };
        Self { submesh: index, material: submesh.material, is_cap, topology, indices }
    }
}
