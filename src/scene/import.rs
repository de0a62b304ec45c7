//! Copies what one scene draws into another.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DMat4;
use serde_json::Value;

use super::document::{array, array_mut, for_each_source, for_each_texture, index, intern, only};
use super::flatten::frozen;
use super::material::MaterialIndex;
use super::{Instance, Material, Node, Properties, Scene, SceneError, SceneMesh, push};
use crate::Mesh;

impl Scene {
    /// Adds a node under `parent` for each instance of `other`, frozen in its default pose, with the meshes,
    /// materials and images that they use. A material or image that is already here is shared.
    pub(super) fn import(&mut self, other: &Scene, parent: Option<usize>) -> Result<(), SceneError> {
        let mut meshes = vec![None; other.meshes.len()];
        let (mut materials, mut index) = (vec![None; other.materials.len()], MaterialIndex::default());
        for instance in other.instances()? {
            let posed = other.posed_mesh(&instance)?;
            let is_rigid = matches!(posed, Cow::Borrowed(_));
            let mesh = meshes[instance.mesh].filter(|_| is_rigid).unwrap_or_else(|| {
                let mut geometry = frozen(posed);
                for submesh in 0..geometry.submeshes().len() {
                    let old = &geometry.submeshes()[submesh];
                    let new = old.material.filter(|_| !old.triangles().is_empty()).map(|material| {
                        *materials[material as usize].get_or_insert_with(|| {
                            let material = self.import_textures(other, material);
                            index.intern(&mut self.materials, material)
                        })
                    });
                    if new != old.material {
                        geometry.to_mut().submeshes_mut()[submesh].material = new;
                    }
                }
                push(&mut self.meshes, other.meshes[instance.mesh].detached(geometry))
            });
            meshes[instance.mesh] = meshes[instance.mesh].or(is_rigid.then_some(mesh));
            self.nodes.push(Node { parent, ..other.detached_node(&instance, DMat4::IDENTITY, mesh) });
        }
        Ok(())
    }

    /// A root that draws `mesh` as `instance` is drawn, moved by `matrix`, and that refers to nothing else here.
    pub(super) fn detached_node(&self, instance: &Instance, matrix: DMat4, mesh: usize) -> Node {
        let node = &self.nodes[instance.node];
        let (name, gltf) = (node.name.clone(), only(&node.gltf, &["extras"]));
        Node { name, matrix: matrix * instance.matrix, mesh: Some(mesh), gltf, ..Node::default() }
    }

    /// Brings in the images and textures of one of the materials of `other`, and returns it as it must be here.
    pub(super) fn import_textures(&mut self, other: &Scene, material: u32) -> Material {
        let mut material = other.materials[material as usize].clone();
        let images = material.texture.iter_mut().map(|texture| &mut texture.image);
        for image in images.chain(material.mtl.iter_mut().filter_map(|map| map.1.as_mut())) {
            *image = self.import_image(other, *image);
        }
        for_each_texture(&mut material.gltf, &mut |info| {
            let item = |key, at: &Value| array(&other.gltf.json, key).get(index(at)?).cloned();
            let Some(mut texture) = item("textures", &info["index"]) else { return };
            if let Some(sampler) = item("samplers", &texture["sampler"]) {
                texture["sampler"] = intern(array_mut(&mut self.gltf.json, "samplers"), sampler).into();
            }
            for_each_source(&mut texture, |image| {
                (image < other.images.len()).then(|| self.import_image(other, image))
            });
            info["index"] = intern(array_mut(&mut self.gltf.json, "textures"), texture).into();
        });
        material
    }

    fn import_image(&mut self, other: &Scene, index: usize) -> usize {
        let image = &other.images[index];
        let is_same =
            |known: &super::Image| known.bytes == image.bytes && (known.name == image.name || !image.bytes.is_empty());
        let here = self.images.iter().position(is_same).unwrap_or_else(|| push(&mut self.images, image.clone()));
        if let Some(described) = array(&other.gltf.json, "images").get(index).and_then(Value::as_object) {
            self.describe_image(here, described.clone());
        }
        here
    }

    /// Gives an image its glTF JSON unless it has some. Such an image is written whether or not a material uses it.
    pub(super) fn describe_image(&mut self, image: usize, json: Properties) {
        let images = array_mut(&mut self.gltf.json, "images");
        images.resize(images.len().max(image + 1), Value::Null);
        if images[image].is_null() {
            images[image] = json.into();
        }
    }
}

impl SceneMesh {
    /// The same mesh with this geometry, which is either its own or new, less all that refers to its file.
    pub(super) fn detached(&self, geometry: Cow<'_, Mesh>) -> Self {
        let mut gltf = only(&self.gltf, &["extras"]);
        let primitives = array(&self.gltf, "primitives").iter().filter_map(Value::as_object);
        gltf.insert("primitives".into(), primitives.map(|it| only(it, &["attributes", "indices", "extras"])).collect());
        let mesh = match geometry {
            Cow::Borrowed(_) => Arc::clone(&self.mesh),
            Cow::Owned(geometry) => geometry.into(),
        };
        Self { name: self.name.clone(), mesh, object_names: self.object_names.clone(), gltf }
    }
}
