//! Finds the few triangles, or instances, that are near a ray.

use std::sync::Arc;

use super::sight::{Crossing, Sight};
use crate::mesh::{ClusterTree, morton_order, tighten};
use crate::{Bounds, Mesh};

/// A tree of bounds over numbered items, which stay where they are.
#[derive(Debug, Default)]
pub(super) struct Clusters {
    order: Vec<u32>,
    tree: ClusterTree,
}

impl Clusters {
    const LEAF_SIZE: usize = 4;

    /// `all` holds every one of the `count` items.
    pub fn new(count: usize, all: Bounds, bounds_of: impl Fn(usize) -> Bounds + Sync) -> Self {
        let mut order = morton_order(0..count, all, |item| bounds_of(item).center());
        // One pass tightens 64 leaves at a time. A coarse one first does the levels above, which saves a ray a third
        // of its boxes.
        for leaf_size in [64 * Self::LEAF_SIZE, Self::LEAF_SIZE] {
            tighten(&mut order, leaf_size, |item| bounds_of(item).center());
        }
        let tree = ClusterTree::new(0..count, Self::LEAF_SIZE, |leaf| {
            order[leaf].iter().map(|&item| bounds_of(item as usize)).fold(Bounds::EMPTY, Bounds::union)
        });
        Self { order, tree }
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    /// Visits the items of each leaf whose bounds, and whose ancestors' bounds, are `wanted`.
    pub fn search(&self, wanted: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(usize)) {
        self.tree.walk((), &mut |cluster, ()| {
            let is_wanted = wanted(cluster.bounds);
            if is_wanted && cluster.is_leaf {
                self.order[cluster.items].iter().for_each(|&item| visit(item as usize));
            }
            is_wanted.then_some(())
        });
    }
}

/// A mesh, and the clusters of its triangles.
#[derive(Debug)]
pub(super) struct Surface {
    pub mesh: Arc<Mesh>,
    pub clusters: Clusters,
}

impl Surface {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        let bounds_of = |triangle| Bounds::around(mesh.corners(triangle));
        Self { clusters: Clusters::new(mesh.triangles().len(), mesh.bounds(), bounds_of), mesh }
    }

    /// Visits each triangle that the ray crosses, in no particular order.
    pub fn cross(&self, sight: &Sight, mut visit: impl FnMut(usize, Crossing)) {
        let test = |triangle| {
            if let Some(crossing) = sight.cross(self.mesh.corners(triangle)) {
                visit(triangle, crossing);
            }
        };
        self.clusters.search(|bounds| sight.may_meet(bounds), test);
    }

    pub fn submesh_of(&self, triangle: usize) -> usize {
        self.mesh.submeshes().partition_point(|submesh| submesh.triangles().end <= triangle)
    }
}
