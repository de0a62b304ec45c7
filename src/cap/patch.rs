//! Fills the faces that are left once every plane has had its turn.

use glam::DVec3;

use super::close::Loop;
use super::dedup::Vertices;
use super::face::{Face, Kind, Projection, area_vector, cancel_opposites, outline, renumber};
use super::nest::nest;
use super::rim::{Owner, Rim};
use super::stitch::{Edge, Stitcher};
use super::{INSIDE, OUTSIDE};
use crate::parallel;

/// Everything that the CPU stage adds to a cut. Its triangles index `vertices`.
pub(crate) struct Patch {
    pub vertices: Vertices,
    /// The triangles that were added, in order.
    pub owners: Vec<Owner>,
    /// For each wanted part, what it gets of those triangles.
    pub pieces: [Vec<Piece>; 2],
    /// For each part, wanted or not, whether it gets anything of them.
    pub is_occupied: [bool; 2],
    pub caps: Vec<CapFace>,
    pub outlines: Vec<Outline>,
    pub loops: usize,
    pub open_chains: Vec<OpenChain>,
}

pub(crate) struct Piece {
    pub corners: [u32; 3],
    pub owner: u32,
}

/// One outline and its holes, filled, and wound for the inside part.
pub(crate) struct CapFace {
    pub plane: usize,
    pub owner: u32,
    /// Twice its area, along its normal.
    pub area: DVec3,
    pub vertices: Vec<u32>,
    /// Indices into this cap's own `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

/// The loops of one face: its outline, then its holes.
pub(crate) struct Outline {
    pub plane: usize,
    pub owner: u32,
    pub loops: Vec<Vec<u32>>,
}

pub(crate) struct OpenChain {
    pub plane: usize,
    pub owner: u32,
    pub vertices: Vec<u32>,
    pub gap: Option<f64>,
}

impl Patch {
    pub(super) fn new(vertices: Vertices) -> Self {
        let (owners, pieces, is_occupied, caps, outlines, loops, open_chains) = Default::default();
        Self { vertices, owners, pieces, is_occupied, caps, outlines, loops, open_chains }
    }
}

/// A face in its own numbering of vertices, ready to be filled.
struct Flat {
    vertices: Vec<u32>,
    edges: Vec<[u32; 2]>,
    projection: Projection,
    owner: u32,
    target: Target,
}

/// A face's edges, the way to flatten it, and where its triangles go.
type Unfilled = (Vec<[u32; 2]>, Projection, Target);

enum Target {
    Part(usize),
    Cap { plane: usize, area: DVec3 },
}

impl Rim<'_> {
    pub fn fill(mut self) -> Patch {
        let mut flats = Vec::new();
        let (mut stitcher, mut numbers) = (Stitcher::default(), std::mem::take(&mut self.patch.vertices.numbers));
        for face in std::mem::take(&mut self.faces) {
            let owner = face.owner;
            let faces = match face.kind {
                Kind::Triangle { corners } => self.split_triangle(face, corners),
                Kind::Cap { plane } => self.finish_cap(face, plane, &mut stitcher).into_iter().collect(),
            };
            numbers.resize(self.patch.vertices.count(), u32::MAX);
            for (mut edges, projection, target) in faces {
                let vertices = renumber(&mut edges, &mut numbers);
                flats.push(Flat { vertices, edges, projection, owner, target });
            }
        }

        let sizes = flats.iter().map(|flat| flat.edges.len());
        let is_large = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0) > 2000;
        let filled = parallel::map_if(is_large, &flats, |flat| {
            flat.projection.fill(&flat.vertices, &flat.edges, &self.patch.vertices)
        });
        for (Flat { mut vertices, owner, target, .. }, filled) in flats.into_iter().zip(filled) {
            self.patch.vertices.add_crossings(&mut vertices, &filled);
            match target {
                Target::Cap { plane, area } => {
                    self.patch.caps.push(CapFace { plane, owner, area, vertices, triangles: filled.triangles });
                }
                Target::Part(part) => {
                    for triangle in filled.triangles {
                        self.emit(part, triangle.map(|corner| vertices[corner as usize]), owner);
                    }
                }
            }
        }
        self.patch
    }

    /// The outside of a triangle is its outline less its inside. Returns those of the two that need filling.
    fn split_triangle(&mut self, inside: Face, corners: [u32; 3]) -> Vec<Unfilled> {
        let vertices = &mut self.patch.vertices;
        let is_clear = corners.iter().all(|&corner| vertices.sides(corner).outside == 0);
        if !inside.is_cut && is_clear {
            self.emit(INSIDE, corners, inside.owner);
            return Vec::new();
        }
        let mut around = Vec::with_capacity(9);
        for (i, &corner) in corners.iter().enumerate() {
            around.push(corner);
            around.extend(vertices.kept_of_edge(corner, corners[(i + 1) % 3]).into_iter().flatten());
        }
        if inside.edges.is_empty() && around.iter().all(|vertex| corners.contains(vertex)) {
            self.emit(OUTSIDE, corners, inside.owner);
            return Vec::new();
        }
        let mut outside: Vec<_> = outline(&around).chain(inside.edges.iter().map(|&[a, b]| [b, a])).collect();
        cancel_opposites(&mut outside);

        let [a, b, c] = corners.map(|corner| vertices.position(corner).as_dvec3());
        let normal = (b - a).cross(c - a);
        let flattest = DVec3::AXES[(a.max(b).max(c) - a.min(b).min(c)).min_position()];
        let projection = Projection::along(if normal == DVec3::ZERO { flattest } else { normal });
        let mut faces = Vec::new();
        for (part, edges) in
            [(INSIDE, inside.edges), (OUTSIDE, outside)].into_iter().filter(|(_, edges)| !edges.is_empty())
        {
            self.patch.is_occupied[part] = true;
            faces.extend(self.setup.wanted[part].then_some((edges, projection, Target::Part(part))));
        }
        faces
    }

    /// Counts a cap's loops, and lists them if that was asked for. Returns the cap if it needs filling.
    fn finish_cap(&mut self, face: Face, plane: usize, stitcher: &mut Stitcher) -> Option<Unfilled> {
        let (owner, vertices, is_listed) = (face.owner, &self.patch.vertices, self.setup.lists_outlines);
        let projection = Projection::of_cap(plane, vertices);
        let mut loops: Vec<Loop> = Vec::new();
        if face.is_cut {
            let edges: Vec<Edge> =
                face.edges.iter().map(|&[from, to]| Edge { from, to, owner, is_border: false }).collect();
            let (chains, _) = stitcher.stitch(&edges, vertices, |_| 0);
            self.patch.loops += chains.len();
            loops.extend(chains.iter().filter(|_| is_listed).map(|chain| Loop::new(chain, false, vertices)));
        } else {
            // It still has its outline and then its holes, each in order.
            let mut start = None;
            for edges in
                face.edges.split_inclusive(|&[from, to]| *start.get_or_insert(from) == to && start.take().is_some())
            {
                self.patch.loops += 1;
                let corners = || edges.iter().map(|&[from, _]| from).collect();
                loops.extend(is_listed.then(|| Loop { vertices: corners(), owner, is_bridged: false }));
            }
        }
        let groups = match face.is_cut || loops.is_empty() {
            true => nest(&loops, &vec![0; loops.len()], projection, vertices),
            false => vec![(0..loops.len()).collect()],
        };
        for group in groups {
            let loops = group.iter().map(|&i| std::mem::take(&mut loops[i].vertices)).collect();
            self.patch.outlines.push(Outline { plane, owner, loops });
        }
        let needs_filling = self.setup.fills_caps && !face.edges.is_empty();
        let area = needs_filling.then(|| area_vector(&face.edges, vertices))?;
        Some((face.edges, projection, Target::Cap { plane, area }))
    }
}
