//! The tree of nodes, and where it puts each.

use glam::{DMat4, Mat4, Quat, Vec3};

use super::{Properties, Scene, SceneError};
use crate::Attribute;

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
    /// GPU instancing: if there are any, the mesh is drawn once for each instead of once.
    pub copies: Vec<NodeCopy>,
    /// Columns with one row for each of the copies.
    pub copy_data: Vec<Attribute>,
    /// The joints that place its mesh, instead of the node itself.
    pub skin: Option<usize>,
    /// The weight of each morph target in the default pose.
    pub morph_weights: Vec<f32>,
    /// Whether it is not shown, as in a glTF file's other scenes. It is cut all the same.
    pub hidden: bool,
    /// The rest of it, if it came from glTF; `extras` are here.
    pub gltf: Properties,
}

/// Where one of a node's copies is, in the node's own space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NodeCopy {
    /// Applied last.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

impl NodeCopy {
    /// From the mesh's space to the node's.
    pub fn matrix(&self) -> DMat4 {
        let rotation = self.rotation.as_dquat().normalize();
        DMat4::from_scale_rotation_translation(self.scale.as_dvec3(), rotation, self.translation.as_dvec3())
    }
}

/// A skeleton.
#[derive(Debug, Clone, Default)]
pub struct Skin {
    /// The node of each joint that [`Semantic::Joints`](crate::Semantic::Joints) counts.
    pub joints: Vec<usize>,
    /// For each joint, from the mesh's space to the joint's. A missing one is the identity.
    pub inverse_binds: Vec<Mat4>,
    /// The rest of it, if it came from glTF.
    pub gltf: Properties,
}

impl Scene {
    /// For each node, the matrix from its own space to the world.
    ///
    /// Fails if the nodes form a cycle, or any item refers to one that is not there.
    pub fn world_matrices(&self) -> Result<Vec<DMat4>, SceneError> {
        self.inherit(DMat4::IDENTITY, |parent, node| parent * self.nodes[node].matrix)
    }

    /// A value for each node, made from its parent's. It does not recurse, so any depth is safe.
    pub(crate) fn inherit<T: Copy>(&self, above: T, step: impl Fn(T, usize) -> T) -> Result<Vec<T>, SceneError> {
        self.check_references()?;
        let mut values = vec![None; self.nodes.len()];
        let mut path = Vec::new();
        for start in 0..self.nodes.len() {
            let mut next = Some(start);
            while let Some(node) = next.filter(|&node| values[node].is_none()) {
                if path.len() == self.nodes.len() {
                    return Err(SceneError::Cycle { node });
                }
                path.push(node);
                next = self.nodes[node].parent;
            }
            let mut value = next.and_then(|known| values[known]).unwrap_or(above);
            while let Some(node) = path.pop() {
                value = step(value, node);
                values[node] = Some(value);
            }
        }
        Ok(values.into_iter().flatten().collect())
    }
}
