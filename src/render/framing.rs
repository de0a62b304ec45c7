//! Chooses a camera that shows everything.

use std::borrow::Cow;

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

use super::RenderError;
use crate::scene::Scene;
use crate::{Camera, Lens, Mesh, Origin, ToVector, parallel};

/// How to aim a camera so that a scene fills its picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Framing {
    /// The world's up.
    pub up: DVec3,
    /// The direction from the scene to the eye. By default it is from above, in front and to the right, unless
    /// another side shows much more: the face of a flat model, or the caps of a cut one.
    pub from: Option<DVec3>,
    /// The camera's lens.
    pub lens: Lens,
}

impl Default for Framing {
    /// +Y up, through a 30° lens.
    fn default() -> Self {
        Self { up: DVec3::Y, from: None, lens: Lens { fov: 30.0, ..Lens::default() } }
    }
}

/// The share of the picture's width or height that is filled.
const FILL: f64 = 0.9;

/// Three-quarter views as (right, up, front), each with how much it is preferred. Each has its mirror images too.
const SIDES: [([f64; 3], f64); 3] = [([0.62, 0.48, 1.0], 1.0), ([1.0, 0.48, 0.62], 0.85), ([0.3, 1.3, 0.7], 0.62)];

impl Framing {
    /// The camera that shows what `scene` draws: all of it, unless it stands on a plain and much wider ground.
    pub fn camera(&self, scene: &Scene) -> Result<Camera, RenderError> {
        let instances = scene.instances()?;
        let posed = parallel::map(&instances, |instance| Ok((scene.posed_mesh(instance)?, instance.matrix)));
        let mut posed = posed.into_iter().collect::<Result<Vec<_>, RenderError>>()?;
        posed.retain(|(mesh, _)| !mesh.is_empty());
        self.drop_ground(&mut posed);
        let from = self.from.unwrap_or_else(|| {
            let to_axes = self.axes().transpose();
            let areas = parallel::map(&posed, |(mesh, matrix)| Areas::of(mesh, to_axes * DMat3::from_mat4(*matrix)));
            self.axes() * best_side(&areas)
        });
        let points = posed.iter().flat_map(|(mesh, matrix)| {
            mesh.indices().iter().map(|&vertex| matrix.transform_point3(mesh.positions()[vertex as usize].to_vector()))
        });
        Self { from: Some(from), ..*self }.around(points)
    }

    /// The nearest camera that shows all of `points`.
    pub fn around(&self, points: impl IntoIterator<Item = impl ToVector>) -> Result<Camera, RenderError> {
        self.lens.region()?;
        let from = self.from.unwrap_or(self.axes() * DVec3::from(SIDES[0].0));
        let aim = Camera { eye: from, target: DVec3::ZERO, up: self.up, lens: self.lens };
        let to_world = DMat3::from_mat4(aim.placement()?.matrix());
        let (to_view, slope) = (to_world.transpose(), FILL * self.lens.half_size());

        // Each side of the frustum is pushed in until it touches a point.
        let (mut sides, mut depths) = (DVec4::NEG_INFINITY, DVec2::NEG_INFINITY);
        points.into_iter().for_each(|point| {
            let DVec3 { x, y, z } = to_view * point.to_vector();
            sides = sides.max(DVec4::new(x, -x, y, -y) + z * DVec4::new(slope.x, slope.x, slope.y, slope.y));
            depths = depths.max(DVec2::new(z, -z));
        });
        if !sides.is_finite() {
            return Ok(aim);
        }
        let middle = DVec3::new(sides.x - sides.y, sides.z - sides.w, depths.x - depths.y) / 2.0;
        let distance = ((sides.x + sides.y) / slope.x).max((sides.z + sides.w) / slope.y) / 2.0 - middle.z;
        // A single point has no size to go by, and one that sticks out toward the eye must stay in front of it.
        let has_size = distance > 1e-14 * middle.length();
        let distance = if has_size { distance.max(1.1 * (depths.x - middle.z)) } else { middle.length().max(1.0) };
        Ok(Camera { eye: to_world * (middle + distance * DVec3::Z), target: to_world * middle, ..aim })
    }

