//! Plane by plane: cuts the faces so far, and makes this plane's caps from the edges left lying in it.

use foldhash::HashMap;

use super::dedup::{Vertices, pair};
use super::face::{Face, Kind, Projection, outline};
use super::nest::nest;
use super::rim::Rim;
use super::stitch::{Edge, Stitcher};

/// A closed run of vertices in a plane.
pub(super) struct Loop {
    pub vertices: Vec<u32>,
    pub owner: u32,
    /// Whether it jumps a gap that a later plane will cut away, so that its shape out there means nothing.
    pub is_bridged: bool,
}

impl Loop {
    /// Joins each edge to the next, across any gap between them.
    pub fn new(edges: &[Edge], is_bridged: bool, vertices: &Vertices) -> Self {
        let mut corners = Vec::with_capacity(edges.len());
        for (i, edge) in edges.iter().enumerate() {
            let next = edges.get(i + 1).unwrap_or(&edges[0]);
            corners.push(edge.from);
            if edge.to != next.from && vertices.point(edge.to) != vertices.point(next.from) {
                corners.push(edge.to);
            }
        }
        Self { vertices: corners, owner: edges.iter().map(|edge| edge.owner).min().unwrap_or(0), is_bridged }
    }
}

impl Rim<'_> {
    pub fn close(&mut self) {
        self.finish_crossings();
        self.cut_segments();
        let mut stitcher = Stitcher::default();
        for k in 0..self.cap_edges.len() {
            if self.cap_edges[k].is_empty() && self.faces.iter().all(|face| face.clear >> k & 1 != 0) {
                continue;
            }
            let before = self.edges_in_plane(k);
            self.cut_faces(k);
            if self.setup.fills_caps || self.setup.lists_outlines {
                let (left, removed_border) = self.reverse_what_is_left(k, &before);
                let mut edges = std::mem::take(&mut self.cap_edges[k]);
                edges.extend(left);
                let loops = self.make_loops(k, edges, &removed_border, &mut stitcher);
                self.add_caps(k, &loops);
            }
        }
    }

    fn cut_faces(&mut self, k: usize) {
        let mut coplanar = Vec::new();
        for (index, face) in self.faces.iter_mut().enumerate().filter(|(_, face)| face.clear >> k & 1 == 0) {
            let reach = face.reach(&self.patch.vertices);
            match (reach.inside >> k & 1 != 0, reach.outside >> k & 1 != 0) {
                (true, true) => face.cut(k, &mut self.patch.vertices),
                (true, false) => {}
                (false, true) => face.remove(),
                (false, false) => coplanar.push(index),
            }
        }
        self.settle_coplanar(k, &coplanar);
    }

    pub(super) fn edges_in_plane(&self, k: usize) -> Vec<Edge> {
        let is_on = |vertex| self.patch.vertices.sides(vertex).of(k) == 0;
        let faces = self.faces.iter().filter(|face| face.clear >> k & 1 == 0 && self.shell(face.owner).capped);
        let edges = faces.flat_map(|face| {
            face.edges.iter().map(|&[from, to]| Edge { from, to, owner: face.owner, is_border: false })
        });
        edges.filter(|edge| is_on(edge.from) && is_on(edge.to)).collect()
    }

    /// The reverse of each edge in the plane that no other kept edge matches. One that no removed edge matched
    /// either was a border of the mesh already, and is marked so. Also returns the borders that were removed.
    fn reverse_what_is_left(&self, k: usize, before: &[Edge]) -> (Vec<Edge>, Vec<Edge>) {
        let after = self.edges_in_plane(k);
        let direction = |edge: &Edge| {
            let [a, b] = [edge.from, edge.to].map(|vertex| self.patch.vertices.point(vertex));
            (pair(a.min(b), a.max(b)), i32::from(a < b) - i32::from(a > b))
        };
        // For each pair of points, the net number of kept and of removed edges from the lower to the higher.
        let mut net: HashMap<u64, (i32, i32)> = HashMap::default();
        for (key, sign) in before.iter().map(direction) {
            net.entry(key).or_default().1 += sign;
        }
        for (key, sign) in after.iter().map(direction) {
            let (kept, removed) = net.entry(key).or_default();
            (*kept, *removed) = (*kept + sign, *removed - sign);
        }
        let mut reversed = Vec::new();
        for edge in &after {
            let (key, sign) = direction(edge);
            let (kept, removed) = net.entry(key).or_default();
            if *kept * sign > 0 {
                reversed.push(Edge { from: edge.to, to: edge.from, owner: edge.owner, is_border: *removed == 0 });
                (*kept, *removed) = (*kept - sign, *removed - removed.signum());
            }
        }
        (reversed, before.iter().filter(|edge| net[&direction(edge).0].1 != 0).copied().collect())
    }

    /// Makes a face of each outline and its holes.
    fn add_caps(&mut self, k: usize, loops: &[Loop]) {
        let bodies: Vec<u32> = loops.iter().map(|ring| self.shell(ring.owner).body).collect();
        let vertices = &self.patch.vertices;
        for group in nest(loops, &bodies, Projection::of_cap(k, vertices), vertices) {
            let mut edges = Vec::with_capacity(group.iter().map(|&i| loops[i].vertices.len()).sum());
            group.iter().for_each(|&i| outline(&loops[i].vertices).for_each(|edge| edges.push(edge)));
            self.faces.push(Face::new(edges, Kind::Cap { plane: k }, loops[group[0]].owner, vertices));
        }
    }
}
