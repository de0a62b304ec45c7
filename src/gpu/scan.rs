//! Exclusive prefix sums of four counters at once: reduce, scan the totals, then scan again.
//!
//! A thread sums a whole block by itself. That needs no barrier, which costs a software adapter more than the sums.

use super::{Buffer, Commands, GpuError, Kernel, kernel};

pub(crate) static REDUCE: Kernel = kernel!("reduce", "block");
pub(crate) static SCAN: Kernel = kernel!("scan", "block");

/// Mirrors `BLOCK` in `shaders/shared/block.wgsl`.
const BLOCK: usize = 128;

impl Commands<'_> {
    /// Replaces each of the first `count` `vec4<u32>` in `items` with the sum of those before it.
    ///
    /// They must fit in one binding. Their number has no other limit.
    pub fn scan(&mut self, items: &Buffer, count: usize) -> Result<(), GpuError> {
        let blocks = count.div_ceil(BLOCK);
        let totals = self.gpu.scratch("scan totals", 4 * blocks)?;
        // A multiple of the workgroup size, so that each window of totals starts aligned.
        let threads = self.gpu.limits.threads;
        let each_window = |commands: &mut Self, kernel| {
            (0..blocks).step_by(threads).try_for_each(|first| {
                let end = blocks.min(first + threads);
                let bindings =
                    [items.view(4 * BLOCK * first..4 * count.min(BLOCK * end)), totals.view(4 * first..4 * end)];
                commands.dispatch(kernel, &bindings, end - first)
            })
        };
        if blocks > 1 {
            each_window(self, &REDUCE)?;
            self.scan(&totals, blocks)?;
        } else {
            self.clear(totals.view(0..4));
        }
        each_window(self, &SCAN)
    }
}

#[cfg(test)]
mod tests {
    use super::BLOCK;
    use crate::gpu::testing::{run, small_gpu};

    #[test]
    fn sums_are_exact_on_both_sides_of_every_block_and_dispatch_limit() {
        let gpu = small_gpu(128 << 20, 3);
        let limits = [BLOCK, 64 * BLOCK, BLOCK * BLOCK, gpu.limits.threads * BLOCK, BLOCK * BLOCK * BLOCK];
        let mut random = fastrand::Rng::with_seed(1);
        for count in limits.into_iter().flat_map(|limit| [limit - 1, limit, limit + 1]).chain([1, 2]) {
            let items: Vec<[u32; 4]> = (0..count).map(|_| [1, random.u32(0..33), 0, random.u32(0..2000)]).collect();
            let sums = run(&gpu, 4 * count, |commands| {
                let buffer = gpu.scratch("items", 4 * count)?;
                commands.write(&buffer, 0, &[items.as_flattened()])?;
                commands.scan(&buffer, count).map(|()| buffer)
            });
            let mut expected = [0; 4];
            for (i, (item, sum)) in items.iter().zip(sums.as_chunks::<4>().0).enumerate() {
                assert_eq!(*sum, expected, "item {i} of {count}");
                expected = std::array::from_fn(|lane| expected[lane] + item[lane]);
            }
        }
    }
}
