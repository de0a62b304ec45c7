//! Generated faces.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

#[derive(Debug, Clone, Default)]
pub struct Face {
    pub points: Vec<[f64; 2]>,
    pub edges: Vec<[u32; 2]>,
}

impl Face {
    /// Adds a loop with points of its own.
    pub fn with_loop(mut self, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let start = self.points.len() as u32;
        self.points.extend(points);
        let end = self.points.len() as u32;
        self.edges.extend((start..end).map(|index| [index, if index + 1 == end { start } else { index + 1 }]));
        self
    }

    /// Adds a regular polygon, which is a hole if `sides` is negative.
    pub fn with_circle(self, center: [f64; 2], radius: f64, sides: i32) -> Self {
        let corner = |at| DVec2::from(center) + radius * DVec2::from_angle(TAU * f64::from(at) / f64::from(sides));
        self.with_loop((0..sides.abs()).map(|at| corner(at).into()))
    }

    pub fn with_rectangle(self, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Self {
        self.with_loop([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
    }

    pub fn reversed(mut self) -> Self {
        self.edges.iter_mut().for_each(|edge| edge.reverse());
        self
    }

    /// Moves each point, and rounds it to `f32`.
    pub fn moved(mut self, mut to: impl FnMut(DVec2) -> DVec2) -> Self {
        self.points.iter_mut().for_each(|point| *point = to((*point).into()).as_vec2().as_dvec2().into());
        self
    }

    pub fn rotated(self, angle: f64) -> Self {
        self.moved(|point| DVec2::from_angle(angle).rotate(point))
    }

    /// Moves each point at random, by up to `ulps` of the largest coordinate.
    pub fn jittered(self, ulps: f64, rng: &mut Rng) -> Self {
        let reach = ulps * self.ulp();
        self.moved(|point| point + reach * (2.0 * DVec2::new(rng.f64(), rng.f64()) - 1.0))
    }

    pub fn ulp(&self) -> f64 {
        self.points.as_flattened().iter().fold(0.0, |most, x| x.abs().max(most)) * f64::from(f32::EPSILON)
    }

    pub fn area(&self) -> f64 {
        self.segments().map(|[a, b]| a.perp_dot(b) / 2.0).sum()
    }

    pub fn perimeter(&self) -> f64 {
        self.segments().map(|[a, b]| a.distance(b)).sum()
    }

    pub fn segments(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.edges.iter().map(|edge| edge.map(|index| self.points[index as usize].into()))
    }

    /// The outline of random cells of a grid, which touch at corners and have collinear points.
    pub fn cells(size: u32, rng: &mut Rng) -> Self {
        let row = size + 1;
        let points = (0..row * row).map(|at| [at % row, at / row].map(f64::from)).collect();
        let mut edges = std::collections::BTreeSet::new();
        let density = rng.f64();
        for at in (0..size * row).filter(|at| at % row < size && rng.f64() < density) {
            for [a, b] in [[at, at + 1], [at + 1, at + row + 1], [at + row + 1, at + row], [at + row, at]] {
                if !edges.remove(&[b, a]) {
                    edges.insert([a, b]);
                }
            }
        }
        Self { points, edges: edges.into_iter().collect() }
    }

    /// Rectangles, diamonds and holes that share no index, but touch at corners, in Ts and along edges.
    pub fn bricks(rows: u32, rng: &mut Rng) -> Self {
        let mut face = Self::default();
        for y in (0..rows).map(|row| f64::from(2 * row)) {
            let mut x = 0.0;
            while x < f64::from(2 * rows) {
                let (end, middle) = (x + f64::from(rng.u32(2..6)), x + 1.0);
                let diamond = [[middle, y], [end, y + 1.0], [middle, y + 2.0], [x, y + 1.0]];
                face = match rng.u32(0..6) {
                    0 => face,
                    1 => face.with_loop(diamond),
                    2 => face.with_rectangle([x, y], [end, y + 2.0]).with_loop(diamond.into_iter().rev()),
                    3 => face.with_rectangle([x, y], [end, y + 2.0]).with_rectangle([end, y], [middle, y + 1.0]),
                    4 => face.with_loop([[x, y], [middle, y], [end, y], [end, y + 2.0], [end, y + 1.0], [end, y]]),
                    _ => face.with_rectangle([x, y], [end, y + 2.0]),
                };
                x = end;
            }
        }
        face
    }

    /// Random walks among random points of a grid, with every kind of crossing and coincidence.
    pub fn scribble(count: u32, grid: u32, rng: &mut Rng) -> Self {
        let points = (0..count).map(|_| [(); 2].map(|()| f64::from(rng.u32(0..grid)))).collect();
        let mut edges = Vec::new();
        for _ in 0..rng.u32(1..4) {
            let walk: Vec<u32> = (0..rng.u32(1..=count)).map(|_| rng.u32(0..count)).collect();
            edges.extend((0..walk.len()).map(|at| [walk[at], walk[(at + 1) % walk.len()]]));
        }
        rng.shuffle(&mut edges);
        Self { points, edges }
    }

    pub fn plate(holes_a_side: u32) -> Self {
        let plate = Self::default().with_rectangle([-1.0; 2], [f64::from(holes_a_side); 2]);
        let centers = (0..holes_a_side.pow(2)).map(|at| [at % holes_a_side, at / holes_a_side].map(f64::from));
        centers.fold(plate, |plate, center| plate.with_circle(center, 0.3, -8))
    }

    pub fn comb(teeth: u32) -> Self {
        let tooth = |y: f64| [[100.0, y], [100.0, y + 0.5], [1.0, y + 0.5], [1.0, y + 1.0]];
        let back = [[0.0, f64::from(teeth)], [0.0, 0.0]];
        Self::default().with_loop((0..teeth).map(f64::from).flat_map(tooth).chain(back))
    }

    pub fn spiral(turns: u32) -> Self {
        let wall = |offset: f64| {
            let turn = (0..turns * 32).map(|step| f64::from(step) / 32.0);
            turn.map(move |turn| (DVec2::from_angle(turn * TAU) * (turn + offset)).into())
        };
        Self::default().with_loop(wall(1.5).chain(wall(1.0).rev()))
    }
}
