//! Plans each instance's cut, from its region to its band.

use super::cull::{Culled, cull};
use super::shape::Shape;
use super::{ClipError, Clipped, Cut, Options, Placement, Report};
use crate::geometry::{LocalPlane, Sides};
use crate::{Pose, Region, Transform, parallel};

/// A cut that the mesh's bounds do not decide.
pub(super) struct Task {
    /// Its place among the cuts of its call.
    pub cut: usize,
    pub region: Region,
    pub transform: Transform,
    pub pose: Option<Pose>,
    pub planes: Vec<LocalPlane>,
    /// See [`LocalPlane::noise`].
    pub noise: f32,
    pub culled: Culled,
    /// Its pieces of the band, in order: a portion, and a share of that.
    pub shares: Vec<(usize, usize)>,
}

/// What the cuts of one call come to before any kernel runs.
pub(super) struct Plan<M> {
    /// One for each cut. Those of the tasks are placeholders.
    pub results: Vec<Clipped<M>>,
    pub tasks: Vec<Task>,
}

impl<M: Send> Plan<M> {
    /// Cuts in one piece of parallel work. Most of a scene's are decided in a few dozen nanoseconds.
    const BLOCK: usize = 64;

    /// For the cut at each index, `subject` gives its mesh's shape and the grain that [`cull`] takes, and `source` the
    /// part that is the whole mesh.
    pub fn new<'a, S: Sync>(
        cuts: &[Cut<S>],
        options: &Options,
        subject: impl Fn(usize) -> (&'a Shape, Option<usize>) + Sync,
        source: impl Fn(usize) -> M + Sync,
    ) -> Result<Self, ClipError> {
        let plan_block = |(block, cuts): (usize, &[Cut<S>])| {
            let (mut plan, mut planes) =
                (Self { results: Vec::with_capacity(cuts.len()), tasks: Vec::new() }, Vec::new());
            for (index, cut) in std::iter::zip(block * Self::BLOCK.., cuts) {
                let (shape, grain) = subject(index);
                let (placement, sides) = place(cut, shape, grain.is_some(), &mut planes)?;
                let report = Report::empty(cut.region.planes(), options.sections);
                plan.results.push(Clipped::new(placement, report, options.keep, || source(index), [None, None]));
                if placement == Placement::Split {
                    plan.tasks.push(Task {
                        cut: index,
                        region: cut.region.clone(),
                        transform: cut.transform,
                        pose: cut.pose.cloned(),
                        planes: planes.clone(),
                        noise: LocalPlane::noise(shape.bounds),
                        culled: cull(shape, &planes, sides, grain),
                        shares: Vec::new(),
                    });
                }
            }
            Ok::<_, ClipError>(plan)
        };
        let mut all = Self { results: Vec::with_capacity(cuts.len()), tasks: Vec::new() };
        for plan in parallel::map(cuts.chunks(Self::BLOCK).enumerate(), plan_block) {
            let Self { results, tasks } = plan?;
            all.results.extend(results);
            all.tasks.extend(tasks);
        }
        Ok(all)
    }
}

/// Where the mesh's bounds put it, if it `has_bounds` in this pose. If that may be on both sides, leaves the region's
/// `planes` in the mesh's own space.
fn place<M>(
    cut: &Cut<M>,
    shape: &Shape,
    has_bounds: bool,
    planes: &mut Vec<LocalPlane>,
) -> Result<(Placement, Sides), ClipError> {
    let (bounds, noise) = (shape.bounds.filter(|_| has_bounds), LocalPlane::noise(shape.bounds));
    let mut sides = Sides::default();
    planes.clear();
    for plane in cut.region.to_local(&cut.transform)? {
        let plane = plane?;
        sides.set(planes.len(), bounds.map_or(0, |bounds| plane.side_of_bounds(&bounds, noise)));
        planes.push(plane);
        if sides.outside != 0 {
            break;
        }
    }
    let placement = match (sides.outside != 0 || shape.triangle_count() == 0, sides.undecided(planes.len())) {
        (true, _) => Placement::Outside,
        (false, 0) => Placement::Inside,
        (false, _) => Placement::Split,
    };
    Ok((placement, sides))
}
