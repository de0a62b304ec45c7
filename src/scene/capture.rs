//! Takes a photo of a scene.

use std::borrow::Cow;

use super::cutter::Remnant;
use super::document::object_mut;
use super::flatten::frozen;
use super::knife::{Division, Knife, Order, Side};
use super::pixels::Pixels;
use super::selection::Selection;
use super::{Image, Instance, Node, Photo, Scene, SceneCaps, SceneError, SceneReport, push};
use crate::cap::OUTSIDE;
use crate::{Camera, Clipper, Keep, Region};

/// How a photo is taken. The default takes all that is capturable, with plain caps and no picture.
#[derive(Debug, Clone, PartialEq)]
pub struct CaptureOptions {
    /// Names of things to leave out, as in [`Scene::find`].
    pub exclude: Vec<String>,
    /// How to cap what the frustum cuts; `None` leaves it open.
    pub caps: Option<SceneCaps>,
    /// What the camera showed, as PNG or JPEG, from the host's own renderer.
    pub picture: Option<Image>,
}

impl Default for CaptureOptions {
    fn default() -> Self {
        Self { exclude: Vec::new(), caps: Some(SceneCaps::default()), picture: None }
    }
}

impl Scene {
    /// Copies what lies in the camera's frustum, cut to it and capped. Characters are frozen in their default pose.
    ///
    /// A node with `"capturable": false` in its glTF extras is left out, with its descendants.
    pub fn capture(&self, clipper: &Clipper, camera: &Camera, options: &CaptureOptions) -> Result<Photo, SceneError> {
        Knife::new(clipper, self, &[], &mut Pixels::default()).capture(camera, options)
    }
}

impl Node {
    /// False if its extras say `"capturable": false`, or 0, as editors write it that have no booleans.
    pub fn is_capturable(&self) -> bool {
        let flag = self.gltf.get("extras").and_then(|extras| extras.get("capturable"));
        !flag.is_some_and(|flag| flag == false || flag.as_f64() == Some(0.0))
    }

    /// Says in its extras whether photos take in and carve the node and its descendants.
    pub fn set_capturable(&mut self, capturable: bool) {
        object_mut(&mut self.gltf, "extras").insert("capturable".into(), capturable.into());
    }
}

impl Knife<'_> {
    pub fn capture(&self, camera: &Camera, options: &CaptureOptions) -> Result<Photo, SceneError> {
        let (excluded, to_camera) = (Selection::checked(self.scene, &options.exclude)?, camera.placement()?.inverse());
        let (instances, Side { materials, remnants }, report) =
            self.one_side(&camera.region()?, Keep::Inside, &excluded, options.caps.as_ref())?;
        // Materials keep their numbers, so that whole meshes can be shared with the world and not copied.
        let gltf = self.scene.gltf.only(&["asset", "images", "samplers", "textures"]);
        let mut scene = Scene { materials, images: self.scene.images.clone(), gltf, ..Scene::default() };

        let mut shared = vec![None; self.scene.meshes.len()];
        for (instance, remnant) in instances.iter().zip(remnants) {
            let source = &self.scene.meshes[instance.mesh];
            let mut add = |geometry| push(&mut scene.meshes, source.detached(frozen(geometry)));
            let mesh = match (remnant, &instance.pose) {
                (Remnant::Gone, _) => continue,
                (Remnant::Whole, None) => {
                    *shared[instance.mesh].get_or_insert_with(|| add(Cow::Borrowed(&source.mesh)))
                }
                (Remnant::Whole, Some(pose)) => add(Cow::Owned(source.mesh.posed(pose)?)),
                (Remnant::Cut(mesh), None) => add(Cow::Owned(*mesh)),
                (Remnant::Cut(mesh), Some(pose)) => add(Cow::Owned(mesh.posed(pose)?)),
            };
            scene.nodes.push(self.scene.detached_node(instance, to_camera.matrix(), mesh));
        }
        let (picture, excluded) = (options.picture.clone(), options.exclude.clone());
        Ok(Photo { scene, lens: camera.lens, picture, excluded, report })
    }

    /// One side of a frustum, where all that a photo may not touch counts as outside.
    pub fn one_side(
        &self,
        region: &Region,
        keep: Keep,
        excluded: &Selection,
        caps: Option<&SceneCaps>,
    ) -> Result<(Vec<Instance>, Side, SceneReport), SceneError> {
        let (nodes, instances) = (&self.scene.nodes, self.scene.all_instances()?);
        let capturable = self.scene.inherit(true, |above, node| above && nodes[node].is_capturable())?;
        let is_cut = |instance: &Instance| {
            let is_open_to_photos = capturable[instance.node] && !nodes[instance.node].hidden;
            excluded.submeshes(instance).into_iter().map(|is_excluded| is_open_to_photos && !is_excluded).collect()
        };
        let Division { sides, report } =
            self.divide(&instances, is_cut, &Order { region, keep, caps, spared_side: OUTSIDE })?;
        Ok((instances, sides.into_iter().flatten().next().expect("one side was asked for"), report))
    }
}
