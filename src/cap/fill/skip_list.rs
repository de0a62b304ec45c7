//! A doubly linked skip list (Pugh, 1990) that never compares its own items, so no ordering can corrupt it.

use std::ops::{Index, IndexMut};

/// The list is a ring through this node, which is thus both below and above all others.
pub(super) const RIM: u32 = 0;

const MAX_HEIGHT: u32 = 16;

#[derive(Default)]
pub(super) struct SkipList<T> {
    nodes: Vec<Node<T>>,
    /// The nodes below and above, for each level over the first of each node.
    towers: Vec<[u32; 2]>,
    free: Vec<u32>,
    height: u32,
}

struct Node<T> {
    item: T,
    links: [u32; 2],
    tower: u32,
    height: u32,
}

impl<T: Default> SkipList<T> {
    /// Leaves only [`RIM`], with a default item.
    pub fn reset(&mut self) {
        self.nodes.clear();
        self.towers.clear();
        self.free.clear();
        self.height = 1;
        self.allocate(MAX_HEIGHT);
    }

    #[inline]
    pub fn below(&self, node: u32) -> u32 {
        self.nodes[node as usize].links[0]
    }

    #[inline]
    pub fn above(&self, node: u32) -> u32 {
        self.nodes[node as usize].links[1]
    }

    /// The highest node whose item `is_below` the place sought.
    pub fn search(&mut self, is_below: impl Fn(&T) -> bool) -> u32 {
        let (mut below, mut above) = (RIM, RIM);
        for level in (0..self.height).rev() {
            loop {
                let next = self.links(below, level)[1];
                if next == above || !is_below(&self[next]) {
                    above = next;
                    break;
                }
                below = next;
            }
        }
        below
    }

    /// Adds a node just above `below`.
    pub fn insert(&mut self, mut below: u32, item: T) -> u32 {
        let node = self.free.pop().unwrap_or_else(|| {
            // A hash stands in for the coin, so that the same input gives the same list.
            let hash = (self.nodes.len() as u32).wrapping_mul(0x9e37_79b9);
            let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
            self.allocate((hash.leading_zeros() / 2 + 1).min(MAX_HEIGHT))
        });
        self[node] = item;
        let height = self.nodes[node as usize].height;
        self.height = self.height.max(height);
        for level in 0..height {
            while self.nodes[below as usize].height <= level {
                below = self.links(below, level - 1)[0];
            }
            let above = std::mem::replace(&mut self.links(below, level)[1], node);
            self.links(above, level)[0] = node;
            *self.links(node, level) = [below, above];
        }
        node
    }

    pub fn remove(&mut self, node: u32) {
        for level in 0..self.nodes[node as usize].height {
            let [below, above] = *self.links(node, level);
            self.links(below, level)[1] = above;
            self.links(above, level)[0] = below;
        }
        self.free.push(node);
    }

    fn allocate(&mut self, height: u32) -> u32 {
        self.nodes.push(Node { item: T::default(), links: [RIM; 2], tower: self.towers.len() as u32, height });
        self.towers.extend((1..height).map(|_| [RIM; 2]));
        self.nodes.len() as u32 - 1
    }

    #[inline]
    fn links(&mut self, node: u32, level: u32) -> &mut [u32; 2] {
        let node = &mut self.nodes[node as usize];
        if level == 0 { &mut node.links } else { &mut self.towers[(node.tower + level - 1) as usize] }
    }
}

impl<T> Index<u32> for SkipList<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: u32) -> &T {
        &self.nodes[node as usize].item
    }
}

impl<T> IndexMut<u32> for SkipList<T> {
    #[inline]
    fn index_mut(&mut self, node: u32) -> &mut T {
        &mut self.nodes[node as usize].item
    }
}
