//! What the writers of OBJ, STL and PLY take: a scene baked into one mesh.

use std::sync::Arc;

use glam::{Affine2, DMat4, DVec3};

use super::{Cause, Format, Sink, convention, residual};
use crate::scene::{Material, Scene, Texture};
use crate::{Attribute, Mesh, Semantic, Submesh};

/// A scene in world space.
pub(super) struct Flat<'a> {
    pub scene: &'a Scene,
    pub mesh: Arc<Mesh>,
    pub object_names: Vec<String>,
    /// The true positions, where those of `mesh` are not precise enough or are measured from another origin.
    pub doubles: Option<Vec<[f64; 3]>>,
}

impl<'a> Flat<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self, Cause> {
        let origin = match &scene.instances()?[..] {
            instances if instances.iter().all(|instance| instance.matrix == DMat4::IDENTITY) => DVec3::ZERO,
            // Residuals hold only for positions that keep their bits.
            [only] if residual::of_positions(&scene.meshes[only.mesh].mesh).is_some() => only.matrix.w_axis.truncate(),
            _ => scene.bounds()?.map_or(DVec3::ZERO, |bounds| residual::far_origin([bounds.min, bounds.max])),
        };
        let flat = scene.flatten(origin)?;
        let is_precise = origin != DVec3::ZERO || residual::of_positions(&flat.mesh).is_some();
        let doubles = is_precise.then(|| residual::doubles(&flat.mesh, origin));
        Ok(Self { scene, mesh: flat.mesh, object_names: flat.object_names, doubles })
    }

    /// The submeshes that hold anything.
    pub fn submeshes(&self) -> impl Iterator<Item = &Submesh> {
        self.mesh.submeshes().iter().filter(|submesh| !submesh.triangles.is_empty())
    }

    pub fn material(&self, submesh: &Submesh) -> Option<&'a Material> {
        submesh.material.map(|material| &self.scene.materials[material as usize])
    }

    /// The materials that anything uses.
    pub fn materials(&self) -> impl Iterator<Item = &'a Material> {
        self.submeshes().filter_map(|submesh| self.material(submesh))
    }

    /// Each vertex's place in its texture, as a file holds it, with the UV set and transform of `texture_of` baked in.
    pub fn uvs(&self, texture_of: impl Fn(&Material) -> Option<Texture>) -> Option<Vec<[f32; 2]>> {
        let mut uvs = convention::uvs_to_file(&self.mesh);
        for submesh in self.submeshes() {
            let is_special = |texture: &Texture| texture.uv_set != 0 || texture.transform != Affine2::IDENTITY;
            let Some(texture) = self.material(submesh).and_then(&texture_of).filter(is_special) else { continue };
            let Some(set) = self.mesh.attribute(&Semantic::Uv(texture.uv_set)).and_then(Attribute::rows) else {
                continue;
            };
            let uvs = uvs.get_or_insert_with(|| vec![[0.0; 2]; set.len()]);
            for &vertex in self.mesh.triangles()[submesh.triangles()].as_flattened() {
                let uv = texture.transform.transform_point2(set[vertex as usize].into());
                uvs[vertex as usize] = [uv.x, 1.0 - uv.y];
            }
        }
        uvs
    }

    /// Whether there is more than one object, or a submesh with a name of its own other than a cap's.
    pub fn has_parts(&self) -> bool {
        let first = self.submeshes().next().map(|submesh| submesh.object);
        self.submeshes().any(|submesh| Some(submesh.object) != first || !matches!(&*submesh.name, "" | "cap"))
    }

    /// Says what `format` cannot hold: the vertex and triangle data that it is not `holding`, whatever only glTF
    /// has, and each of `others` that is present.
    pub fn report_losses(
        &self,
        sink: &mut Sink,
        format: Format,
        holding: [&dyn Fn(&Attribute) -> bool; 2],
        others: &[(bool, &str)],
    ) {
        let mut lost = Vec::new();
        let columns = [("vertex", self.mesh.attributes()), ("face", self.mesh.triangle_data())];
        for ((owner, columns), holds) in columns.into_iter().zip(holding) {
            let left = columns.iter().filter(|column| !holds(column) && !residual::is_residual(&column.field.semantic));
            let names: Vec<String> = left.map(|column| column.field.semantic.to_string()).collect();
            lost.extend((!names.is_empty()).then(|| format!("{owner} data ({})", names.join(", "))));
        }
        let (nodes, json) = (&self.scene.nodes, &self.scene.gltf.json);
        let of_gltf = [
            (nodes.iter().any(|node| node.parent.is_some()), "the node hierarchy"),
            (nodes.iter().any(|node| node.hidden && node.mesh.is_some()), "hidden nodes"),
            (!self.scene.undrawn_meshes().is_empty(), "meshes that no node draws"),
            (!self.scene.skins.is_empty(), "skins"),
            (nodes.iter().any(|node| !node.morph_weights.is_empty()), "morph targets"),
            (json.contains_key("animations"), "animations"),
            (json.contains_key("cameras"), "cameras"),
            (json.contains_key("extensionsUsed"), "glTF extensions"),
        ];
        lost.extend(
            others.iter().chain(&of_gltf).filter(|(is_present, _)| *is_present).map(|(_, what)| (*what).into()),
        );
        if !lost.is_empty() && !self.mesh.is_empty() {
            sink.notice(format!("left out what {format} cannot hold: {}", lost.join(", ")));
        }
    }
}
