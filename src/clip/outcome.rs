//! Runs the CPU stage on one task's records.

use super::passes::Landed;
use super::shape::Shape;
use super::splice::Splice;
use super::stopwatch::Stopwatch;
use super::task::Task;
use super::{ClipError, Keep, Options, Placement, Report};
use crate::cap::{Corner, INSIDE, OUTSIDE, Owner, Rim, Setup};
use crate::geometry::Sides;
use crate::mesh::is_usable;
use crate::{Mesh, MeshError, VertexLayout};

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
    /// Its place among the cuts of its call.
    pub cut: usize,
    pub placement: Placement,
    pub report: Report,
    /// Set if the mesh is split.
    pub splice: Option<Splice>,
}

impl Outcome {
    pub fn new(
        task: &Task,
        subject: Subject,
        landed: &[Landed],
        options: &Options,
        watch: &Stopwatch,
    ) -> Result<Self, ClipError> {
        let mut beyond = task.culled.beyond.clone();
        let mut is_occupied = task.culled.whole.each_ref().map(|runs| !runs.is_empty());
        let mut count = 0;
        for &(portion, share) in &task.shares {
            let finding = &landed[portion].findings[share];
            beyond[subject.shape.shells[finding.submesh].object as usize] |= finding.beyond;
            is_occupied = [INSIDE, OUTSIDE].map(|part| is_occupied[part] || finding.is_occupied[part]);
            count += finding.records.len();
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
        watch.time("dedup", || {
            task.shares.iter().try_for_each(|&(portion, share)| add_share(&mut rim, subject, &landed[portion], share))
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
            .then(|| watch.time("attributes", || Splice::new(task, subject, &patch, landed, options)));
        let cap_submeshes = splice.as_ref().map_or(&[][..], |splice| &splice.cap_submeshes);
        let report = Report::new(
            task.region.planes(),
            &task.transform,
            patch,
            &subject.shape.submeshes,
            cap_submeshes,
            options.sections,
        );
        Ok(Self { cut: task.cut, placement, report, splice })
    }
}

fn add_share(rim: &mut Rim, subject: Subject, landed: &Landed, share: usize) -> Result<(), MeshError> {
    let submesh = landed.findings[share].submesh as u32;
    for page in landed.records(share) {
        for record in page {
            let (id, mut corners) = (record.id(), record.corners());
            if let Some(mesh) = subject.arrays {
                [corners[0].index, corners[1].index, corners[2].index] = mesh.triangles()[id as usize];
            }
            // The GPU puts a faulty corner, which only a host's buffers or a pose can give, on every plane.
            for &corner in corners.iter().filter(|corner| corner.sides == Sides::default()) {
                check_corner(corner, id, subject.vertex_count)?;
            }
            rim.add(Owner { id, submesh }, &corners, record.cut());
        }
    }
    Ok(())
}

fn check_corner(Corner { index, position, .. }: Corner, triangle: u32, count: usize) -> Result<(), MeshError> {
    if index as usize >= count {
        return Err(MeshError::IndexOutOfRange { triangle: triangle as usize, vertex: index, count });
    }
    position.to_array().into_iter().all(is_usable).then_some(()).ok_or(MeshError::NonFinite { vertex: index as usize })
}
