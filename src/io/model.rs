//! What the readers of OBJ, STL and PLY make: one mesh, drawn once.

use glam::DMat4;

use super::residual::Positions;
use super::seams::Seams;
use super::{Cause, Source};
use crate::scene::Scene;
use crate::{Attribute, Mesh, Submesh, Topology};

/// The arrays of a mesh, not yet checked.
#[derive(Default)]
pub(super) struct Model {
    pub positions: Positions,
    pub attributes: Vec<Attribute>,
    pub indices: Vec<u32>,
    pub triangle_data: Vec<Attribute>,
    pub submeshes: Vec<Submesh>,
    pub object_names: Vec<String>,
}

impl Model {
    /// Makes a submesh of the triangles since the last one.
    pub fn end_submesh(&mut self, topology: Topology) -> &mut Submesh {
        let start = self.submeshes.last().map_or(0, |last| last.triangles.end);
        self.submeshes.push_mut(Submesh { topology, ..Submesh::new("", start..(self.indices.len() / 3) as u32) })
    }

    /// Adds the vertices that `seams` made, as copies of those that they were split from.
    pub fn add_seams(&mut self, seams: &Seams) {
        seams.extend(&mut self.positions.points, 1);
        for Attribute { field, words } in self.attributes.iter_mut().chain(&mut self.positions.residual) {
            seams.extend(words, field.width);
        }
    }

    /// Makes each vertex a point.
    pub fn add_cloud(&mut self) {
        self.indices.extend((0..self.positions.points.len() as u32).flat_map(|vertex| [vertex; 3]));
        self.end_submesh(Topology::Points);
    }

    pub fn into_scene(self, source: &mut Source) -> Result<Scene, Cause> {
        let Positions { points, origin, residual } = self.positions;
        let mut mesh = Mesh::new(points, self.indices)?.with_submeshes(self.submeshes)?;
        for attribute in self.attributes.into_iter().chain(residual) {
            mesh = mesh.with_attribute(attribute)?;
        }
        for data in self.triangle_data {
            mesh = mesh.with_triangle_data(data)?;
        }
        let mut is_used = vec![false; mesh.positions().len()];
        mesh.indices().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        if let unused @ 1.. = is_used.iter().filter(|&&is_used| !is_used).count() {
            source.notice(format!("vertices that are part of nothing were left out: {unused}"));
        }
        let mut scene = Scene::from_mesh(source.stem(), mesh);
        scene.nodes[0].matrix = DMat4::from_translation(origin);
        scene.meshes[0].object_names = self.object_names;
        Ok(scene)
    }
}
