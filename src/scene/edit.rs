//! Puts the pieces of cut instances into a scene.

use serde_json::Value;

use super::cutter::Piece;
use super::document::set_extension;
use super::{Instance, Node, Properties, Scene, SceneMesh, push};
use crate::Mesh;

/// Extensions that name vertices or triangles by number, and so are false once those are renumbered.
const NUMBERING: [&str; 3] = ["CESIUM_primitive_outline", "EXT_mesh_manifold", "FB_ngon_encoding"];

impl SceneMesh {
    /// The same mesh, with what a cut made of its geometry.
    #[must_use]
    pub fn with_piece(&self, piece: Mesh) -> Self {
        let mut mesh = Self { mesh: piece.into(), ..self.clone() };
        mesh.forget_numbering();
        mesh
    }

    /// Drops what its glTF extensions say of vertices and triangles by number.
    pub(crate) fn forget_numbering(&mut self) {
        let forget = |json: &mut Properties| NUMBERING.iter().for_each(|name| set_extension(json, name, None));
        forget(&mut self.gltf);
        let primitives = self.gltf.get_mut("primitives").and_then(Value::as_array_mut).into_iter().flatten();
        primitives.filter_map(Value::as_object_mut).for_each(forget);
    }
}

impl Scene {
    /// Makes each instance draw its piece, and returns the nodes that changed or are new, in order.
    ///
    /// `pieces` must list every instance in the scene's order. A mesh that nothing draws any longer gives its place
    /// to its first piece, or else is emptied.
    pub(super) fn replace<'a>(&mut self, pieces: impl IntoIterator<Item = (&'a Instance, Piece)>) -> Vec<usize> {
        let pieces: Vec<_> = pieces.into_iter().collect();
        let mut taken = vec![false; self.meshes.len()];
        pieces.iter().for_each(|(instance, piece)| taken[instance.mesh] |= matches!(piece, Piece::Whole));

        let (first_new, mut changed, mut vacated) = (self.nodes.len(), Vec::new(), Vec::new());
        let mut kept_copies: foldhash::HashMap<usize, Vec<u32>> = Default::default();
        for (instance, piece) in pieces {
            let mesh = match piece {
                Piece::Whole => {
                    instance
                        .copy
                        .into_iter()
                        .for_each(|copy| kept_copies.entry(instance.node).or_default().push(copy as u32));
                    continue;
                }
                Piece::Gone => None,
                Piece::Cut(piece) => {
                    let piece = self.meshes[instance.mesh].with_piece(piece);
                    Some(if std::mem::replace(&mut taken[instance.mesh], true) {
                        push(&mut self.meshes, piece)
                    } else {
                        self.meshes[instance.mesh] = piece;
                        instance.mesh
                    })
                }
            };
            vacated.push(instance.mesh);
            changed.push(instance.node);
            match (instance.copy, mesh) {
                (None, _) => self.nodes[instance.node].mesh = mesh,
                (Some(copy), Some(mesh)) => self.detach(instance.node, copy, mesh),
                (Some(_), None) => {}
            }
        }
        for mesh in vacated.into_iter().filter(|&mesh| !taken[mesh]) {
            self.meshes[mesh].mesh = Default::default();
        }
        changed.dedup();
        for &index in &changed {
            let node = &mut self.nodes[index];
            if !node.copies.is_empty() {
                node.keep_copies(&kept_copies.remove(&index).unwrap_or_default());
                node.mesh = node.mesh.filter(|_| !node.copies.is_empty());
            }
        }
        changed.extend(first_new..self.nodes.len());
        changed
    }

    /// Adds a child that draws `mesh` in the place of one of a node's copies.
    pub(super) fn detach(&mut self, node: usize, copy: usize, mesh: usize) {
        let source = &self.nodes[node];
        let mut child = Node {
            name: source.name.clone(),
            parent: Some(node),
            mesh: Some(mesh),
            skin: source.skin,
            morph_weights: source.morph_weights.clone(),
            hidden: source.hidden,
            ..Node::default()
        };
        if source.copy_data.is_empty() {
            child.matrix = source.copies[copy].matrix();
        } else {
            child.copies = vec![source.copies[copy]];
            child.copy_data = source.copy_data.iter().map(|column| column.select(&[copy as u32])).collect();
        }
        self.nodes.push(child);
    }
}

impl Node {
    fn keep_copies(&mut self, kept: &[u32]) {
        self.copies = kept.iter().map(|&copy| self.copies[copy as usize]).collect();
        self.copy_data.iter_mut().for_each(|column| *column = column.select(kept));
    }
}
