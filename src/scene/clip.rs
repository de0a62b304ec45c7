//! Cuts a whole scene by one region.

use std::borrow::Cow;

use super::cutter::{Outcome, Piece, Subject, cut};
use super::join::{join, merge_submeshes};
use super::neighbours::cap_together;
use super::rim::{Pixels, rim_colors};
use super::selection::Selection;
use super::{CapLook, Instance, Scene, SceneCaps, SceneError};
use crate::{Attribute, Clipper, GpuMesh, Keep, Mesh, OpenChain, Options, Placement, Region, Semantic, parallel};

/// What [`Scene::clip`] returns. The default is the inside of everything, with plain caps.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipOptions {
    /// Which parts to make.
    pub keep: Keep,
    /// How to cap them; `None` leaves them open.
    pub caps: Option<SceneCaps>,
    /// If there are any, only what they name is cut, as in [`Scene::find`]. All else stays whole in the kept part.
    pub only: Vec<String>,
    /// With [`Keep::Both`], whether what `only` spares goes in the outside part instead of the inside.
    pub spared_outside: bool,
}

impl Default for ClipOptions {
    fn default() -> Self {
        Self { keep: Keep::Inside, caps: Some(SceneCaps::default()), only: Vec::new(), spared_outside: false }
    }
}

/// The parts of a scene. Each has all of its nodes, under their old indices, and shares the meshes that were not cut.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ClippedScene {
    /// What lies within the region, if it was asked for; it may draw nothing.
    pub inside: Option<Scene>,
    /// The rest, likewise.
    pub outside: Option<Scene>,
    /// What was cut and capped.
    pub report: SceneReport,
}

/// The cuts through a scene. Places and measures are in world space, and nodes are those of the source.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneReport {
    /// The number of instances wholly within the region.
    pub inside: usize,
    /// The number wholly outside it.
    pub outside: usize,
    /// The number that it divides.
    pub split: usize,
    /// The number of closed loops on its boundary.
    pub loops: usize,
    /// The caps that were made.
    pub caps: Vec<SceneCap>,
    /// Runs of cut edges that did not close, each with its node.
    pub open_chains: Vec<(usize, OpenChain)>,
    /// In order, the nodes that draw something else than before in a part that was made, and any that are new there.
    pub changed: Vec<usize>,
}

/// One flat face that closes a cut through a scene.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SceneCap {
    /// The node that was cut.
    pub node: usize,
    /// The object of that node's mesh that it closes.
    pub object: u32,
    /// An index into the region's planes.
    pub plane: usize,
    /// Its area; negative if the solid is inside out.
    pub area: f64,
}

impl Scene {
    /// Cuts every instance by `region`, which is in world space, in one batch.
    ///
    /// Instances that are cut get a mesh of their own, and the others go on sharing theirs. Skinned and morphed
    /// nodes are cut in their default pose, and still animate. A mesh that is no longer drawn is emptied.
    ///
    /// ```
    /// use meshclip::scene::{ClipOptions, Scene};
    /// use meshclip::{Clipper, Mesh, Plane};
    ///
    /// let scene = Scene::from_mesh("crate", Mesh::cube(2.0));
    /// let clipped = scene.clip(&Clipper::new()?, Plane::new([0.0, 1.0, 0.0], 0.0), &ClipOptions::default())?;
    /// assert_eq!(clipped.report.caps[0].area, 4.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clip(
        &self,
        clipper: &Clipper,
        region: impl Into<Region>,
        options: &ClipOptions,
    ) -> Result<ClippedScene, SceneError> {
        let (only, instances) = (Selection::checked(self, &options.only)?, self.all_instances()?);
        let is_cut = |instance: &Instance| {
            only.submeshes(instance).into_iter().map(|is| is || options.only.is_empty()).collect()
        };
        let spared_side =
            usize::from(options.keep == Keep::Outside || options.keep == Keep::Both && options.spared_outside);
        let order = Order { region: &region.into(), keep: options.keep, caps: options.caps.as_ref(), spared_side };
        let mut division = Knife::new(clipper, self, &[], &mut Pixels::default()).divide(&instances, is_cut, &order)?;

        let [inside, outside] = [0, 1].map(|side| {
            let (mut scene, pieces) = division.sides[side].take()?;
            division.report.changed.extend(scene.replace(instances.iter().zip(pieces)));
            Some(scene)
        });
        division.report.changed.sort_unstable();
        division.report.changed.dedup();
        Ok(ClippedScene { inside, outside, report: division.report })
    }
}

/// A scene, and all that it takes to cut it.
pub(super) struct Knife<'a> {
    clipper: &'a Clipper,
    pub scene: &'a Scene,
    /// Empty, or one for each of the scene's meshes.
    resident: &'a [Option<GpuMesh>],
    pixels: &'a Pixels,
}

/// One cut through a scene.
pub(super) struct Order<'a> {
    pub region: &'a Region,
    pub keep: Keep,
    pub caps: Option<&'a SceneCaps>,
    /// Where submeshes that are not to be cut go: 0 for the inside and 1 for the outside.
    pub spared_side: usize,
}

/// What a cut made of some instances.
pub(super) struct Division {
    /// For each side that was asked for, the scene with its caps' materials added, and each instance's piece.
    pub sides: [Option<(Scene, Vec<Piece>)>; 2],
    pub report: SceneReport,
}

impl<'a> Knife<'a> {
    pub fn new(
        clipper: &'a Clipper,
        scene: &'a Scene,
        resident: &'a [Option<GpuMesh>],
        pixels: &'a mut Pixels,
    ) -> Self {
        pixels.refresh(scene);
        Self { clipper, scene, resident, pixels }
    }

