//! Finds the sets of triangles that hang together.

use foldhash::HashMap;
use glam::{DVec3, I64Vec3};

use crate::mesh::{HAIRLINE, position_key};
use crate::{Mesh, ToVector, Topology};

/// Disjoint sets of triangles, each named by its lowest.
struct Sets(Vec<u32>);

impl Sets {
    fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

/// Each shell's triangles, in order. `bodies` has one for each submesh, and different ones never join.
pub(super) fn shells(mesh: &Mesh, bodies: &[u32]) -> Vec<Vec<u32>> {
    let mut sets = Sets((0..mesh.triangles().len() as u32).collect());
    let loose = mesh.submeshes().iter().filter(|submesh| submesh.topology != Topology::Triangles);
    let mut first_loose = None;
    for triangle in loose.flat_map(|submesh| submesh.triangles.clone()) {
        sets.join(triangle, *first_loose.get_or_insert(triangle));
    }

    let (mut places, faces) = weld(mesh, bodies);
    let (mut edges, ends) = edges_by_place(&faces, places.len());
    let (mut border, mut start) = (Vec::new(), 0);
    for (lower, end) in ends.into_iter().enumerate() {
        let of_place = &mut edges[std::mem::replace(&mut start, end)..end];
        of_place.sort_unstable_by_key(|edge| edge.upper);
        for alike in of_place.chunk_by(|a, b| a.upper == b.upper) {
            let (upper, triangle) = (alike[0].upper as usize, alike[0].triangle());
            alike[1..].iter().for_each(|edge| sets.join(triangle, edge.triangle()));
            (places[lower].triangle, places[upper].triangle) = (triangle, triangle);
            if 2 * alike.iter().filter(|edge| edge.rises()).count() != alike.len() {
                border.extend([places[lower], places[upper]]);
            }
        }
    }
    // A triangle that is a single point has no edge to hang by.
    for &Face { triangle, places: [a, b, c] } in &faces {
        if a == b && b == c {
            sets.join(triangle, places[a as usize].triangle);
        }
    }
    if !border.is_empty() {
        join_across_cracks(&mut sets, border, HAIRLINE * mesh.bounds().diagonal());
    }

    let (mut shells, mut shell_of) = (Vec::<Vec<u32>>::new(), vec![0; sets.0.len()]);
    for triangle in 0..sets.0.len() as u32 {
        let lowest = sets.find(triangle);
        if lowest == triangle {
            shell_of[triangle as usize] = shells.len() as u32;
            shells.push(Vec::new());
        }
        shells[shell_of[lowest as usize] as usize].push(triangle);
    }
    shells
}

/// A position in one body.
#[derive(Clone, Copy)]
struct Place {
    position: [f32; 3],
    body: u32,
    /// One that has a corner here.
    triangle: u32,
}

/// A triangle of a surface, between places.
struct Face {
    triangle: u32,
    places: [u32; 3],
}

/// One side of a face, as the lower of its two places lists it.
#[derive(Clone, Copy, Default)]
struct Edge {
    upper: u32,
    /// Its triangle, above a bit that is set if it runs to the upper place.
    tag: u32,
}

impl Edge {
    fn triangle(self) -> u32 {
        self.tag >> 1
    }

    fn rises(self) -> bool {
        self.tag & 1 != 0
    }
}

/// Looks up each vertex's position once for each body, and not once for each corner.
fn weld(mesh: &Mesh, bodies: &[u32]) -> (Vec<Place>, Vec<Face>) {
    let (mut places, mut faces) = (Vec::<Place>::new(), Vec::with_capacity(mesh.triangles().len()));
    let mut last_place = vec![u32::MAX; mesh.positions().len()];
    // A table for each body stays in the cache.
    let mut numbers: HashMap<u32, HashMap<[u32; 3], u32>> = HashMap::default();
    for (submesh, &body) in mesh.submeshes().iter().zip(bodies).filter(|(it, _)| it.topology == Topology::Triangles) {
        let numbers = numbers.entry(body).or_default();
        numbers.reserve(submesh.triangles.len() / 2);
        let mut place_of = |vertex: u32, triangle| {
            let last = &mut last_place[vertex as usize];
            if places.get(*last as usize).is_none_or(|place| place.body != body) {
                let position = mesh.positions()[vertex as usize];
                *last = *numbers.entry(position_key(position)).or_insert_with(|| {
                    places.push(Place { position, body, triangle });
                    places.len() as u32 - 1
                });
            }
            *last
        };
        for (triangle, &[a, b, c]) in submesh.triangles.clone().zip(&mesh.triangles()[submesh.triangles()]) {
            let places = [place_of(a, triangle), place_of(b, triangle), place_of(c, triangle)];
            faces.push(Face { triangle, places });
        }
    }
    (places, faces)
}

/// The edges that have any length, in the order of their lower places, and where those of each place end.
fn edges_by_place(faces: &[Face], place_count: usize) -> (Vec<Edge>, Vec<usize>) {
    fn for_each_edge(faces: &[Face], mut visit: impl FnMut(usize, Edge)) {
        for &Face { triangle, places: [a, b, c] } in faces {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if from != to {
                    visit(
                        from.min(to) as usize,
                        Edge { upper: from.max(to), tag: triangle << 1 | u32::from(from < to) },
                    );
                }
            }
        }
    }
    let (mut next, mut total) = (vec![0; place_count], 0);
    for_each_edge(faces, |lower, _| next[lower] += 1);
    for slot in &mut next {
        total += std::mem::replace(slot, total);
    }
    let mut edges = vec![Edge::default(); total];
    for_each_edge(faces, |lower, edge| {
        edges[next[lower]] = edge;
        next[lower] += 1;
    });
    (edges, next)
}

/// Joins places whose boxes, a hairline wide, reach into the same cell of a grid.
fn join_across_cracks(sets: &mut Sets, border: Vec<Place>, hairline: f64) {
    let mut cells: HashMap<(I64Vec3, u32), u32> = HashMap::default();
    for Place { position, body, triangle } in border {
        let lowest = (position.to_vector() / hairline - DVec3::splat(0.5)).floor().as_i64vec3();
        for corner in 0..8 {
            let cell = lowest.saturating_add(I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
            sets.join(triangle, *cells.entry((cell, body)).or_insert(triangle));
        }
    }
}
