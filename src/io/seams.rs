//! Gives each corner's own data a vertex, for formats that store data by corner.

use foldhash::HashMap;

/// What tells apart the corners at one position: indices of other data, or its bits.
pub(super) type Key = [u32; 2];

/// Numbers each pair of a position and a key. A position's first key keeps its number; the others come after all.
pub(super) struct Seams {
    /// For each vertex; `None` for a position that no corner has used.
    pub keys: Vec<Option<Key>>,
    /// The position of each vertex that was added.
    copied: Vec<u32>,
    added: HashMap<(u32, Key), u32>,
}

impl Seams {
    pub fn new(positions: usize) -> Self {
        Self { keys: vec![None; positions], copied: Vec::new(), added: HashMap::default() }
    }

    #[inline]
    pub fn vertex(&mut self, position: u32, key: Key) -> u32 {
        if *self.keys[position as usize].get_or_insert(key) == key {
            return position;
        }
        *self.added.entry((position, key)).or_insert_with(|| {
            self.copied.push(position);
            self.keys.push(Some(key));
            (self.keys.len() - 1) as u32
        })
    }

    /// Extends a column with `width` values for each position to one with a row for each vertex.
    pub fn extend<T: Clone>(&self, column: &mut Vec<T>, width: usize) {
        column.reserve_exact(self.copied.len() * width);
        for start in self.copied.iter().map(|&position| position as usize * width) {
            column.extend_from_within(start..start + width);
        }
    }
}
