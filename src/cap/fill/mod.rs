//! Triangulates a face.

/// Returns triangles whose boundary is exactly `edges`, which must leave each point as often as they reach it.
///
/// The face lies to the left of its edges. Where two edges cross, a point may be appended to `points`.
pub(crate) fn fill(points: &mut Vec<[f64; 2]>, edges: &[[u32; 2]]) -> Filled {
    let _ = points;
    let hub = edges.first().map_or(0, |edge| edge[0]);
    let triangles = edges.iter().filter(|edge| !edge.contains(&hub)).map(|&[a, b]| [hub, a, b]).collect();
    Filled { triangles, crossings: Vec::new() }
}

/// A triangulated face.
pub(crate) struct Filled {
    pub triangles: Vec<[u32; 3]>,
    /// For each appended point, two earlier points and how far it lies from the first towards the second.
    pub crossings: Vec<([u32; 2], f64)>,
}
