//! Moves whole meshes to the GPU and back.

use glam::Vec3;

use super::gpu_mesh::{Berth, Resident, Room, Root, Store};
use super::shape::{GROUP, Shape};
use super::{ClipError, Clipper, GpuMesh};
use crate::gpu::{Buffer, GpuError};
use crate::mesh::{check_positions, compact_indices, morton_order, runs, tighten};
use crate::{Attribute, Mesh, MeshError, Semantic, parallel};

/// Words in one transfer, which bounds the staging memory.
const CHUNK: usize = 1 << 22;

impl Clipper {
    /// Sorts a mesh's triangles into clusters and uploads it, so that a cut visits only those near its planes.
    ///
    /// Its vertices and its indices must each fit in one buffer.
    pub fn upload(&self, mesh: &Mesh) -> Result<GpuMesh, ClipError> {
        Ok(self.upload_all([mesh])?.remove(0))
    }

    /// Uploads meshes into shared buffers, which lets a batch cut them all with the same few dispatches. The
    /// buffers are freed when the last of the meshes is dropped.
    pub fn upload_all<'a>(&self, meshes: impl IntoIterator<Item = &'a Mesh>) -> Result<Vec<GpuMesh>, ClipError> {
        let meshes: Vec<&Mesh> = meshes.into_iter().collect();
        let room = |mesh: &&Mesh| Room {
            stride: mesh.layout().words,
            vertices: mesh.positions.len(),
            triangles: mesh.triangles().len(),
        };
        let berths = Store::allocate(&self.gpu, &meshes.iter().map(room).collect::<Vec<_>>(), false)?;
        let sorted = parallel::map(&meshes, |mesh| {
            let ids = sorted_triangles(mesh);
            let mut triangles = Vec::new();
            parallel::extend(&mut triangles, &ids, |&id| mesh.triangles()[id as usize]);
            (Shape::new(mesh, &triangles), triangles, ids)
        });

        let mut writers: [Writer; 3] = Default::default();
        let mut uploaded = Vec::with_capacity(meshes.len());
        let mut row = Vec::new();
        for ((mesh, berth), (shape, triangles, ids)) in meshes.into_iter().zip(berths).zip(sorted) {
            let Berth { store, vertices, first_triangle } = &berth;
            for block in runs(0..vertices.len(), 4096) {
                row.clear();
                block.clone().for_each(|vertex| mesh.push_row(vertex, &mut row));
                writers[0].write(self, &store.vertices, store.stride * (vertices.start + block.start), &row)?;
            }
            writers[1].write(self, &store.indices, 3 * first_triangle, triangles.as_flattened())?;
            writers[2].write(self, &store.ids, *first_triangle, &ids)?;
            let root = Root {
                layout: mesh.layout(),
                triangle_data: mesh.triangle_data.clone(),
                origins: mesh.origins.clone(),
                last_joint: last_joint(mesh),
            };
            uploaded.push(GpuMesh::new(self, berth, shape, root));
        }
        writers.iter_mut().try_for_each(|writer| writer.flush(self))?;
        Ok(uploaded)
    }

    /// Blocks until `mesh` is in host memory, without the vertices that it does not use. If it was recorded into an
    /// encoder, submit that first.
    pub fn read(&self, mesh: &GpuMesh) -> Result<Mesh, ClipError> {
        mesh.check_owner(self)?;
        let Resident { store, vertices, first_triangle, shape, root, lineage, .. } = &*mesh.0;
        let triangles = *first_triangle..first_triangle + shape.triangle_count();
        let mut indices = self.download(&store.indices, 3 * triangles.start..3 * triangles.end)?;
        let ids = self.download(&store.ids, triangles)?;
        let rows = self.download(&store.vertices, store.stride * vertices.start..store.stride * vertices.end)?;
        // Only a host's buffers can fail these checks.
        if let Some(at) = indices.iter().position(|&index| index as usize >= vertices.len()) {
            return Err(
                MeshError::IndexOutOfRange { triangle: at / 3, vertex: indices[at], count: vertices.len() }.into()
            );
        }
        let used = compact_indices(&mut indices, vertices.len());
        let attributes = root.layout.fields().map(|(field, _)| Attribute::empty(field.clone())).collect();
        let mut mesh = Mesh { indices, attributes, submeshes: shape.submeshes.clone(), ..Mesh::default() };
        mesh.extend_vertices(used.iter().map(|&vertex| &rows[vertex as usize * store.stride..][..store.stride]));
        check_positions(&mesh.positions)?;
        lineage.restore(&mut mesh, ids, &root.triangle_data, &root.origins);
        Ok(mesh)
    }

    fn download(&self, buffer: &Buffer, words: std::ops::Range<usize>) -> Result<Vec<u32>, GpuError> {
        let mut all = Vec::with_capacity(words.len());
        for chunk in runs(words, CHUNK.min(self.gpu.limits.buffer)) {
            let readback = self.gpu.submit(|commands| commands.read("mesh readback", buffer.view(chunk)))?;
            all.extend_from_slice(self.gpu.block_on(readback.arrived())?.words());
        }
        Ok(all)
    }
}

/// The triangles' numbers, in clusters within each submesh.
fn sorted_triangles(mesh: &Mesh) -> Vec<u32> {
    let center = |triangle| mesh.corners(triangle).into_iter().map(Vec3::from).sum::<Vec3>() / 3.0;
    let sort = |submesh: &crate::Submesh| {
        let mut order =
            morton_order(submesh.triangles(), mesh.bounds_of(&mesh.triangles()[submesh.triangles()]), center);
        tighten(&mut order, GROUP, center);
        order
    };
    parallel::map_if(mesh.triangles().len() > 10_000, mesh.submeshes(), sort).concat()
}

fn last_joint(mesh: &Mesh) -> Option<(usize, u32)> {
    let of_set = |joints: &Attribute| {
        let Semantic::Joints(set) = joints.field.semantic else { return None };
        let weights = mesh.attribute(&Semantic::Weights(set))?.values::<f32>()?;
        let used = joints.words.iter().zip(weights).enumerate().filter(|&(_, (_, &weight))| weight > 0.0);
        used.map(|(at, (&joint, _))| (at / 4, joint)).max_by_key(|&(_, joint)| joint)
    };
    mesh.attributes.iter().filter_map(of_set).max_by_key(|&(_, joint)| joint)
}

/// Joins consecutive writes to a buffer into chunks.
#[derive(Default)]
struct Writer {
    target: Option<(Buffer, usize)>,
    words: Vec<u32>,
}

impl Writer {
    fn write(&mut self, clipper: &Clipper, buffer: &Buffer, start: usize, words: &[u32]) -> Result<(), GpuError> {
        let most = CHUNK.min(clipper.gpu.limits.buffer);
        for (nth, chunk) in words.chunks(most).enumerate() {
            let start = start + nth * most;
            let follows = |(target, at): &(Buffer, usize)| {
                target.identity() == buffer.identity() && at + self.words.len() == start
            };
            if !self.target.as_ref().is_some_and(follows) || self.words.len() + chunk.len() > most {
                self.flush(clipper)?;
                self.target = Some((buffer.clone(), start));
            }
            self.words.extend_from_slice(chunk);
        }
        Ok(())
    }

    fn flush(&mut self, clipper: &Clipper) -> Result<(), GpuError> {
        if let Some((buffer, start)) = self.target.take() {
            clipper.gpu.submit(|commands| commands.write(&buffer, start, &[&self.words]))?;
            self.words.clear();
        }
        Ok(())
    }
}
