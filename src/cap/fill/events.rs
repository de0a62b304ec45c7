//! The vertices in sweep order, one for each position, and the edges that wait at them.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::gap::Corner;
use super::{Filled, NONE, Point};

pub(super) struct Vertex {
    pub corner: Corner,
    /// The first of the edges that start here.
    pub leaving: u32,
    /// The first of the lanes that end here.
    pub arriving: u32,
}

/// An edge that the sweep has not reached.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: u32,
    /// How many times it runs with the sweep, less how many against.
    pub weight: i32,
    /// The next edge from the same vertex.
    pub next: u32,
}

#[derive(Default)]
pub(super) struct Events {
    /// Those of the input in order, and then the crossings.
    vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// The input's vertices that are still to come.
    queue: std::ops::Range<u32>,
    /// The crossings that are still to come.
    crossings: BTreeMap<[i64; 2], u32>,
    keys: Vec<u64>,
    vertex_of_point: Vec<u32>,
}

impl Events {
    /// Sorts the points that `edges` use. Edges move to the first point at each position, which adds triangles.
    pub fn load(&mut self, points: &[Point], edges: &[[u32; 2]], filled: &mut Filled) {
        self.sort(points, edges);
        self.vertices.clear();
        self.edges.clear();
        self.crossings.clear();
        if self.vertex_of_point.len() < points.len() {
            self.vertex_of_point.resize(points.len(), 0);
        }
        for &key in &self.keys {
            let index = key as u32;
            let at = tidy(points[index as usize]);
            if self.vertices.last().is_none_or(|last| last.corner.at != at) {
                self.vertices.push(Vertex { corner: Corner { at, index }, leaving: NONE, arriving: NONE });
            }
            self.vertex_of_point[index as usize] = self.vertices.len() as u32 - 1;
        }
        self.queue = 0..self.vertices.len() as u32;
        let has_twins = self.vertices.len() < edges.len();
        for &[a, b] in edges {
            let [from, to] = [a, b].map(|index| self.vertex_of_point[index as usize]);
            if has_twins {
                let [first_a, first_b] = [from, to].map(|vertex| self[vertex].corner.index);
                filled.add([a, b, first_a], 1);
                filled.add([first_a, b, first_b], 1);
            }
            if from != to {
                self.add_edge(from.min(to), from.max(to), if from < to { 1 } else { -1 });
            }
        }
    }

    /// Sorts single words, of a rounded x and an index, and then only the ties by their whole positions.
    fn sort(&mut self, points: &[Point], edges: &[[u32; 2]]) {
        self.keys.clear();
        self.keys.extend(edges.iter().map(|&[index, _]| {
            let x = (points[index as usize][0] as f32 + 0.0).to_bits();
            u64::from(x ^ ((x as i32 >> 31) as u32 | 1 << 31)) << 32 | u64::from(index)
        }));
        self.keys.sort_unstable();
        for ties in self.keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|ties| ties.len() > 1) {
            ties.sort_unstable_by_key(|&key| (rank(tidy(points[key as u32 as usize])), key));
        }
    }

    /// Takes the next vertex in sweep order.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        if !self.crossings.is_empty() {
            let input = self.queue.clone().next().map(|vertex| rank(self[vertex].corner.at));
            let crossing = self.crossings.first_entry()?;
            if input.is_none_or(|input| *crossing.key() < input) {
                return Some(crossing.remove());
            }
        }
        self.queue.next()
    }

    /// The vertex at a position that the sweep has yet to reach. If there is none, it is made and named by `index`.
    pub fn find_or_add(&mut self, at: Point, index: impl FnOnce() -> u32) -> u32 {
        let (at, queue) = (tidy(at), self.queue.start as usize..self.queue.end as usize);
        match self.vertices[queue].binary_search_by_key(&rank(at), |vertex| rank(vertex.corner.at)) {
            Ok(found) => self.queue.start + found as u32,
            Err(_) => *self.crossings.entry(rank(at)).or_insert_with(|| {
                self.vertices.push(Vertex { corner: Corner { at, index: index() }, leaving: NONE, arriving: NONE });
                self.vertices.len() as u32 - 1
            }),
        }
    }

    /// Adds an edge between two vertices in sweep order.
    #[inline]
    pub fn add_edge(&mut self, from: u32, to: u32, weight: i32) {
        let edge = self.edges.len() as u32;
        let next = std::mem::replace(&mut self[from].leaving, edge);
        self.edges.push(Edge { to, weight, next });
    }
}

/// Makes zero of -0, and of numbers so far below the range of `f32` that their products would underflow.
#[inline]
pub(super) fn tidy(point: Point) -> Point {
    point.map(|coordinate| if coordinate.abs() < 1e-100 { 0.0 } else { coordinate })
}

/// Integers that sort as the point does.
#[inline]
fn rank(point: Point) -> [i64; 2] {
    point.map(|coordinate| {
        let bits = coordinate.to_bits() as i64;
        bits ^ (bits >> 63 & i64::MAX)
    })
}

impl Index<u32> for Events {
    type Output = Vertex;

    #[inline]
    fn index(&self, vertex: u32) -> &Vertex {
        &self.vertices[vertex as usize]
    }
}

impl IndexMut<u32> for Events {
    #[inline]
    fn index_mut(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }
}
