//! Painting a model by colouring in a page that shows its UV layout.
//!
//! The page is the texture itself: its top left is the texture's, and it has no margin.

mod corners;
mod page;
mod painter;

use std::collections::BTreeMap;

pub use corners::Corners;
pub use page::page;
pub use painter::Painter;

use super::{Parts, RenderError};
use crate::scene::{Image, Material, Scene, SceneError, Texture};
use crate::{Semantic, Topology};

/// A submesh that paint can go on.
struct Canvas {
    node: usize,
    mesh: usize,
    submesh: usize,
    /// How it follows its texture, or would if it had one.
    mapping: Texture,
}

/// Those of `parts` that are surfaces with UVs, each once however many copies its node has. None is an error.
fn canvases(scene: &Scene, parts: &Parts) -> Result<Vec<Canvas>, RenderError> {
    scene.world_matrices()?;
    let mut canvases = BTreeMap::new();
    for (node, index) in parts.iter().flat_map(|(instance, submeshes)| submeshes.iter().map(|&i| (instance.node, i))) {
        let stale = || SceneError::NoSuchPart { node, submesh: index };
        let mesh = scene.nodes.get(node).and_then(|node| node.mesh).ok_or_else(stale)?;
        let geometry = &scene.meshes[mesh].mesh;
        let submesh = geometry.submeshes().get(index).ok_or_else(stale)?;
        let texture = submesh.material.and_then(|material| scene.materials[material as usize].texture);
        let mapping = texture.unwrap_or(Texture::new(0));
        let uvs = geometry.attribute(&Semantic::Uv(mapping.uv_set)).and_then(|uvs| uvs.rows::<f32, 2>());
        // Where only some of a mesh had UVs in its file, the rest has them all alike.
        let is_spread = |uvs: &[[f32; 2]]| {
            geometry.triangles()[submesh.triangles()].iter().any(|&[a, b, _]| uvs[a as usize] != uvs[b as usize])
        };
        if submesh.topology == Topology::Triangles && uvs.is_some_and(is_spread) {
            canvases.insert((node, index), Canvas { node, mesh, submesh: index, mapping });
        }
    }
    if canvases.is_empty() { Err(RenderError::NoUvs) } else { Ok(canvases.into_values().collect()) }
}

/// Makes `image` the base colour of `parts`, and returns its index among the scene's images.
///
/// Each part gets a copy of its material, with a white tint. Other users of that material or of the part's mesh
/// stay as they were, and so do parts without UVs. Fails, and changes nothing, if no part has any.
pub fn apply_paint(scene: &mut Scene, parts: &Parts, image: Image) -> Result<usize, RenderError> {
    let canvases = canvases(scene, parts)?;
    scene.images.push(image);
    let image = scene.images.len() - 1;
    scene.restyle(canvases.iter().map(|canvas| (canvas.node, canvas.submesh)), |old| repainted(old, image))?;
    Ok(image)
}

fn repainted(old: Option<&Material>, image: usize) -> Material {
    // A surface with no material is drawn on both sides.
    let old = old.cloned().unwrap_or(Material { double_sided: true, ..Material::default() });
    Material {
        name: if old.name.is_empty() { "painted".into() } else { format!("{}_painted", old.name) },
        color: [1.0, 1.0, 1.0, old.color[3]],
        texture: Some(Texture { image, ..old.texture.unwrap_or(Texture::new(image)) }),
        ..old
    }
}
