//! A job's second step: lays its parts out in shared buffers, by copies alone.

use super::gpu_mesh::{Berth, Room, Store};
use super::outcome::{Outcome, Whole, whole_triangles};
use super::passes::Landed;
use super::shape::Shape;
use super::splice::Splice;
use super::task::Task;
use super::{ClipError, Clipped, Clipper, GpuMesh, Options};
use crate::Mesh;
use crate::gpu::{Buffer, Commands, Copies};

/// A job that has been through the CPU stage.
pub(super) struct Closed {
    pub sources: Vec<GpuMesh>,
    pub tasks: Vec<Task>,
    pub outcomes: Vec<Outcome>,
    pub landed: Vec<Landed>,
    pub options: Options,
}

/// An instance that was split.
struct Split<'a> {
    index: usize,
    source: &'a GpuMesh,
    splice: &'a Splice,
    /// Each wanted part, with the whole triangles of each submesh.
    parts: Vec<(usize, Vec<Vec<Whole>>)>,
}

/// Copies from host memory: the words, and the buffer and word that they go to.
type Uploads<'a> = Vec<(&'a [u32], &'a Buffer, usize)>;

impl Closed {
    pub fn finish(self, clipper: &Clipper, commands: &mut Commands) -> Result<Vec<Clipped<GpuMesh>>, ClipError> {
        let split = |index: usize| {
            let splice = self.outcomes[index].splice.as_ref()?;
            let parts =
                self.options.keep.wanted().map(|part| {
                    (part, whole_triangles(&self.tasks[index], &self.landed, part, splice.submeshes.len()))
                });
            Some(Split { index, source: &self.sources[index], splice, parts: parts.collect() })
        };
        let splits: Vec<Split> = (0..self.tasks.len()).filter_map(split).collect();
        let rooms: Vec<Room> = splits.iter().map(Split::room).collect();
        rooms.iter().try_for_each(|room| Mesh::check_count(room.vertices.max(room.triangles)))?;
        let berths = Store::allocate(&clipper.gpu, &rooms, true)?;

        let (mut copies, mut uploads) = (Copies::default(), Uploads::new());
        let mut parts = vec![[None, None]; self.tasks.len()];
        for (split, berth) in splits.iter().zip(&berths) {
            parts[split.index] = split.lay_out(clipper, berth, &self.landed, &mut copies, &mut uploads);
        }
        copies.add_words(commands, &uploads)?;
        copies.record(commands)?;
        drop(splits);

        let results = self.outcomes.into_iter().zip(self.sources).zip(parts);
        Ok(results
            .map(|((outcome, source), parts)| outcome.into_clipped(&self.options, || source.clone(), parts))
            .collect())
    }
}

impl<'a> Split<'a> {
    /// Both parts lie in one berth, and share its vertices.
    fn room(&self) -> Room {
        let stride = self.source.0.store.stride;
        let of_part = |(part, whole): &(usize, Vec<Vec<Whole>>)| {
            let added = self.splice.triangles[*part].iter().map(|list| list.ids.len());
            whole.iter().flatten().map(Whole::len).chain(added).sum::<usize>()
        };
        let vertices = self.source.0.vertices.len() + self.splice.vertices.len() / stride;
        Room { stride, vertices, triangles: self.parts.iter().map(of_part).sum() }
    }

    fn lay_out(
        &self,
        clipper: &Clipper,
        berth: &'a Berth,
        landed: &[Landed],
        copies: &mut Copies,
        uploads: &mut Uploads<'a>,
    ) -> [Option<GpuMesh>; 2] {
        let (source, Store { vertices, indices, ids, stride, .. }) = (&*self.source.0, &berth.store);
        let old = source.store.vertices.view(stride * source.vertices.start..stride * source.vertices.end);
        copies.add(old, vertices, stride * berth.vertices.start);
        uploads.push((&self.splice.vertices, vertices, stride * berth.vertices.start + old.len));

        let (mut meshes, mut at) = ([None, None], berth.first_triangle);
        for (part, whole) in &self.parts {
            let (first_triangle, mut submeshes) = (at, Vec::with_capacity(whole.len()));
            for ((submesh, whole), added) in self.splice.submeshes.iter().zip(whole).zip(&self.splice.triangles[*part])
            {
                let start = at;
                for run in whole {
                    let (from_indices, from_ids, first) = match run {
                        Whole::Source(triangles) => {
                            (&source.store.indices, &source.store.ids, source.first_triangle + triangles.start)
                        }
                        Whole::Band { portion, slots, .. } => {
                            (&landed[*portion].kept.indices, &landed[*portion].kept.ids, slots.start)
                        }
                    };
                    copies.add(from_indices.view(3 * first..3 * (first + run.len())), indices, 3 * at);
                    copies.add(from_ids.view(first..first + run.len()), ids, at);
                    at += run.len();
                }
                uploads.extend([(&added.indices[..], indices, 3 * at), (&added.ids[..], ids, at)]);
                at += added.ids.len();
                submeshes.push(submesh.with_triangles((start - first_triangle) as u32..(at - first_triangle) as u32));
            }
            let shape =
                Shape { submeshes, shells: self.splice.shells.clone(), trees: Vec::new(), bounds: source.shape.bounds };
            let (berth, lineage) =
                (Berth { first_triangle, ..berth.clone() }, source.lineage.with_caps(&self.splice.caps));
            meshes[*part] = Some(GpuMesh::new(clipper, berth, shape, source.root.clone(), lineage));
        }
        meshes
    }
}
