//! Scenes: nodes that place meshes in the world, with materials and images.

mod material;

use glam::DMat4;
pub use material::{AlphaMode, Image, Material, Texture};

use crate::Mesh;

/// A tree of nodes that draw meshes. Every file format loads as one.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// All nodes; those with no parent are the roots.
    pub nodes: Vec<Node>,
    /// The meshes that nodes draw.
    pub meshes: Vec<SceneMesh>,
    /// What [`Submesh::material`](crate::Submesh::material) counts.
    pub materials: Vec<Material>,
    /// What [`Texture::image`] counts.
    pub images: Vec<Image>,
}

/// A place in the tree.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// Its name; may be empty or repeated.
    pub name: String,
    /// The node that it moves with.
    pub parent: Option<usize>,
    /// From its own space to its parent's.
    pub matrix: DMat4,
    /// What it draws.
    pub mesh: Option<usize>,
}

/// A mesh and the names that go with it.
///
/// Its UVs have their origin at an image's top left, and its colours are linear, as in glTF.
#[derive(Debug, Clone, Default)]
pub struct SceneMesh {
    /// Its name.
    pub name: String,
    /// The geometry. Nodes and copies of the scene share it until it is cut.
    pub mesh: std::sync::Arc<Mesh>,
    /// What [`Submesh::object`](crate::Submesh::object) counts; may be empty.
    pub object_names: Vec<String>,
}
