//! Runs the CPU stage on one task's records.

use std::ops::Range;

use super::passes::Landed;
use super::record::Record;
use super::shape::Shape;
use super::splice::Splice;
use super::stopwatch::Stopwatch;
use super::task::Task;
use super::{ClipError, Clipped, Keep, Options, Placement, Report};
use crate::cap::{INSIDE, OUTSIDE, Owner, Rim, Setup};
use crate::mesh::is_usable;
use crate::{Mesh, MeshError, VertexLayout, bits};

/// The mesh that a task cuts.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub shape: &'a Shape,
    pub layout: &'a VertexLayout,
    pub vertex_count: usize,
    /// The caps that earlier cuts gave it.
    pub cap_count: usize,
    /// Set if it is in host memory, so that the records hold only positions.
    pub arrays: Option<&'a Mesh>,
}

pub(super) struct Outcome {
    pub placement: Placement,
    pub report: Report,
    /// Set if the mesh is split.
    pub splice: Option<Splice>,
}

/// Where some of a part's whole triangles are.
pub(super) enum Whole {
    /// In the source, where culling left them.
    Source(Range<usize>),
    /// In a portion's `Kept`.
    Band { portion: usize, span: usize, slots: Range<usize> },
}

impl Outcome {
    pub fn new(
        task: &Task,
        subject: Subject,
        landed: &[Landed],
        options: &Options,
        watch: &Stopwatch,
    ) -> Result<Self, ClipError> {
        if let Some(placement) = task.placement {
            return Ok(Self { placement, report: Report::empty(task.region.planes(), options.sections), splice: None });
        }
        let mut beyond = task.culled.beyond.clone();
        let mut is_occupied = task.culled.whole.each_ref().map(|runs| !runs.is_empty());
        let mut count = 0;
        for &(portion, span) in &task.spans {
            let (share, (_, run)) = (&landed[portion].shares[span], &landed[portion].portion.runs[span]);
            let tested = bits::ones(run.sides.undecided(task.planes.len())).enumerate();
            beyond[subject.shape.shells[run.submesh].object as usize] |=
                tested.fold(0, |set, (nth, k)| set | (share.beyond >> nth & 1) << k);
            is_occupied = [INSIDE, OUTSIDE].map(|part| is_occupied[part] || share.is_occupied[part]);
            count += share.records.len();
        }

        let setup = Setup {
            shells: &subject.shape.shells,
            beyond: &beyond,
            wanted: options.keep.parts(),
            fills_caps: options.caps.is_some() && options.keep != Keep::Neither,
            lists_outlines: options.sections,
            close_gaps: options.caps.as_ref().map_or(0.0, |caps| caps.close_gaps),
            to_world: task.transform.linear(),
        };
        let mut rim = Rim::new(task.planes.clone(), setup, count);
        let mut records = Vec::with_capacity(count);
        watch.time("dedup", || {
            task.spans.iter().try_for_each(|&(portion, span)| {
                add_span(&mut rim, &mut records, task, subject, &landed[portion], span)
            })
        })?;
        watch.time("stitch", || rim.close());
        let patch = watch.time("triangulate", || rim.fill());

        let is_capped = !patch.caps.is_empty() || (options.caps.is_some() && patch.loops > 0);
        let placement = match [INSIDE, OUTSIDE].map(|part| is_occupied[part] || patch.is_occupied[part] || is_capped) {
            [true, true] => Placement::Split,
            [true, false] => Placement::Inside,
            [false, _] => Placement::Outside,
        };
        let splice = (placement == Placement::Split && options.keep != Keep::Neither)
            .then(|| watch.time("attributes", || Splice::new(task, subject, &patch, &records, options)));
        let cap_submeshes = splice.as_ref().map_or(&[][..], |splice| &splice.cap_submeshes);
        let report = Report::new(
            task.region.planes(),
            &task.transform,
            &patch,
            &subject.shape.submeshes,
            cap_submeshes,
            options.sections,
        );
        Ok(Self { placement, report, splice })
    }

    /// `source` stands for a part that is the whole mesh, and `split` has the wanted parts of one that is not.
    pub fn into_clipped<M>(self, options: &Options, source: impl Fn() -> M, split: [Option<M>; 2]) -> Clipped<M> {
        let whole = |part: usize| options.keep.parts()[part].then(&source);
        let [inside, outside] = match self.placement {
            Placement::Inside => [whole(INSIDE), None],
            Placement::Outside => [None, whole(OUTSIDE)],
            Placement::Split => split,
        };
        Clipped { placement: self.placement, inside, outside, report: self.report }
    }
}

fn add_span<'a>(
    rim: &mut Rim,
    records: &mut Vec<Record<'a>>,
    task: &Task,
    subject: Subject,
    landed: &'a Landed,
    span: usize,
) -> Result<(), MeshError> {
    let (_, run) = &landed.portion.runs[span];
    let tested = run.sides.undecided(task.planes.len());
    for record in landed.records(span) {
        let (id, indices) = match subject.arrays {
            Some(mesh) => {
                let triangle = landed.portion.triangle_in_mesh(span, record.id());
                (triangle as u32, mesh.triangles()[triangle])
            }
            None => (record.id(), record.indices()),
        };
        let corners = record.corners(indices, tested, run.sides);
        let crossing = record.crossing(tested);
        // The GPU defers every triangle with a faulty corner, which only a host's buffers or a pose can give.
        for corner in corners.iter().filter(|_| crossing.is_none()) {
            if corner.index as usize >= subject.vertex_count {
                return Err(MeshError::IndexOutOfRange {
                    triangle: id as usize,
                    vertex: corner.index,
                    count: subject.vertex_count,
                });
            }
            if !corner.position.to_array().into_iter().all(is_usable) {
                return Err(MeshError::NonFinite { vertex: corner.index as usize });
            }
        }
        rim.add(Owner { id, submesh: run.submesh as u32 }, &corners, crossing);
        records.push(record);
    }
    Ok(())
}

/// For each of the source's submeshes, the whole triangles that go to `part`: first the culled, then the band's.
pub(super) fn whole_triangles(task: &Task, landed: &[Landed], part: usize, submeshes: usize) -> Vec<Vec<Whole>> {
    let mut lists: Vec<Vec<Whole>> = std::iter::repeat_with(Vec::new).take(submeshes).collect();
    for run in &task.culled.whole[part] {
        lists[run.submesh].push(Whole::Source(run.triangles.clone()));
    }
    for &(portion, span) in &task.spans {
        let (slots, (_, run)) = (landed[portion].shares[span].kept[part].clone(), &landed[portion].portion.runs[span]);
        lists[run.submesh].push(Whole::Band { portion, span, slots });
    }
    lists
}

impl Whole {
    pub fn len(&self) -> usize {
        let (Self::Source(range) | Self::Band { slots: range, .. }) = self;
        range.len()
    }
}
