//! Places whole clusters by their bounds. What is left is the band.
//!
//! A cluster is dropped only if it is outside one plane and inside all earlier ones. Ordinary frustum culling would
//! take pieces out of the earlier planes' loops.

use std::ops::Range;

use super::shape::Shape;
use crate::cap::{INSIDE, OUTSIDE};
use crate::geometry::{LocalPlane, PlaneSet, Sides};
use crate::{Bounds, bits};

/// Consecutive triangles of one submesh.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub submesh: usize,
    pub triangles: Range<usize>,
    /// The planes that have all of them strictly on one side.
    pub sides: Sides,
}

#[derive(Debug, Default)]
pub(super) struct Culled {
    /// For each part, the runs that go to it whole, in order.
    pub whole: [Vec<Run>; 2],
    pub band: Vec<Run>,
    /// For each object, the planes that are known to have a vertex of it strictly outside.
    pub beyond: Vec<PlaneSet>,
}

/// Adds to `known` what `bounds` decide of the other planes.
fn sides_of_bounds(planes: &[LocalPlane], bounds: &Bounds, noise: f32, mut known: Sides) -> Sides {
    for k in bits::ones(known.undecided(planes.len())) {
        known.set(k, planes[k].side_of_bounds(bounds, noise));
    }
    known
}

/// `known` holds for the whole mesh. A cluster of up to `grain` triangles is not looked into; `None` if the triangles
/// have left their bounds.
pub(super) fn cull(shape: &Shape, planes: &[LocalPlane], known: Sides, grain: Option<usize>) -> Culled {
    let mut culled = Culled { beyond: vec![0; shape.object_count()], ..Culled::default() };
    let noise = LocalPlane::noise(shape.bounds);
    for (index, (submesh, shell)) in shape.submeshes.iter().zip(&shape.shells).enumerate() {
        let Range { start, end } = submesh.triangles();
        let Some((clusters, grain)) = shape.clusters.get(index).zip(grain) else {
            append(&mut culled.band, index, start..end, known);
            continue;
        };
        let (beyond, mut cursor) = (&mut culled.beyond[shell.object as usize], clusters.cursor(start));
        clusters.tree.walk(known, &mut |cluster, of_parent| {
            let triangles = Some(cursor.triangles(&cluster.items)).filter(|triangles| !triangles.is_empty())?;
            let sides = sides_of_bounds(planes, cluster.bounds, noise, of_parent);
            let undecided = sides.undecided(planes.len());
            *beyond |= sides.outside;
            let is_dropped = sides.outside.trailing_zeros() < undecided.trailing_zeros();
            // Faces in a plane depend on whether it has any vertex outside, so the search for one goes on here too.
            if is_dropped && undecided & !*beyond == 0 {
                append(&mut culled.whole[OUTSIDE], index, triangles, Sides::default());
            } else if sides.outside | undecided == 0 {
                append(&mut culled.whole[INSIDE], index, triangles, Sides::default());
            } else if triangles.len() <= grain {
                append(&mut culled.band, index, triangles, sides);
            } else {
                return Some(sides);
            }
            None
        });
        append(&mut culled.band, index, start + clusters.len()..end, known);
    }
    culled
}

fn append(runs: &mut Vec<Run>, submesh: usize, triangles: Range<usize>, sides: Sides) {
    match runs.last_mut() {
        Some(last) if (last.submesh, last.triangles.end, last.sides) == (submesh, triangles.start, sides) => {
            last.triangles.end = triangles.end;
        }
        _ if triangles.is_empty() => {}
        _ => runs.push(Run { submesh, triangles, sides }),
    }
}
