//! Takes the connected pieces of a scene apart, as nodes or as scenes of their own.

use std::ops::Range;

use foldhash::HashMap;
use glam::{DMat4, DVec3};
use serde_json::Value;

use super::document::array;
use super::{Node, Scene, SceneError, SceneMesh, push};
use crate::{Piece, parallel};

impl Scene {
    /// A scene for each connected piece of all that is drawn, as [`Mesh::pieces`](crate::Mesh::pieces) finds and orders
    /// them. Each has one node, and only the materials and images that it uses.
    pub fn pieces(&self) -> Result<Vec<Self>, SceneError> {
        // Measured from its first node, a far scene keeps its precision.
        let origin = self.instances()?.first().map_or(DVec3::ZERO, |first| first.matrix.w_axis.truncate());
        let whole = self.flatten(origin)?;
        let node = Node {
            name: whole.name.clone(),
            matrix: DMat4::from_translation(origin),
            mesh: Some(0),
            ..Node::default()
        };
        Ok(parallel::map(whole.mesh.pieces(), |mut piece| {
            let (mut scene, mut numbers) = (Self { nodes: vec![node.clone()], ..Self::default() }, HashMap::default());
            for material in piece.mesh.submeshes_mut().iter_mut().filter_map(|submesh| submesh.material.as_mut()) {
                *material = *numbers.entry(*material).or_insert_with(|| {
                    let imported = scene.import_textures(self, *material);
                    push(&mut scene.materials, imported) as u32
                });
            }
            scene.meshes.push(whole.piece(piece));
            scene
        }))
    }

    /// Hands each mesh that is in several connected pieces to new children of the nodes that draw it, one a piece.
    pub fn separate_pieces(&mut self) {
        let mut is_drawn = vec![false; self.meshes.len()];
        for mesh in self.nodes.iter().filter_map(|node| node.mesh) {
            is_drawn.get_mut(mesh).into_iter().for_each(|is_drawn| *is_drawn = true);
        }
        let pieces = parallel::map(self.meshes.iter().zip(is_drawn), |(whole, is_drawn)| {
            let pieces = is_drawn.then(|| whole.mesh.pieces()).filter(|pieces| pieces.len() > 1);
            pieces.into_iter().flatten().map(|piece| whole.piece(piece)).collect::<Vec<_>>()
        });
        let mut split: Vec<Range<usize>> = Vec::new();
        for (whole, pieces) in pieces.into_iter().enumerate() {
            split.push(self.meshes.len()..self.meshes.len() + pieces.len());
            if !pieces.is_empty() {
                self.meshes[whole].mesh = Default::default();
            }
            self.meshes.extend(pieces);
        }
        for parent in 0..self.nodes.len() {
            let meshes = self.nodes[parent].mesh.and_then(|mesh| split.get(mesh).cloned()).unwrap_or_default();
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

impl SceneMesh {
    /// One of its pieces, with the names and glTF primitives of only that piece's objects and submeshes.
    fn piece(&self, Piece { mut mesh, submeshes, .. }: Piece) -> Self {
        let (mut numbers, mut object_names) = (HashMap::default(), Vec::new());
        for submesh in mesh.submeshes_mut() {
            let name = || self.object_name(submesh.object).unwrap_or_default().to_owned();
            submesh.object = *numbers.entry(submesh.object).or_insert_with(|| push(&mut object_names, name()) as u32);
        }
        let own = |(key, value): (&String, &Value)| match key.as_str() {
            "primitives" => {
                let primitives = submeshes.iter().filter_map(|&number| array(&self.gltf, key).get(number));
                (key.clone(), primitives.cloned().collect())
            }
            _ => (key.clone(), value.clone()),
        };
        let gltf = self.gltf.iter().map(own).collect();
        let mut piece = Self { name: self.name.clone(), mesh: mesh.into(), object_names, gltf };
        piece.forget_numbering();
        piece
    }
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
