//! Closes the cracks that Draco opens between the primitives of one mesh.
//!
//! Draco rounds each primitive's positions to a grid over its own bounds, so a vertex that two primitives share
//! comes back in two places, too far apart to count as a hairline. Moving one onto the other, by no more than the
//! compression already did, makes the solid whole again.

use foldhash::{HashMap, HashSet};
use glam::{IVec3, Vec3};

use crate::mesh::position_key;
use crate::{Bounds, Mesh};

/// Real cracks have a vertex or two in a cell; the limit keeps the search linear for any file.
const MAX_IN_CELL: usize = 32;

/// Moves each border vertex of `parts` onto the nearest of an earlier part, if their two roundings can explain the gap.
pub(super) fn close_cracks(parts: &mut [&mut Mesh]) {
    // The decoder does not tell the number of bits, but only the right one puts every vertex on a grid.
    let steps = |bits| parts.iter().map(|part| grid_step(part, bits)).collect::<Option<Vec<f32>>>();
    let Some(steps) = (10..=20).filter(|_| parts.len() > 1).find_map(steps) else { return };
    let size = steps.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let origin = parts.iter().find_map(|part| part.positions.first()).map_or(Vec3::ZERO, |&first| first.into());
    let cell = |point: Vec3| ((point - origin) / size).floor().as_ivec3();

    let mut anchors: HashMap<IVec3, Vec<(Vec3, f32)>> = HashMap::default();
    for (part, step) in parts.iter_mut().zip(steps) {
        let (border, mut unmatched) = (border(part), Vec::new());
        for position in part.positions.iter_mut().filter(|position| border.contains(&position_key(**position))) {
            let point = Vec3::from(*position);
            let around = (0..27).map(|i| cell(point).saturating_add(IVec3::new(i % 3, i / 3 % 3, i / 9) - 1));
            let near = around.filter_map(|cell| anchors.get(&cell)).flatten();
            let near = near.filter(|(anchor, its_step)| anchor.abs_diff_eq(point, 0.51 * (step + its_step)));
            match near.min_by(|a, b| a.0.distance_squared(point).total_cmp(&b.0.distance_squared(point))) {
                Some((anchor, _)) => *position = (*anchor).into(),
                None => unmatched.push(point),
            }
        }
        for point in unmatched {
            let known = anchors.entry(cell(point)).or_default();
            if known.len() < MAX_IN_CELL && !known.contains(&(point, step)) {
                known.push((point, step));
            }
        }
    }
}

/// The spacing of the grid of so many `bits` over the part's bounds, if all its vertices lie on that grid.
fn grid_step(part: &Mesh, bits: u32) -> Option<f32> {
    let bounds = Bounds::around(part.positions.iter().copied());
    let step = f64::from(bounds.size().max_element()) / f64::from((1 << bits) - 1);
    let tolerance = 0.02 * step + 4.0 * f64::from(f32::EPSILON * bounds.magnitude().max_element());
    let is_on_grid = |&position: &[f32; 3]| {
        let offset = Vec3::from(position).as_dvec3() - bounds.min.as_dvec3();
        step == 0.0 || offset.abs_diff_eq((offset / step).round() * step, tolerance)
    };
    part.positions.iter().all(is_on_grid).then_some(step as f32)
}

/// The places at the ends of edges that no triangle runs back along.
fn border(part: &Mesh) -> HashSet<[u32; 3]> {
    let corners = (0..part.triangles().len()).map(|triangle| part.corners(triangle).map(position_key));
    let edges: HashSet<_> = corners.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    edges.iter().filter(|&&[a, b]| !edges.contains(&[b, a])).flatten().copied().collect()
}
