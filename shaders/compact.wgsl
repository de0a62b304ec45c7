// Packs the band's triangles by their verdicts, each kind in the band's order.
//
// In:        verdicts and their sums; indices and ids.
// Out:       kept_indices and kept_ids: the wanted triangles inside, then those outside. With no index buffer, only
//            the ids. In each record that is bound, in place of its cut, where `emit` finds its triangle: the span,
//            the number, the group's first sides, and the bit in the group. sums[0], the totals.
// Invariant: a thread finds its own place from the tree of sums, so there is no scan pass, and no thread waits.

@group(0) @binding(1) var<storage, read> verdicts: array<Verdict>;
@group(0) @binding(2) var<storage, read_write> sums: array<vec3<u32>>;
@group(0) @binding(3) var<storage, read> indices: array<u32>;
@group(0) @binding(4) var<storage, read> ids: array<u32>;
@group(0) @binding(5) var<storage, read_write> kept_indices: array<u32>;
@group(0) @binding(6) var<storage, read_write> kept_ids: array<u32>;
@group(0) @binding(7) var<storage, read_write> records: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    portion = band.portion;
    if thread.x >= portion.group_count {
        return;
    }
    let verdict = verdicts[thread.x];
    let group = group_at(thread.x, verdict.span);
    var before = sum_before(thread.x);
    if thread.x + 1u == portion.group_count {
        sums[0] = before + countOneBits(verdict.masks);
    }
    if all(portion.wanted != vec2(0u)) {
        before.y += sum_before(portion.group_count).x;
    }
    keep(group, verdict.masks.xy * portion.wanted, before.xy);
    list(group, verdict.masks.z, before.z);
}

// At each level, adds the entries between the start of the one above and the group's own.
fn sum_before(group: u32) -> vec3<u32> {
    let siblings = (1u << LEVEL_BITS) - 1u;
    var sum = vec3(0u);
    for (var i = group & ~siblings; i < group; i++) {
        sum += countOneBits(verdicts[i].masks);
    }
    var level_start = 1u;
    for (var level = 1u; level <= LEVELS; level++) {
        let own = group >> (LEVEL_BITS * level);
        for (var i = select(own & ~siblings, 0u, level == LEVELS); i < own; i++) {
            sum += sums[level_start + i];
        }
        level_start += level_size(level);
    }
    return sum;
}

fn keep(group: Group, masks: vec2<u32>, first_slots: vec2<u32>) {
    let base_id = band.spans[group.span].base_id;
    var slots = first_slots;
    for (var left = masks.x | masks.y; left != 0u; left &= left - 1u) {
        let nth = firstTrailingBit(left);
        let goes = (masks >> vec2(nth)) & vec2(1u);
        let slot = dot(slots, goes);
        slots += goes;

        let number = group.first_triangle + nth;
        if portion.is_indexed == 0u {
            kept_ids[slot] = base_id + number;
        } else {
            kept_ids[slot] = ids[number];
            kept_indices[3u * slot] = indices[3u * number];
            kept_indices[3u * slot + 1u] = indices[3u * number + 1u];
            kept_indices[3u * slot + 2u] = indices[3u * number + 2u];
        }
    }
}

fn list(group: Group, rim: u32, first_slot: u32) {
    // Wraps for a record before the first, which then fails the same test as one after the last.
    var slot = first_slot - portion.first_record;
    for (var left = rim; left != 0u; left &= left - 1u) {
        if slot < portion.record_count {
            let nth = firstTrailingBit(left);
            records[slot * record_size() + CUT] = vec4(group.span, group.first_triangle + nth, group.first_sides, nth);
        }
        slot++;
    }
}
