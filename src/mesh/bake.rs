//! Applies a transform to the vertices themselves.

use glam::{DMat3, DVec3};

use super::{Mesh, MeshError, Semantic, Topology, check_positions};
use crate::{ToVector, Transform};

impl Mesh {
    /// Bakes `transform` into the vertices. Normals use its inverse transpose and tangents the matrix itself, and
    /// a mirror flips winding and handedness, so that a solid keeps its outside.
    ///
    /// Fails if a position leaves the range of `f32`.
    pub fn transformed(mut self, transform: &Transform) -> Result<Self, MeshError> {
        if *transform == Transform::IDENTITY {
            return Ok(self);
        }
        for position in &mut self.positions {
            *position = transform.point(*position).as_vec3().into();
        }
        check_positions(&self.positions)?;

        let linear = transform.linear();
        let for_normals = linear.inverse().transpose();
        // A morph's change to a direction must shrink by as much as the direction does when it is normalised.
        let normal_scales = self.normalising_scales(&Semantic::Normal, for_normals);
        let tangent_scales = self.normalising_scales(&Semantic::Tangent, linear);
        for attribute in &mut self.attributes {
            let (matrix, scales) = match attribute.field.semantic {
                Semantic::Normal | Semantic::MorphNormal(_) => (for_normals, &normal_scales[..]),
                Semantic::Tangent | Semantic::MorphTangent(_) => (linear, &tangent_scales[..]),
                Semantic::MorphPosition(_) => (linear, &[][..]),
                _ => continue,
            };
            let rows = bytemuck::cast_slice_mut::<_, f32>(&mut attribute.words).chunks_exact_mut(attribute.field.width);
            for (vertex, row) in rows.enumerate() {
                (matrix * direction(row) * *scales.get(vertex).unwrap_or(&1.0)).as_vec3().write_to_slice(row);
                if let (Some(handedness), true) = (row.get_mut(3), transform.is_mirror()) {
                    *handedness = -*handedness;
                }
            }
        }

        if transform.is_mirror() {
            for submesh in self.submeshes.iter().filter(|submesh| submesh.topology == Topology::Triangles) {
                for triangle in &mut self.indices.as_chunks_mut::<3>().0[submesh.triangles()] {
                    triangle.swap(1, 2);
                }
            }
        }
        Ok(self)
    }

    /// For each vertex, what makes this direction a unit one again after `matrix`.
    fn normalising_scales(&self, semantic: &Semantic, matrix: DMat3) -> Vec<f64> {
        let Some(attribute) = self.attribute(semantic) else { return Vec::new() };
        let rows = bytemuck::cast_slice(&attribute.words).chunks_exact(attribute.field.width);
        rows.map(|row| (matrix * direction(row)).length_recip()).map(|s| if s.is_finite() { s } else { 1.0 }).collect()
    }
}

fn direction(row: &[f32]) -> DVec3 {
    [row[0], row[1], row[2]].to_vector()
}
