//! A scene whose meshes stay on the GPU.

use std::sync::Arc;

use super::knife::Knife;
use super::pixels::Pixels;
use super::{CaptureOptions, Node, Photo, PlaceOptions, Placed, Scene, SceneError};
use crate::{Camera, Clipper, GpuMesh, Mesh};

/// A [`Scene`] with a [`GpuMesh`] for each of its meshes, for a host that draws them and takes photos as it goes.
///
/// No mesh is ever read back. The uploads' bounds place most instances; those that a frustum meets are cut in one
/// batch from the scene's own arrays, and only what changed is uploaded.
#[derive(Debug)]
pub struct ResidentScene {
    clipper: Clipper,
    scene: Scene,
    /// One for each of the scene's meshes; `None` where that is empty.
    meshes: Vec<Option<GpuMesh>>,
    pixels: Pixels,
}

impl ResidentScene {
    /// Uploads the scene's meshes.
    pub fn new(clipper: &Clipper, scene: Scene) -> Result<Self, SceneError> {
        let (clipper, pixels) = (clipper.clone(), Pixels::default());
        let mut resident = Self { clipper, scene: Scene::default(), meshes: Vec::new(), pixels };
        resident.set_scene(scene)?;
        Ok(resident)
    }

    /// The clipper whose device holds the meshes.
    pub fn clipper(&self) -> &Clipper {
        &self.clipper
    }

    /// The scene as it now stands. A clone is cheap, as it shares the meshes, and can serve to undo a placement.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Puts another scene in its place, and uploads only the meshes that the two do not share.
    pub fn set_scene(&mut self, scene: Scene) -> Result<(), SceneError> {
        let resident = self.scene.meshes.iter().zip(&self.meshes);
        let mut known: foldhash::HashMap<_, _> =
            resident.map(|(mesh, gpu)| (Arc::as_ptr(&mesh.mesh), gpu.clone())).collect();
        let mut new: Vec<&Mesh> = Vec::new();
        for mesh in scene.meshes.iter().map(|mesh| &*mesh.mesh).filter(|mesh| !mesh.is_empty()) {
            known.entry(mesh).or_insert_with(|| {
                new.push(mesh);
                None
            });
        }
        let uploaded = self.clipper.upload_all(new.iter().copied())?;
        known.extend(new.into_iter().map(std::ptr::from_ref).zip(uploaded.into_iter().map(Some)));
        self.meshes = scene.meshes.iter().map(|mesh| known.get(&Arc::as_ptr(&mesh.mesh)).cloned().flatten()).collect();
        self.scene = scene;
        Ok(())
    }

    /// The nodes, to move them or change what they draw.
    pub fn nodes_mut(&mut self) -> &mut Vec<Node> {
        &mut self.scene.nodes
    }

    /// The drawable form of one of [`Scene::meshes`], in bind pose; `None` if there is no such mesh or it is empty.
    pub fn mesh(&self, mesh: usize) -> Option<&GpuMesh> {
        self.meshes.get(mesh)?.as_ref()
    }

    /// Like [`Scene::capture`].
    pub fn capture(&mut self, camera: &Camera, options: &CaptureOptions) -> Result<Photo, SceneError> {
        self.knife().capture(camera, options)
    }

    /// Like [`Scene::place`]. Only the nodes that the result lists need their [`mesh`](Self::mesh) fetched again.
    pub fn place(&mut self, photo: &Photo, camera: &Camera, options: &PlaceOptions) -> Result<Placed, SceneError> {
        let (world, placed) = self.knife().place(photo, camera, options)?;
        self.set_scene(world)?;
        Ok(placed)
    }

    fn knife(&mut self) -> Knife<'_> {
        Knife::new(&self.clipper, &self.scene, &self.meshes, &mut self.pixels)
    }
}
