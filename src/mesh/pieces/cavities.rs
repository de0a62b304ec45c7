//! Gives each cavity to the smallest solid around it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::mesh::ClusterTree;
use crate::{Mesh, ToVector};

/// Merges each shell that is a cavity into its solid. A cavity is a shell within one that is wound the other way,
/// and that is not itself a cavity.
pub(super) fn with_cavities(mesh: &Mesh, mut shells: Vec<Vec<u32>>, bodies: &[u32]) -> Vec<Vec<u32>> {
    let corners = |triangle: &u32| mesh.corners(*triangle as usize).map(ToVector::to_vector);
    let volume_of = |shell: &Vec<u32>| {
        let apex = corners(&shell[0])[0];
        shell.iter().map(corners).map(|[a, b, c]| (a - apex).dot((b - a).cross(c - a))).sum::<f64>()
    };
    let volumes: Vec<f64> = shells.iter().map(volume_of).collect();
    let body_of = |shell: &[u32]| bodies[mesh.submeshes().partition_point(|submesh| submesh.triangles.end <= shell[0])];
    let tree_of = |shell: &Vec<u32>| {
        ClusterTree::new(0..shell.len(), 16, |leaf| {
            crate::Bounds::around(shell[leaf].iter().flat_map(|&t| mesh.corners(t as usize)))
        })
    };
    let trees: Vec<ClusterTree> = shells.iter().map(tree_of).collect();

    let mut order: Vec<usize> = (0..shells.len()).filter(|&shell| volumes[shell] != 0.0).collect();
    order.sort_by(|&a, &b| volumes[b].abs().total_cmp(&volumes[a].abs()));
    // The shells so far that are wound each way, largest first.
    let mut seen = [Vec::new(), Vec::new()];
    let mut solid_of: Vec<Option<usize>> = vec![None; shells.len()];
    for shell in order {
        let (sense, bounds) = (usize::from(volumes[shell] < 0.0), trees[shell].bounds());
        let probe = corners(&shells[shell][shells[shell].len() / 2]).into_iter().sum::<DVec3>() / 3.0;
        let is_around = |&other: &usize| {
            trees[other].bounds().union(bounds) == trees[other].bounds()
                && body_of(&shells[other]) == body_of(&shells[shell])
                && contains(&trees[other], |nth| corners(&shells[other][nth]), probe)
        };
        solid_of[shell] =
            seen[1 - sense].iter().rev().copied().find(is_around).filter(|&other| solid_of[other].is_none());
        seen[sense].push(shell);
    }

    for (cavity, solid) in solid_of.into_iter().enumerate().filter_map(|(cavity, solid)| Some((cavity, solid?))) {
        let triangles = std::mem::take(&mut shells[cavity]);
        shells[solid].extend(triangles);
    }
    shells.retain(|shell| !shell.is_empty());
    shells.iter_mut().for_each(|shell| shell.sort_unstable());
    shells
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
