//! Gives each vertex of the rim one number, and each place one point.
//!
//! A cut is identified by the ends of its edge, never by its own position, which the GPU and the CPU round
//! differently. A *vertex* is identified by the ends' indices and a *point* by their bits, so the two vertices at
//! a UV seam share a point, and an unwelded mesh needs no welding.
//!
//! The first numbers are the corners of the source's triangles, three for each. Most only ever name the ends of a cut
//! edge, so a corner is matched with its copies, and given a point, only when a face needs it.

use foldhash::HashMap;
use glam::Vec3;

use super::buckets::{Buckets, Link};
use super::fill::Filled;
use super::point::{Point, Segment, Spot};
use crate::geometry::{LocalPlane, Sides};
use crate::{Bounds, bits, parallel};

/// A corner of a triangle of the source, as the GPU classified it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Corner {
    pub index: u32,
    pub position: Vec3,
    pub sides: Sides,
}

/// A new vertex: a blend of two earlier ones.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blend {
    pub ends: [u32; 2],
    pub share: f32,
}

/// The bits of a corner's position, with -0 as 0, and its body. Different bodies share no vertex and no point, which
/// keeps their caps apart.
type Place = [u32; 4];

pub(crate) struct Vertices {
    pub(super) planes: Vec<LocalPlane>,
    pub(super) points: Vec<Point>,
    point_of: Vec<u32>,
    /// For each corner, its index in the source.
    pub indices: Vec<u32>,
    places: Vec<Place>,
    /// The vertices from `first_blend` on.
    pub blends: Vec<Blend>,
    pub first_blend: u32,
    /// By index and body.
    source_vertices: HashMap<[u32; 2], u32>,
    source_points: HashMap<Place, u32>,
    // No plane in the keys of cuts: an edge is only ever cut by the first plane that it crosses.
    /// The blends between two corners, by those corners' places.
    source_cuts: Buckets,
    /// Those that are not the first between their places, by their ends' indices and their body.
    seam_cuts: HashMap<[u32; 3], u32>,
    /// For edges with a new vertex at an end, by their ends.
    cut_vertices: HashMap<u64, u32>,
    cut_points: HashMap<u64, u32>,
    /// Scratch for renumbering a face, so that each does not pay for a table of all the vertices.
    pub(super) numbers: Vec<u32>,
}

