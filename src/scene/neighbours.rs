//! Caps solids whose surface is shared among several nodes.
//!
//! The clipper caps objects together if they are in one mesh. So open instances are joined and cut again, and
//! where that closes more, each takes its share of the result. Those with equal matrices go first, as they can be
//! joined exactly; the rest meet in world space, where rounding leaves hairline cracks that the clipper bridges.

use std::borrow::Cow;
use std::ops::Range;

use glam::DMat4;

use super::SceneError;
use super::cutter::{Outcome, Piece, Subject, cut};
use super::join::{join, object_count};
use crate::mesh::position_key;
use crate::{Clipper, Mesh, Options, Origin, Placement, Region, Report, ToVector, Transform, parallel};

/// Improves the `outcomes` of `subjects`, which were cut one by one.
pub(super) fn cap_together(
    clipper: &Clipper,
    subjects: &[Subject],
    outcomes: &mut [Outcome],
    region: &Region,
    options: &Options,
) -> Result<(), SceneError> {
    if subjects.len() < 2 || options.caps.is_none() {
        return Ok(());
    }
    let borders = borders(subjects, region);
    let mut open: Vec<usize> = (0..subjects.len()).filter(|&subject| borders[subject] != 0).collect();
    let place = |subject: usize| subjects[subject].matrix.to_cols_array().map(f64::to_bits);
    open.sort_by_key(|&subject| place(subject));
    let alike = open.chunk_by(|&a, &b| place(a) == place(b) && subjects[a].pose == subjects[b].pose);

    // A region within the solid leaves no open chain, so borders that cancel are a second reason to try.
    let closes = |members: &[usize]| members.iter().fold(0_u64, |sum, &it| sum.wrapping_add(borders[it])) == 0;
    let groups = alike.map(|members| Group { members, frame: subjects[members[0]].matrix, closes: closes(members) });
    let settled = cut_groups(clipper, subjects, outcomes, groups.collect(), region, options)?;

    open.retain(|subject| !settled.contains(subject) && subjects[*subject].pose.is_none());
    if let Some(&first) = open.first().filter(|&&first| open.iter().any(|&other| place(other) != place(first))) {
        let near = subjects[first].matrix.transform_point3(subjects[first].mesh.corners(0)[0].to_vector());
        let group = Group { members: &open, frame: DMat4::from_translation(near), closes: false };
        cut_groups(clipper, subjects, outcomes, vec![group], region, options)?;
    }
    Ok(())
}

/// A checksum of each subject's border: zero if it is closed, or of no use to any neighbour.
fn borders(subjects: &[Subject], region: &Region) -> Vec<u64> {
    let bounds = for_each_mesh(subjects, Subject::bounds);
    let crosses = |subject: &Subject| {
        Transform::new(subject.matrix).is_ok() && subject.may_cross(&bounds[&address(subject)], region)
    };
    let crossing: Vec<_> = subjects.iter().map(|subject| crosses(subject).then_some(subject)).collect();
    if crossing.iter().flatten().count() < 2 {
        return vec![0; subjects.len()];
    }
    let borders = for_each_mesh(crossing.iter().flatten().copied(), |Subject { mesh, .. }| {
        mesh.submeshes().iter().map(|submesh| mesh.border_checksum(submesh)).fold(0, u64::wrapping_add)
    });
    crossing.into_iter().map(|subject| subject.map_or(0, |subject| borders[&address(subject)])).collect()
}

/// The same for all instances of a mesh.
fn address(subject: &Subject) -> usize {
    std::ptr::from_ref::<Mesh>(&subject.mesh).addr()
}

/// Measures each mesh once, however many instances it has.
fn for_each_mesh<'a, 'm: 'a, T: Send>(
    subjects: impl IntoIterator<Item = &'a Subject<'m>>,
    measure: impl Fn(&Subject<'m>) -> T + Sync,
) -> foldhash::HashMap<usize, T> {
    let distinct: foldhash::HashMap<_, _> = subjects.into_iter().map(|subject| (address(subject), subject)).collect();
    parallel::map(distinct, |(address, subject)| (address, measure(subject))).into_iter().collect()
}

/// Subjects to cut as one mesh.
struct Group<'a> {
    members: &'a [usize],
    /// From that mesh's space to the world.
    frame: DMat4,
    /// Whether they are known to make a closed surface.
    closes: bool,
}

