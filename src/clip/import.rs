//! Makes a mesh from buffers that the host owns.

use wgpu::{IndexFormat, VertexFormat};

use super::gpu_mesh::{Room, Root, Store};
use super::shape::Shape;
use super::{ClipError, Clipper, GpuMesh};
use crate::gpu::{Buffer, Commands, Copies, GpuError, Kernel, Limits, kernel};
use crate::mesh::runs;
use crate::{Field, Mesh, MeshError, Scalar, Semantic, Submesh, VertexLayout};

pub(super) static IMPORT: Kernel = kernel!("import");

/// A mesh in the host's own buffers, each of which needs [`wgpu::BufferUsages::STORAGE`]. A software adapter imports
/// bare positions and 32-bit indices much faster if they have `COPY_SRC` too.
#[derive(Debug, Clone)]
pub struct HostMesh<'a> {
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three or four floats, of any encoding; a fourth is ignored.
    pub positions: HostAttribute<'a>,
    /// The other attributes. Normalised and half floats widen to `f32`, and integers to 32 bits.
    pub attributes: Vec<(Semantic, HostAttribute<'a>)>,
    /// Three for each triangle, and no more.
    pub indices: wgpu::BufferSlice<'a>,
    /// 16 or 32 bits.
    pub index_format: IndexFormat,
    /// They must cover all triangles in order; leave it empty for a single one.
    pub submeshes: Vec<Submesh>,
}

/// One attribute in a host's buffer, interleaved with others or not.
#[derive(Debug, Clone, Copy)]
pub struct HostAttribute<'a> {
    /// The buffer.
    pub buffer: &'a wgpu::Buffer,
    /// Bytes before the first vertex's value.
    pub offset: u64,
    /// Bytes from one vertex to the next.
    pub stride: u64,
    /// Any format whose components are whole 8, 16 or 32-bit numbers in order.
    pub format: VertexFormat,
}

/// Mirrors `Parameters` in `shaders/import.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Parameters {
    pub count: u32,
    pub width: u32,
    pub source_start: u32,
    pub source_stride: u32,
    pub component_size: u32,
    pub encoding: u32,
    pub destination_start: u32,
    pub destination_stride: u32,
    pub first_ordinal: u32,
}

/// Mirrors the constants in `shaders/import.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Encoding {
    Bits,
    Signed,
    Unorm,
    Snorm,
    Half,
    Ordinal,
}

/// A checked attribute.
struct Stream<'a> {
    source: HostAttribute<'a>,
    count: usize,
    encoding: Encoding,
    component_size: u64,
    scalar: Scalar,
    width: usize,
}

impl Clipper {
    /// Copies a host's buffers, on the GPU, as they are after the work submitted so far. Call it again whenever the
    /// host's shaders rewrite them: once warm it allocates nothing.
    ///
    /// The mesh has no bounds, so a cut of it classifies every triangle, and reports any that is faulty.
    pub fn import(&self, mesh: &HostMesh) -> Result<GpuMesh, ClipError> {
        self.gpu.submit(|commands| self.import_with(commands, mesh))
    }

    /// Like [`Self::import`], at this point in the host's encoder. Record its cuts there too, or submit it first.
    pub fn record_import(&self, encoder: &mut wgpu::CommandEncoder, mesh: &HostMesh) -> Result<GpuMesh, ClipError> {
        self.gpu.record(encoder, |commands| self.import_with(commands, mesh))
    }

    fn import_with(&self, commands: &mut Commands, mesh: &HostMesh) -> Result<GpuMesh, ClipError> {
        let format = if mesh.index_format == IndexFormat::Uint16 { VertexFormat::Uint16 } else { VertexFormat::Uint32 };
        let count = (mesh.indices.size() / format.size()) as usize;
        if !count.is_multiple_of(3) {
            return Err(MeshError::PartialTriangle { count }.into());
        }
        let triangles = count / 3;
        Mesh::check_count(triangles.max(mesh.vertex_count))?;
        if triangles > 0 && mesh.vertex_count == 0 {
            return Err(MeshError::IndexOutOfRange { triangle: 0, vertex: 0, count: 0 }.into());
        }
        let submeshes = if mesh.submeshes.is_empty() {
            vec![Submesh::new("", 0..triangles as u32)]
        } else {
            mesh.submeshes.clone()
        };
        Submesh::check_cover(&submeshes, triangles)?;

        let indices = HostAttribute {
            buffer: mesh.indices.buffer(),
            offset: mesh.indices.offset(),
            stride: format.size(),
            format,
        };
        let indices = Stream::new("indices", indices, count)?;
        let positions = Stream::new("positions", mesh.positions, mesh.vertex_count)?;
        if positions.scalar != Scalar::F32 || positions.width < 3 {
            return Err(ClipError::HostBuffer {
                what: "positions".to_owned(),
                fault: "must hold three or four floats a vertex".to_owned(),
            });
        }
        let (mut streams, mut fields) = (vec![Stream { width: 3, ..positions }], Vec::new());
        for (semantic, source) in &mesh.attributes {
            let mut stream = Stream::new(&semantic.to_string(), *source, mesh.vertex_count)?;
            // Packed formats have no three-wide form.
            stream.width = stream.width.min(if *semantic == Semantic::Normal { 3 } else { 4 });
            let field = Field { semantic: semantic.clone(), scalar: stream.scalar, width: stream.width };
            field.check()?;
            fields.push(field);
            streams.push(stream);
        }

        let layout = VertexLayout::new(fields);
        let room = Room { stride: layout.words, vertices: mesh.vertex_count, triangles };
        let berth = Store::allocate(&self.gpu, &[room], true)?.remove(0);
        let mut at = 0;
        for stream in &streams {
            stream.unpack(commands, &berth.store.vertices, at, layout.words)?;
            at += stream.width;
        }
        indices.unpack(commands, &berth.store.indices, 0, 1)?;
        Stream { count: triangles, encoding: Encoding::Ordinal, ..indices }.unpack(commands, &berth.store.ids, 0, 1)?;
        let root = Root { layout, triangle_data: Vec::new(), origins: Vec::new(), last_joint: None };
        Ok(GpuMesh::new(self, berth, Shape::unbounded(submeshes), root))
    }
}

