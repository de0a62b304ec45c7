//! Takes the connected pieces of a scene apart, as nodes or as scenes of their own.

use std::ops::Range;

use glam::{DMat4, DVec3};
use serde_json::Value;

use super::{Node, Scene, SceneError, SceneMesh};
use crate::Mesh;

impl Scene {
    /// A scene for each connected piece of all that is drawn, as [`Mesh::pieces`] finds and orders them.
    pub fn pieces(&self) -> Result<Vec<Self>, SceneError> {
        // Measured from its first node, a far scene keeps its precision.
        let origin = self.instances()?.first().map_or(DVec3::ZERO, |first| first.matrix.w_axis.truncate());
        let whole = self.flatten(origin)?;
        let alone = |piece: Mesh| {
            let mut alone = Self::from_mesh(&whole.name, piece);
            alone.nodes[0].matrix = DMat4::from_translation(origin);
            alone.meshes[0].object_names.clone_from(&whole.object_names);
            Self { materials: self.materials.clone(), images: self.images.clone(), ..alone }
        };
        let mut scenes: Vec<Self> = meshes_of_pieces(&whole.mesh).into_iter().map(alone).collect();
        // A writer then says once what of the glTF file is left out.
        scenes.iter_mut().take(1).for_each(|first| first.gltf.json.clone_from(&self.gltf.json));
        Ok(scenes)
    }

    /// Hands each mesh that is in several connected pieces to new children of the nodes that draw it, one a piece.
    pub fn separate_pieces(&mut self) {
        let mut split: Vec<Option<Range<usize>>> = vec![None; self.meshes.len()];
        for parent in 0..self.nodes.len() {
            let Some(mesh) = self.nodes[parent].mesh.filter(|&mesh| mesh < split.len()) else { continue };
            let meshes = split[mesh].get_or_insert_with(|| split_mesh(&mut self.meshes, mesh)).clone();
            if meshes.is_empty() {
                continue;
            }
            let whole = Node { matrix: DMat4::IDENTITY, gltf: Default::default(), ..self.nodes[parent].clone() };
            let first_child = self.nodes.len();
            for (number, mesh) in (1..).zip(meshes) {
                let name = format!("{}-{number}", if whole.name.is_empty() { "piece" } else { &whole.name });
                self.nodes.push(Node { name, parent: Some(parent), mesh: Some(mesh), ..whole.clone() });
            }
            self.nodes[parent].mesh = None;
            hand_on_morphs(self, parent, first_child);
        }
    }
}

fn meshes_of_pieces(mesh: &Mesh) -> Vec<Mesh> {
    mesh.pieces().into_iter().map(|piece| piece.mesh).collect()
}

/// Appends the pieces of a mesh, if it has several, and empties it. Returns where they are.
fn split_mesh(meshes: &mut Vec<SceneMesh>, index: usize) -> Range<usize> {
    let (first, pieces) = (meshes.len(), meshes_of_pieces(&meshes[index].mesh));
    if pieces.len() > 1 {
        let pieces: Vec<_> = pieces.into_iter().map(|piece| meshes[index].with_piece(piece)).collect();
        meshes.extend(pieces);
        meshes[index].mesh = Default::default();
    }
    first..meshes.len()
}

/// Children follow their parent's movement, but each needs its own channels for morph weights.
fn hand_on_morphs(scene: &mut Scene, parent: usize, first_child: usize) {
    let animations = scene.gltf.json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
    for channels in animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        let morphs = |channel: &Value| channel["target"]["node"] == parent && channel["target"]["path"] == "weights";
        for mut channel in channels.extract_if(.., |channel| morphs(channel)).collect::<Vec<_>>() {
            for child in first_child..scene.nodes.len() {
                channel["target"]["node"] = child.into();
                channels.push(channel.clone());
            }
        }
    }
}
