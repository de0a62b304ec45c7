//! Cuts a whole scene by one region.

use super::knife::{Division, Knife, Order, Side};
use super::pixels::Pixels;
use super::selection::Selection;
use super::{Instance, Scene, SceneCaps, SceneError, SceneReport};
use crate::cap::{INSIDE, OUTSIDE};
use crate::{Clipper, Keep, Region};

/// What [`Scene::clip`] makes. The default is the inside of everything, with plain caps.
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
        let spares_outside = options.keep == Keep::Outside || options.keep == Keep::Both && options.spared_outside;
        let spared_side = if spares_outside { OUTSIDE } else { INSIDE };
        let order = Order { region: &region.into(), keep: options.keep, caps: options.caps.as_ref(), spared_side };
        let Division { sides, mut report } =
            Knife::new(clipper, self, &[], &mut Pixels::default()).divide(&instances, is_cut, &order)?;

        let [inside, outside] = sides.map(|side| {
            let Side { materials, remnants } = side?;
            let mut scene = self.with_materials(materials);
            report.changed.extend(scene.replace(&instances, remnants));
            Some(scene)
        });
        report.changed.sort_unstable();
        report.changed.dedup();
        Ok(ClippedScene { inside, outside, report })
    }
}
