//! Gives each vertex of the rim one number, and each place one point.
//!
//! A cut is identified by the ends of its edge, never by its own position, which the GPU and the CPU round
//! differently. A *vertex* is identified by the ends' indices and a *point* by their bits, so the two vertices at
//! a UV seam share a point, and an unwelded mesh needs no welding.

use std::hash::BuildHasher;

use glam::{DVec3, Vec3};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::edge_map::EdgeMap;
use super::fill::Filled;
use crate::bits;
use crate::geometry::{LocalPlane, PlaneSet, Sides};
use crate::mesh::position_key;

/// A corner of a triangle of the source, as the GPU classified it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Corner {
    pub index: u32,
    pub position: Vec3,
    pub sides: Sides,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3,
    /// For a cut, how far it lies along its edge.
    share: f32,
    pub sides: Sides,
}

/// How to make a vertex's attributes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Recipe {
    /// The source's vertex `index`, first seen as this corner, counting three for each triangle added.
    Source { index: u32, corner: u32 },
    /// A blend of two earlier vertices.
    Between { ends: [u32; 2], share: f32 },
}

pub(crate) struct Vertices {
    pub(super) planes: Vec<LocalPlane>,
    pub(super) points: Vec<Point>,
    point_of: Vec<u32>,
    pub recipes: Vec<Recipe>,
    /// An index, a body and its vertex.
    source_vertices: HashTable<[u32; 3]>,
    /// A point and its body.
    source_points: HashTable<[u32; 2]>,
    hasher: foldhash::fast::RandomState,
    // No plane in these keys: an edge is only ever cut by the first plane that it crosses.
    cut_vertices: EdgeMap,
    cut_points: EdgeMap,
}

