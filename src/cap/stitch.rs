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

/// Tables indexed by point, which are all `NONE` between calls, and one indexed by edge.
#[derive(Default)]
pub(super) struct Stitcher {
    first_exit: Vec<u32>,
    place_on_path: Vec<u32>,
    steps: Vec<Step>,
}

/// What a walk needs of an edge.
#[derive(Clone, Copy)]
struct Step {
    /// The point where it ends.
    end: u32,
    /// The next unused edge that leaves the same point.
    next_exit: u32,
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
        let (mut loops, mut dead_ends, mut path) = (Vec::new(), Vec::new(), Vec::with_capacity(edges.len()));

        self.link(edges, vertices);
        let (mut starts, mut unused) = (edges.iter(), edges.len());
        while let Some(start) = starts.next().filter(|_| unused > 0) {
            let mut here = vertices.point(start.from);
            loop {
                if let Some(edge) = self.take_exit(here, &path, edges, likeness) {
                    self.place_on_path[here as usize] = path.len() as u32;
                    path.push(edge);
                    (here, unused) = (self.steps[edge as usize].end, unused - 1);
                    let place = self.place_on_path[here as usize] as usize;
                    if let Some(ring) = path.get(place..) {
                        ring.iter().for_each(|&edge| self.place_on_path[self.steps[edge as usize].end as usize] = NONE);
                        // Shorter ones cancel themselves.
                        loops.extend((ring.len() > 2).then(|| ring.iter().map(|&edge| edges[edge as usize]).collect()));
                        path.truncate(place);
                    }
                } else if let Some(edge) = path.pop().map(|edge| edges[edge as usize]) {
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
            while let Some(edge) = self.take_exit(here, &path, &dead_ends, likeness) {
                path.push(edge);
                here = self.steps[edge as usize].end;
            }
            chains.extend((!path.is_empty()).then(|| path.drain(..).map(|edge| dead_ends[edge as usize]).collect()));
        }
        (loops, chains)
    }

    fn link(&mut self, edges: &[Edge], vertices: &Vertices) {
        self.steps.resize(edges.len(), Step { end: NONE, next_exit: NONE });
        for (i, (edge, step)) in edges.iter().zip(&mut self.steps).enumerate().rev() {
            let next_exit = std::mem::replace(&mut self.first_exit[vertices.point(edge.from) as usize], i as u32);
            *step = Step { end: vertices.point(edge.to), next_exit };
        }
    }

    /// `path` is the edges that led to `point`.
    #[inline(always)]
    fn take_exit(
        &mut self,
        point: u32,
        path: &[u32],
        edges: &[Edge],
        likeness: impl Fn(&Edge, &Edge) -> u8,
    ) -> Option<u32> {
        let first = self.first_exit[point as usize];
        let second = self.steps.get(first as usize)?.next_exit;
        if second != NONE
            && let Some(&arrival) = path.last()
            && let Some(better) =
                self.take_better_exit(first, |exit| likeness(&edges[arrival as usize], &edges[exit as usize]))
        {
            return Some(better);
        }
        self.first_exit[point as usize] = second;
        Some(first)
    }

    /// Takes the best of the exits after `first`, if it is better.
    #[cold]
    fn take_better_exit(&mut self, first: u32, merit: impl Fn(u32) -> u8) -> Option<u32> {
        let (mut best, mut before_best, mut previous) = (first, None, first);
        // Looking at a few is enough for shells that touch, and keeps a fan of thousands of sheets linear.
        for _ in 0..16 {
            let exit = self.steps[previous as usize].next_exit;
            if exit == NONE {
                break;
            }
            if merit(exit) > merit(best) {
                (best, before_best) = (exit, Some(previous));
            }
            previous = exit;
        }
        self.steps[before_best? as usize].next_exit = self.steps[best as usize].next_exit;
        Some(best)
    }
}
