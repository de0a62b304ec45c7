//! What a cut returns.

use glam::{DVec2, DVec3, Vec3};

use super::Keep;
use crate::cap::{INSIDE, OUTSIDE, Owner, Patch};
use crate::{Plane, Submesh, Transform};

/// The result of one [`Cut`](crate::Cut).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Clipped<M> {
    /// Whether the region divided the mesh.
    pub placement: Placement,
    /// What lies within the region; `None` if that is nothing, or was not asked for.
    pub inside: Option<M>,
    /// The rest; `None` if that is nothing, or was not asked for.
    pub outside: Option<M>,
    /// What was capped, and what could not be.
    pub report: Report,
}

impl<M> Clipped<M> {
    /// `source` stands for a part that is the whole mesh, and `split` has the wanted parts of one that is not.
    pub(super) fn new(
        placement: Placement,
        report: Report,
        keep: Keep,
        source: impl Fn() -> M,
        split: [Option<M>; 2],
    ) -> Self {
        let whole = |part: usize| keep.parts()[part].then(&source);
        let [inside, outside] = match placement {
            Placement::Inside => [whole(INSIDE), None],
            Placement::Outside => [None, whole(OUTSIDE)],
            Placement::Split => split,
        };
        Self { placement, inside, outside, report }
    }
}

/// Where a mesh lies. One that is wholly on one side is not copied: its part is the source itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// All of it is within the region.
    Inside,
    /// None of it is.
    Outside,
    /// The region divides it.
    Split,
}

/// The caps of one cut. Places and measures are in world space unless they say otherwise.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The number of closed loops on the region's boundary.
    pub loops: usize,
    /// The caps that were made.
    pub caps: Vec<Cap>,
    /// Runs of cut edges that did not close, and so have no cap.
    pub open_chains: Vec<OpenChain>,
    /// One for each plane of the region, if [`Options::sections`](crate::Options::sections) is set.
    pub sections: Vec<Section>,
}

/// One flat face that closes a cut.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cap {
    /// An index into the region's planes.
    pub plane: usize,
    /// The object that it closes.
    pub object: u32,
    /// The submesh that holds it, in both parts.
    pub submesh: usize,
    /// Its area; negative if the solid is inside out.
    pub area: f64,
    /// Its corners, in the mesh's own space, so that it can be picked without reading the part back.
    pub points: Vec<Vec3>,
    /// Indices into `points`, wound as the inside part has them.
    pub triangles: Vec<[u32; 3]>,
}

/// A run of cut edges whose ends do not meet.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OpenChain {
    /// An index into the region's planes.
    pub plane: usize,
    /// The object that it crosses.
    pub object: u32,
    /// Its first and last point; the gaps are there.
    pub ends: [DVec3; 2],
    /// The least [`close_gaps`](crate::Caps::close_gaps) that would close it; `None` if it encloses nothing.
    pub gap: Option<f64>,
}

/// The loops in one plane.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// The plane. Flat points are along its [`axes`](Plane::axes), from the foot of the world's origin.
    pub plane: Plane,
    /// The closed loops.
    pub outlines: Vec<Outline>,
    /// The runs that do not close.
    pub open_chains: Vec<Loop>,
}

/// A loop and the holes in it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// The object that it belongs to.
    pub object: u32,
    /// Counter-clockwise in the plane's frame, unless the solid is inside out.
    pub boundary: Loop,
    /// Wound the other way.
    pub holes: Vec<Loop>,
}

/// Points in order. The first is not repeated at the end.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Loop {
    /// In space.
    pub points: Vec<DVec3>,
    /// The same points in the plane's frame.
    pub flat: Vec<DVec2>,
    /// Positive if it runs counter-clockwise; zero for an open chain.
    pub area: f64,
    /// Its length.
    pub perimeter: f64,
}

impl Section {
    /// The area of its outlines, less their holes.
    pub fn area(&self) -> f64 {
        self.outlines.iter().map(Outline::area).fold(0.0, |sum, area| sum + area)
    }
}

impl Outline {
    /// The area within its boundary, less its holes.
    pub fn area(&self) -> f64 {
        self.holes.iter().fold(self.boundary.area, |area, hole| area + hole.area)
    }
}

impl Loop {
    fn new(points: Vec<DVec3>, plane: Plane, is_closed: bool) -> Self {
        let (u, v) = plane.axes();
        let flat: Vec<DVec2> = points.iter().map(|point| DVec2::new(point.dot(u), point.dot(v))).collect();
        let (mut area, mut perimeter) = (0.0, 0.0);
        for pair in flat.windows(2) {
            area += (pair[0] - flat[0]).perp_dot(pair[1] - flat[0]) / 2.0;
            perimeter += pair[0].distance(pair[1]);
        }
        match (flat.first(), flat.last()) {
            (Some(first), Some(last)) if is_closed => perimeter += first.distance(*last),
            _ => area = 0.0,
        }
        Self { points, flat, area, perimeter }
    }
}

impl Report {
    /// For a mesh that no plane meets.
    pub(super) fn empty(planes: &[Plane], lists_sections: bool) -> Self {
        let section = |&plane| Section { plane, outlines: Vec::new(), open_chains: Vec::new() };
        Self { sections: planes.iter().filter(|_| lists_sections).map(section).collect(), ..Self::default() }
    }

    /// `cap_submeshes` has one for each of the patch's caps.
    pub(super) fn new(
        planes: &[Plane],
        transform: &Transform,
        mut patch: Patch,
        submeshes: &[Submesh],
        cap_submeshes: &[usize],
        lists_sections: bool,
    ) -> Self {
        let mut report = Self { loops: patch.loops, ..Self::empty(planes, lists_sections) };
        let place = |&vertex: &u32| transform.point(patch.vertices.position(vertex));
        let object = |owner: u32| {
            let Owner { submesh, .. } = patch.owners[owner as usize];
            submeshes[submesh as usize].object
        };

        let linear = transform.linear();
        let for_areas = linear.inverse().transpose() * linear.determinant().abs();
        for (cap, &submesh) in patch.caps.iter_mut().zip(cap_submeshes) {
            let area = -(for_areas * cap.area).dot(planes[cap.plane].normal()) / 2.0;
            let points = cap.vertices.iter().map(|&vertex| patch.vertices.position(vertex)).collect();
            report.caps.push(Cap {
                plane: cap.plane,
                object: object(cap.owner),
                submesh,
                area,
                points,
                triangles: std::mem::take(&mut cap.triangles),
            });
        }

        let make_loop = |vertices: &Vec<u32>, plane: usize, is_closed| {
            let mut points: Vec<DVec3> = vertices.iter().map(place).collect();
            if transform.is_mirror() {
                points.reverse();
            }
            Loop::new(points, planes[plane], is_closed)
        };
        for chain in &patch.open_chains {
            let ends = [&chain.vertices[0], &chain.vertices[chain.vertices.len() - 1]].map(place);
            report.open_chains.push(OpenChain {
                plane: chain.plane,
                object: object(chain.owner),
                ends,
                gap: chain.gap,
            });
            if let Some(section) = report.sections.get_mut(chain.plane) {
                section.open_chains.push(make_loop(&chain.vertices, chain.plane, false));
            }
        }
        for outline in &patch.outlines {
            let boundary = make_loop(&outline.loops[0], outline.plane, true);
            let holes = outline.loops[1..].iter().map(|hole| make_loop(hole, outline.plane, true)).collect();
            report.sections[outline.plane].outlines.push(Outline { object: object(outline.owner), boundary, holes });
        }
        report
    }
}
