//! Scenes: nodes that place meshes in the world, with materials and images.
//!
//! Items refer to each other by index, and so does whatever a glTF file brought along. Nothing here removes or
//! reorders an item: an edit changes one in place or appends a new one.

mod apex;
mod backdrop;
mod bake;
mod cap_look;
mod capture;
mod clip;
mod cutter;
pub(crate) mod document;
mod edit;
mod flatten;
mod import;
mod instance;
pub(crate) mod join;
mod knife;
mod material;
mod neighbours;
mod node;
mod parts;
mod photo;
mod pick;
mod pieces;
mod pixels;
mod place;
mod report;
mod resident;
mod rim;
mod selection;

use std::sync::Arc;

pub use cap_look::{CapLook, SceneCaps};
pub use capture::CaptureOptions;
pub use clip::{ClipOptions, ClippedScene};
pub use document::{Document, Properties};
pub(crate) use instance::cofactors;
pub use instance::{Instance, WorldBounds};
pub use material::{AlphaMode, Image, Material, Texture, Wrap, linear_to_srgb, srgb_to_linear};
pub use node::{Node, NodeCopy, Skin};
pub use photo::Photo;
pub use pick::{Hit, Picker, Ray};
pub use place::{PlaceOptions, Placed};
pub use report::{SceneCap, SceneReport};
pub use resident::ResidentScene;

use crate::{ClipError, GeometryError, Mesh, MeshError, Transform};

/// A scene that cannot be used as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum SceneError {
    #[error("node {node} is its own ancestor; the nodes must form a tree")]
    Cycle { node: usize },
    #[error("{owner} {index} refers to {kind} {target}, but the scene has only {count}")]
    Dangling { owner: &'static str, index: usize, kind: &'static str, target: usize, count: usize },
    #[error("node {node} is placed by a matrix with a NaN or infinite number; repair its transform")]
    NonFinite { node: usize },
    #[error("there is no {kind} called {name:?}; {choices}")]
    UnknownName { kind: &'static str, name: String, choices: String },
    #[error("node {node} draws no submesh {submesh}; list the parts again after changing the scene")]
    NoSuchPart { node: usize, submesh: usize },
    #[error("the ray is unusable: {0}")]
    Ray(&'static str),
    #[error("it is not a photo; make one with capture, and keep it as glTF or GLB with its extras")]
    NotPhoto,
    #[error("the photo has format version {version}, and the newest known is {}; update meshclip", Photo::VERSION)]
    NewerPhoto { version: u64 },
    #[error("the photo's {part} is missing or damaged; capture it again")]
    DamagedPhoto { part: &'static str },
    #[error(transparent)]
    Clip(#[from] ClipError),
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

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
    /// What [`Node::skin`] counts.
    pub skins: Vec<Skin>,
    /// The rest of the glTF file that it came from, if any.
    pub gltf: Document,
}

/// A mesh and the names that go with it.
///
/// Its UVs have their origin at an image's top left, and its colours are linear, as in glTF.
#[derive(Debug, Clone, Default)]
pub struct SceneMesh {
    /// Its name.
    pub name: String,
    /// The geometry. Nodes and copies of the scene share it until it is cut.
    pub mesh: Arc<Mesh>,
    /// What [`Submesh::object`](crate::Submesh::object) counts; may be empty.
    pub object_names: Vec<String>,
    /// The rest of it, if it came from glTF. Its primitives are the first submeshes, in order.
    pub gltf: Properties,
}

impl SceneMesh {
    /// The name of `object`, if it has one.
    pub fn object_name(&self, object: u32) -> Option<&str> {
        self.object_names.get(object as usize).map(String::as_str).filter(|name| !name.is_empty())
    }
}

impl Scene {
    /// One node that draws `mesh` where it is.
    pub fn from_mesh(name: impl Into<String>, mesh: impl Into<Arc<Mesh>>) -> Self {
        let mut scene = Self::default();
        scene.add(name, mesh, &Transform::IDENTITY);
        scene
    }

    /// Adds a root node that draws `mesh`, and returns its index.
    pub fn add(&mut self, name: impl Into<String>, mesh: impl Into<Arc<Mesh>>, placement: &Transform) -> usize {
        let name = name.into();
        let mesh = push(&mut self.meshes, SceneMesh { name: name.clone(), mesh: mesh.into(), ..SceneMesh::default() });
        push(&mut self.nodes, Node { name, matrix: placement.matrix(), mesh: Some(mesh), ..Node::default() })
    }

    /// Moves the whole scene. Only nodes change, so vertices keep their bits.
    pub fn transform(&mut self, transform: &Transform) {
        if *transform == Transform::IDENTITY {
            return;
        }
        // An animation would overwrite a root's own matrix, so there each root gets a parent instead.
        let animated = self.gltf.json.contains_key("animations");
        for root in 0..self.nodes.len() {
            let Node { parent: None, matrix, hidden, .. } = self.nodes[root] else { continue };
            if animated {
                let parent = Node { matrix: transform.matrix(), hidden, ..Node::default() };
                self.nodes[root].parent = Some(push(&mut self.nodes, parent));
            } else {
                self.nodes[root].matrix = transform.matrix() * matrix;
            }
        }
    }

    /// The meshes with any geometry that no node draws, such as collision shapes. A cut leaves them as they are.
    pub fn undrawn_meshes(&self) -> Vec<usize> {
        let drawn: foldhash::HashSet<usize> = self.nodes.iter().filter_map(|node| node.mesh).collect();
        (0..self.meshes.len()).filter(|mesh| !drawn.contains(mesh) && !self.meshes[*mesh].mesh.is_empty()).collect()
    }

    /// Fails if an item refers to one that is not there.
    fn check_references(&self) -> Result<(), SceneError> {
        let check = |owner, index, kind, target: Option<usize>, count| match target {
            Some(target) if target >= count => Err(SceneError::Dangling { owner, index, kind, target, count }),
            _ => Ok(()),
        };
        for (index, node) in self.nodes.iter().enumerate() {
            check("node", index, "node", node.parent, self.nodes.len())?;
            check("node", index, "mesh", node.mesh, self.meshes.len())?;
            check("node", index, "skin", node.skin, self.skins.len())?;
        }
        for (index, skin) in self.skins.iter().enumerate() {
            check("skin", index, "node", skin.joints.iter().copied().max(), self.nodes.len())?;
        }
        for (index, mesh) in self.meshes.iter().enumerate() {
            let last = mesh.mesh.submeshes().iter().filter_map(|submesh| submesh.material).max();
            check("mesh", index, "material", last.map(|material| material as usize), self.materials.len())?;
        }
        for (index, material) in self.materials.iter().enumerate() {
            let images = material.mtl.iter().map(|map| map.1).chain([material.texture.map(|texture| texture.image)]);
            check("material", index, "image", images.flatten().max(), self.images.len())?;
        }
        Ok(())
    }
}

/// Appends `item` and returns its index.
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
