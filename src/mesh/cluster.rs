//! A tree of bounds over runs of consecutive items, and the Morton order that makes those runs compact.

use std::ops::Range;

use glam::Vec3;

use crate::{Bounds, parallel};

/// Bounds for each leaf of consecutive items, for each four leaves, and so on up to one root.
#[derive(Debug, Clone, Default)]
pub(crate) struct ClusterTree {
    /// Leaves first.
    levels: Vec<Vec<Bounds>>,
    items: Range<usize>,
    leaf_size: usize,
}

/// A node of the tree.
pub(crate) struct Cluster<'a> {
    pub bounds: &'a Bounds,
    pub items: Range<usize>,
    pub is_leaf: bool,
}

impl ClusterTree {
    const FAN_OUT: usize = 4;

    pub fn new(items: Range<usize>, leaf_size: usize, bounds_of: impl Fn(Range<usize>) -> Bounds + Sync) -> Self {
        let leaves_of = |block| runs(block, leaf_size).map(&bounds_of).collect::<Vec<_>>();
        let mut levels = vec![parallel::map(runs(items.clone(), 2048 * leaf_size), leaves_of).concat()];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            let join = |children: &[Bounds]| children.iter().copied().fold(Bounds::EMPTY, Bounds::union);
            levels.push(level.chunks(Self::FAN_OUT).map(join).collect());
        }
        Self { levels, items, leaf_size }
    }

    pub fn bounds(&self) -> Bounds {
        self.levels.last().and_then(|top| top.first()).copied().unwrap_or(Bounds::EMPTY)
    }

    /// Visits clusters in the order of their items. `visit` returns a state to hand to a cluster's children, or
    /// `None` to skip them.
    pub fn walk<S: Copy>(&self, state: S, visit: &mut impl FnMut(Cluster, S) -> Option<S>) {
        if !self.items.is_empty() {
            self.walk_from(self.levels.len() - 1, 0, state, visit);
        }
    }

    fn walk_from<S: Copy>(
        &self,
        level: usize,
        index: usize,
        state: S,
        visit: &mut impl FnMut(Cluster, S) -> Option<S>,
    ) {
        let size = self.leaf_size << (level as u32 * Self::FAN_OUT.ilog2());
        let start = self.items.start + index * size;
        let items = start..self.items.end.min(start + size);
        let state = visit(Cluster { bounds: &self.levels[level][index], items, is_leaf: level == 0 }, state);
        if let (Some(state), Some(below)) = (state, level.checked_sub(1)) {
            for child in index * Self::FAN_OUT..self.levels[below].len().min((index + 1) * Self::FAN_OUT) {
                self.walk_from(below, child, state, visit);
            }
        }
    }
}

/// Cuts `range` into runs of `size`, and a shorter last one.
pub(crate) fn runs(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// `items`, sorted along a Z-order curve through `bounds`. Centres beyond the bounds count as on them.
pub(crate) fn morton_order(items: Range<usize>, bounds: Bounds, center_of: impl Fn(usize) -> Vec3 + Sync) -> Vec<u32> {
    // A key is the cell above the item's number, so small sets get the finer grid.
    let number_bits = items.end.max(2).ilog2() + 1;
    let last_cell = ((1_u32 << ((64 - number_bits) / 3)) - 1) as f32;
    let scale = last_cell / bounds.size().max_element().max(f32::MIN_POSITIVE * last_cell);
    let key = |item: usize| {
        let cell = ((center_of(item) - bounds.min) * scale).clamp(Vec3::ZERO, Vec3::splat(last_cell)).as_uvec3();
        (spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2) << number_bits | item as u64
    };
    let mut keys = vec![0; items.len()];
    parallel::map(keys.chunks_mut(1 << 16).zip(runs(items, 1 << 16)), |(keys, items)| {
        keys.iter_mut().zip(items).for_each(|(slot, item)| *slot = key(item));
    });
    parallel::sort(&mut keys);
    keys.into_iter().map(|key| (key & ((1 << number_bits) - 1)) as u32).collect()
}

/// Reorders `order` within blocks so that each leaf is a cell of a k-d tree.
///
/// A run of a Morton curve jumps now and then, which makes its bounds about twice as wide as they need be.
pub(crate) fn tighten(order: &mut [u32], leaf_size: usize, center_of: impl Fn(usize) -> Vec3 + Sync) {
    fn split(items: &mut [(Vec3, u32)], leaf_size: usize) {
        if items.len() > leaf_size {
            let axis = Bounds::around(items.iter().map(|item| item.0)).size().max_position();
            let middle = leaf_size * (items.len().div_ceil(leaf_size).next_power_of_two() / 2);
            items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let (lower, upper) = items.split_at_mut(middle);
            split(lower, leaf_size);
            split(upper, leaf_size);
        }
    }
    parallel::map(order.chunks_mut(64 * leaf_size), |block| {
        let mut items: Vec<_> = block.iter().map(|&item| (center_of(item as usize), item)).collect();
        split(&mut items, leaf_size);
        block.iter_mut().zip(items).for_each(|(slot, (_, item))| *slot = item);
    });
}

/// Puts two zero bits after each of 21 bits.
fn spread(bits: u32) -> u64 {
    let steps = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    steps.into_iter().fold(bits.into(), |bits: u64, (shift, mask): (u32, u64)| (bits | bits << shift) & mask)
}
