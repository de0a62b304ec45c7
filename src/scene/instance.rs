//! What a scene draws, and where.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3};

use super::{Node, Scene, SceneError};
use crate::{Mesh, Pose, Semantic, ToVector, Transform, parallel};

/// One drawing of one mesh.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The node that draws it.
    pub node: usize,
    /// Which of the node's [`copies`](super::Node::copies) it is, if the node has any.
    pub copy: Option<usize>,
    /// An index into [`Scene::meshes`].
    pub mesh: usize,
    /// From the space of [`Scene::posed_mesh`] to the world. It may be a mirror, or singular.
    pub matrix: DMat4,
    /// How its mesh is skinned and morphed before that, if it is.
    pub pose: Option<Pose>,
}

/// An axis-aligned box in double precision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WorldBounds {
    /// The lower corner.
    pub min: DVec3,
    /// The upper corner.
    pub max: DVec3,
}

impl WorldBounds {
    /// The middle.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The length along each axis.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (min, max) = points.into_iter().fold(empty, |(min, max), point| (min.min(point), max.max(point)));
        min.cmple(max).all().then_some(Self { min, max })
    }

    fn of(mesh: &Mesh, matrix: &DMat4) -> Option<Self> {
        let place = |point: [f32; 3]| matrix.transform_point3(point.to_vector());
        let keeps_axes = (0..3).all(|row| matrix.row(row).truncate().cmpne(DVec3::ZERO).bitmask().count_ones() <= 1);
        if keeps_axes && !mesh.is_empty() {
            let bounds = mesh.bounds();
            return Self::around([bounds.min.into(), bounds.max.into()].map(place));
        }
        Self::around(mesh.indices().iter().map(|&vertex| place(mesh.positions()[vertex as usize])))
    }
}

impl Scene {
    /// Everything that is drawn, in the order of the nodes.
    pub fn instances(&self) -> Result<Vec<Instance>, SceneError> {
        let mut instances = self.all_instances()?;
        instances.retain(|instance| !self.nodes[instance.node].hidden);
        Ok(instances)
    }

    /// Those of hidden nodes too.
    pub(crate) fn all_instances(&self) -> Result<Vec<Instance>, SceneError> {
        let world = self.world_matrices()?;
        let mut instances = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh else { continue };
            let (matrix, pose) = self.stance(index, &self.meshes[mesh].mesh, &world);
            let instance = Instance { node: index, copy: None, mesh, matrix, pose };
            for (copy, place) in node.copies.iter().enumerate() {
                let matrix = instance.matrix * place.matrix();
                instances.push(Instance { copy: Some(copy), matrix, ..instance.clone() });
            }
            instances.extend(node.copies.is_empty().then_some(instance));
        }
        match instances.iter().find(|instance| !instance.matrix.is_finite()) {
            Some(instance) => Err(SceneError::NonFinite { node: instance.node }),
            None => Ok(instances),
        }
    }

    /// The mesh of one of this scene's instances, in its default pose. It is borrowed unless skinned or morphed.
    pub fn posed_mesh(&self, instance: &Instance) -> Result<Cow<'_, Mesh>, SceneError> {
        let mesh = &self.meshes[instance.mesh].mesh;
        Ok(instance.pose.as_ref().map_or(Ok(Cow::Borrowed(&**mesh)), |pose| mesh.posed(pose).map(Cow::Owned))?)
    }

    /// Everything that is drawn, each with its [`Self::posed_mesh`]. That is the scene's own `Arc` unless it is
    /// posed, and the copies of a node always share one.
    pub fn posed_instances(&self) -> Result<Vec<(Instance, Arc<Mesh>)>, SceneError> {
        let mut posed: Vec<(Instance, Arc<Mesh>)> = Vec::new();
        for instance in self.instances()? {
            let mesh = &self.meshes[instance.mesh].mesh;
            let mesh = match (posed.last(), &instance.pose) {
                (Some((other_copy, mesh)), _) if other_copy.node == instance.node => Arc::clone(mesh),
                (_, Some(pose)) => Arc::new(mesh.posed(pose)?),
                (_, None) => Arc::clone(mesh),
            };
            posed.push((instance, mesh));
        }
        Ok(posed)
    }

    /// The matrix and the pose of what a node draws.
    fn stance(&self, node: usize, mesh: &Mesh, world: &[DMat4]) -> (DMat4, Option<Pose>) {
        let Node { skin, morph_weights, .. } = &self.nodes[node];
        let Some(skin) = skin.filter(|_| mesh.attribute(&Semantic::Joints(0)).is_some()).map(|skin| &self.skins[skin])
        else {
            let is_morphed = morph_weights.iter().any(|&weight| weight != 0.0);
            return (
                world[node],
                is_morphed.then(|| Pose { joints: Vec::new(), morph_weights: morph_weights.clone() }),
            );
        };
        let bind = |joint| skin.inverse_binds.get(joint).map_or(DMat4::IDENTITY, glam::Mat4::as_dmat4);
        let joints: Vec<_> = skin.joints.iter().enumerate().map(|(joint, &node)| world[node] * bind(joint)).collect();
        // The joints alone place a skinned mesh. Measured from the first, they fit in `f32` however far out it stands.
        let frame = joints.iter().find_map(|joint| Transform::new(*joint).ok()).unwrap_or_default();
        let back = frame.inverse().matrix();
        let joints = joints.iter().map(|joint| (back * *joint).as_mat4()).collect();
        (frame.matrix(), Some(Pose { joints, morph_weights: morph_weights.clone() }))
    }

    /// The tightest box around all that is drawn, or `None` if nothing is.
    pub fn bounds(&self) -> Result<Option<WorldBounds>, SceneError> {
        let boxes = parallel::map(self.instances()?, |instance| {
            self.posed_mesh(&instance).map(|mesh| WorldBounds::of(&mesh, &instance.matrix))
        });
        let boxes = boxes.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(WorldBounds::around(boxes.into_iter().flatten().flat_map(|bounds| [bounds.min, bounds.max])))
    }
}

/// What `matrix` does to area vectors, such that a mirrored solid keeps its outside. It turns normals as the inverse
/// transpose does, and exists for a singular matrix too.
pub(crate) fn cofactors(matrix: DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum()
}
