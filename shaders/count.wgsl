// Counts what each group will emit, so that a scan can place the output.
//
// In:        sides.
// Out:       counts[g]: the wanted triangles inside and outside, and the records. A last, zero, entry becomes
//            the totals. tallies[s]: the same for a span, wanted or not, and which planes have a vertex outside.
// Invariant: the atomics only add and or, so their order cannot show.

struct Tally {
    inside: atomic<u32>,
    outside: atomic<u32>,
    rim: atomic<u32>,
    beyond: array<atomic<u32>, 2>,
}

@group(0) @binding(3) var<storage, read_write> counts: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> tallies: array<Tally>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x == 0u {
        counts[portion.group_count] = vec4(0u);
    }
    if thread.x >= portion.group_count {
        return;
    }
    let group = find_group(thread.x);
    let verdict = judge(group);
    let count = countOneBits(vec3(verdict.inside, verdict.outside, verdict.rim));
    counts[thread.x] = vec4(count.xy * portion.wanted, count.z, 0u);
    if count.x != 0u {
        atomicAdd(&tallies[group.span].inside, count.x);
    }
    if count.y != 0u {
        atomicAdd(&tallies[group.span].outside, count.y);
    }
    if count.z != 0u {
        atomicAdd(&tallies[group.span].rim, count.z);
    }
    for (var k = 0u; k < group.plane_count; k++) {
        if any(sides[group.first_sides + k].outside != vec3(0u)) {
            atomicOr(&tallies[group.span].beyond[k / 32u], 1u << (k % 32u));
        }
    }
}
