//! A flat face, and the one routine that cuts it by a plane.

use glam::{DVec2, DVec3, Vec3};

use super::dedup::Vertices;
use super::fill::{Filled, fill};
use crate::geometry::{PlaneSet, Sides};

/// Directed edges that leave each vertex as often as they reach it.
pub(super) struct Face {
    pub edges: Vec<[u32; 2]>,
    pub kind: Kind,
    /// The triangle that it is, or one on its rim.
    pub owner: u32,
    /// The planes that have all of it strictly inside, and so can pass it by.
    pub clear: PlaneSet,
    /// Whether any plane has taken something from it.
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Triangle { corners: [u32; 3] },
    Cap { plane: usize },
}

impl Face {
    pub fn new(edges: Vec<[u32; 2]>, kind: Kind, owner: u32, vertices: &Vertices) -> Self {
        let clear = edges.iter().fold(PlaneSet::MAX, |clear, &[a, _]| clear & vertices.sides(a).inside);
        Self { edges, kind, owner, clear, is_cut: false }
    }

    /// The sides that at least one vertex is on.
    pub fn reach(&self, vertices: &Vertices) -> Sides {
        self.edges.iter().map(|&[a, _]| vertices.sides(a)).fold(Sides::default(), |all, one| all | one)
    }

    pub fn remove(&mut self) {
        (self.edges, self.clear, self.is_cut) = (Vec::new(), PlaneSet::MAX, true);
    }

    /// Keeps the part inside plane `k`, closed along the line where the two meet.
    pub fn cut(&mut self, k: usize, vertices: &mut Vertices) {
        let mut edges = std::mem::take(&mut self.edges);
        match self.kind {
            Kind::Cap { plane } if is_glancing(&edges, plane, k, vertices) => {
                edges = cut_by_triangles(edges, plane, k, vertices)
            }
            Kind::Cap { .. } => cut_edges(&mut edges, k, true, vertices),
            Kind::Triangle { .. } => {
                cut_edges(&mut edges, k, false, vertices);
                cancel_opposites(&mut edges);
            }
        }
        *self = Self { is_cut: true, ..Self::new(edges, self.kind, self.owner, vertices) };
    }
}

/// With `redraws_line`, edges that lie in the plane are dropped and the line is drawn afresh through their ends, as
/// a concave face needs. Without, they stay where they are, even if rounding has them off the line.
fn cut_edges(edges: &mut Vec<[u32; 2]>, k: usize, redraws_line: bool, vertices: &mut Vertices) {
    // For each vertex on the line, the kept edges that arrive less those that leave.
    let mut line: Vec<(u32, i32)> = Vec::new();
    edges.retain_mut(|edge| {
        let [a, b] = *edge;
        let (from, to) = (vertices.sides(a).of(k), vertices.sides(b).of(k));
        match (from, to) {
            (1, 1) => return true,
            (-1, -1) => return false,
            (1, -1) => edge[1] = vertices.cut(a, b, k),
            (-1, 1) => edge[0] = vertices.cut(b, a, k),
            _ => {}
        }
        let is_kept = from == 1 || to == 1 || (from == 0 && to == 0 && !redraws_line);
        let on_line = [(edge[0], from, -1), (edge[1], to, 1)].into_iter();
        let on_line = on_line.filter(|&(_, side, _)| side == 0 || (side < 0 && is_kept));
        line.extend(on_line.map(|(vertex, _, arrives)| (vertex, if is_kept { arrives } else { 0 })));
        is_kept
    });
    line.sort_unstable();
    line.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 += if is_same { later.1 } else { 0 };
        is_same
    });
    line.retain(|&(_, excess)| redraws_line || excess != 0);

    let axis = crate::Bounds::around(line.iter().map(|&(vertex, _)| vertices.position(vertex))).size().max_position();
    line.sort_by(|a, b| vertices.position(a.0)[axis].total_cmp(&vertices.position(b.0)[axis]));
    let mut flow = 0;
    for step in line.windows(2) {
        flow += step[0].1;
        let edge = if flow > 0 { [step[0].0, step[1].0] } else { [step[1].0, step[0].0] };
        edges.extend(std::iter::repeat_n(edge, flow.unsigned_abs() as usize));
    }
}

