//! Caps solids whose surface is shared among several nodes.
//!
//! The clipper caps objects together if they are in one mesh. So open instances are joined and cut again, and
//! where that caps them better, each takes its share of the result. Those with equal matrices go first, as they can be
//! joined exactly; the rest meet in world space, where rounding leaves hairline cracks that the clipper bridges.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use glam::DMat4;

use super::SceneError;
use super::cutter::{Outcome, Remnant, Subject, cut};
use super::flatten::baked;
use super::join::{join, object_count};
use crate::mesh::position_key;
use crate::{Cap, Clipper, Mesh, OpenChain, Options, Origin, Placement, Region, Report, ToVector, Transform, parallel};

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
    let has_chains = |members: &[usize], outcomes: &[Outcome]| {
        members.iter().any(|&member| !outcomes[member].report.open_chains.is_empty())
    };
    let is_alike =
        |&a: &usize, &b: &usize| (subjects[a].matrix, subjects[a].pose) == (subjects[b].matrix, subjects[b].pose);
    let mut open: Vec<usize> = (0..subjects.len()).filter(|&it| Transform::new(subjects[it].matrix).is_ok()).collect();
    // Adding zero makes -0 the same as 0.
    open.sort_by_cached_key(|&subject| subjects[subject].matrix.to_cols_array().map(|term| (term + 0.0).to_bits()));
    if !has_chains(&open, outcomes) {
        open = open.chunk_by(is_alike).filter(|members| members.len() > 1).flatten().copied().collect();
    }
    retain_open(&mut open, subjects);

    // These are tried even with no open chain: the region may lie within their solid, or one may be another's bore.
    let alike = open.chunk_by(is_alike).filter(|members| members.len() > 1);
    let groups = alike.map(|members| Group { subjects, members, frame: subjects[members[0]].matrix });
    let settled = cut_groups(clipper, outcomes, &groups.collect::<Vec<_>>(), region, options)?;

    open.retain(|subject| !settled.contains(subject) && subjects[*subject].pose.is_none());
    if has_chains(&open, outcomes) && open.iter().any(|other| !is_alike(&open[0], other)) {
        let Subject { mesh, matrix, .. } = &subjects[open[0]];
        let frame = DMat4::from_translation(matrix.transform_point3(mesh.corners(0)[0].to_vector()));
        cut_groups(clipper, outcomes, &[Group { subjects, members: &open, frame }], region, options)?;
    }
    Ok(())
}

/// Checks each mesh once, however many instances it has.
fn retain_open(members: &mut Vec<usize>, subjects: &[Subject]) {
    let mesh_of = |member: usize| &*subjects[member].mesh;
    let address = |member: usize| std::ptr::from_ref(mesh_of(member)).addr();
    let distinct: HashMap<_, _> = members.iter().map(|&member| (address(member), mesh_of(member))).collect();
    let is_closed = HashMap::from_iter(parallel::map(distinct, |(address, mesh)| (address, mesh.is_closed())));
    members.retain(|&member| !is_closed[&address(member)]);
}

/// Returns the subjects that were capped with a group, and have no open chain left.
fn cut_groups(
    clipper: &Clipper,
    outcomes: &mut [Outcome],
    groups: &[Group],
    region: &Region,
    options: &Options,
) -> Result<HashSet<usize>, SceneError> {
    let joined = parallel::map(groups, Group::joined).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut settled = HashSet::default();
    for (group, together) in groups.iter().zip(cut(clipper, &joined, region, options)?) {
        let reports = || group.members.iter().map(|&member| &outcomes[member].report);
        let chains: usize = reports().map(|report| report.open_chains.len()).sum();
        let caps: usize = reports().map(|report| report.caps.len()).sum();
        let left = together.report.open_chains.len();
        if left > chains || left == chains && together.report.caps.len() == caps {
            continue;
        }
        let shares = group.shares(&together).into_iter().zip(group.members);
        let alone = &*outcomes;
        let shared = parallel::map(shares, |(share, &member)| group.outcome(member, share, &together, &alone[member]));
        for (&member, (remnants, report)) in
            group.members.iter().zip(shared.into_iter().collect::<Result<Vec<_>, _>>()?)
        {
            settled.extend(report.open_chains.is_empty().then_some(member));
            let outcome = &mut outcomes[member];
            match remnants {
                Some(remnants) => (outcome.placement, outcome.remnants) = (Placement::Split, remnants),
                None if together.placement == Placement::Split => {}
                None => *outcome = Outcome::unsplit(together.placement == Placement::Inside),
            }
            outcome.report = report;
        }
    }
    Ok(settled)
}

