//! Gives a copy of a rim vertex a cap's own normal, tangent and UV.

use glam::{DMat3, DVec3, Mat3, Vec3};

use super::task::Task;
use crate::cap::{CapFace, INSIDE};
use crate::mesh::set_floats;
use crate::{Pose, Semantic, VertexLayout};

/// One side of one cap, in the mesh's own space.
pub(super) struct CapFrame<'a> {
    layout: &'a VertexLayout,
    pose: Option<&'a Pose>,
    normal: Vec3,
    tangent: Vec3,
    handedness: f32,
    /// A position's dot products with these are its UV.
    uv_axes: [DVec3; 2],
}

impl<'a> CapFrame<'a> {
    /// Whether anything could tell a cap's vertex from the rim's. If not, the two are one.
    pub fn is_needed(layout: &VertexLayout) -> bool {
        let own = [Semantic::Normal, Semantic::Tangent, Semantic::Uv(0), Semantic::Color];
        own.iter().any(|semantic| layout.word_of(semantic).is_some())
    }

    /// `None` if none is needed.
    pub fn new(task: &'a Task, layout: &'a VertexLayout, cap: &CapFace, part: usize, uv_scale: f64) -> Option<Self> {
        Self::is_needed(layout).then_some(())?;
        let is_inside_out = cap.area.dot(task.planes[cap.plane].normal.as_dvec3()) > 0.0;
        let plane = task.region.planes()[cap.plane];
        let plane = if (part == INSIDE) == is_inside_out { plane.flipped() } else { plane };
        let ((right, up), linear): (_, DMat3) = (plane.axes(), task.transform.linear());
        Some(Self {
            layout,
            pose: task.pose.as_ref(),
            normal: (linear.transpose() * -plane.normal()).normalize().as_vec3(),
            tangent: (linear.inverse() * right).normalize().as_vec3(),
            handedness: if task.transform.is_mirror() { -1.0 } else { 1.0 },
            uv_axes: [right, -up].map(|axis| linear.transpose() * axis * uv_scale),
        })
    }

    /// `position` is where the vertex was cut, which for a character is in its pose.
    pub fn apply(&self, position: Vec3, row: &mut [u32]) {
        // A character's directions are stored in bind pose, such that posing makes them the plane's.
        let (normal, tangent) = match self.pose.and_then(|pose| pose.skin(self.layout, row).ok()).map(Mat3::from_mat4) {
            Some(skin) => (
                (skin.transpose() * self.normal).normalize_or(self.normal),
                (skin.inverse() * self.tangent).normalize_or(self.tangent),
            ),
            None => (self.normal, self.tangent),
        };
        for &(ref field, at) in self.layout.fields_in_words() {
            match field.semantic {
                Semantic::Normal => set_floats(row, at, &normal.to_array()),
                Semantic::Tangent => set_floats(row, at, &tangent.extend(self.handedness).to_array()),
                Semantic::Uv(0) => set_floats(row, at, &self.uv_axes.map(|axis| axis.dot(position.as_dvec3()) as f32)),
                Semantic::MorphNormal(_) | Semantic::MorphTangent(_) => set_floats(row, at, &[0.0; 3]),
                _ => {}
            }
        }
    }
}
