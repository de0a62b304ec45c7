//! Groups a plane's loops into outlines and their holes.
//!
//! A hole belongs to the smallest loop around it that winds the other way. So shells that overlap, or that are
//! inside out, each get a face of their own.

use glam::DVec2;

use super::close::Loop;
use super::dedup::Vertices;
use super::face::Projection;

/// A loop in the plane.
struct Shape {
    /// Twice the signed area.
    area: f64,
    min: DVec2,
    max: DVec2,
    /// A few roundings.
    margin: f64,
    /// A point just inside it, and so well inside any loop around it, even one that it touches.
    probe: DVec2,
}

/// Returns groups of indices into `loops`, each with its outline first. Loops of different bodies never nest.
pub(super) fn nest(loops: &[Loop], bodies: &[u32], projection: Projection, vertices: &Vertices) -> Vec<Vec<usize>> {
    if loops.len() <= 1 {
        return (0..loops.len()).map(|i| vec![i]).collect();
    }
    let flatten = |ring: &Loop| {
        ring.vertices
            .iter()
            .chain(ring.vertices.first())
            .map(|&vertex| projection.apply(vertices.position(vertex)))
            .collect()
    };
    let flat: Vec<Vec<DVec2>> = loops.iter().map(flatten).collect();
    let edges_of = |i: usize| flat[i].array_windows().copied();
    let shapes: Vec<Shape> = (0..loops.len()).map(|i| Shape::new(edges_of(i))).collect();
    let mut order: Vec<usize> = (0..loops.len()).collect();
    order.sort_by(|&a, &b| shapes[b].area.abs().total_cmp(&shapes[a].area.abs()));

    // For each direction of winding, the probes that are still to come, by height.
    let winding = |i: usize| usize::from(shapes[i].area < 0.0);
    let mut probes = [0, 1].map(|sense| (0..loops.len()).filter(|&i| winding(i) == sense).collect::<Vec<_>>());
    probes.iter_mut().for_each(|list| list.sort_by(|&a, &b| shapes[a].probe.y.total_cmp(&shapes[b].probe.y)));

    let mut groups: Vec<Vec<usize>> = Vec::new();
    // The smallest loop so far that is around each, and the group that each is the outline of.
    let (mut around, mut outlines) = (vec![None::<usize>; loops.len()], vec![None::<usize>; loops.len()]);
    let mut is_placed = vec![false; loops.len()];
    for &i in &order {
        is_placed[i] = true;
        if let Some(group) = around[i].and_then(|parent| outlines[parent]) {
            groups[group].push(i);
        } else {
            outlines[i] = Some(groups.len());
            groups.push(vec![i]);
        }
        if !loops[i].is_bridged {
            let others = &probes[1 - winding(i)];
            let height = |j: &usize| shapes[*j].probe.y;
            let level = others.partition_point(|j| height(j) < shapes[i].min.y)
                ..others.partition_point(|j| height(j) <= shapes[i].max.y);
            let is_candidate = |&j: &usize| {
                !is_placed[j] && !loops[j].is_bridged && bodies[j] == bodies[i] && shapes[i].spans(&shapes[j])
            };
            let candidates: Vec<usize> = others[level].iter().copied().filter(is_candidate).collect();
            let points: Vec<DVec2> = candidates.iter().map(|&j| shapes[j].probe).collect();
            for (&j, _) in candidates.iter().zip(contains(edges_of(i), &points)).filter(|(_, is_inside)| *is_inside) {
                around[j] = Some(i);
            }
        }
    }
    merge_bridged(groups, loops, bodies, &shapes)
}

/// Where a body has bridged loops, only their sum means anything, with the holes that found no other outline.
fn merge_bridged(groups: Vec<Vec<usize>>, loops: &[Loop], bodies: &[u32], shapes: &[Shape]) -> Vec<Vec<usize>> {
    let (bridged, mut groups): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| loops[group[0]].is_bridged);
    let mut bridged = bridged.concat();
    bridged.sort_by_key(|&i| bodies[i]);
    for of_body in bridged.chunk_by(|&a, &b| bodies[a] == bodies[b]) {
        let area: f64 = of_body.iter().map(|&i| shapes[i].area).sum();
        let holes =
            groups.extract_if(.., |group| bodies[group[0]] == bodies[of_body[0]] && shapes[group[0]].area * area < 0.0);
        let merged = of_body.iter().copied().chain(holes.flatten()).collect();
        groups.push(merged);
    }
    groups
}

/// For each of `points`, which ascend in y, whether an odd number of edges pass to its right.
fn contains(edges: impl Iterator<Item = [DVec2; 2]>, points: &[DVec2]) -> Vec<bool> {
    let mut is_inside = vec![false; points.len()];
    for [a, b] in edges.take(if points.is_empty() { 0 } else { usize::MAX }) {
        let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
        let first = points.partition_point(|point| point.y < low.y);
        for (point, is_inside) in
            points[first..].iter().take_while(|point| point.y < high.y).zip(&mut is_inside[first..])
        {
            *is_inside ^= (high - low).perp_dot(*point - low) > 0.0;
        }
    }
    is_inside
}

impl Shape {
    fn new(edges: impl Iterator<Item = [DVec2; 2]>) -> Self {
        let (mut area, mut min, mut max) = (0.0, DVec2::INFINITY, DVec2::NEG_INFINITY);
        let (mut origin, mut longest) = (None, [DVec2::ZERO; 2]);
        let mut most = 0.0;
        for [a, b] in edges {
            area += (a - *origin.get_or_insert(a)).perp_dot(b - a);
            (min, max) = (min.min(a), max.max(a));
            if a.distance_squared(b) >= most {
                (longest, most) = ([a, b], a.distance_squared(b));
            }
        }
        let margin = 8.0 * f64::from(f32::EPSILON) * min.abs().max(max.abs()).max_element();
        let inwards = (longest[1] - longest[0]).perp().normalize_or_zero() * area.signum();
        // A loop that is itself only a few roundings wide must still hold its probe.
        let depth = margin.min(area.abs() / (8.0 * min.distance(max)));
        Self { area, min, max, margin, probe: longest[0].midpoint(longest[1]) + inwards * depth }
    }

    fn spans(&self, other: &Self) -> bool {
        (self.min - self.margin).cmple(other.min).all() && (self.max + self.margin).cmpge(other.max).all()
    }
}
