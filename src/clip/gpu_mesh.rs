//! A mesh on the GPU.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::lineage::Lineage;
use super::outcome::Subject;
use super::shape::Shape;
use super::{ClipError, Clipper};
use crate::gpu::{Buffer, Gpu, GpuError, Limits};
use crate::{Attribute, Bounds, Scalar, Semantic, Submesh, VertexLayout};

/// A mesh that is ready to be drawn or cut: an upload, an import, or a part from an earlier cut.
///
/// A clone is another handle. The buffers stay as they are until the last one is dropped, so keep one until the draws
/// that use it have been submitted.
#[derive(Debug, Clone)]
pub struct GpuMesh(pub(super) Arc<Resident>);

#[derive(Debug)]
pub(super) struct Resident {
    pub gpu: Weak<Gpu>,
    pub store: Store,
    /// Its share of the store. Indices count from its own first vertex.
    pub vertices: Range<usize>,
    pub first_triangle: usize,
    pub shape: Shape,
    pub root: Arc<Root>,
    pub lineage: Lineage,
}

/// What an upload has in common with everything cut from it.
#[derive(Debug)]
pub(super) struct Root {
    pub layout: VertexLayout,
    pub triangle_data: Vec<Attribute>,
    pub origins: Vec<u32>,
    /// The vertex with the highest joint, and that joint, if they are known.
    pub last_joint: Option<(usize, u32)>,
}

/// Buffers that meshes of one stride share, so that one dispatch can reach them all.
#[derive(Debug, Clone)]
pub(super) struct Store {
    pub vertices: Buffer,
    pub indices: Buffer,
    /// One for each triangle; see [`Lineage`].
    pub ids: Buffer,
    pub stride: usize,
    pub vertex_count: usize,
    pub triangle_count: usize,
}

/// How much room a mesh needs in a store.
#[derive(Debug, Clone, Copy)]
pub(super) struct Room {
    pub stride: usize,
    pub vertices: usize,
    pub triangles: usize,
}

/// Where a mesh was given room.
#[derive(Debug, Clone)]
pub(super) struct Berth {
    pub store: Store,
    pub vertices: Range<usize>,
    pub first_triangle: usize,
}

impl Store {
    /// What a render pipeline can read; it also keeps `emit` within the loop count that lavapipe allows.
    const MAX_STRIDE: usize = 512;

    /// Three positions for each triangle, with no indices.
    pub fn of_corners(vertices: Buffer, triangle_count: usize) -> Self {
        Self {
            indices: vertices.clone(),
            ids: vertices.clone(),
            vertices,
            stride: 3,
            vertex_count: 3 * triangle_count,
            triangle_count,
        }
    }

    /// Packs meshes into as few stores as will hold them. A store for `short_lived` meshes uses pooled buffers.
    pub fn allocate(gpu: &Gpu, rooms: &[Room], short_lived: bool) -> Result<Vec<Berth>, GpuError> {
        let (mut totals, mut places) = (Vec::<Room>::new(), Vec::with_capacity(rooms.len()));
        for room in rooms {
            // A posed copy is three words wider, and a window holds a whole number of aligned blocks of vertices.
            let widest = Self::MAX_STRIDE.min((gpu.limits.binding / Limits::ALIGNMENT).saturating_sub(3));
            if room.stride > widest {
                return Err(GpuError::TooLarge {
                    what: "one vertex",
                    bytes: 4 * room.stride as u64,
                    limit: 4 * widest as u64,
                });
            }
            gpu.check_fits("the mesh's vertices", room.vertices * room.stride)?;
            gpu.check_fits("the mesh's indices", 3 * room.triangles)?;
            // Filling a store past one binding would add a window to every cut of it.
            let fits = |total: &Room| {
                ((total.vertices + room.vertices) * room.stride).max(3 * (total.triangles + room.triangles))
                    <= gpu.limits.binding
            };
            let place = totals
                .iter()
                .rposition(|total| total.stride == room.stride)
                .filter(|&place| fits(&totals[place]))
                .unwrap_or_else(|| {
                    totals.push(Room { vertices: 0, triangles: 0, ..*room });
                    totals.len() - 1
                });
            places.push((place, totals[place]));
            totals[place].vertices += room.vertices;
            totals[place].triangles += room.triangles;
        }

        let buffer = |label, usage, len| match short_lived {
            true => gpu.reused_buffer(label, Gpu::STORAGE | usage, len),
            false => gpu.exact_buffer(label, Gpu::STORAGE | usage, len),
        };
        let create = |total: &Room| {
            Ok(Self {
                vertices: buffer("mesh vertices", wgpu::BufferUsages::VERTEX, total.vertices * total.stride)?,
                indices: buffer("mesh indices", wgpu::BufferUsages::INDEX, 3 * total.triangles)?,
                ids: buffer("mesh ids", wgpu::BufferUsages::empty(), total.triangles)?,
                stride: total.stride,
                vertex_count: total.vertices,
                triangle_count: total.triangles,
            })
        };
        let stores = totals.iter().map(create).collect::<Result<Vec<_>, GpuError>>()?;
        let berth = |((place, before), room): ((usize, Room), &Room)| Berth {
            store: stores[place].clone(),
            vertices: before.vertices..before.vertices + room.vertices,
            first_triangle: before.triangles,
        };
        Ok(places.into_iter().zip(rooms).map(berth).collect())
    }
}

