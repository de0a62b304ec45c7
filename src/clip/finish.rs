//! A job's second step: lays its parts out in shared buffers, by copies alone.

use super::gpu_mesh::{Berth, Room, Store};
use super::outcome::Outcome;
use super::part::{Part, Whole};
use super::passes::Landed;
use super::splice::Splice;
use super::{ClipError, Clipped, GpuMesh, Keep};
use crate::gpu::{Buffer, Commands, Copies};
use crate::{Mesh, parallel};

/// A job that has been through the CPU stage.
pub(super) struct Closed {
    /// One for each cut. Those that have an outcome are placeholders.
    pub results: Vec<Clipped<GpuMesh>>,
    pub outcomes: Vec<(GpuMesh, Outcome)>,
    pub landed: Vec<Landed>,
    pub keep: Keep,
}

/// Copies from host memory: the words, and the buffer and word that they go to.
type Uploads<'a> = Vec<(&'a [u32], &'a Buffer, usize)>;

impl Closed {
    pub fn finish(self, commands: &mut Commands) -> Result<Vec<Clipped<GpuMesh>>, ClipError> {
        let Self { mut results, outcomes, landed, keep } = self;
        let splits = || outcomes.iter().filter_map(|(source, outcome)| Some((source, outcome.splice.as_ref()?)));
        let rooms: Vec<Room> = splits().map(|(source, splice)| room(source, splice)).collect();
        rooms.iter().try_for_each(|room| Mesh::check_count(room.vertices.max(room.triangles)))?;
        let berths = Store::allocate(commands.gpu, &rooms, true)?;

        let (mut copies, mut uploads) = (Copies::default(), Uploads::new());
        for ((source, splice), berth) in splits().zip(&berths) {
            lay_out(source, splice, berth, &landed, &mut copies, &mut uploads);
        }
        copies.add_words(commands, &uploads)?;
        copies.record(commands)?;

        let mut berths = berths.into_iter();
        let is_large = outcomes.len() > 256;
        let with_berth = |(source, outcome): (GpuMesh, Outcome)| {
            (outcome.splice.as_ref().and_then(|_| berths.next()), source, outcome)
        };
        let wrap = |(berth, source, outcome): (Option<Berth>, GpuMesh, Outcome)| {
            let Outcome { cut, placement, report, splice } = outcome;
            let parts = splice.zip(berth).map(|(splice, berth)| meshes(&source, splice, berth)).unwrap_or_default();
            (cut, Clipped::new(placement, report, keep, || source.clone(), parts))
        };
        for (cut, clipped) in parallel::map_if(is_large, outcomes.into_iter().map(with_berth), wrap) {
            results[cut] = clipped;
        }
        Ok(results)
    }
}

/// Both parts lie in one berth, and share its vertices.
fn room(source: &GpuMesh, splice: &Splice) -> Room {
    let stride = source.0.store.stride;
    let triangles = splice.parts.iter().flatten().map(|part| part.shape.triangle_count()).sum();
    Room { stride, vertices: source.0.vertices.len() + splice.vertices.len() / stride, triangles }
}

fn lay_out<'a>(
    GpuMesh(source): &GpuMesh,
    splice: &'a Splice,
    berth: &'a Berth,
    landed: &[Landed],
    copies: &mut Copies,
    uploads: &mut Uploads<'a>,
) {
    let Store { vertices, indices, ids, stride, .. } = &berth.store;
    let old = source.store.vertices.view(stride * source.vertices.start..stride * source.vertices.end);
    copies.add(old, vertices, stride * berth.vertices.start);
    uploads.push((&splice.vertices, vertices, stride * berth.vertices.start + old.len));

    let mut at = berth.first_triangle;
    for list in splice.parts.iter().flatten().flat_map(|part| &part.triangles) {
        for run in &list.whole {
            let (from_indices, from_ids, first) = match run {
                Whole::Source(triangles) => {
                    (&source.store.indices, &source.store.ids, source.first_triangle + triangles.start)
                }
                Whole::Band { portion, slots } => {
                    (&landed[*portion].kept.indices, &landed[*portion].kept.ids, slots.start)
                }
            };
            copies.add(from_indices.view(3 * first..3 * (first + run.len())), indices, 3 * at);
            copies.add(from_ids.view(first..first + run.len()), ids, at);
            at += run.len();
        }
        uploads.extend([(list.corners.as_flattened(), indices, 3 * at), (&list.ids[..], ids, at)]);
        at += list.ids.len();
    }
}

fn meshes(source: &GpuMesh, Splice { parts, caps, .. }: Splice, mut berth: Berth) -> [Option<GpuMesh>; 2] {
    parts.map(|part| {
        let Part { shape, .. } = part?;
        let own = berth.clone();
        berth.first_triangle += shape.triangle_count();
        Some(source.part(own, shape, &caps))
    })
}
