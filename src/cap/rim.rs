//! Takes in the triangles that meet a plane.

use glam::DMat3;

use super::crossing::{Crossing, only_plane_crossed};
use super::dedup::{Corner, Vertices};
use super::face::{Face, Kind, outline};
use super::patch::{Patch, Piece};
use super::point::Spot;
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

/// The triangles that meet a plane, on their way to becoming a [`Patch`].
pub(crate) struct Rim<'a> {
    pub(super) setup: Setup<'a>,
    pub(super) patch: Patch,
    pub(super) crossings: Vec<Crossing>,
    /// For each plane, the edges of its cap that come from crossings.
    pub(super) cap_edges: Vec<Vec<Edge>>,
    pub(super) faces: Vec<Face>,
    /// The owner and the ends of each line and point.
    segments: Vec<(u32, [u32; 2])>,
}

impl<'a> Rim<'a> {
    /// `triangles` is how many will be added.
    pub fn new(planes: Vec<LocalPlane>, setup: Setup<'a>, triangles: usize) -> Self {
        let cap_edges = vec![Vec::new(); planes.len()];
        let mut patch = Patch::new(Vertices::new(planes, triangles));
        patch.owners.reserve(triangles);
        for part in [INSIDE, OUTSIDE].into_iter().filter(|&part| setup.wanted[part]) {
            patch.pieces[part].reserve(2 * triangles);
        }
        Self {
            setup,
            patch,
            crossings: Vec::with_capacity(triangles),
            cap_edges,
            faces: Vec::new(),
            segments: Vec::new(),
        }
    }

    /// The GPU may have `found` where the triangle's outline leaves the first plane that it meets.
    #[inline(always)]
    pub fn add(&mut self, owner: Owner, corners: &[Corner; 3], found: Option<Spot>) {
        let shell = &self.setup.shells[owner.submesh as usize];
        let number = self.patch.owners.len() as u32;
        self.patch.owners.push(owner);
        self.patch.vertices.add_corners(corners, shell.body);
        match only_plane_crossed(corners, self.cap_edges.len()) {
            Some(plane) if shell.topology == Topology::Triangles => self.start_crossing(number, corners, plane, found),
            _ => self.defer(number, [corners[0].sides, corners[1].sides, corners[2].sides]),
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

    fn defer(&mut self, owner: u32, sides: [Sides; 3]) {
        let (topology, vertices) = (self.shell(owner).topology, &mut self.patch.vertices);
        let corners = [0, 1, 2].map(|i| vertices.source(3 * owner + i, sides[i as usize]));
        if topology == Topology::Triangles {
            self.faces.push(Face::new(outline(&corners).collect(), Kind::Triangle { corners }, owner, vertices));
        } else {
            self.segments.push((owner, [corners[0], corners[1]]));
        }
    }

    pub(super) fn cut_segments(&mut self) {
        for (owner, [a, b]) in std::mem::take(&mut self.segments) {
            self.cut_segment(owner, a, b);
        }
    }

    /// A line from `a` to `b`, or a point if they are the same.
    fn cut_segment(&mut self, owner: u32, a: u32, b: u32) {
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