impl GpuMesh {
    pub(super) fn new(clipper: &Clipper, berth: Berth, shape: Shape, root: Root) -> Self {
        let Berth { store, vertices, first_triangle } = berth;
        Self(Arc::new(Resident {
            gpu: Arc::downgrade(&clipper.gpu),
            store,
            vertices,
            first_triangle,
            shape,
            root: Arc::new(root),
            lineage: Lineage::default(),
        }))
    }

    /// A part that was cut from this mesh. `caps` are as [`Lineage::with_caps`] takes them.
    pub(super) fn part(&self, berth: Berth, shape: Shape, caps: &[(u32, u32)]) -> Self {
        let (Berth { store, vertices, first_triangle }, Resident { gpu, root, lineage, .. }) = (berth, &*self.0);
        let (gpu, root, lineage) = (gpu.clone(), root.clone(), lineage.with_caps(caps));
        Self(Arc::new(Resident { gpu, store, vertices, first_triangle, shape, root, lineage }))
    }

    /// For `set_vertex_buffer`. A part has all of its source's vertices, used or not, and then the new ones.
    pub fn vertices(&self) -> wgpu::BufferSlice<'_> {
        let Resident { store, vertices, .. } = &*self.0;
        store.vertices.view(store.stride * vertices.start..store.stride * vertices.end).slice()
    }

    /// For `set_index_buffer`, with [`wgpu::IndexFormat::Uint32`].
    pub fn indices(&self) -> wgpu::BufferSlice<'_> {
        let start = self.0.first_triangle;
        self.0.store.indices.view(3 * start..3 * (start + self.triangle_count())).slice()
    }

    /// Each has one range of [`Self::indices`].
    pub fn submeshes(&self) -> &[Submesh] {
        &self.0.shape.submeshes
    }

    /// The layout of [`Self::vertices`]. Parts have their source's.
    pub fn layout(&self) -> &VertexLayout {
        &self.0.root.layout
    }

    /// For a render pipeline: the position at shader location 0, then these attributes at 1, 2 and so on.
    /// `None` if one is missing, or is wider than four values.
    pub fn vertex_attributes(&self, semantics: &[Semantic]) -> Option<Vec<wgpu::VertexAttribute>> {
        use wgpu::VertexFormat::*;
        let attribute = |(shader_location, semantic): (u32, &Semantic)| {
            let (field, offset) = self.layout().fields().find(|(field, _)| field.semantic == *semantic)?;
            let formats = match field.scalar {
                Scalar::F32 => [Float32, Float32x2, Float32x3, Float32x4],
                Scalar::U32 => [Uint32, Uint32x2, Uint32x3, Uint32x4],
                Scalar::I32 => [Sint32, Sint32x2, Sint32x3, Sint32x4],
            };
            Some(wgpu::VertexAttribute { format: *formats.get(field.width - 1)?, offset, shader_location })
        };
        let position = wgpu::VertexAttribute { format: Float32x3, offset: 0, shader_location: 0 };
        [Some(position)].into_iter().chain(std::iter::zip(1.., semantics).map(attribute)).collect()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.0.shape.triangle_count()
    }

    /// A box that holds it; a part has its source's. `None` if its positions are known only to the GPU.
    pub fn bounds(&self) -> Option<Bounds> {
        self.0.shape.bounds
    }

    pub(super) fn check_owner(&self, clipper: &Clipper) -> Result<(), ClipError> {
        std::ptr::eq(self.0.gpu.as_ptr(), Arc::as_ptr(&clipper.gpu)).then_some(()).ok_or(ClipError::ForeignMesh)
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        let Resident { shape, root, vertices, lineage, .. } = &*self.0;
        Subject {
            shape,
            layout: &root.layout,
            vertex_count: vertices.len(),
            cap_count: lineage.cap_count(),
            arrays: None,
        }
    }
}
