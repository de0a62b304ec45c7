//! Divides the instances of a scene by one region: what clipping, capturing and placing have in common.

use std::borrow::Cow;

use super::cutter::{Outcome, Remnant, Subject, cut, sides_of_bounds};
use super::join::{join, merge_submeshes};
use super::material::MaterialIndex;
use super::neighbours::cap_together;
use super::pixels::Pixels;
use super::rim::rim_colors;
use super::{CapLook, Instance, Material, Scene, SceneCaps, SceneError, SceneReport};
use crate::cap::{INSIDE, OUTSIDE};
use crate::geometry::Sides;
use crate::{Attribute, Bounds, Clipper, GpuMesh, Keep, Mesh, Options, Placement, Region, Report, Semantic, parallel};

/// A scene, and all that it takes to cut it.
pub(super) struct Knife<'a> {
    clipper: &'a Clipper,
    pub scene: &'a Scene,
    /// A box around each of the scene's meshes, which may be loose.
    pub bounds: Vec<Bounds>,
    pixels: &'a Pixels,
}

/// One cut through a scene.
pub(super) struct Order<'a> {
    pub region: &'a Region,
    pub keep: Keep,
    pub caps: Option<&'a SceneCaps>,
    /// Where submeshes that are not to be cut go: `INSIDE` or `OUTSIDE`.
    pub spared_side: usize,
}

/// What a cut made of some instances.
pub(super) struct Division {
    /// The inside and the outside, if they were asked for.
    pub sides: [Option<Side>; 2],
    pub report: SceneReport,
}

/// What lies on one side of a cut.
pub(super) struct Side {
    /// The scene's, and then those of the new caps.
    pub materials: Vec<Material>,
    /// One for each instance.
    pub remnants: Vec<Remnant>,
}

/// What becomes of one instance.
enum Fate {
    /// All of it goes to this side.
    Whole(usize),
    /// It is the next of the subjects, less the submeshes that are spared, if any are.
    Cut { spared: Option<Box<Mesh>> },
}

impl<'a> Knife<'a> {
    /// `resident` is empty, or has the uploads of the scene's meshes, which know their bounds already.
    pub fn new(clipper: &'a Clipper, scene: &'a Scene, resident: &[Option<GpuMesh>], pixels: &'a mut Pixels) -> Self {
        pixels.refresh(scene);
        let bounds = parallel::map_if(resident.is_empty(), scene.meshes.iter().enumerate(), |(index, mesh)| {
            let known = resident.get(index).and_then(|resident| resident.as_ref()?.bounds());
            known.unwrap_or_else(|| Bounds::around(mesh.mesh.positions().iter().copied()))
        });
        Self { clipper, scene, bounds, pixels }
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
        let cap_material = look.material(self.scene)?;
        let options = Options { keep: order.keep, caps: order.caps.map(SceneCaps::for_clipper), sections: false };

        let (mut report, mut subjects) = (SceneReport::default(), Vec::new());
        let mut fate = |instance| self.fate(instance, &is_cut(instance), order, &mut subjects, &mut report);
        let fates: Vec<Fate> = instances.iter().map(&mut fate).collect();
        if cap_material.is_some_and(|material| self.scene.materials[material as usize].texture.is_some()) {
            subjects.iter_mut().try_for_each(give_uvs)?;
        }
        let mut outcomes = cut(self.clipper, &subjects, order.region, &options)?;
        cap_together(self.clipper, &subjects, &mut outcomes, order.region, &options)?;
        let of_subjects = instances.iter().zip(&fates).filter(|(_, fate)| matches!(fate, Fate::Cut { .. }));
        for ((instance, _), outcome) in of_subjects.zip(&outcomes) {
            report.add(instance.node, outcome.placement, &outcome.report);
        }

        let mut sides = [None, None];
        for side in order.keep.wanted() {
            let remnants = outcomes.iter_mut().map(|Outcome { remnants, .. }| std::mem::take(&mut remnants[side]));
            let Side { materials, remnants } = self.dressed(&subjects, remnants.collect(), look, cap_material);
            let mut of_subjects = remnants.into_iter().zip(&subjects);
            let remnant = |fate: &Fate| match fate {
                Fate::Whole(its_side) => Ok(if *its_side == side { Remnant::Whole } else { Remnant::Gone }),
                Fate::Cut { spared } => match (of_subjects.next().expect("each cut has a subject"), spared) {
                    ((remnant, _), None) => Ok(remnant),
                    ((remnant, subject), Some(spared)) => {
                        reunite(remnant, &subject.mesh, (side == order.spared_side).then_some(spared))
                    }
                },
            };
            sides[side] = Some(Side { materials, remnants: fates.iter().map(remnant).collect::<Result<_, _>>()? });
        }
        Ok(Division { sides, report })
    }