    /// A ground is flat, several times as wide as all the rest together, and has fewer triangles.
    fn drop_ground(&self, posed: &mut Vec<(Cow<Mesh>, DMat4)>) {
        let to_axes = self.axes().transpose();
        let join = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let mut boxes = parallel::map(&*posed, |(mesh, matrix)| {
            let corners = mesh.bounds().corners().map(|corner| to_axes * matrix.transform_point3(corner.as_dvec3()));
            corners.into_iter().map(|corner| [corner; 2]).fold(empty, join)
        });
        let width = |[min, max]: [DVec3; 2]| (max - min).max_element();
        while let Some(widest) = (0..boxes.len()).max_by(|&a, &b| width(boxes[a]).total_cmp(&width(boxes[b]))) {
            let (ground, rest) = (boxes.swap_remove(widest), boxes.iter().copied().fold(empty, join));
            let triangles: usize = posed.iter().map(|(mesh, _)| mesh.triangles().len()).sum();
            let is_flat = ground[1].y - ground[0].y < 0.05 * width(ground);
            if !(is_flat && width(ground) > 4.0 * width(rest) && 2 * posed[widest].0.triangles().len() < triangles) {
                return;
            }
            posed.swap_remove(widest);
        }
    }

    /// Right, up and front. Right is +X where it can be, so the front is +Z with Y up, and -Y with Z up.
    fn axes(&self) -> DMat3 {
        let up = self.up.normalize_or(DVec3::Y);
        let right = DVec3::X.reject_from_normalized(up).try_normalize().unwrap_or(DVec3::Z);
        DMat3::from_cols(right, up, right.cross(up))
    }
}

/// Sums of area vectors, by the nearest of the six axis directions: of the surface, then of the caps.
struct Areas([[DVec3; 6]; 2]);

impl Areas {
    fn of(mesh: &Mesh, matrix: DMat3) -> Self {
        let (mut sums, winding) = ([[DVec3::ZERO; 6]; 2], matrix.determinant().signum());
        for triangle in 0..mesh.triangles().len() {
            let [a, b, c] = mesh.corners(triangle).map(ToVector::to_vector);
            let area = winding * (matrix * (b - a)).cross(matrix * (c - a));
            let axis = area.abs().max_position();
            let is_cap = matches!(mesh.origin(triangle), Origin::Cap { .. });
            sums[usize::from(is_cap)][2 * axis + usize::from(area[axis] < 0.0)] += area;
        }
        Self(sums)
    }
}

/// The side that shows the most, where the caps, however small, count for more than all the rest.
fn best_side(meshes: &[Areas]) -> DVec3 {
    let [surface, caps] = [0, 1]
        .map(|kind| -> [DVec3; 6] { std::array::from_fn(|axis| meshes.iter().map(|areas| areas.0[kind][axis]).sum()) });
    let share = |areas: &[DVec3; 6], from: DVec3| {
        let total: f64 = areas.iter().map(|area| area.length()).sum();
        areas.iter().map(|area| area.dot(from).max(0.0)).sum::<f64>() / total.max(f64::MIN_POSITIVE)
    };
    let mut best = (0.0, DVec3::from(SIDES[0].0));
    for (side, preference) in SIDES {
        for mirror in 0..8 {
            let flip = |bit: u8, cost: f64| if mirror & bit == 0 { (1.0, 1.0) } else { (-1.0, cost) };
            let [x, y, z] = [flip(1, 0.9), flip(2, 0.6), flip(4, 0.75)];
            let from = (DVec3::from(side) * DVec3::new(x.0, y.0, z.0)).normalize();
            let score = preference * x.1 * y.1 * z.1 * (share(&surface, from) + 4.0 * share(&caps, from).powi(2));
            if score > best.0 {
                best = (score, from);
            }
        }
    }
    best.1
}