    /// `is_cut` says which of an instance's submeshes to cut.
    pub fn divide(
        &self,
        instances: &[Instance],
        is_cut: impl Fn(&Instance) -> Vec<bool>,
        order: &Order,
    ) -> Result<Division, SceneError> {
        order.region.validate()?;
        let look = order.caps.map_or(&CapLook::Surface, |caps| &caps.look);
        let is_textured =
            look.material(self.scene)?.is_some_and(|it| self.scene.materials[it as usize].texture.is_some());
        let options = Options { keep: order.keep, caps: order.caps.map(SceneCaps::for_clipper), sections: false };

        let (mut chosen, mut subjects, mut spared) = (Vec::new(), Vec::new(), Vec::new());
        for (index, instance) in instances.iter().enumerate() {
            if let Some((mut subject, rest)) = self.subject(instance, &is_cut(instance)) {
                // Caps get UVs only in a mesh that has them.
                if is_textured && subject.mesh.attribute(&Semantic::Uv(0)).is_none() {
                    let uvs = Attribute::uvs(0, &vec![[0.0; 2]; subject.mesh.positions().len()]);
                    subject.mesh = Cow::Owned(subject.mesh.into_owned().with_attribute(uvs)?);
                    subject.resident = None;
                }
                chosen.push(index);
                subjects.push(subject);
                spared.push(rest);
            }
        }
        let mut outcomes = cut(self.clipper, &subjects, order.region, &options)?;
        cap_together(self.clipper, &subjects, &mut outcomes, order.region, &options)?;
        let mut report = SceneReport::default();
        chosen.iter().zip(&outcomes).for_each(|(&index, outcome)| report.add(instances[index].node, outcome));

        let mut sides = [None, None];
        for side in (0..2).filter(|&side| order.keep.parts()[side]) {
            let rims =
                parallel::map(subjects.iter().zip(&outcomes), |(subject, outcome)| match &outcome.pieces[side] {
                    Piece::Cut(piece) => rim_colors(piece, &subject.mesh, &self.scene.materials, self.pixels),
                    _ => Vec::new(),
                });
            let (mut scene, takes_spared) = (self.scene.clone(), side == order.spared_side);
            let mut pieces: Vec<_> =
                instances.iter().map(|_| if takes_spared { Piece::Whole } else { Piece::Gone }).collect();
            for (at, (outcome, rims)) in outcomes.iter_mut().zip(rims).enumerate() {
                let mut piece = std::mem::replace(&mut outcome.pieces[side], Piece::Gone);
                if let Piece::Cut(piece) = &mut piece {
                    look.dress(piece, &rims, &mut scene)?;
                }
                pieces[chosen[at]] = match &spared[at] {
                    Some(rest) => reunite(piece, &subjects[at].mesh, takes_spared.then_some(rest))?,
                    None => piece,
                };
            }
            sides[side] = Some((scene, pieces));
        }
        Ok(Division { sides, report })
    }

    /// The chosen submeshes of `instance`, if there are any, and then the others, if there are any.
    fn subject(&self, instance: &Instance, is_cut: &[bool]) -> Option<(Subject<'a>, Option<Mesh>)> {
        let mesh: &Mesh = &self.scene.meshes[instance.mesh].mesh;
        let submeshes = |cut: bool| mesh.submeshes().iter().zip(is_cut).filter(move |(_, is)| **is == cut);
        let triangles = |cut: bool| submeshes(cut).flat_map(|(submesh, _)| submesh.triangles.clone());
        triangles(true).next()?;
        let subject = |mesh, resident| Subject { mesh, resident, matrix: instance.matrix, pose: instance.pose.clone() };
        if triangles(false).next().is_none() {
            return Some((
                subject(Cow::Borrowed(mesh), self.resident.get(instance.mesh).and_then(Option::as_ref)),
                None,
            ));
        }
        let [chosen, rest] = [true, false].map(|cut| mesh.select(&triangles(cut).collect::<Vec<_>>()));
        Some((subject(Cow::Owned(chosen), None), Some(rest)))
    }
}

/// The piece of a whole mesh, from the piece of its `chosen` submeshes and the `rest` if this side takes that.
fn reunite(piece: Piece, chosen: &Mesh, rest: Option<&Mesh>) -> Result<Piece, SceneError> {
    Ok(match (piece, rest) {
        (Piece::Whole, None) => Piece::Cut(chosen.clone()),
        (Piece::Gone, Some(rest)) => Piece::Cut(rest.clone()),
        (Piece::Cut(piece), Some(rest)) => {
            let homes: Vec<_> = (0..piece.submeshes().len()).chain(0..rest.submeshes().len()).collect();
            let mut mesh = join(vec![Cow::Owned(piece), Cow::Borrowed(rest)])?;
            merge_submeshes(&mut mesh, &homes);
            Piece::Cut(mesh)
        }
        (piece, _) => piece,
    })
}

impl SceneReport {
    fn add(&mut self, node: usize, Outcome { placement, report, .. }: &Outcome) {
        *match placement {
            Placement::Inside => &mut self.inside,
            Placement::Outside => &mut self.outside,
            Placement::Split => &mut self.split,
        } += 1;
        self.loops += report.loops;
        self.caps.extend(report.caps.iter().map(|cap| SceneCap {
            node,
            object: cap.object,
            plane: cap.plane,
            area: cap.area,
        }));
        self.open_chains.extend(report.open_chains.iter().map(|chain| (node, chain.clone())));
    }
}
