//! Puts the remnants of cut instances into a scene.

use serde_json::Value;

use super::cutter::Remnant;
use super::document::set_extension;
use super::{Instance, Material, Node, Properties, Scene, SceneMesh, push};
use crate::Mesh;

/// Extensions that name vertices or triangles by number, and so are false once those are renumbered.
const NUMBERING: [&str; 3] = ["CESIUM_primitive_outline", "EXT_mesh_manifold", "FB_ngon_encoding"];

impl SceneMesh {
    /// The same mesh, with what a cut made of its geometry.
    pub(super) fn with_geometry(&self, geometry: Mesh) -> Self {
        let mut mesh = Self { mesh: geometry.into(), ..self.clone() };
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
    /// A copy of the scene with other materials.
    pub(super) fn with_materials(&self, materials: Vec<Material>) -> Self {
        let (nodes, meshes, images) = (self.nodes.clone(), self.meshes.clone(), self.images.clone());
        Self { nodes, meshes, materials, images, skins: self.skins.clone(), gltf: self.gltf.clone() }
    }

    /// Makes each instance draw its remnant, and returns the nodes that changed or are new, in order.
    ///
    /// `instances` must be all of the scene's, in its order. A mesh that nothing draws any longer gives its place
    /// to its first remnant, or else is emptied.
    pub(super) fn replace(&mut self, instances: &[Instance], remnants: Vec<Remnant>) -> Vec<usize> {
        let mut taken = vec![false; self.meshes.len()];
        for (instance, remnant) in instances.iter().zip(&remnants) {
            taken[instance.mesh] |= matches!(remnant, Remnant::Whole);
        }

        let (first_new, mut changed, mut vacated) = (self.nodes.len(), Vec::new(), Vec::new());
        let mut kept_copies: foldhash::HashMap<usize, Vec<u32>> = Default::default();
        for (instance, remnant) in instances.iter().zip(remnants) {
            let mesh = match remnant {
                Remnant::Whole => {
                    if let Some(copy) = instance.copy {
                        kept_copies.entry(instance.node).or_default().push(copy as u32);
                    }
                    continue;
                }
                Remnant::Gone => None,
                Remnant::Cut(geometry) => {
                    let mesh = self.meshes[instance.mesh].with_geometry(*geometry);
                    Some(if std::mem::replace(&mut taken[instance.mesh], true) {
                        push(&mut self.meshes, mesh)
                    } else {
                        self.meshes[instance.mesh] = mesh;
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
