//! Chooses a camera that shows everything.

mod side;

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3};

use self::side::{Areas, USUAL_SIDE, best_side};
use super::RenderError;
use crate::scene::Scene;
use crate::{Bounds, Camera, Lens, Mesh, ToVector, parallel};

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

/// What framing needs to know of a mesh, however many instances it has.
struct Survey {
    /// The positions that are drawn.
    points: Vec<[f32; 3]>,
    bounds: Bounds,
    triangles: usize,
    areas: Areas,
}

impl Survey {
    fn new(mesh: &Mesh) -> Self {
        let mut is_used = vec![false; mesh.positions().len()];
        mesh.indices().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let used = mesh.positions().iter().zip(is_used).filter(|&(_, is_used)| is_used);
        let points: Vec<_> = used.map(|(&point, _)| point).collect();
        let bounds = Bounds::around(points.iter().copied());
        Self { points, bounds, triangles: mesh.triangles().len(), areas: Areas::of(mesh) }
    }
}

impl Framing {
    /// The camera that shows what `scene` draws: all of it, unless it stands on a plain and much wider ground.
    pub fn camera(&self, scene: &Scene) -> Result<Camera, RenderError> {
        let mut posed = scene.posed_instances()?;
        posed.retain(|(_, mesh)| !mesh.is_empty());
        let address = |mesh: &Arc<Mesh>| Arc::as_ptr(mesh).addr();
        let meshes: HashMap<_, _> = posed.iter().map(|(_, mesh)| (address(mesh), mesh)).collect();
        let surveys = HashMap::from_iter(parallel::map(meshes, |(address, mesh)| (address, Survey::new(mesh))));
        let mut shown = posed.iter().map(|(instance, mesh)| (&surveys[&address(mesh)], instance.matrix)).collect();
        self.drop_ground(&mut shown);
        let from = self.from.unwrap_or_else(|| {
            let to_axes = self.axes().transpose();
            self.axes()
                * best_side(shown.iter().map(|(survey, matrix)| (&survey.areas, to_axes * DMat3::from_mat4(*matrix))))
        });
        let points = shown.iter().flat_map(|(survey, matrix)| {
            survey.points.iter().map(|&point| matrix.transform_point3(Vec3::from(point).as_dvec3()))
        });
        Self { from: Some(from), ..*self }.around(points)
    }

    /// The nearest camera that shows all of `points`.
    pub fn around(&self, points: impl IntoIterator<Item = impl ToVector>) -> Result<Camera, RenderError> {
        self.lens.region()?;
        let from = self.from.unwrap_or(self.axes() * USUAL_SIDE);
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
    fn drop_ground(&self, shown: &mut Vec<(&Survey, DMat4)>) {
        let to_axes = self.axes().transpose();
        let join = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let mut boxes = parallel::map(&*shown, |(survey, matrix)| {
            let corners = survey.bounds.corners().map(|corner| to_axes * matrix.transform_point3(corner.as_dvec3()));
            corners.into_iter().map(|corner| [corner; 2]).fold(empty, join)
        });
        let width = |[min, max]: [DVec3; 2]| (max - min).max_element();
        while let Some(widest) = (0..boxes.len()).max_by(|&a, &b| width(boxes[a]).total_cmp(&width(boxes[b]))) {
            let (ground, rest) = (boxes.swap_remove(widest), boxes.iter().copied().fold(empty, join));
            let triangles: usize = shown.iter().map(|(survey, _)| survey.triangles).sum();
            let is_flat = ground[1].y - ground[0].y < 0.05 * width(ground);
            if !(is_flat && width(ground) > 4.0 * width(rest) && 2 * shown[widest].0.triangles < triangles) {
                return;
            }
            shown.swap_remove(widest);
        }
    }

    /// Right, up and front. Right is +X where it can be, so the front is +Z with Y up, and -Y with Z up.
    fn axes(&self) -> DMat3 {
        let up = self.up.normalize_or(DVec3::Y);
        let right = DVec3::X.reject_from_normalized(up).try_normalize().unwrap_or(DVec3::Z);
        DMat3::from_cols(right, up, right.cross(up))
    }
}
