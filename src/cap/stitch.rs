//! Walks directed edges into loops, and what is left over into open chains.

use super::dedup::Vertices;

/// An edge of a cap, between two vertices.
#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    pub owner: u32,
    /// Whether the mesh was open here before the cut.
    pub is_border: bool,
}

impl Edge {
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

/// Edges in order, each starting at the point where the one before it ends.
pub(super) type Chain = Vec<Edge>;

const NONE: u32 = u32::MAX;

/// Tables indexed by point, which are all `NONE` between calls.
#[derive(Default)]
pub(super) struct Stitcher {
    first_exit: Vec<u32>,
    place_on_path: Vec<u32>,
    /// For each edge, the next unused one that leaves the same point.
    next_exit: Vec<u32>,
}

impl Stitcher {
    /// Returns loops that visit no point twice, and open chains among which there is no loop.
    ///
    /// Where a point has several exits, one that shares the vertex wins, and then one of the same object, so that
    /// shells that touch stay apart.
    pub fn stitch(
        &mut self,
        edges: &[Edge],
        vertices: &Vertices,
        object_of: impl Fn(&Edge) -> u32,
    ) -> (Vec<Chain>, Vec<Chain>) {
        self.first_exit.resize(vertices.points.len(), NONE);
        self.place_on_path.resize(vertices.points.len(), NONE);
        let likeness = |a: &Edge, b: &Edge| 2 * u8::from(a.to == b.from) + u8::from(object_of(a) == object_of(b));
        let (mut loops, mut dead_ends, mut path) = (Vec::new(), Vec::new(), Chain::new());

        self.link(edges, vertices);
        for start in edges {
            let mut here = vertices.point(start.from);
            loop {
                if let Some(edge) = self.take_exit(here, path.last(), edges, likeness) {
                    self.place_on_path[here as usize] = path.len() as u32;
                    path.push(edge);
                    here = vertices.point(edge.to);
                    if self.place_on_path[here as usize] != NONE {
                        let ring = path.split_off(self.place_on_path[here as usize] as usize);
                        ring.iter().for_each(|edge| self.place_on_path[vertices.point(edge.from) as usize] = NONE);
                        // Shorter ones cancel themselves.
                        loops.extend((ring.len() > 2).then_some(ring));
                    }
                } else if let Some(edge) = path.pop() {
                    dead_ends.push(edge);
                    here = vertices.point(edge.from);
                    self.place_on_path[here as usize] = NONE;
                } else {
                    break;
                }
            }
        }

        // Reversed, each dead end comes before all that it leads to, so every walk starts at the top of a chain.
        dead_ends.reverse();
        self.link(&dead_ends, vertices);
        let mut chains = Vec::new();
        for start in &dead_ends {
            let mut here = vertices.point(start.from);
            while let Some(edge) = self.take_exit(here, path.last(), &dead_ends, likeness) {
                path.push(edge);
                here = vertices.point(edge.to);
            }
            chains.extend((!path.is_empty()).then(|| std::mem::take(&mut path)));
        }
        (loops, chains)
    }

    fn link(&mut self, edges: &[Edge], vertices: &Vertices) {
        self.next_exit.resize(edges.len(), NONE);
        for (i, edge) in edges.iter().enumerate().rev() {
            self.next_exit[i] = std::mem::replace(&mut self.first_exit[vertices.point(edge.from) as usize], i as u32);
        }
    }

    fn take_exit(
        &mut self,
        point: u32,
        arrival: Option<&Edge>,
        edges: &[Edge],
        likeness: impl Fn(&Edge, &Edge) -> u8,
    ) -> Option<Edge> {
        let first = self.first_exit[point as usize];
        let mut best = *edges.get(first as usize)?;
        let (mut before_best, mut previous) = (NONE, first);
        // Looking at a few is enough for shells that touch, and keeps a fan of thousands of sheets linear.
        for _ in 0..16 {
            let exit = self.next_exit[previous as usize];
            let (Some(arrival), Some(edge)) = (arrival, edges.get(exit as usize)) else { break };
            if likeness(arrival, edge) > likeness(arrival, &best) {
                (best, before_best) = (*edge, previous);
            }
            previous = exit;
        }
        if before_best == NONE {
            self.first_exit[point as usize] = self.next_exit[first as usize];
        } else {
            self.next_exit[before_best as usize] = self.next_exit[self.next_exit[before_best as usize] as usize];
        }
        Some(best)
    }
}
