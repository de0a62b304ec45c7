//! Solids for examples, tests and benchmarks.

use std::f64::consts::TAU;

use glam::Vec3;

use super::Mesh;
use crate::Bounds;

impl Mesh {
    /// A cube with sides of length `size`, centred on the origin.
    ///
    /// # Panics
    /// If `size` is not finite.
    pub fn cube(size: f32) -> Self {
        let corners = Bounds { min: Vec3::splat(-size / 2.0), max: Vec3::splat(size / 2.0) }.corners();
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]);
        Self::new(corners.map(Into::into), indices.as_flattened()).expect("the size of a cube must be finite")
    }

    /// The benchmark solid: a bumpy torus of about `triangles` triangles around the Z axis, 3 wide and 1 high.
    ///
    /// # Panics
    /// If that is more than [`Self::MAX_COUNT`].
    pub fn ring(triangles: usize) -> Self {
        let across = ((triangles as f64 / 4.0).sqrt().round() as u32).max(3);
        let along = 2 * across;
        let grid = || (0..along).flat_map(|i| (0..across).map(move |j| (i, j)));
        let position = |(i, j)| {
            let (u, v) = (TAU * f64::from(i) / f64::from(along), TAU * f64::from(j) / f64::from(across));
            let radius = 0.4 * (1.0 + 0.15 * (9.0 * u).sin() * (7.0 * v).sin() + 0.05 * (31.0 * u + 17.0 * v).sin());
            let reach = 1.0 + radius * v.cos();
            [reach * u.cos(), reach * u.sin(), radius * v.sin()].map(|coordinate| coordinate as f32)
        };
        let quad = |(i, j)| {
            let [a, b, c, d] =
                [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(|(i, j)| i % along * across + j % across);
            [a, b, c, a, c, d]
        };
        let (positions, indices): (Vec<_>, Vec<_>) = (grid().map(position).collect(), grid().flat_map(quad).collect());
        Self::new(positions, indices).expect("the ring must fit in a mesh")
    }
}
