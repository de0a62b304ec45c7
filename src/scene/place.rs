//! Makes a photo solid in a scene.

use std::ops::Range;

use glam::DMat4;

use super::apex::recess_apex;
use super::cutter::Remnant;
use super::knife::{Knife, Side};
use super::pixels::Pixels;
use super::selection::Selection;
use super::{Node, Photo, Scene, SceneCaps, SceneError, SceneReport, push};
use crate::{Camera, Clipper, Keep, Transform};

/// How a photo is placed. The default holds it upright, and carves with plain caps.
#[derive(Debug, Clone, PartialEq)]
pub struct PlaceOptions {
    /// Degrees by which the photo is turned, counter-clockwise as the camera sees it.
    pub roll: f64,
    /// Whether its frustum is first cut out of the world.
    pub carve: bool,
    /// How to cap what is carved; `None` leaves it open.
    pub caps: Option<SceneCaps>,
}

impl Default for PlaceOptions {
    fn default() -> Self {
        Self { roll: 0.0, carve: true, caps: Some(SceneCaps::default()) }
    }
}

/// What placing a photo did to a scene.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// The photo's new nodes. The first is the parent of the others, and stands where the camera did.
    pub added: Range<usize>,
    /// The carving. [`SceneReport::changed`] has the nodes of the world that now draw something else.
    pub report: SceneReport,
}

impl Scene {
    /// Carves the photo's frustum out of the scene and puts the photo's contents there.
    ///
    /// The lens is the photo's, not the camera's. What the photo left out, or could not have captured, is not
    /// carved. On an error the scene is unchanged.
    ///
    /// ```
    /// use meshclip::scene::{CaptureOptions, PlaceOptions, Scene};
    /// use meshclip::{Camera, Clipper, Mesh};
    ///
    /// let (clipper, mut world) = (Clipper::new()?, Scene::from_mesh("crate", Mesh::cube(1.0)));
    /// let photo = world.capture(&clipper, &Camera::new([0.0, 0.0, 5.0], [0.0; 3]), &CaptureOptions::default())?;
    /// world.place(&clipper, &photo, &Camera::new([20.0, 0.0, 5.0], [20.0, 0.0, 0.0]), &PlaceOptions::default())?;
    /// assert_eq!(world.instances()?.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn place(
        &mut self,
        clipper: &Clipper,
        photo: &Photo,
        camera: &Camera,
        options: &PlaceOptions,
    ) -> Result<Placed, SceneError> {
        let (world, placed) = Knife::new(clipper, self, &[], &mut Pixels::default()).place(photo, camera, options)?;
        *self = world;
        Ok(placed)
    }
}

impl Knife<'_> {
    /// The scene with the photo in it.
    pub fn place(&self, photo: &Photo, camera: &Camera, options: &PlaceOptions) -> Result<(Scene, Placed), SceneError> {
        let placement = camera.placement()? * Transform::new(DMat4::from_rotation_z(options.roll.to_radians()))?;
        photo.lens.region()?;
        let (mut world, report) = match options.carve {
            true => self.carve(photo, placement, options.caps.as_ref())?,
            false => (self.scene.clone(), SceneReport::default()),
        };
        let root = push(&mut world.nodes, Node { name: "photo".into(), matrix: placement.matrix(), ..Node::default() });
        world.import(&photo.scene, Some(root))?;
        let added = root..world.nodes.len();
        Ok((world, Placed { added, report }))
    }

    /// The scene less the photo's frustum, for a camera with this `placement`.
    fn carve(
        &self,
        photo: &Photo,
        placement: Transform,
        caps: Option<&SceneCaps>,
    ) -> Result<(Scene, SceneReport), SceneError> {
        let (frustum, excluded) =
            (photo.lens.region()?.transformed(&placement), Selection::new(self.scene, &photo.excluded)?);
        let (instances, Side { materials, mut remnants }, report) =
            self.one_side(&frustum, Keep::Outside, &excluded, caps)?;
        for (instance, remnant) in instances.iter().zip(&mut remnants) {
            if let Remnant::Cut(mesh) = remnant
                && photo.lens.near == 0.0
                && instance.pose.is_none()
                && let Ok(to_world) = Transform::new(instance.matrix)
            {
                recess_apex(mesh, &self.bounds[instance.mesh], &photo.lens, &(to_world.inverse() * placement))?;
            }
        }
        let mut world = self.scene.with_materials(materials);
        let changed = world.replace(&instances, remnants);
        Ok((world, SceneReport { changed, ..report }))
    }
}