pub(super) fn pair(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

impl Vertices {
    /// No more than `triangles` may be added.
    pub(super) fn new(planes: Vec<LocalPlane>, triangles: usize) -> Self {
        let (corners, cuts) = (3 * triangles, triangles + triangles / 8 + 32);
        let mut point_of = Vec::with_capacity(corners + cuts);
        point_of.resize(corners, u32::MAX);
        let (source_vertices, source_points, seam_cuts, cut_vertices, cut_points) = Default::default();
        Self {
            planes,
            points: Vec::with_capacity(cuts),
            point_of,
            indices: Vec::with_capacity(corners),
            places: Vec::with_capacity(corners),
            blends: Vec::with_capacity(cuts),
            first_blend: corners as u32,
            source_vertices,
            source_points,
            source_cuts: Buckets::new(cuts),
            seam_cuts,
            cut_vertices,
            cut_points,
            numbers: Vec::new(),
        }
    }

    /// One more than the highest number.
    pub fn count(&self) -> usize {
        self.point_of.len()
    }

    pub(super) fn point(&self, vertex: u32) -> u32 {
        self.point_of[vertex as usize]
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        self.points[self.point(vertex) as usize].position
    }

    pub(super) fn sides(&self, vertex: u32) -> Sides {
        self.points[self.point(vertex) as usize].sides
    }

    /// The box around the rim.
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.places.iter().map(position_of))
    }

    /// The ends of the edge that a new vertex was cut from. For a corner, its own position twice.
    pub(super) fn edge_under(&self, vertex: u32) -> [Vec3; 2] {
        let ends = vertex.checked_sub(self.first_blend).map_or([vertex; 2], |blend| self.blends[blend as usize].ends);
        ends.map(|end| self.places.get(end as usize).map_or_else(|| self.position(end), position_of))
    }

    /// Numbers the corners of the next triangle.
    #[inline(always)]
    pub(super) fn add_corners(&mut self, [a, b, c]: &[Corner; 3], body: u32) {
        let place = |corner: &Corner| {
            let [x, y, z] = crate::mesh::position_key(corner.position.into());
            [x, y, z, body]
        };
        self.indices.extend([a.index, b.index, c.index]);
        self.places.extend([place(a), place(b), place(c)]);
    }

    /// The one vertex for all the copies of a corner, which has a point.
    pub(super) fn source(&mut self, corner: u32, sides: Sides) -> u32 {
        let (index, place) = (self.indices[corner as usize], self.places[corner as usize]);
        *self.source_vertices.entry([index, place[3]]).or_insert_with(|| {
            self.point_of[corner as usize] = *self.source_points.entry(place).or_insert_with(|| {
                self.points.push(Point { position: position_of(&place), share: 0.0, sides });
                self.points.len() as u32 - 1
            });
            corner
        })
    }

    /// Where plane `k` crosses the edge from a vertex inside it to one outside.
    pub(super) fn cut(&mut self, inside: u32, outside: u32, k: usize) -> u32 {
        let (ends, segment) = ([inside, outside], self.segment([inside, outside]));
        if inside.max(outside) < self.first_blend {
            return self.cut_source(ends, segment.reach, k);
        }
        let (new, points) = (self.count() as u32, pair(self.point(inside), self.point(outside)));
        let vertex = *self.cut_vertices.entry(pair(inside, outside)).or_insert(new);
        if vertex == new {
            let point = *self.cut_points.entry(points).or_insert_with(|| {
                self.points.push(segment.cut(&self.planes, k, None));
                self.points.len() as u32 - 1
            });
            self.push(point, ends);
        }
        vertex
    }

    /// Like [`Self::cut`], between two corners, which need no points. `reach` is the sides that either is on.
    pub(super) fn cut_source(&mut self, ends: [u32; 2], reach: Sides, k: usize) -> u32 {
        if let Some(first) = self.first_cut(ends, self.probe(ends)) {
            return self.share_cut(first, ends, None);
        }
        let vertex = self.cut_unchecked(ends, reach, k, None);
        self.source_cuts.link(self.blends.len() - 1);
        vertex
    }

    /// For each of many edges between corners, its cut if that is simple to find.
    pub(super) fn find_cuts<T: Sync>(&self, items: &[T], edge_of: impl Fn(&T) -> [u32; 2] + Sync) -> Vec<Option<u32>> {
        let (mut probes, mut found) = (Vec::new(), Vec::new());
        // Each step may miss the cache. In a short loop of its own, the misses overlap.
        parallel::extend(&mut probes, items, |item| (edge_of(item), self.probe(edge_of(item))));
        parallel::extend(&mut found, &probes, |&(ends, probe)| {
            let first = self.first_cut(ends, probe)?;
            (self.indices_of(self.blends[first].ends) == self.indices_of(ends))
                .then_some(self.first_blend + first as u32)
        });
        found
    }

    /// Cuts between two corners as if for the first time. Before any other kind of cut, call [`Self::check_cuts`].
    #[inline(always)]
    pub(super) fn cut_unchecked(
        &mut self,
        ends @ [a, b]: [u32; 2],
        reach: Sides,
        k: usize,
        found: Option<Spot>,
    ) -> u32 {
        self.source_cuts.set(self.blends.len(), self.places_of(ends));
        let positions = [position_of(&self.places[a as usize]), position_of(&self.places[b as usize])];
        self.points.push(Segment { ends: positions, reach }.cut(&self.planes, k, found));
        self.push(self.points.len() as u32 - 1, ends)
    }

    /// Returns those of the cuts so far that may repeat an earlier one, each with the vertex to use in its place.
    pub(super) fn check_cuts(&mut self) -> Vec<(usize, u32)> {
        let twins = self.source_cuts.link_all();
        let check = |blend: usize| {
            let ends = self.blends[blend].ends;
            let first = self.first_cut(ends, self.probe(ends)).expect("a cut finds at least itself");
            (blend, self.share_cut(first, ends, Some(self.first_blend + blend as u32)))
        };
        twins.into_iter().map(check).collect()
    }

    #[inline(always)]
    fn probe(&self, ends: [u32; 2]) -> Link {
        self.source_cuts.probe(self.places_of(ends))
    }

    #[inline(always)]
    fn indices_of(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        [self.indices[a as usize], self.indices[b as usize]]
    }

    #[inline(always)]
    fn places_of(&self, [a, b]: [u32; 2]) -> (u128, u128) {
        (bytemuck::cast(self.places[a as usize]), bytemuck::cast(self.places[b as usize]))
    }

    /// The first blend between the places of these corners.
    #[inline(always)]
    fn first_cut(&self, ends: [u32; 2], probe: Link) -> Option<usize> {
        self.source_cuts.find(probe, |blend| self.places_of(self.blends[blend].ends) == self.places_of(ends))
    }

    /// The vertex between two corners at the point of the blend `first`. If one must be made, `spare` will do.
    fn share_cut(&mut self, first: usize, ends: [u32; 2], spare: Option<u32>) -> u32 {
        let ([a, b], vertex) = (self.indices_of(ends), self.first_blend + first as u32);
        if self.indices_of(self.blends[first].ends) == [a, b] {
            return vertex;
        }
        let (point, new) = (self.point(vertex), spare.unwrap_or(self.count() as u32));
        let vertex = *self.seam_cuts.entry([a, b, self.places[ends[0] as usize][3]]).or_insert(new);
        match self.point_of.get_mut(vertex as usize) {
            Some(own) => *own = point,
            None => _ = self.push(point, ends),
        }
        vertex
    }

    /// Appends to a face's `corners` a vertex for each place where filling found that it crosses itself.
    pub(super) fn add_crossings(&mut self, corners: &mut Vec<u32>, filled: &Filled) {
        for &(ends, share) in &filled.crossings {
            let ends = ends.map(|end| corners[end as usize]);
            self.points.push(self.segment(ends).at(&self.planes, share));
            corners.push(self.push(self.points.len() as u32 - 1, ends));
        }
    }

    /// The ends of what the region keeps of an edge, which may be one vertex twice. Depends on the edge alone, so
    /// the triangles on either side of it agree.
    pub(super) fn kept_of_edge(&mut self, mut a: u32, mut b: u32) -> Option<[u32; 2]> {
        loop {
            let (from, to) = (self.sides(a), self.sides(b));
            let Some(k) = bits::ones(from.outside | to.outside).next() else { return Some([a, b]) };
            match (from.of(k), to.of(k)) {
                (1, _) => b = self.cut(a, b, k),
                (_, 1) => a = self.cut(b, a, k),
                (0, _) => b = a,
                (_, 0) => a = b,
                _ => return None,
            }
        }
    }

    fn segment(&self, [a, b]: [u32; 2]) -> Segment {
        Segment { ends: [self.position(a), self.position(b)], reach: self.sides(a) | self.sides(b) }
    }

    #[inline(always)]
    fn push(&mut self, point: u32, ends: [u32; 2]) -> u32 {
        self.blends.push(Blend { ends, share: self.points[point as usize].share });
        self.point_of.push(point);
        self.count() as u32 - 1
    }
}

#[inline(always)]
fn position_of(&[x, y, z, _]: &Place) -> Vec3 {
    Vec3::new(f32::from_bits(x), f32::from_bits(y), f32::from_bits(z))
}
