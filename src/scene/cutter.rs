//! Runs one batch of cuts.

use std::borrow::Cow;

use glam::{DMat4, DVec3, DVec4};

use super::SceneError;
use crate::geometry::{LocalPlane, Sides};
use crate::mesh::HAIRLINE;
use crate::{Bounds, Clipped, Clipper, Cut, Mesh, Options, Placement, Plane, Pose, Region, Report, Transform};

/// What one side of a cut holds of a mesh.
#[derive(Debug, Default)]
pub(super) enum Remnant {
    Whole,
    #[default]
    Gone,
    Cut(Box<Mesh>),
}

impl Remnant {
    /// `Gone` if `mesh` is empty.
    pub fn of(mesh: Mesh) -> Self {
        if mesh.is_empty() { Self::Gone } else { Self::Cut(mesh.into()) }
    }
}

/// One instance to cut.
pub(super) struct Subject<'a> {
    pub mesh: Cow<'a, Mesh>,
    pub matrix: DMat4,
    pub pose: Option<&'a Pose>,
    /// Whether one plane has all of it outside. It may still close its neighbours' loops in the others.
    pub is_beyond: bool,
}

/// What a cut made of a [`Subject`].
pub(super) struct Outcome {
    pub placement: Placement,
    /// The inside and the outside. One that was not asked for may be `Gone` instead of `Cut`.
    pub remnants: [Remnant; 2],
    pub report: Report,
}

impl Outcome {
    pub fn unsplit(is_inside: bool) -> Self {
        let (placement, remnants) = match is_inside {
            true => (Placement::Inside, [Remnant::Whole, Remnant::Gone]),
            false => (Placement::Outside, [Remnant::Gone, Remnant::Whole]),
        };
        Self { placement, remnants, report: Report::default() }
    }

    fn new(Clipped { placement, inside, outside, report, .. }: Clipped<Cow<Mesh>>) -> Self {
        if placement != Placement::Split {
            return Self { report, ..Self::unsplit(placement == Placement::Inside) };
        }
        let remnants = [inside, outside].map(|part| part.map_or(Remnant::Gone, |part| Remnant::of(part.into_owned())));
        Self { placement, remnants, report }
    }
}

/// The planes of `region` in the space that `matrix` places. One that flattens space has no inverse, but planes can
/// still be pulled back through it; they may then have no normal.
fn pulled_back<'r>(region: &'r Region, matrix: &DMat4) -> impl Iterator<Item = Plane> + use<'r> {
    let transpose = matrix.transpose();
    let pulled = region.planes().iter().map(move |plane| transpose * DVec4::from(plane.coefficients()));
    pulled.map(|plane| Plane::new(plane.truncate(), plane.w))
}

/// The planes that have all of a placed box on one side, by more than a crack between neighbours is wide.
pub(super) fn sides_of_bounds(bounds: &Bounds, matrix: &DMat4, region: &Region) -> Sides {
    let (mut sides, margin) =
        (Sides::default(), LocalPlane::noise(Some(*bounds)) + (HAIRLINE * bounds.diagonal()) as f32);
    for (k, plane) in pulled_back(region, matrix).enumerate() {
        sides.set(k, LocalPlane::new(plane).side_of_bounds(bounds, margin));
    }
    sides
}

impl Subject<'_> {
    /// The transform and region to cut it with, or `None` if it is plainly outside. One that is flat has no transform.
    fn setting(&self, region: &Region) -> Option<(Option<Transform>, Region)> {
        if self.is_beyond {
            return None;
        }
        if let Ok(transform) = Transform::new(self.matrix) {
            return Some((Some(transform), region.clone()));
        }
        let has_no_normal = |plane: &Plane| DVec3::from_slice(&plane.coefficients()) == DVec3::ZERO;
        let (constant, planes): (Vec<_>, Vec<_>) = pulled_back(region, &self.matrix).partition(has_no_normal);
        constant.iter().all(|plane| plane.coefficients()[3] >= 0.0).then(|| (None, planes.into()))
    }
}

/// One outcome for each subject.
pub(super) fn cut(
    clipper: &Clipper,
    subjects: &[Subject],
    region: &Region,
    options: &Options,
) -> Result<Vec<Outcome>, SceneError> {
    let settings: Vec<_> = subjects.iter().map(|subject| subject.setting(region)).collect();
    let mut outcomes: Vec<_> = settings.iter().map(|setting| Outcome::unsplit(setting.is_some())).collect();
    let (mut slots, mut cuts) = (Vec::new(), Vec::new());
    for ((subject, setting), outcome) in subjects.iter().zip(&settings).zip(&mut outcomes) {
        if let Some((transform, region)) = setting.as_ref().filter(|(_, region)| !region.planes().is_empty()) {
            let cut = Cut::new(&*subject.mesh, region).transform(transform.unwrap_or_default());
            cuts.push(subject.pose.map_or(cut, |pose| cut.pose(pose)));
            slots.push((outcome, transform.is_none()));
        }
    }
    for ((outcome, is_flat), clipped) in slots.into_iter().zip(clipper.clip_all(&cuts, options)?) {
        *outcome = Outcome::new(clipped);
        // What is flat in the world has no section there to report.
        if is_flat {
            outcome.report = Report::default();
        }
    }
    Ok(outcomes)
}
