//! Morphing and skinning on the CPU. `shaders/pose.wgsl` does the same for positions that are on the GPU.

use glam::{Mat3, Mat4, Vec3};

use super::layout::{merge_by_joint, set_floats, vector_at};
use super::{Attribute, Mesh, MeshError, Semantic, VertexLayout, check_positions};

/// How a character stands. Morph targets apply first, then the joints, as in glTF.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Pose {
    /// For each joint, the matrix from bind pose to posed. Leave it empty for no skinning.
    pub joints: Vec<Mat4>,
    /// For each morph target, its weight. Missing ones are zero.
    pub morph_weights: Vec<f32>,
}

impl Pose {
    /// The offset and weight of each morph target in `layout` that is active and that `target_of` recognises.
    pub(crate) fn morphs(&self, layout: &VertexLayout, target_of: fn(u32) -> Semantic) -> Vec<(usize, f32)> {
        let active = std::iter::zip(0.., &self.morph_weights).filter(|&(_, &weight)| weight != 0.0);
        active.filter_map(|(target, &weight)| Some((layout.word_of(&target_of(target))?, weight))).collect()
    }

    /// The blended matrix of a vertex, or else the joint that is missing.
    pub(crate) fn skin(&self, layout: &VertexLayout, row: &[u32]) -> Result<Mat4, u32> {
        let influences = merge_by_joint(layout.influences_of(row).filter(|_| !self.joints.is_empty()));
        let total: f64 = influences.iter().map(|(_, weight)| weight).sum();
        let start = if influences.is_empty() { Mat4::IDENTITY } else { Mat4::ZERO };
        influences.into_iter().try_fold(start, |sum, (joint, weight)| {
            Ok(sum + *self.joints.get(joint as usize).ok_or(joint)? * (weight / total) as f32)
        })
    }
}

impl Mesh {
    /// The mesh with its positions, normals and tangents in `pose`. Its other attributes stay as they are.
    ///
    /// Copies of a vertex pose to the same bits whatever the order of their influences, so a closed mesh stays closed.
    pub fn posed(&self, pose: &Pose) -> Result<Self, MeshError> {
        let layout = self.layout();
        let morphs =
            [Semantic::MorphPosition, Semantic::MorphNormal, Semantic::MorphTangent].map(|of| pose.morphs(&layout, of));
        let [normal_at, tangent_at] = [Semantic::Normal, Semantic::Tangent].map(|semantic| layout.word_of(&semantic));
        let mut posed = Self {
            positions: Vec::with_capacity(self.positions.len()),
            indices: self.indices.clone(),
            attributes: self.attributes.iter().map(|column| Attribute::empty(column.field.clone())).collect(),
            triangle_data: self.triangle_data.clone(),
            submeshes: self.submeshes.clone(),
            origins: self.origins.clone(),
        };
        let mut row = Vec::new();
        for vertex in 0..self.positions.len() {
            row.clear();
            self.push_row(vertex, &mut row);
            let count = pose.joints.len();
            let skin = pose.skin(&layout, &row).map_err(|joint| MeshError::JointOutOfRange { vertex, joint, count })?;
            let mut apply = |at: Option<usize>, morphs: &[(usize, f32)], map: &dyn Fn(Vec3) -> Vec3| {
                let Some(at) = at else { return };
                let morphed =
                    morphs.iter().fold(vector_at(&row, at), |sum, &(at, weight)| sum + weight * vector_at(&row, at));
                set_floats(&mut row, at, &map(morphed).to_array());
            };
            let linear = Mat3::from_mat4(skin);
            apply(Some(0), &morphs[0], &|position| skin.transform_point3(position));
            apply(normal_at, &morphs[1], &|normal| (linear.inverse().transpose() * normal).normalize_or(normal));
            apply(tangent_at, &morphs[2], &|tangent| (linear * tangent).normalize_or(tangent));
            posed.extend_vertices([&row[..]].into_iter());
        }
        check_positions(&posed.positions)?;
        Ok(posed)
    }
}
