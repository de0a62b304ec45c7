//! Chooses the side to look from.

use glam::{DMat3, DVec3, Vec3};

use crate::scene::cofactors;
use crate::{Mesh, Origin};

/// From above, in front and to the right, as (right, up, front).
pub(super) const USUAL_SIDE: DVec3 = DVec3::new(0.62, 0.48, 1.0);

/// Three-quarter views, each with how much it is preferred. Each has its mirror images too.
const SIDES: [(DVec3, f64); 3] =
    [(USUAL_SIDE, 1.0), (DVec3::new(1.0, 0.48, 0.62), 0.85), (DVec3::new(0.3, 1.3, 0.7), 0.62)];

/// Sums of area vectors, by the nearest of the six axis directions.
#[derive(Default)]
pub(super) struct Areas {
    surface: [DVec3; 6],
    caps: [DVec3; 6],
}

impl Areas {
    pub fn of(mesh: &Mesh) -> Self {
        let mut areas = Self::default();
        let position = |vertex: u32| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3();
        for (triangle, &[a, b, c]) in mesh.triangles().iter().enumerate() {
            let is_cap = matches!(mesh.origin(triangle), Origin::Cap { .. });
            let sums = if is_cap { &mut areas.caps } else { &mut areas.surface };
            add(sums, (position(b) - position(a)).cross(position(c) - position(a)));
        }
        // The caps of a solid that is inside out face into it, and are seen from behind.
        if areas.caps != [DVec3::ZERO; 6] && mesh.volume() < 0.0 && mesh.is_closed() {
            areas.caps = areas.caps.map(|area| -area);
        }
        areas
    }
}

fn add(sums: &mut [DVec3; 6], area: DVec3) {
    let axis = area.abs().max_position();
    sums[2 * axis + usize::from(area[axis] < 0.0)] += area;
}

/// The side that shows the most, where the caps, however small, count for more than all the rest. Each of the
/// `instances` has the matrix from its mesh to (right, up, front).
pub(super) fn best_side<'a>(instances: impl Iterator<Item = (&'a Areas, DMat3)>) -> DVec3 {
    let Areas { mut surface, mut caps } = Areas::default();
    for (areas, matrix) in instances {
        let turn = cofactors(matrix);
        areas.surface.iter().for_each(|&area| add(&mut surface, turn * area));
        areas.caps.iter().for_each(|&area| add(&mut caps, turn * area));
    }
    let share = |areas: &[DVec3; 6], from: DVec3| {
        let total: f64 = areas.iter().map(|area| area.length()).sum();
        areas.iter().map(|area| area.dot(from).max(0.0)).sum::<f64>() / total.max(f64::MIN_POSITIVE)
    };
    let mut best = (0.0, USUAL_SIDE);
    for (side, preference) in SIDES {
        for mirror in 0..8 {
            let flip = |bit: u8, cost: f64| if mirror & bit == 0 { (1.0, 1.0) } else { (-1.0, cost) };
            let [x, y, z] = [flip(1, 0.9), flip(2, 0.6), flip(4, 0.75)];
            let from = (side * DVec3::new(x.0, y.0, z.0)).normalize();
            let score = preference * x.1 * y.1 * z.1 * (share(&surface, from) + 4.0 * share(&caps, from).powi(2));
            if score > best.0 {
                best = (score, from);
            }
        }
    }
    best.1
}
