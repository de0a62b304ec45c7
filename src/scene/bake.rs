//! Freezes the light on a photo into its vertex colours.

use glam::{DMat3, DVec3, Vec3};
use serde_json::Value;

use super::document::{object_mut, set_extension};
use super::material::MaterialIndex;
use super::{Material, Photo, SceneError, SceneMesh, cofactors, push};
use crate::{Attribute, Mesh, MeshError, Semantic, ToVector, parallel};

impl Photo {
    /// Multiplies the light into the vertex colours and makes every material unlit, so that the contents look the
    /// same wherever they are placed. Textures and UVs stay as they are, on hidden surfaces too.
    ///
    /// `light` gives the linear RGB factor, from 0 to 1, for a unit normal in the camera's space. It is taken at each
    /// vertex that has a normal, and elsewhere for the face. What is already unlit is left alone.
    pub fn bake(&mut self, light: impl Fn(DVec3) -> Vec3 + Sync) -> Result<(), SceneError> {
        let mut scene = self.contents()?;
        // Instances that are turned alike are lit alike, and go on sharing a mesh.
        let (mut known, mut wanted) = (foldhash::HashMap::default(), Vec::new());
        for node in &mut scene.nodes {
            let (Some(mesh), turn) = (node.mesh, DMat3::from_mat4(node.matrix)) else { continue };
            let key = (mesh, turn.to_cols_array().map(f64::to_bits));
            node.mesh = Some(*known.entry(key).or_insert_with(|| push(&mut wanted, (mesh, turn))));
        }
        let lit = parallel::map(&wanted, |&(mesh, turn)| lit(&scene.meshes[mesh].mesh, turn, &scene.materials, &light));

        scene.materials.iter_mut().for_each(make_unlit);
        let (mut meshes, mut index) = (Vec::new(), MaterialIndex::default());
        for (&(source, _), mesh) in wanted.iter().zip(lit) {
            let mut mesh = mesh?;
            for submesh in mesh.submeshes_mut().iter_mut().filter(|submesh| submesh.material.is_none()) {
                let white = Material { name: "baked".into(), unlit: true, double_sided: true, ..Material::default() };
                submesh.material = Some(index.intern(&mut scene.materials, white));
            }
            meshes.push(SceneMesh { mesh: mesh.into(), ..scene.meshes[source].clone() });
        }
        scene.meshes = meshes;
        self.scene = scene;
        Ok(())
    }
}

/// `mesh`, as `turn` faces it to the light. A vertex is split where its corners are lit differently.
fn lit(mesh: &Mesh, turn: DMat3, materials: &[Material], light: impl Fn(DVec3) -> Vec3) -> Result<Mesh, MeshError> {
    let turn = cofactors(turn);
    let light = |normal: DVec3| (turn * normal).try_normalize().map(&light);
    let normals = mesh.attribute(&Semantic::Normal).and_then(Attribute::rows::<f32, 3>).unwrap_or_default();
    let at_vertex: Vec<_> = normals.iter().map(|normal| light(normal.to_vector())).collect();

    // The first corner to use a vertex keeps it, so a smooth mesh needs no look-ups.
    let mut sources: Vec<u32> = (0..mesh.positions().len() as u32).collect();
    let mut factors: Vec<Option<Vec3>> = vec![None; sources.len()];
    let (mut copies, mut indices) = (foldhash::HashMap::default(), Vec::with_capacity(mesh.indices().len()));
    for submesh in mesh.submeshes() {
        let is_lit = submesh.material.is_none_or(|material| !materials[material as usize].unlit);
        for triangle in submesh.triangles() {
            let mut at_face = None;
            let face = || {
                let [a, b, c] = mesh.corners(triangle).map(ToVector::to_vector);
                // Lines and points face nowhere, and are not shaded.
                light((b - a).cross(c - a)).unwrap_or(Vec3::ONE)
            };
            indices.extend(mesh.triangles()[triangle].map(|vertex| {
                let factor = match at_vertex.get(vertex as usize) {
                    _ if !is_lit => Vec3::ONE,
                    Some(&Some(factor)) => factor,
                    _ => *at_face.get_or_insert_with(face),
                };
                if *factors[vertex as usize].get_or_insert(factor) == factor {
                    return vertex;
                }
                *copies.entry((vertex, factor.to_array().map(f32::to_bits))).or_insert_with(|| {
                    factors.push(Some(factor));
                    push(&mut sources, vertex) as u32
                })
            }));
        }
    }
    Mesh::check_count(sources.len())?;

    let Mesh { positions, attributes, .. } = mesh.select_vertices(&sources, 0);
    let (triangle_data, submeshes, origins) =
        (mesh.triangle_data.clone(), mesh.submeshes.clone(), mesh.origins.clone());
    let mesh = Mesh { positions, indices, attributes, triangle_data, submeshes, origins };
    let own = mesh.attribute(&Semantic::Color).and_then(|own| Some((own.field.width, own.values::<f32>()?.to_vec())));
    let (width, mut colors) = own.unwrap_or_else(|| (3, vec![1.0; 3 * sources.len()]));
    for (color, factor) in colors.chunks_exact_mut(width).zip(factors) {
        (Vec3::from_slice(color) * factor.unwrap_or(Vec3::ONE)).write_to_slice(color);
    }
    mesh.with_attribute(Attribute::new(Semantic::Color, width, colors))
}

/// glTF forbids its other material extensions on an unlit material.
fn make_unlit(material: &mut Material) {
    if std::mem::replace(&mut material.unlit, true) {
        return;
    }
    let extensions = material.gltf.get("extensions").and_then(Value::as_object).cloned().unwrap_or_default();
    for (name, extension) in extensions.iter().filter(|(name, _)| name.starts_with("KHR_materials_")) {
        set_extension(&mut material.gltf, name, None);
        if let Some(base) = extension.get("diffuseTexture") {
            object_mut(&mut material.gltf, "pbrMetallicRoughness").insert("baseColorTexture".into(), base.clone());
        }
    }
}
