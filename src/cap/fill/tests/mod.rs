mod faces;

use std::collections::BTreeMap;

use faces::Face;
use fastrand::Rng;
use glam::DVec2;

use super::predicates::orient;
use super::{Filled, fill};

/// A filled face whose boundary has been checked.
struct Cover {
    points: Vec<[f64; 2]>,
    filled: Filled,
}

impl Cover {
    fn of(face: &Face) -> Self {
        let mut points = face.points.clone();
        let filled = fill(&mut points, &face.edges);
        let mut balance = BTreeMap::<[u32; 2], i32>::new();
        let sides = filled.triangles.iter().flat_map(|&[a, b, c]| [[b, a], [c, b], [a, c]]);
        assert!(sides.clone().all(|[a, b]| a != b), "a triangle repeats an index: {face:?}");
        for [a, b] in sides.chain(face.edges.iter().copied()) {
            *balance.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
        }
        assert!(balance.values().all(|&count| count == 0), "the boundary changed: {face:?}");

        assert_eq!(points.len(), face.points.len() + filled.crossings.len());
        for (index, &(ends, fraction)) in (face.points.len()..).zip(&filled.crossings) {
            let [a, b] = ends.map(|end| DVec2::from(points[..index][end as usize]));
            assert!(a.lerp(b, fraction).distance(points[index].into()) <= 8.0 * face.ulp(), "{face:?}");
        }
        Self { points, filled }
    }

    fn corners(&self) -> impl Iterator<Item = [[f64; 2]; 3]> {
        self.filled.triangles.iter().map(|triangle| triangle.map(|index| self.points[index as usize]))
    }

    fn areas(&self) -> impl Iterator<Item = f64> {
        self.corners().map(|[a, b, c]| orient(a, b, c) / 2.0)
    }

    /// The area covered in excess of a face whose winding number has one sign, in ulps along its perimeter.
    fn fold(&self, face: &Face) -> f64 {
        (self.areas().map(f64::abs).sum::<f64>() - face.area().abs()) / (face.ulp() * face.perimeter()).max(1e-300)
    }
}

/// Angles that leave edges exactly, nearly and not at all parallel to the sweep line.
fn awkward_angle(rng: &mut Rng) -> f64 {
    let offset = [0.0, 0.0, 1e-7, 1e-6, 1e-4, 1.0][rng.usize(0..6)] * (rng.f64() - 0.5);
    f64::from(rng.u32(0..8)) * std::f64::consts::FRAC_PI_4 + offset
}

#[test]
fn valid_faces_get_only_triangles_with_area_in_their_own_sense() {
    let mut rng = Rng::with_seed(1);
    let ring = Face::default().with_circle([0.0; 2], 2.0, 3000).with_circle([0.1; 2], 1.0, -1000);
    let shapes = [ring, Face::plate(12), Face::comb(200), Face::spiral(20)];
    let turned = shapes.iter().flat_map(|face| [0.0, 1e-7, 0.3, 1.6].map(|angle| face.clone().rotated(angle)));
    let convex = (3..12).map(|sides| Face::default().with_circle([0.0; 2], 1.0, sides));
    for face in turned.chain(convex).chain((0..2000).map(|round| Face::cells(1 + round % 12, &mut rng))) {
        assert!(Cover::of(&face).areas().all(|area| area > 0.0), "{face:?}");
        assert!(Cover::of(&face.reversed()).areas().all(|area| area < 0.0));
    }
}

#[test]
fn loops_that_touch_do_not_fold_or_gain_points() {
    let mut rng = Rng::with_seed(2);
    for round in 0..2000 {
        let face = Face::bricks(1 + round % 5, &mut rng);
        let cover = Cover::of(&face);
        assert!(cover.areas().all(|area| area >= 0.0) && cover.filled.crossings.is_empty(), "{face:?}");
    }
}

#[test]
fn faults_of_rounding_fold_only_by_rounding() {
    let mut rng = Rng::with_seed(3);
    for round in 0..6000 {
        let ulps = [0.0, 0.5, 1.0, 4.0, 30.0][rng.usize(0..5)];
        let face = Face::bricks(1 + round % 5, &mut rng).rotated(awkward_angle(&mut rng)).jittered(ulps, &mut rng);
        let fold = Cover::of(&face).fold(&face);
        assert!(fold <= 4.0 * (1.0 + ulps), "folds by {fold}: {face:?}");
    }
}

#[test]
fn each_place_is_covered_as_often_as_the_edges_wind_around_it() {
    let mut rng = Rng::with_seed(4);
    for round in 0..3000 {
        let grid = [3, 5, 9, 1000][round % 4];
        let face = Face::scribble(rng.u32(1..16), grid, &mut rng);
        let face = if rng.bool() { face } else { face.rotated(awkward_angle(&mut rng)) };
        let cover = Cover::of(&face);
        for _ in 0..20 {
            let place = (2.0 * DVec2::new(rng.f64(), rng.f64()) - 1.0) * f64::from(grid);
            let turn: f64 = face.segments().map(|[a, b]| (a - place).angle_to(b - place)).sum();
            let covers = |&[a, b, c]: &[[f64; 2]; 3]| {
                let sides = [[a, b], [b, c], [c, a]].map(|[a, b]| orient(a, b, place.into()));
                sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
            };
            let winding = (turn / std::f64::consts::TAU).round().abs() as usize;
            assert_eq!(cover.corners().filter(covers).count(), winding, "at {place}: {face:?}");
        }
    }
}

#[test]
fn scaling_by_a_power_of_two_changes_no_triangle() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..300 {
        let bricks = Face::bricks(3, &mut rng).rotated(awkward_angle(&mut rng)).jittered(2.0, &mut rng);
        for face in [bricks, Face::scribble(12, 7, &mut rng)] {
            for scale in [2.0_f64.powi(-100), 2.0_f64.powi(110)] {
                let points = face.points.iter().map(|point| point.map(|x| x * scale)).collect();
                assert_eq!(Cover::of(&Face { points, ..face.clone() }).filled, Cover::of(&face).filled);
            }
        }
    }
}

#[test]
fn a_face_with_a_quadratic_answer_gets_a_linear_one() {
    let nest = (1..1000).fold(Face::default(), |face, size| face.with_circle([0.0; 2], f64::from(size), 9));
    let cover = Cover::of(&nest);
    assert_eq!(cover.filled.triangles.len(), 999 * 7);
    assert!(cover.areas().all(|area| area > 0.0));

    let tangle = Face::scribble(5000, 1 << 20, &mut Rng::with_seed(6));
    assert!(Cover::of(&tangle).filled.triangles.len() < 100 * tangle.edges.len());
}
