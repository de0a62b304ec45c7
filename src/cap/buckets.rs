//! A hash index of numbered items, with a chain for each bucket.
//!
//! Linking an item writes where its hash alone says, and branches on nothing. So a loop that links many overlaps its
//! cache misses, which an open-addressed table cannot: on a large rim that is several times as fast.

use std::hash::{BuildHasher, Hash};

const NONE: u32 = u32::MAX;

pub(super) struct Buckets {
    heads: Vec<u32>,
    links: Vec<Link>,
    hasher: foldhash::fast::RandomState,
}

/// A hash, and the next item that may have it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    hash: u32,
    next: u32,
}

impl Buckets {
    /// It never grows, and stays fast with a few times this many `items`.
    pub fn new(items: usize) -> Self {
        let heads = vec![NONE; (2 * items).next_power_of_two()];
        Self { heads, links: Vec::with_capacity(items), hasher: Default::default() }
    }

    /// Gives its key to an item, whose number is higher than any so far.
    #[inline(always)]
    pub fn set(&mut self, item: usize, key: impl Hash) {
        let hash = self.hash(key);
        while self.links.len() <= item {
            self.links.push(Link { hash, next: NONE });
        }
    }

    /// Lets an item be found, before those that were linked earlier.
    #[inline(always)]
    pub fn link(&mut self, item: usize) {
        let (link, mask) = (&mut self.links[item], self.heads.len() - 1);
        link.next = std::mem::replace(&mut self.heads[link.hash as usize & mask], item as u32);
    }

    /// Links the items so far, with the lowest in front. Returns those that have the hash of a lower one, in order.
    pub fn link_all(&mut self) -> Vec<usize> {
        (0..self.links.len()).rev().for_each(|item| self.link(item));
        let mut twins: Vec<usize> = self.links.iter().filter_map(|&link| self.find(link, |_| true)).collect();
        twins.sort_unstable();
        twins
    }

    /// Where to start looking for a key. It is good until the next item is linked.
    #[inline(always)]
    pub fn probe(&self, key: impl Hash) -> Link {
        let hash = self.hash(key);
        Link { hash, next: self.heads[hash as usize & (self.heads.len() - 1)] }
    }

    #[inline(always)]
    pub fn find(&self, Link { hash, mut next }: Link, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        loop {
            let link = self.links.get(next as usize)?;
            if link.hash == hash && is_wanted(next as usize) {
                return Some(next as usize);
            }
            next = link.next;
        }
    }

    #[inline(always)]
    fn hash(&self, key: impl Hash) -> u32 {
        (self.hasher.hash_one(key) >> 32) as u32
    }
}
