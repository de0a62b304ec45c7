//! Takes in the triangles that meet a plane.

use glam::{DMat3, Vec3};

use super::dedup::{Corner, Vertices};
use super::face::{Face, Kind, outline};
use super::patch::{Patch, Piece};
use super::stitch::Edge;
use super::{INSIDE, OUTSIDE};
use crate::Topology;
use crate::geometry::{LocalPlane, PlaneSet, Sides};

/// What the CPU stage needs to know of a submesh.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shell {
    /// Numbers the mesh's objects from 0.
    pub object: u32,
    /// A closed object is a body of its own. The open ones, which may close each other, make up one more.
    pub body: u32,
    /// The diagonal of the object's bounds, if they are known.
    pub diagonal: Option<f64>,
    pub topology: Topology,
    pub capped: bool,
}

/// What to make, and of what.
pub(crate) struct Setup<'a> {
    /// One for each submesh.
    pub shells: &'a [Shell],
    /// For each object, the planes that have a vertex of it strictly outside.
    pub beyond: &'a [PlaneSet],
    /// The parts whose surface is wanted.
    pub wanted: [bool; 2],
    pub fills_caps: bool,
    pub lists_outlines: bool,
    /// The widest gap to close, as `to_world` measures it.
    pub close_gaps: f64,
    pub to_world: DMat3,
}

/// A triangle of the source.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Owner {
    pub id: u32,
    pub submesh: u32,
}

/// A triangle that crosses just one plane, and has no corner on it.
pub(crate) struct Crossing {
    pub plane: usize,
    /// If the GPU cut it, the position and share where its outline enters the plane, and where it leaves.
    pub cuts: [Option<(Vec3, f32)>; 2],
}

/// The triangles that meet a plane, on their way to becoming a [`Patch`].
pub(crate) struct Rim<'a> {
    pub(super) setup: Setup<'a>,
    pub(super) patch: Patch,
    /// For each plane, the edges of its cap that the GPU found.
    pub(super) cap_edges: Vec<Vec<Edge>>,
    pub(super) faces: Vec<Face>,
}

impl<'a> Rim<'a> {
    /// `triangles` is how many will be added.
    pub fn new(planes: Vec<LocalPlane>, setup: Setup<'a>, triangles: usize) -> Self {
        let cap_edges = (0..planes.len()).map(|_| Vec::with_capacity(triangles / planes.len())).collect();
        let mut patch = Patch::new(Vertices::new(planes, triangles));
        patch.owners.reserve(triangles);
        for part in [INSIDE, OUTSIDE].into_iter().filter(|&part| setup.wanted[part]) {
            patch.pieces[part].reserve(2 * triangles);
        }
        Self { setup, patch, cap_edges, faces: Vec::new() }
    }

    pub fn add(&mut self, owner: Owner, corners: &[Corner; 3], crossing: Option<Crossing>) {
        let shell = &self.setup.shells[owner.submesh as usize];
        let number = self.patch.owners.len() as u32;
        self.patch.owners.push(owner);
        let vertices = &mut self.patch.vertices;
        let mut source = |i: u32| vertices.source(&corners[i as usize], 3 * number + i, shell.body);
        let (sides, corners) =
            ([corners[0].sides, corners[1].sides, corners[2].sides], [source(0), source(1), source(2)]);
        match (shell.topology, crossing) {
            (Topology::Triangles, Some(crossing)) => self.add_crossing(number, corners, sides, &crossing),
            (Topology::Triangles, None) => {
                self.faces.push(Face::new(outline(&corners).collect(), Kind::Triangle { corners }, number, vertices));
            }
            (Topology::Lines | Topology::Points, _) => self.add_segment(number, corners[0], corners[1]),
        }
    }

    pub(super) fn shell(&self, owner: u32) -> &'a Shell {
        &self.setup.shells[self.patch.owners[owner as usize].submesh as usize]
    }

    pub(super) fn emit(&mut self, part: usize, corners: [u32; 3], owner: u32) {
        self.patch.is_occupied[part] = true;
        if self.setup.wanted[part] {
            self.patch.pieces[part].push(Piece { corners, owner });
        }
    }

    fn add_crossing(&mut self, owner: u32, corners: [u32; 3], sides: [Sides; 3], &Crossing { plane, cuts }: &Crossing) {
        let vertices = &mut self.patch.vertices;
        let [a, b, c] = [sides[0].of(plane) > 0, sides[1].of(plane) > 0, sides[2].of(plane) > 0];
        let alone = if b == c { 0 } else { 1 + usize::from(a == b) };
        let [apex, next, previous] = [corners[alone], corners[(alone + 1) % 3], corners[(alone + 2) % 3]];
        let is_apex_inside = [a, b, c][alone];
        let [enters, leaves] =
            if is_apex_inside { [(apex, previous), (apex, next)] } else { [(next, apex), (previous, apex)] };
        let from = vertices.cut(enters.0, enters.1, plane, cuts[0]);
        let to = vertices.cut(leaves.0, leaves.1, plane, cuts[1]);
        if self.shell(owner).capped {
            self.cap_edges[plane].push(Edge { from, to, owner, is_border: false });
        }

        // One that a later plane removes stays whole, and served only to keep this plane's loops whole.
        if sides[0].outside & sides[1].outside & sides[2].outside != 0 {
            return self.emit(OUTSIDE, corners, owner);
        }
        let (tip, base, before, after) =
            if is_apex_inside { (INSIDE, OUTSIDE, from, to) } else { (OUTSIDE, INSIDE, to, from) };
        self.emit(tip, [apex, after, before], owner);
        self.emit(base, [after, next, previous], owner);
        self.emit(base, [after, previous, before], owner);
    }

    /// A line from `a` to `b`, or a point if they are the same.
    fn add_segment(&mut self, owner: u32, a: u32, b: u32) {
        match self.patch.vertices.kept_of_edge(a, b).filter(|[from, to]| from != to || a == b) {
            None => self.emit(OUTSIDE, [a, b, b], owner),
            Some([from, to]) => {
                self.emit(INSIDE, [from, to, to], owner);
                for [start, end] in [[a, from], [to, b]].into_iter().filter(|[start, end]| start != end) {
                    self.emit(OUTSIDE, [start, end, end], owner);
                }
            }
        }
    }
}
