
// How a classify pass hands its verdicts to `compact`. The atomics only add, so their order cannot show.

@group(0) @binding(1) var<storage, read_write> verdicts: array<Verdict>;
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

fn count(group: u32, verdict: Verdict) {
    verdicts[group] = verdict;
    let counts = countOneBits(verdict.masks);
    var level_start = 1u;
    for (var level = 1u; level <= LEVELS; level++) {
        let at = 4u * (level_start + (group >> (LEVEL_BITS * level)));
        if counts.x != 0u {
            atomicAdd(&sums[at], counts.x);
        }
        if counts.y != 0u {
            atomicAdd(&sums[at + 1u], counts.y);
        }
        if counts.z != 0u {
            atomicAdd(&sums[at + 2u], counts.z);
        }
        level_start += level_size(level);
    }
}