pub(super) fn pair(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

impl Vertices {
    pub(super) fn new(planes: Vec<LocalPlane>, triangles: usize) -> Self {
        Self {
            planes,
            points: Vec::with_capacity(2 * triangles + 16),
            point_of: Vec::with_capacity(2 * triangles + 16),
            recipes: Vec::with_capacity(2 * triangles + 16),
            source_vertices: HashTable::with_capacity(triangles + 8),
            source_points: HashTable::with_capacity(triangles + 8),
            hasher: foldhash::fast::RandomState::default(),
            cut_vertices: EdgeMap::with_capacity(2 * triangles + 16),
            cut_points: EdgeMap::with_capacity(2 * triangles + 16),
        }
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

    /// The vertex for a corner. Different bodies share no vertex and no point, which keeps their caps apart.
    #[inline]
    pub(super) fn source(&mut self, corner: &Corner, number: u32, body: u32) -> u32 {
        let hash = self.hasher.hash_one(pair(corner.index, body));
        match self.source_vertices.find(hash, |known| known[..2] == [corner.index, body]) {
            Some(&[.., vertex]) => vertex,
            None => self.add_source(corner, number, body, hash),
        }
    }

    fn add_source(&mut self, corner: &Corner, number: u32, body: u32, hash: u64) -> u32 {
        let Self { points, hasher, .. } = self;
        let key = |position: Vec3, body: u32| {
            let [x, y, z] = position_key(position.into());
            u128::from(pair(x, y)) << 64 | u128::from(pair(z, body))
        };
        let (wanted, key_of) =
            (key(corner.position, body), |&[point, body]: &[u32; 2]| key(points[point as usize].position, body));
        let point = match self.source_points.entry(
            hasher.hash_one(wanted),
            |known| key_of(known) == wanted,
            |known| hasher.hash_one(key_of(known)),
        ) {
            Entry::Occupied(known) => known.get()[0],
            Entry::Vacant(slot) => {
                slot.insert([points.len() as u32, body]);
                points.push(Point { position: corner.position, share: 0.0, sides: corner.sides });
                points.len() as u32 - 1
            }
        };
        let entry = [corner.index, body, self.recipes.len() as u32];
        self.source_vertices.insert_unique(hash, entry, |&[index, body, _]| hasher.hash_one(pair(index, body)));
        self.push(point, Recipe::Source { index: corner.index, corner: number })
    }

    /// Where plane `k` crosses the edge from a vertex inside it to one outside. `found` is the GPU's position and
    /// share, if it has cut this edge.
    #[inline]
    pub(super) fn cut(&mut self, inside: u32, outside: u32, k: usize, found: Option<(Vec3, f32)>) -> u32 {
        if let Some(known) = self.cut_vertices.get_or_insert(inside, outside, self.recipes.len() as u32) {
            return known;
        }
        let (a, b, new) = (self.point(inside), self.point(outside), self.points.len() as u32);
        let point = self.cut_points.get_or_insert(a, b, new).unwrap_or_else(|| {
            self.points.push(cut_point(&self.planes, &self.points[a as usize], &self.points[b as usize], k, found));
            new
        });
        self.push(point, Recipe::Between { ends: [inside, outside], share: self.points[point as usize].share })
    }

    /// Appends to a face's `corners` a vertex for each place where filling found that it crosses itself.
    pub(super) fn add_crossings(&mut self, corners: &mut Vec<u32>, filled: &Filled) {
        for &(ends, share) in &filled.crossings {
            let ends = ends.map(|end| corners[end as usize]);
            let [a, b] = ends.map(|end| self.points[self.point(end) as usize]);
            self.points.push(point_between(&self.planes, &a, &b, 0, |on| {
                (settle(&self.planes, a.position.as_dvec3().lerp(b.position.as_dvec3(), share), on), share as f32)
            }));
            corners.push(self.push(self.points.len() as u32 - 1, Recipe::Between { ends, share: share as f32 }));
        }
    }

    /// The ends of what the region keeps of an edge, which may be one vertex twice. Depends on the edge alone, so
    /// the triangles on either side of it agree.
    pub(super) fn kept_of_edge(&mut self, mut a: u32, mut b: u32) -> Option<[u32; 2]> {
        loop {
            let (from, to) = (self.sides(a), self.sides(b));
            let Some(k) = bits::ones(from.outside | to.outside).next() else { return Some([a, b]) };
            match (from.of(k), to.of(k)) {
                (1, _) => b = self.cut(a, b, k, None),
                (_, 1) => a = self.cut(b, a, k, None),
                (0, _) => b = a,
                (_, 0) => a = b,
                _ => return None,
            }
        }
    }

    fn push(&mut self, point: u32, recipe: Recipe) -> u32 {
        self.point_of.push(point);
        self.recipes.push(recipe);
        self.recipes.len() as u32 - 1
    }
}

fn cut_point(planes: &[LocalPlane], a: &Point, b: &Point, k: usize, found: Option<(Vec3, f32)>) -> Point {
    // On an edge that is nearly parallel to the plane, `f32` slides the cut a long way, so it is found again here.
    let step = b.position - a.position;
    let found = found.filter(|_| 64.0 * planes[k].normal.dot(step).abs() > step.abs().max_element());
    point_between(planes, a, b, 1 << k, |on| {
        found.unwrap_or_else(|| {
            let (from, to) = (a.position.as_dvec3(), b.position.as_dvec3());
            let (above, below) = (planes[k].height(from), planes[k].height(to));
            // An inherited side can disagree with a position by a rounding.
            let share = if above > below { (above / (above - below)).clamp(0.0, 1.0) } else { 0.5 };
            (settle(planes, from.lerp(to, share), on), share as f32)
        })
    })
}

/// A point on the planes `cut`. It inherits each other side unless the two ends disagree; only then is it measured.
/// `place` gives its position and share, from the planes that it is on.
#[inline]
fn point_between(
    planes: &[LocalPlane],
    a: &Point,
    b: &Point,
    cut: PlaneSet,
    place: impl FnOnce(PlaneSet) -> (Vec3, f32),
) -> Point {
    let either = Sides { inside: a.sides.inside | b.sides.inside, outside: a.sides.outside | b.sides.outside };
    let (position, share) = place(either.undecided(planes.len()) | cut);
    let disputed = either.inside & either.outside;
    let mut sides = Sides { inside: either.inside & !disputed, outside: either.outside & !disputed };
    for k in bits::ones(disputed & !cut) {
        sides.set(k, planes[k].side(position));
    }
    Point { position, share, sides }
}

/// Moves a point by a rounding, onto all the planes `on`, so that a later cut finds it there.
fn settle(planes: &[LocalPlane], mut point: DVec3, on: PlaneSet) -> Vec3 {
    if on.count_ones() > 1 {
        point = project(planes, point, on);
    }
    // Where all of a plane's terms are near zero, such as z = 0, only the exact solution is on it.
    let mut point = point.as_vec3();
    for plane in bits::ones(on).map(|k| planes[k]) {
        if plane.side(point) != 0 {
            let axis = plane.axis();
            point[axis] = 0.0;
            point[axis] = 0.0 - plane.normal[axis] * plane.height(point.as_dvec3()) as f32;
        }
    }
    point
}

fn project(planes: &[LocalPlane], mut point: DVec3, on: PlaneSet) -> DVec3 {
    let mut fixed = [DVec3::ZERO; 3];
    let mut count = 0;
    for plane in bits::ones(on).map(|k| planes[k]) {
        let normal = plane.normal.as_dvec3();
        let free = fixed[..count].iter().fold(normal, |free, axis| free - *axis * axis.dot(free));
        // Reaching a plane that is nearly parallel to an earlier one would move the point far.
        if count < 3 && free.length_squared() > 1e-2 {
            point -= free * (plane.height(point) / free.length_squared());
            fixed[count] = free.normalize();
            count += 1;
        }
    }
    point
}
