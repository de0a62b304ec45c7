//! Bakes a scene into one mesh.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::join::{join, object_count};
use super::{Scene, SceneError, SceneMesh};
use crate::{Mesh, MeshError, Semantic, ToVector, Transform, parallel};

impl Scene {
    /// All that is drawn as one mesh, in its default pose, with positions measured from `origin` in world space.
    ///
    /// Each object of each instance is an object of the result, named for itself, its node or its mesh. Materials
    /// keep their numbers. Joints and morph targets are left out. Where only some meshes have an attribute, the
    /// others get white, smooth normals or zeros.
    pub fn flatten(&self, origin: impl ToVector) -> Result<SceneMesh, SceneError> {
        let shift = DMat4::from_translation(-origin.to_vector());
        let instances = self.instances()?;
        let count = instances.iter().map(|instance| self.meshes[instance.mesh].mesh.triangles().len()).sum();
        if count > Mesh::MAX_COUNT {
            return Err(MeshError::TooLarge { count }.into());
        }

        let mut object_names = Vec::new();
        for instance in &instances {
            let (node, mesh) = (&self.nodes[instance.node], &self.meshes[instance.mesh]);
            let name = if node.name.is_empty() { &mesh.name } else { &node.name };
            let objects = 0..object_count(&mesh.mesh);
            object_names.extend(objects.map(|object| mesh.object_name(object).unwrap_or(name).to_owned()));
        }
        let parts = parallel::map(&instances, |instance| -> Result<_, SceneError> {
            Ok(baked(frozen(self.posed_mesh(instance)?), shift * instance.matrix)?)
        });
        let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (name, mesh) = match (&instances[..], &parts[..]) {
            ([only], [Cow::Borrowed(_)]) => {
                (self.meshes[only.mesh].name.clone(), Arc::clone(&self.meshes[only.mesh].mesh))
            }
            _ => (String::new(), Arc::new(join(parts)?)),
        };
        Ok(SceneMesh { name, mesh, object_names, ..SceneMesh::default() })
    }
}

/// `mesh` without its joints and morph targets.
pub(super) fn frozen(mut mesh: Cow<'_, Mesh>) -> Cow<'_, Mesh> {
    use Semantic::{Joints, MorphNormal, MorphPosition, MorphTangent, Weights};
    let animates = |column: &crate::Attribute| {
        matches!(column.field.semantic, Joints(_) | Weights(_) | MorphPosition(_) | MorphNormal(_) | MorphTangent(_))
    };
    if mesh.attributes.iter().any(animates) {
        mesh.to_mut().attributes.retain(|column| !animates(column));
    }
    mesh
}

/// Like [`Mesh::transformed`], but a singular matrix is allowed: it moves the positions alone.
pub(super) fn baked(mesh: Cow<'_, Mesh>, matrix: DMat4) -> Result<Cow<'_, Mesh>, MeshError> {
    if matrix == DMat4::IDENTITY {
        return Ok(mesh);
    }
    let mut mesh = mesh.into_owned();
    if let Ok(transform) = Transform::new(matrix) {
        return mesh.transformed(&transform).map(Cow::Owned);
    }
    for (vertex, position) in mesh.positions.iter_mut().enumerate() {
        let moved: DVec3 = matrix.transform_point3(position.to_vector());
        *position = moved.as_vec3().into();
        if !position.iter().copied().all(crate::mesh::is_usable) {
            return Err(MeshError::NonFinite { vertex });
        }
    }
    Ok(Cow::Owned(mesh))
}