    /// Adds `instance` to the `subjects` if a plane may meet it. Otherwise its bounds place it, and it is counted.
    fn fate<'s>(
        &'s self,
        instance: &'s Instance,
        is_cut: &[bool],
        order: &Order,
        subjects: &mut Vec<Subject<'s>>,
        report: &mut SceneReport,
    ) -> Fate {
        let mesh: &Mesh = &self.scene.meshes[instance.mesh].mesh;
        let submeshes = |cut: bool| mesh.submeshes().iter().zip(is_cut).filter(move |(_, is)| **is == cut);
        let triangles = |cut: bool| submeshes(cut).flat_map(|(submesh, _)| submesh.triangles.clone());
        if triangles(true).next().is_none() {
            return Fate::Whole(order.spared_side);
        }
        let Instance { matrix, pose, .. } = instance;
        let sides = match pose {
            Some(_) => Sides::default(),
            None => sides_of_bounds(&self.bounds[instance.mesh], matrix, order.region),
        };
        let is_beyond = sides.outside != 0;
        let (mesh, spared) = if triangles(false).next().is_some() {
            let [chosen, spared] = [true, false].map(|cut| mesh.select(&triangles(cut).collect::<Vec<_>>()));
            (Cow::Owned(chosen), Some(spared.into()))
        } else if sides.undecided(order.region.planes().len()) == 0 {
            let placement = if is_beyond { Placement::Outside } else { Placement::Inside };
            report.add(instance.node, placement, &Report::default());
            return Fate::Whole(if is_beyond { OUTSIDE } else { INSIDE });
        } else {
            (Cow::Borrowed(mesh), None)
        };
        subjects.push(Subject { mesh, matrix: *matrix, pose: pose.as_ref(), is_beyond });
        Fate::Cut { spared }
    }

    /// Gives the new caps in the `remnants` of `subjects` their look.
    fn dressed(
        &self,
        subjects: &[Subject],
        mut remnants: Vec<Remnant>,
        look: &CapLook,
        cap_material: Option<u32>,
    ) -> Side {
        let rims = parallel::map(subjects.iter().zip(&remnants), |(subject, remnant)| match remnant {
            Remnant::Cut(mesh) => rim_colors(mesh, &subject.mesh, &self.scene.materials, self.pixels),
            _ => Vec::new(),
        });
        let (mut materials, mut index) = (self.scene.materials.clone(), MaterialIndex::default());
        for (remnant, rims) in remnants.iter_mut().zip(rims) {
            if let Remnant::Cut(mesh) = remnant {
                look.dress(mesh, &rims, cap_material, |material| index.intern(&mut materials, material));
            }
        }
        Side { materials, remnants }
    }
}

/// Caps get UVs only in a mesh that has them.
fn give_uvs(subject: &mut Subject) -> Result<(), SceneError> {
    if subject.mesh.attribute(&Semantic::Uv(0)).is_none() {
        let uvs = Attribute::uvs(0, &vec![[0.0; 2]; subject.mesh.positions().len()]);
        subject.mesh = Cow::Owned(std::mem::take(&mut subject.mesh).into_owned().with_attribute(uvs)?);
    }
    Ok(())
}

/// The remnant of a whole mesh, from that of its `chosen` submeshes and the `spared` ones if this side takes those.
fn reunite(remnant: Remnant, chosen: &Mesh, spared: Option<&Mesh>) -> Result<Remnant, SceneError> {
    Ok(match (remnant, spared) {
        (Remnant::Whole, None) => Remnant::of(chosen.clone()),
        (Remnant::Gone, Some(spared)) => Remnant::of(spared.clone()),
        (Remnant::Cut(cut), Some(spared)) => {
            let homes: Vec<_> = (0..cut.submeshes().len()).chain(0..spared.submeshes().len()).collect();
            let mut mesh = join(vec![Cow::Owned(*cut), Cow::Borrowed(spared)])?;
            merge_submeshes(&mut mesh, &homes);
            Remnant::of(mesh)
        }
        (remnant, _) => remnant,
    })
}