/// Whether the cap in `plane` is so nearly parallel to plane `k` that it meets it in a wide strip, not a line.
fn is_glancing(edges: &[[u32; 2]], plane: usize, k: usize, vertices: &Vertices) -> bool {
    let sine = vertices.planes[plane].normal.cross(vertices.planes[k].normal).length();
    sine < 1e-4 || (sine < 0.02 && edges.iter().any(|&[a, _]| vertices.sides(a).of(k) == 0))
}

/// A straight line through such a strip could leave the face. Cutting its triangles one by one cannot.
fn cut_by_triangles(mut edges: Vec<[u32; 2]>, plane: usize, k: usize, vertices: &mut Vertices) -> Vec<[u32; 2]> {
    vertices.numbers.resize(vertices.count(), u32::MAX);
    let mut corners = renumber(&mut edges, &mut vertices.numbers);
    let filled = Projection::of_cap(plane, vertices).fill(&corners, &edges, vertices);
    vertices.add_crossings(&mut corners, &filled);
    let mut kept = Vec::new();
    for triangle in filled.triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize])) {
        let sides = triangle.map(|corner| vertices.sides(corner).of(k));
        if sides.contains(&1) || sides == [0; 3] {
            edges.clear();
            edges.extend(outline(&triangle));
            cut_edges(&mut edges, k, false, vertices);
            kept.extend(&edges);
        }
    }
    cancel_opposites(&mut kept);
    kept
}

/// The edges around a polygon.
pub(super) fn outline(corners: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    let closing = corners.last().zip(corners.first()).map(|(&last, &first)| [last, first]);
    corners.array_windows().copied().chain(closing).filter(|[a, b]| a != b)
}

/// Removes each edge that has a reverse, together with it.
pub(super) fn cancel_opposites(edges: &mut Vec<[u32; 2]>) {
    edges.sort_unstable_by_key(|&[a, b]| (a.min(b), a.max(b), a));
    let mut kept: usize = 0;
    for i in 0..edges.len() {
        let [a, b] = edges[i];
        if kept > 0 && edges[kept - 1] == [b, a] {
            kept -= 1;
        } else {
            edges[kept] = [a, b];
            kept += 1;
        }
    }
    edges.truncate(kept);
}

/// Numbers the vertices of `edges` from 0, and returns their old numbers. `numbers` is all `u32::MAX` before and after.
pub(super) fn renumber(edges: &mut [[u32; 2]], numbers: &mut [u32]) -> Vec<u32> {
    let mut vertices = Vec::with_capacity(edges.len());
    for vertex in edges.as_flattened_mut() {
        let number = &mut numbers[*vertex as usize];
        if *number == u32::MAX {
            *number = vertices.len() as u32;
            vertices.push(*vertex);
        }
        *vertex = *number;
    }
    vertices.iter().for_each(|&vertex| numbers[vertex as usize] = u32::MAX);
    vertices
}

/// Twice the area that `edges` enclose, as a vector along their normal.
pub(super) fn area_vector(edges: &[[u32; 2]], vertices: &Vertices) -> DVec3 {
    let Some(&[first, _]) = edges.first() else { return DVec3::ZERO };
    let from_first = |vertex| vertices.position(vertex).as_dvec3() - vertices.position(first).as_dvec3();
    edges.iter().map(|&[a, b]| from_first(a).cross(from_first(b))).sum()
}

/// Flattens by dropping the coordinate along which a normal points most. That rounds nothing, and what winds
/// counter-clockwise about the normal still does.
#[derive(Clone, Copy)]
pub(super) struct Projection([usize; 2]);

impl Projection {
    pub fn along(normal: DVec3) -> Self {
        let axis = normal.abs().max_position();
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        Self(if normal[axis] >= 0.0 { [u, v] } else { [v, u] })
    }

    /// For the cap in plane `k`, which faces out of the region.
    pub fn of_cap(k: usize, vertices: &Vertices) -> Self {
        Self::along(-vertices.planes[k].normal.as_dvec3())
    }

    /// Triangulates `edges`, which index `corners`.
    pub fn fill(self, corners: &[u32], edges: &[[u32; 2]], vertices: &Vertices) -> Filled {
        fill(&mut corners.iter().map(|&corner| self.apply(vertices.position(corner)).into()).collect(), edges)
    }

    #[inline]
    pub fn apply(self, position: Vec3) -> DVec2 {
        DVec2::new(position[self.0[0]].into(), position[self.0[1]].into())
    }
}
