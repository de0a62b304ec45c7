//! Runs one batch of cuts, on meshes in host memory or on the GPU.

use std::borrow::Cow;

use glam::{DMat4, DVec3, DVec4};

use super::SceneError;
use crate::{Bounds, Clipped, Clipper, Cut, GpuMesh, Mesh, Options, Placement, Plane, Pose, Region, Report, Transform};

/// What one side of a cut holds of a mesh.
#[derive(Debug)]
pub(super) enum Piece {
    Whole,
    Gone,
    Cut(Mesh),
}

/// One instance to cut.
pub(super) struct Subject<'a> {
    pub mesh: Cow<'a, Mesh>,
    /// The same mesh, if it is on the GPU already.
    pub resident: Option<&'a GpuMesh>,
    pub matrix: DMat4,
    pub pose: Option<Pose>,
}

/// What a cut made of a [`Subject`].
pub(super) struct Outcome {
    pub placement: Placement,
    /// The inside and the outside. One that was not asked for may be `Gone` instead of `Cut`.
    pub pieces: [Piece; 2],
    pub report: Report,
}

impl Outcome {
    pub fn unsplit(is_inside: bool) -> Self {
        let (placement, pieces) = match is_inside {
            true => (Placement::Inside, [Piece::Whole, Piece::Gone]),
            false => (Placement::Outside, [Piece::Gone, Piece::Whole]),
        };
        Self { placement, pieces, report: Report::default() }
    }

    fn new<M>(clipped: Clipped<M>, to_host: impl Fn(M) -> Result<Mesh, SceneError>) -> Result<Self, SceneError> {
        let Clipped { placement, inside, outside, report, .. } = clipped;
        if placement != Placement::Split {
            return Ok(Self { report, ..Self::unsplit(placement == Placement::Inside) });
        }
        let piece = |part: Option<M>| part.map_or(Ok(Piece::Gone), |part| to_host(part).map(Piece::Cut));
        Ok(Self { placement, pieces: [piece(inside)?, piece(outside)?], report })
    }
}

impl Subject<'_> {
    /// A box around its mesh, which may be loose.
    pub fn bounds(&self) -> Bounds {
        let known = self.resident.and_then(GpuMesh::bounds);
        known.unwrap_or_else(|| Bounds::around(self.mesh.positions().iter().copied()))
    }

    /// Whether one of the planes may pass through it, given its [`Self::bounds`].
    pub fn may_cross(&self, bounds: &Bounds, region: &Region) -> bool {
        let corners = bounds.corners().map(|corner| self.matrix.transform_point3(corner.as_dvec3()));
        let margin = 1e-5 * corners[0].distance(corners[7]);
        let crosses = |plane: &Plane| {
            let distances = corners.map(|corner| plane.distance(corner));
            distances.iter().any(|&distance| distance >= -margin)
                && distances.iter().any(|&distance| distance <= margin)
        };
        self.pose.is_some() || region.planes().iter().any(crosses)
    }

    /// The transform and region to cut it with, or `None` if it is plainly outside.
    ///
    /// A matrix that flattens space has no inverse, but planes can still be pulled back through it.
    fn setting<'r>(&self, region: &'r Region) -> Option<(Option<Transform>, Cow<'r, Region>)> {
        if let Ok(transform) = Transform::new(self.matrix) {
            return Some((Some(transform), Cow::Borrowed(region)));
        }
        let pulled = region.planes().iter().map(|plane| self.matrix.transpose() * DVec4::from(plane.coefficients()));
        let (constant, planes): (Vec<_>, Vec<_>) = pulled.partition(|plane| plane.truncate() == DVec3::ZERO);
        let local = planes.into_iter().map(|plane| Plane::new(plane.truncate(), plane.w)).collect();
        constant.iter().all(|plane| plane.w >= 0.0).then_some((None, Cow::Owned(local)))
    }
}

/// One outcome for each subject. Only meshes that are split come back from the GPU.
pub(super) fn cut(
    clipper: &Clipper,
    subjects: &[Subject],
    region: &Region,
    options: &Options,
) -> Result<Vec<Outcome>, SceneError> {
    fn placed<'m, 'r, M>(cut: Cut<'m, 'r, M>, transform: Option<Transform>, pose: Option<&'r Pose>) -> Cut<'m, 'r, M> {
        let cut = cut.transform(transform.unwrap_or_default());
        pose.map_or(cut, |pose| cut.pose(pose))
    }
    let settings: Vec<_> = subjects.iter().map(|subject| subject.setting(region)).collect();
    let mut outcomes: Vec<_> = settings.iter().map(|setting| Outcome::unsplit(setting.is_some())).collect();
    let (mut on_host, mut on_gpu) = ((Vec::new(), Vec::new()), (Vec::new(), Vec::new()));
    for (index, (subject, setting)) in subjects.iter().zip(&settings).enumerate() {
        let Some((transform, region)) = setting.as_ref().filter(|(_, region)| !region.planes().is_empty()) else {
            continue;
        };
        let pose = subject.pose.as_ref();
        match subject.resident {
            Some(mesh) => on_gpu.extend([(index, placed(Cut::new(mesh, region), *transform, pose))]),
            None => on_host.extend([(index, placed(Cut::new(&*subject.mesh, region), *transform, pose))]),
        }
    }
    if !on_gpu.1.is_empty() {
        for (index, clipped) in on_gpu.0.into_iter().zip(clipper.start(&on_gpu.1, options)?.wait()?) {
            outcomes[index] = Outcome::new(clipped, |part| Ok(clipper.read(&part)?))?;
        }
    }
    for (index, clipped) in on_host.0.into_iter().zip(clipper.clip_all(&on_host.1, options)?) {
        outcomes[index] = Outcome::new(clipped, |part| Ok(part.into_owned()))?;
    }
    // What is flat in the world has no section there to report.
    for (outcome, _) in outcomes.iter_mut().zip(&settings).filter(|(_, setting)| matches!(setting, Some((None, _)))) {
        outcome.report = Report::default();
    }
    Ok(outcomes)
}
