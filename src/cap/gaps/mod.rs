//! Makes a plane's loops, closing what can be closed where the mesh is open.
//!
//! In order: the mesh's own borders where they lie in the plane; hairline cracks and flipped triangles; gaps that
//! a later plane will cut away; and gaps as wide as the caller allows.

mod borders;
mod pairing;

use glam::{DVec3, Vec3};

use self::pairing::{End, Route, pair_up};
use super::close::Loop;
use super::patch::OpenChain;
use super::rim::Rim;
use super::stitch::{Chain, Edge, Stitcher};
use crate::mesh::HAIRLINE;

/// A crack that meets the plane at a glancing angle leaves a gap longer than it is wide, by up to this factor.
const GLANCING: f64 = 1024.0;

impl Rim<'_> {
    pub(super) fn make_loops(
        &mut self,
        k: usize,
        mut edges: Vec<Edge>,
        removed_border: &[Edge],
        stitcher: &mut Stitcher,
    ) -> Vec<Loop> {
        let vertices = &self.patch.vertices;
        let object_of = |edge: &Edge| self.shell(edge.owner).object;
        let border: Vec<Edge> = edges.extract_if(.., |edge| edge.is_border).collect();
        let (mut closed, mut open) = stitcher.stitch(&edges, vertices, object_of);
        let mut bridged = Vec::new();

        if !open.is_empty() || !(border.is_empty() || removed_border.is_empty()) {
            let extent = vertices.bounds().diagonal();
            let (border, mut cuts): (Vec<_>, _) =
                self.weld_borders(&border, removed_border, extent).into_iter().partition(|edge| edge.is_border);
            cuts.extend(open.concat());
            // Cuts close among themselves if they can. A border may complete them, but alone it is no cut.
            let (along_cracks, rest) = stitcher.stitch(&cuts, vertices, object_of);
            let (with_border, rest) = stitcher.stitch(&[rest.concat(), border].concat(), vertices, object_of);
            let (across_cracks, rest) = self.join_cracks(rest, extent, false);
            let (across_flips, rest) = self.join_cracks(rest, extent, true);
            let is_cut = |chain: &Chain| chain.iter().any(|edge| !edge.is_border);
            closed
                .extend([along_cracks, with_border, across_cracks, across_flips].into_iter().flatten().filter(is_cut));
            // A crumb within a crack may have been stepped over.
            let is_crumb = |chain: &Chain| self.length(chain) <= self.hairline(chain[0].owner, chain[0].from, extent);
            open = rest.into_iter().filter(|chain| is_cut(chain) && !is_crumb(chain)).collect();

            let outside = |end: &End| vertices.sides(end.vertex).outside;
            let ends: Vec<End> = self.ends(&open, false).filter(|end| outside(end) != 0).collect();
            let routes = pair_up(open.len(), ends, f64::INFINITY, |a, b| a.follows(b) && outside(a) & outside(b) != 0);
            (bridged, open) = self.follow(&routes, &open);

            let routes = self.pair_gaps(&open, self.setup.close_gaps);
            let (across_gaps, rest) = self.follow(&routes, &open);
            closed.extend(across_gaps);
            open = rest;
        }

        let make = |is_bridged| move |chain: &Chain| Loop::new(chain, is_bridged, vertices);
        let loops = closed.iter().map(make(false)).chain(bridged.iter().map(make(true))).collect();
        if !open.is_empty() {
            self.report(k, open);
        }
        loops
    }

    /// `extent` stands in for the diagonal of an object whose bounds are not known.
    fn hairline(&self, owner: u32, vertex: u32, extent: f64) -> f64 {
        let rounding = 4.0 * f32::EPSILON * self.patch.vertices.position(vertex).abs().max_element();
        (HAIRLINE * self.shell(owner).diagonal.unwrap_or(extent)).max(rounding.into())
    }

    fn join_cracks(&self, chains: Vec<Chain>, extent: f64, may_flip: bool) -> (Vec<Chain>, Vec<Chain>) {
        let hairline = |end: &End| self.hairline(end.owner, end.vertex, extent);
        let ends: Vec<End> = self.ends(&chains, false).collect();
        let reach = GLANCING * ends.iter().map(hairline).fold(0.0, f64::max);
        let to_lip =
            |end: &End, other: &End| distance_to_edge(end.position, self.patch.vertices.edge_under(other.vertex));
        let is_crack = |a: &End, b: &End| {
            let hairline = hairline(a).max(hairline(b));
            let gap = a.position.distance(b.position);
            gap <= hairline || (gap <= GLANCING * hairline && to_lip(a, b).min(to_lip(b, a)) <= hairline)
        };
        self.follow(&pair_up(chains.len(), ends, reach, |a, b| (may_flip || a.follows(b)) && is_crack(a, b)), &chains)
    }

    fn pair_gaps(&self, chains: &[Chain], widest: f64) -> Vec<Route> {
        let ends = self.ends(chains, true).filter(|_| widest > 0.0).collect();
        pair_up(chains.len(), ends, widest, End::follows)
    }

    /// Records the chains that the region keeps something of, each with the widest gap that would close it.
    fn report(&mut self, k: usize, mut chains: Vec<Chain>) {
        let outside = |vertex| self.patch.vertices.sides(vertex).outside;
        let routes = self.pair_gaps(&chains, f64::INFINITY);
        let mut found = Vec::new();
        for route in routes {
            for &(index, _) in &route.chains {
                let chain = std::mem::take(&mut chains[index]);
                if chain.iter().any(|edge| outside(edge.from) & outside(edge.to) == 0) {
                    let vertices = chain.iter().map(|edge| edge.from).chain(chain.last().map(|edge| edge.to)).collect();
                    let gap = route.is_closed.then_some(route.widest_gap);
                    found.push(OpenChain { plane: k, owner: chain[0].owner, vertices, gap });
                }
            }
        }
        self.patch.open_chains.append(&mut found);
    }

    fn ends<'c>(&'c self, chains: &'c [Chain], in_world: bool) -> impl Iterator<Item = End> + 'c {
        let place =
            move |vertex| if in_world { self.setup.to_world * self.position(vertex) } else { self.position(vertex) };
        chains.iter().enumerate().flat_map(move |(index, chain)| {
            let (first, last) = (chain[0], chain[chain.len() - 1]);
            let is_straight = self.length(chain) <= 1.001 * self.position(first.from).distance(self.position(last.to));
            [(first.from, first.owner, false), (last.to, last.owner, true)].map(|(vertex, owner, is_head)| End {
                chain: index,
                is_head,
                is_straight,
                position: place(vertex),
                body: self.shell(owner).body,
                vertex,
                owner,
            })
        })
    }

    /// Joins chains along `routes`, in the direction that most of their length has. Returns the closed, then the open.
    fn follow(&self, routes: &[Route], chains: &[Chain]) -> (Vec<Chain>, Vec<Chain>) {
        let (mut closed, mut open) = (Vec::new(), Vec::new());
        for route in routes {
            let (mut joined, mut agreement) = (Chain::new(), 0.0);
            for &(index, is_reversed) in &route.chains {
                let chain = &chains[index];
                if is_reversed {
                    joined.extend(chain.iter().rev().map(|edge| edge.reversed()));
                } else {
                    joined.extend(chain);
                }
                agreement += if is_reversed { -self.length(chain) } else { self.length(chain) };
            }
            if agreement < 0.0 {
                joined = joined.iter().rev().map(|edge| edge.reversed()).collect();
            }
            if route.is_closed { &mut closed } else { &mut open }.push(joined);
        }
        (closed, open)
    }

    fn position(&self, vertex: u32) -> DVec3 {
        self.patch.vertices.position(vertex).as_dvec3()
    }

    fn length(&self, chain: &Chain) -> f64 {
        chain.iter().map(|edge| self.position(edge.from).distance(self.position(edge.to))).sum()
    }
}

fn distance_to_edge(point: DVec3, ends: [Vec3; 2]) -> f64 {
    let [a, b] = ends.map(Vec3::as_dvec3);
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
}