/// Subjects to cut as one mesh.
struct Group<'a> {
    subjects: &'a [Subject<'a>],
    members: &'a [usize],
    /// From that mesh's space to the world.
    frame: DMat4,
}

/// Where one member is in its group's mesh, and what it has of that mesh's outcome.
#[derive(Default)]
struct Share {
    first_object: u32,
    first_triangle: u32,
    /// Its submeshes in each remnant.
    submeshes: [Vec<usize>; 2],
    report: Report,
}

impl<'a> Group<'a> {
    /// From a member's space to the group's.
    fn inward(&self, member: &Subject) -> Result<Transform, SceneError> {
        if member.matrix == self.frame {
            return Ok(Transform::IDENTITY);
        }
        Ok(Transform::new(self.frame)?.inverse() * Transform::new(member.matrix)?)
    }

    fn joined(&self) -> Result<Subject<'a>, SceneError> {
        let parts = parallel::map(self.members, |&member| -> Result<_, SceneError> {
            let subject = &self.subjects[member];
            Ok(baked(Cow::Borrowed(&subject.mesh), self.inward(subject)?.matrix())?)
        });
        let mesh = Cow::Owned(join(parts.into_iter().collect::<Result<_, _>>()?)?.without_origins());
        Ok(Subject { mesh, matrix: self.frame, pose: self.subjects[self.members[0]].pose, is_beyond: false })
    }

    /// One for each member. Loops have no one owner, so the first member reports them all.
    fn shares(&self, together: &Outcome) -> Vec<Share> {
        let (mut shares, mut first_object, mut first_triangle) = (Vec::new(), 0_u32, 0);
        for Subject { mesh, .. } in self.members.iter().map(|&member| &self.subjects[member]) {
            shares.push(Share { first_object, first_triangle, ..Share::default() });
            first_object = first_object.saturating_add(object_count(mesh));
            first_triangle += mesh.triangles().len() as u32;
        }
        fn owner(shares: &mut [Share], object: u32) -> &mut Share {
            &mut shares[shares.partition_point(|share| share.first_object <= object) - 1]
        }
        shares[0].report.loops = together.report.loops;
        for cap in &together.report.caps {
            let share = owner(&mut shares, cap.object);
            share.report.caps.push(Cap { object: cap.object - share.first_object, ..cap.clone() });
        }
        for chain in &together.report.open_chains {
            let share = owner(&mut shares, chain.object);
            share.report.open_chains.push(OpenChain { object: chain.object - share.first_object, ..*chain });
        }
        for (side, remnant) in together.remnants.iter().enumerate() {
            let Remnant::Cut(mesh) = remnant else { continue };
            for (number, submesh) in mesh.submeshes().iter().enumerate() {
                owner(&mut shares, submesh.object).submeshes[side].push(number);
            }
        }
        shares
    }

    /// A member's new remnants, unless it stays whole, and its report.
    fn outcome(
        &self,
        member: usize,
        share: Share,
        together: &Outcome,
        alone: &Outcome,
    ) -> Result<(Option<[Remnant; 2]>, Report), SceneError> {
        let is_split = alone.placement == Placement::Split || !share.report.caps.is_empty();
        if together.placement != Placement::Split || !is_split {
            return Ok((None, share.report));
        }
        let (subject, mut remnants) = (&self.subjects[member], <[Remnant; 2]>::default());
        for (side, remnant) in together.remnants.iter().enumerate() {
            if let Remnant::Cut(joint) = remnant {
                remnants[side] = Remnant::of(share.mesh(joint, side, &subject.mesh, self.inward(subject)?)?);
            }
        }
        Ok((Some(remnants), share.report))
    }
}

impl Share {
    /// Its part of the `joint` remnant on one side, as if `source` had been cut alone.
    fn mesh(&self, joint: &Mesh, side: usize, source: &Mesh, inward: Transform) -> Result<Mesh, SceneError> {
        let triangles = self.submeshes[side].iter().flat_map(|&number| joint.submeshes[number].triangles.clone());
        let mut mesh = joint.excerpt(&triangles.collect::<Vec<_>>(), &self.submeshes[side]);
        mesh.submeshes.iter_mut().for_each(|submesh| submesh.object -= self.first_object);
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
        let original: HashMap<_, _> = source.positions.iter().map(key).collect();
        let kept: Vec<_> = mesh.positions.iter().map(|&position| original.get(&position_key(position))).collect();
        let mut mesh = mesh.transformed(&inward.inverse())?;
        mesh.positions.iter_mut().zip(kept).for_each(|(position, kept)| *position = *kept.unwrap_or(position));
        Ok(mesh)
    }
}
