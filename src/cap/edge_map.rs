//! A map from directed edges to numbers.
//!
//! Nearly every vertex starts only a few cut edges, which are kept beside it. That keeps the look-ups for
//! neighbouring triangles in the same few cache lines, where a hash table would scatter them.

use foldhash::HashMap;

const FREE: u32 = u32::MAX;

pub(super) struct EdgeMap {
    /// For each start, the ends and values of its first edges.
    near: Vec<[[u32; 2]; 4]>,
    rest: HashMap<[u32; 2], u32>,
}

impl EdgeMap {
    pub fn with_capacity(starts: usize) -> Self {
        Self { near: Vec::with_capacity(starts), rest: HashMap::default() }
    }

    /// The edge's value if it has one. If not, it gets `value`.
    #[inline]
    pub fn get_or_insert(&mut self, start: u32, end: u32, value: u32) -> Option<u32> {
        if start as usize >= self.near.len() {
            self.near.resize(start as usize + 8, [[FREE; 2]; 4]);
        }
        for slot in &mut self.near[start as usize] {
            if slot[0] == end {
                return Some(slot[1]);
            }
            if slot[0] == FREE {
                *slot = [end, value];
                return None;
            }
        }
        Some(*self.rest.entry([start, end]).or_insert(value)).filter(|&known| known != value)
    }
}
