//! Finds the few triangles, or instances, that are near a ray.

use std::sync::Arc;

use glam::Vec3;

use super::sight::{Crossing, Sight};
use crate::mesh::{ClusterTree, morton_order, tighten};
use crate::{Bounds, Mesh};

const LEAF_SIZE: usize = 4;

/// A tree of bounds over numbered items, which stay where they are.
#[derive(Debug, Default)]
pub(super) struct Clusters {
    order: Vec<u32>,
    tree: ClusterTree,
}

/// Whether items are sorted first, which pays only over many rays.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Effort {
    #[default]
    Sorted,
    Unsorted,
}

impl Clusters {
    pub fn new(count: usize, effort: Effort, bounds_of: impl Fn(usize) -> Bounds + Sync) -> Self {
        let (order, leaf_size) = match effort {
            Effort::Sorted => (sorted(count, &bounds_of), LEAF_SIZE),
            Effort::Unsorted => ((0..count as u32).collect(), 8 * LEAF_SIZE),
        };
        let tree = ClusterTree::new(0..count, leaf_size, |leaf| {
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

/// The numbers of `count` items, in an order that makes each leaf compact.
fn sorted(count: usize, bounds_of: impl Fn(usize) -> Bounds) -> Vec<u32> {
    let centers: Vec<Vec3> = (0..count).map(|item| bounds_of(item).center()).collect();
    let mut order = morton_order(0..count, Bounds::around(centers.iter().copied()), |item| centers[item]);
    // One pass tightens 64 leaves at a time. A coarse one first does the levels above, which saves a ray a third
    // of its boxes.
    for leaf_size in [64 * LEAF_SIZE, LEAF_SIZE] {
        tighten(&mut order, leaf_size, |item| centers[item]);
    }
    order
}

/// A mesh, and the clusters of its triangles.
#[derive(Debug)]
pub(super) struct Surface {
    pub mesh: Arc<Mesh>,
    pub clusters: Clusters,
}

impl Surface {
    pub fn new(mesh: Arc<Mesh>, effort: Effort) -> Self {
        let bounds_of = |triangle: usize| mesh.bounds_of(&mesh.triangles()[triangle..=triangle]);
        Self { clusters: Clusters::new(mesh.triangles().len(), effort, bounds_of), mesh }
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
}