/// Returns the subjects whose group closed all its loops.
fn cut_groups(
    clipper: &Clipper,
    subjects: &[Subject],
    outcomes: &mut [Outcome],
    mut groups: Vec<Group>,
    region: &Region,
    options: &Options,
) -> Result<foldhash::HashSet<usize>, SceneError> {
    let chains = |group: &Group, outcomes: &[Outcome]| -> usize {
        group.members.iter().map(|&member| outcomes[member].report.open_chains.len()).sum()
    };
    groups.retain(|group| group.members.len() > 1 && (group.closes || chains(group, outcomes) > 0));
    let joined = parallel::map(&groups, |group| group.joined(subjects)).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut settled = foldhash::HashSet::default();
    for (group, together) in groups.iter().zip(cut(clipper, &joined, region, options)?) {
        let left = together.report.open_chains.len();
        if together.placement != Placement::Split || !(group.closes || left < chains(group, outcomes)) {
            continue;
        }
        let mut share = Share { objects: 0..0, first_triangle: 0 };
        for &member in group.members {
            let (subject, outcome) = (&subjects[member], &mut outcomes[member]);
            share.objects = share.objects.end..share.objects.end + object_count(&subject.mesh);
            let report = share.report(&together.report, member == group.members[0]);
            if outcome.placement == Placement::Split || !report.caps.is_empty() {
                for (piece, joint) in outcome.pieces.iter_mut().zip(&together.pieces) {
                    let Piece::Cut(joint) = joint else { continue };
                    let mesh = share.mesh(joint, subject, group.inward(subject)?)?;
                    *piece = if mesh.is_empty() { Piece::Gone } else { Piece::Cut(mesh) };
                }
                outcome.placement = Placement::Split;
            }
            settled.extend(report.open_chains.is_empty().then_some(member));
            outcome.report = report;
            share.first_triangle += subject.mesh.triangles().len() as u32;
        }
    }
    Ok(settled)
}

impl Group<'_> {
    /// From a member's space to the group's.
    fn inward(&self, member: &Subject) -> Result<Transform, SceneError> {
        if member.matrix == self.frame {
            return Ok(Transform::IDENTITY);
        }
        Ok(Transform::new(self.frame)?.inverse() * Transform::new(member.matrix)?)
    }

    fn joined(&self, subjects: &[Subject]) -> Result<Subject<'static>, SceneError> {
        let part = |&member: &usize| -> Result<Cow<Mesh>, SceneError> {
            let subject = &subjects[member];
            Ok(super::flatten::baked(Cow::Borrowed(&subject.mesh), self.inward(subject)?.matrix())?)
        };
        let mesh = join(self.members.iter().map(part).collect::<Result<_, _>>()?)?.without_origins();
        Ok(Subject {
            mesh: Cow::Owned(mesh),
            resident: None,
            matrix: self.frame,
            pose: subjects[self.members[0]].pose.clone(),
        })
    }
}

/// Where one member is in its group's mesh.
struct Share {
    objects: Range<u32>,
    first_triangle: u32,
}

impl Share {
    /// Loops have no one owner, so the first member reports them all.
    fn report(&self, joint: &Report, is_first: bool) -> Report {
        let own = |object: u32| self.objects.contains(&object).then(|| object - self.objects.start);
        let caps = joint.caps.iter().filter_map(|cap| Some(crate::Cap { object: own(cap.object)?, ..cap.clone() }));
        let chains = joint
            .open_chains
            .iter()
            .filter_map(|chain| Some(crate::OpenChain { object: own(chain.object)?, ..*chain }));
        let loops = if is_first { joint.loops } else { 0 };
        Report { loops, caps: caps.collect(), open_chains: chains.collect(), ..Report::default() }
    }

    /// Its part of the `joint` piece, as if it had been cut alone.
    fn mesh(&self, joint: &Mesh, subject: &Subject, inward: Transform) -> Result<Mesh, SceneError> {
        let (source, is_own) = (&*subject.mesh, |submesh: &crate::Submesh| self.objects.contains(&submesh.object));
        let triangles =
            joint.submeshes.iter().filter(|submesh| is_own(submesh)).flat_map(|submesh| submesh.triangles.clone());
        let mut mesh = joint.select(&triangles.collect::<Vec<_>>());
        mesh.submeshes.retain(is_own);
        mesh.submeshes.iter_mut().for_each(|submesh| submesh.object -= self.objects.start);
        mesh.attributes.retain(|column| source.attribute(&column.field.semantic).is_some());
        mesh.triangle_data
            .retain(|column| source.triangle_data.iter().any(|it| it.field.semantic == column.field.semantic));
        for origin in &mut mesh.origins {
            if let Origin::Triangle(triangle) = Origin::unpack(*origin) {
                *origin = source.packed_origin((triangle - self.first_triangle) as usize);
            }
        }
        if inward == Transform::IDENTITY {
            return Ok(mesh);
        }
        // The way back would round, and kept vertices must keep their bits.
        let key = |&position: &[f32; 3]| (position_key(inward.point(position).as_vec3().into()), position);
        let original: foldhash::HashMap<_, _> = source.positions.iter().map(key).collect();
        let kept: Vec<_> = mesh.positions.iter().map(|&position| original.get(&position_key(position))).collect();
        let mut mesh = mesh.transformed(&inward.inverse())?;
        mesh.positions.iter_mut().zip(kept).for_each(|(position, kept)| *position = *kept.unwrap_or(position));
        Ok(mesh)
    }
}
