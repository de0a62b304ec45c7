//! Splits a mesh into connected pieces, with what a physics engine needs to know of each.

mod cavities;
mod shells;

use glam::{DMat3, DVec3, Vec3};

use super::Mesh;
use crate::{Bounds, parallel};

/// A connected part of a mesh. Its measures take a density of 1, and mean something only if it is closed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Piece {
    /// Its triangles, with their attributes and origins, and the submeshes that hold any of them.
    pub mesh: Mesh,
    /// The numbers that those submeshes have in the whole mesh.
    pub submeshes: Vec<usize>,
    /// The box around it.
    pub bounds: Bounds,
    /// Negative if it is inside out.
    pub volume: f64,
    /// The middle of its bounds if it has no volume.
    pub center_of_mass: DVec3,
    /// About its centre of mass.
    pub inertia: DMat3,
}

impl Mesh {
    /// The connected pieces, largest volume first.
    ///
    /// Triangles are connected by edges with equal ends, and across hairline cracks. Solids that touch at a point
    /// stay apart, and so do closed objects. A cavity stays with its solid. All lines and points make one piece.
    ///
    /// ```
    /// # use meshclip::{Clipper, Mesh, Plane};
    /// let slab = [Plane::new([1.0, 0.0, 0.0], 0.1), Plane::new([-1.0, 0.0, 0.0], 0.1)];
    /// assert_eq!(Clipper::new()?.clip(&Mesh::ring(1000), slab)?.pieces().len(), 2);
    /// # Ok::<(), meshclip::ClipError>(())
    /// ```
    pub fn pieces(&self) -> Vec<Piece> {
        let bodies = self.bodies();
        let shells = shells::shells(self, &bodies);
        let mut pieces =
            parallel::map(cavities::with_cavities(self, shells, &bodies), |triangles| Piece::new(self, &triangles));
        pieces.sort_by(|a, b| b.volume.abs().total_cmp(&a.volume.abs()));
        pieces
    }
}

impl Piece {
    /// Sums the tetrahedra between each triangle and the middle of the bounds.
    fn new(whole: &Mesh, triangles: &[u32]) -> Self {
        let (mut submeshes, mut rest) = (Vec::new(), triangles);
        while let Some(&first) = rest.first() {
            let end = whole.submeshes[*submeshes.push_mut(whole.submesh_of(first as usize))].triangles.end;
            rest = &rest[rest.partition_point(|&triangle| triangle < end)..];
        }
        let mesh = whole.excerpt(triangles, &submeshes);
        let bounds = Bounds::around(mesh.positions().iter().copied());
        let apex = bounds.center().as_dvec3();
        let square = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
        let (mut volume, mut first_moment, mut second_moment) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in 0..triangles.len() as u32 {
            let [a, b, c] = corners(&mesh, triangle);
            let (a, b, c) = (a - apex, b - apex, c - apex);
            let (share, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += share;
            first_moment += sum * (share / 4.0);
            second_moment += (square(a) + square(b) + square(c) + square(sum)) * (share / 20.0);
        }
        let offset = if volume.abs() > 1e-12 * bounds.diagonal().powi(3) { first_moment / volume } else { DVec3::ZERO };
        let spread = second_moment - square(offset) * volume;
        let inertia = DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread;
        Self { mesh, submeshes, bounds, volume, center_of_mass: apex + offset, inertia }
    }
}

#[inline]
fn corners(mesh: &Mesh, triangle: u32) -> [DVec3; 3] {
    let corner = |vertex: u32| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3();
    let [a, b, c] = mesh.triangles()[triangle as usize];
    [corner(a), corner(b), corner(c)]
}