impl<'a> Stream<'a> {
    fn new(what: &str, source: HostAttribute<'a>, count: usize) -> Result<Self, ClipError> {
        use VertexFormat::*;
        let fail = |fault: String| Err(ClipError::HostBuffer { what: what.to_owned(), fault });
        let (encoding, component_size, scalar) = match source.format {
            Float32 | Float32x2 | Float32x3 | Float32x4 => (Encoding::Bits, 4, Scalar::F32),
            Uint32 | Uint32x2 | Uint32x3 | Uint32x4 => (Encoding::Bits, 4, Scalar::U32),
            Sint32 | Sint32x2 | Sint32x3 | Sint32x4 => (Encoding::Bits, 4, Scalar::I32),
            Float16 | Float16x2 | Float16x4 => (Encoding::Half, 2, Scalar::F32),
            Uint16 | Uint16x2 | Uint16x4 => (Encoding::Bits, 2, Scalar::U32),
            Sint16 | Sint16x2 | Sint16x4 => (Encoding::Signed, 2, Scalar::I32),
            Unorm16 | Unorm16x2 | Unorm16x4 => (Encoding::Unorm, 2, Scalar::F32),
            Snorm16 | Snorm16x2 | Snorm16x4 => (Encoding::Snorm, 2, Scalar::F32),
            Uint8 | Uint8x2 | Uint8x4 => (Encoding::Bits, 1, Scalar::U32),
            Sint8 | Sint8x2 | Sint8x4 => (Encoding::Signed, 1, Scalar::I32),
            Unorm8 | Unorm8x2 | Unorm8x4 => (Encoding::Unorm, 1, Scalar::F32),
            Snorm8 | Snorm8x2 | Snorm8x4 => (Encoding::Snorm, 1, Scalar::F32),
            other => {
                return fail(format!("has the format {other:?}; use one of whole 8, 16 or 32-bit numbers in order"));
            }
        };
        if !source.buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            return fail("lacks BufferUsages::STORAGE; add it".to_owned());
        }
        if !(source.offset | source.stride).is_multiple_of(component_size) || source.stride > 2048 {
            return fail(format!(
                "needs an offset and a stride that are multiples of {component_size}, and a stride of at most 2048"
            ));
        }
        // A binding is a whole number of words.
        let end = source.offset.saturating_add(count.saturating_sub(1) as u64 * source.stride + source.format.size());
        if count > 0 && end > source.buffer.size() / 4 * 4 {
            return fail(format!(
                "has {} bytes, but {count} values need {}",
                source.buffer.size(),
                end.div_ceil(4).saturating_mul(4)
            ));
        }
        Ok(Self {
            source,
            count,
            encoding,
            component_size,
            scalar,
            width: (source.format.size() / component_size) as usize,
        })
    }

    /// Writes element `i` at word `at + i * stride` of `target`.
    fn unpack(&self, commands: &mut Commands, target: &Buffer, at: usize, stride: usize) -> Result<(), GpuError> {
        let (limits, buffer) = (commands.gpu.limits, Buffer::from(self.source.buffer.clone()));
        if (self.encoding, self.component_size, self.source.stride) == (Encoding::Bits, 4, 4 * stride as u64)
            && self.width == stride
        {
            let (mut copies, start) = (Copies::default(), (self.source.offset / 4) as usize);
            copies.add(buffer.view(start..start + self.count * stride), target, at);
            return copies.record(commands);
        }
        let widest = stride.max(self.source.stride.div_ceil(4) as usize);
        for block in runs(0..self.count, ((limits.binding - 2 * Limits::ALIGNMENT) / widest).clamp(1, limits.threads)) {
            let start = self.source.offset + block.start as u64 * self.source.stride;
            let end = start + (block.len() as u64 - 1) * self.source.stride + self.source.format.size();
            let (source, source_start) = buffer.window((start / 4) as usize, (end.div_ceil(4) - start / 4) as usize);
            let (destination, destination_start) =
                target.window(at + block.start * stride, (block.len() - 1) * stride + self.width);
            let parameters = Parameters {
                count: block.len() as u32,
                width: self.width as u32,
                source_start: 4 * source_start + (start % 4) as u32,
                source_stride: self.source.stride as u32,
                component_size: self.component_size as u32,
                encoding: self.encoding as u32,
                destination_start,
                destination_stride: stride as u32,
                first_ordinal: block.start as u32,
            };
            let parameters = commands.table(&[parameters])?;
            commands.dispatch(&IMPORT, &[parameters.view(), source, destination], block.len())?;
        }
        Ok(())
    }
}
