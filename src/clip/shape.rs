//! What a cut needs to know of a mesh besides its vertices and indices.

use foldhash::HashMap;

use super::clusters::Clusters;
use crate::cap::Shell;
use crate::mesh::ClusterTree;
use crate::{Bounds, Mesh, Submesh};

/// Triangles in a cluster, and in the group that one thread takes: one for each bit of a mask.
pub(super) const GROUP: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Shape {
    pub submeshes: Vec<Submesh>,
    /// One for each submesh.
    pub shells: Vec<Shell>,
    /// One for each of the uploaded submeshes; none at all if the positions are known only to the GPU.
    pub clusters: Vec<Clusters>,
    /// Holds every triangle, but may be loose.
    pub bounds: Option<Bounds>,
}

impl Shape {
    /// `triangles` are the mesh's own, in any order within each submesh.
    pub fn new(mesh: &Mesh, triangles: &[[u32; 3]]) -> Self {
        let tree =
            |submesh: &Submesh| ClusterTree::new(submesh.triangles(), GROUP, |leaf| mesh.bounds_of(&triangles[leaf]));
        let trees: Vec<ClusterTree> = mesh.submeshes().iter().map(tree).collect();
        let mut shape = Self::unbounded(mesh.submeshes().to_vec());

        let mut objects = vec![Bounds::EMPTY; shape.object_count()];
        for (shell, tree) in shape.shells.iter().zip(&trees) {
            objects[shell.object as usize] = objects[shell.object as usize].union(tree.bounds());
        }
        for (shell, body) in shape.shells.iter_mut().zip(mesh.bodies()) {
            *shell = Shell { body, diagonal: Some(objects[shell.object as usize].diagonal()), ..*shell };
        }
        let bounds = objects.into_iter().fold(Bounds::EMPTY, Bounds::union);
        let clusters =
            trees.into_iter().zip(mesh.submeshes()).map(|(tree, submesh)| Clusters::new(tree, submesh.triangles()));
        Self { clusters: clusters.collect(), bounds: Some(bounds), ..shape }
    }

    /// For a mesh of which nothing is known but its submeshes.
    pub fn unbounded(submeshes: Vec<Submesh>) -> Self {
        let mut numbers: HashMap<u32, u32> = HashMap::default();
        let shell = |submesh: &Submesh| {
            let next = numbers.len() as u32;
            let object = *numbers.entry(submesh.object).or_insert(next);
            Shell { object, body: 0, diagonal: None, topology: submesh.topology, capped: submesh.capped }
        };
        Self { shells: submeshes.iter().map(shell).collect(), submeshes, clusters: Vec::new(), bounds: None }
    }

    pub fn object_count(&self) -> usize {
        self.shells.iter().map(|shell| shell.object as usize + 1).max().unwrap_or(0)
    }

    pub fn triangle_count(&self) -> usize {
        self.submeshes.last().map_or(0, |submesh| submesh.triangles().end)
    }
}
