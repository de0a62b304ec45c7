//! Follows edges around their loops, for the faces that are too easy or too tangled to sweep.

use foldhash::HashMap;

use super::Filled;
use super::predicates::{Point, orient};

/// Fills a face that is one small, strictly convex loop, as most are. Returns false for any other.
pub(super) fn fill_if_convex(points: &[Point], edges: &[[u32; 2]], filled: &mut Filled) -> bool {
    const MOST: usize = 8;
    let count = edges.len();
    if !(3..=MOST).contains(&count) {
        return false;
    }
    let mut path = [[0; 2]; MOST];
    let path = &mut path[..count];
    path.copy_from_slice(edges);
    for at in 1..count {
        let Some(next) = (at..count).find(|&next| path[next][0] == path[at - 1][1]) else { return false };
        path.swap(at, next);
    }
    if count > 3 {
        // Turning one way only, a loop that goes round once changes between forwards and backwards twice.
        let [mut a, mut b] = path[count - 1].map(|index| points[index as usize]);
        let (mut lefts, mut rights, mut reversals) = (0, 0, 0);
        for &[_, index] in &*path {
            let c = points[index as usize];
            let turn = orient(a, b, c);
            lefts += usize::from(turn > 0.0);
            rights += usize::from(turn < 0.0);
            reversals += usize::from((a < b) != (b < c));
            (a, b) = (b, c);
        }
        if lefts.max(rights) < count || reversals != 2 {
            return false;
        }
    }
    filled.fan(path.iter().copied());
    true
}

/// Splits edges into closed walks.
pub(super) fn split(edges: &[[u32; 2]]) -> Vec<Vec<[u32; 2]>> {
    let mut ends = HashMap::<u32, Vec<u32>>::default();
    for &[from, to] in edges.iter().rev() {
        ends.entry(from).or_default().push(to);
    }
    let mut walks = Vec::new();
    for &[start, _] in edges {
        let (mut walk, mut from) = (Vec::new(), start);
        while let Some(to) = ends.get_mut(&from).and_then(Vec::pop) {
            walk.push([from, to]);
            if to == start {
                walks.push(walk);
                break;
            }
            from = to;
        }
    }
    walks
}
