//! Gives each cavity to the smallest solid around it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::corners;
use crate::mesh::{ClusterTree, morton_order};
use crate::{Bounds, Mesh, parallel};

/// Merges each shell that is a cavity into its solid. A cavity is a shell within one that is wound the other way,
/// and that is not itself a cavity.
pub(super) fn with_cavities(mesh: &Mesh, mut shells: Vec<Vec<u32>>, bodies: &[u32]) -> Vec<Vec<u32>> {
    if shells.len() < 2 {
        return shells;
    }
    let volumes = parallel::map(&shells, |shell| {
        let apex = corners(mesh, shell[0])[0];
        let tetrahedron = |[a, b, c]: [DVec3; 3]| (a - apex).dot((b - a).cross(c - a));
        shell.iter().map(|&triangle| tetrahedron(corners(mesh, triangle))).sum::<f64>()
    });
    if volumes.iter().all(|&volume| volume >= 0.0) {
        return shells;
    }
    let mut order: Vec<usize> = (0..shells.len()).filter(|&shell| volumes[shell] != 0.0).collect();
    order.sort_by(|&a, &b| volumes[b].abs().total_cmp(&volumes[a].abs()));
    let ranked = parallel::map(&order, |&shell| Shell::new(mesh, &shells[shell], volumes[shell], bodies));

    let mut is_cavity = vec![false; order.len()];
    for (rank, around) in smallest_around(mesh, &ranked).into_iter().enumerate() {
        let Some(solid) = around.filter(|&around| !is_cavity[around]) else { continue };
        is_cavity[rank] = true;
        let triangles = std::mem::take(&mut shells[order[rank]]);
        shells[order[solid]].extend(triangles);
    }
    shells.retain(|shell| !shell.is_empty());
    shells.iter_mut().for_each(|shell| shell.sort());
    shells
}

struct Shell<'a> {
    triangles: &'a [u32],
    tree: ClusterTree,
    is_inside_out: bool,
    body: u32,
}

impl<'a> Shell<'a> {
    fn new(mesh: &Mesh, triangles: &'a [u32], volume: f64, bodies: &[u32]) -> Self {
        let tree = ClusterTree::new(0..triangles.len(), 16, |leaf| {
            Bounds::around(triangles[leaf].iter().flat_map(|&triangle| mesh.corners(triangle as usize)))
        });
        Self { triangles, tree, is_inside_out: volume < 0.0, body: bodies[mesh.submesh_of(triangles[0] as usize)] }
    }
}

/// For each of the `shells`, which are the largest first, the last one before it that is around it and is wound the
/// other way.
fn smallest_around(mesh: &Mesh, shells: &[Shell]) -> Vec<Option<usize>> {
    let bounds_of = |shell: usize| shells[shell].tree.bounds();
    let all = (0..shells.len()).map(bounds_of).fold(Bounds::EMPTY, Bounds::union);
    let nearby = morton_order(0..shells.len(), all, |shell| bounds_of(shell).center());
    let tree = ClusterTree::new(0..nearby.len(), 1, |leaf| bounds_of(nearby[leaf.start] as usize));
    parallel::map(shells.iter().enumerate(), |(rank, shell)| {
        let mut candidates = Vec::new();
        tree.walk((), &mut |cluster, ()| {
            (cluster.bounds.union(bounds_of(rank)) == *cluster.bounds).then_some(())?;
            candidates.extend(cluster.is_leaf.then(|| nearby[cluster.items.start] as usize));
            Some(())
        });
        candidates.sort_unstable();
        let probe = corners(mesh, shell.triangles[shell.triangles.len() / 2]).into_iter().sum::<DVec3>() / 3.0;
        candidates.into_iter().rev().filter(|&other| other < rank).find(|&other| {
            let Shell { triangles, tree, is_inside_out, body } = &shells[other];
            (*is_inside_out != shell.is_inside_out && *body == shell.body)
                && contains(tree, |nth| corners(mesh, triangles[nth]), probe)
        })
    })
}

/// Whether the surface winds around `point`, counted along a ray up the Z axis.
fn contains(tree: &ClusterTree, corners: impl Fn(usize) -> [DVec3; 3], point: DVec3) -> bool {
    // An edge's ends are taken in one order, so the two triangles on it never both claim a ray through it.
    let is_left = |a: DVec2, b: DVec2| {
        let (low, high, is_swapped) = if a.to_array() < b.to_array() { (a, b, false) } else { (b, a, true) };
        ((high - low).perp_dot(point.xy() - low) >= 0.0) != is_swapped
    };
    let mut winding = 0;
    tree.walk((), &mut |cluster, ()| {
        let (min, max) = (cluster.bounds.min.as_dvec3(), cluster.bounds.max.as_dvec3());
        (min.xy().cmple(point.xy()).all() && max.cmpge(point).all()).then_some(())?;
        for [a, b, c] in cluster.items.filter(|_| cluster.is_leaf).map(&corners) {
            let (faces_up, normal) = (is_left(a.xy(), b.xy()), (b - a).cross(c - a));
            let is_over = is_left(b.xy(), c.xy()) == faces_up && is_left(c.xy(), a.xy()) == faces_up;
            if is_over && normal.dot(a - point) * normal.z > 0.0 {
                winding += if faces_up { 1 } else { -1 };
            }
        }
        Some(())
    });
    winding != 0
}
