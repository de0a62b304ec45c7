// Packs the triangles that meet a plane, so that `emit` can give each a thread of its own.
//
// In:        sides; offsets, the scanned counts.
// Out:       for the records from `first_record` that fit, in place of the cap's edge: the triangle's span, its number,
//            its group's first sides, and its bit in the group above whether it simply crosses one plane.
// Invariant: branches only on stored sides, so it fills exactly the slots that `count` counted.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= portion.group_count {
        return;
    }
    let group = find_group(thread.x);
    let verdict = judge(group);
    // Wraps for a record before the first, which then fails the same test as one after the last.
    var slot = offsets[thread.x].z - portion.first_record;
    for (var left = verdict.rim; left != 0u; left &= left - 1u) {
        if slot < portion.record_count {
            let nth = firstTrailingBit(left);
            let tag = (nth << 1u) | ((verdict.simple >> nth) & 1u);
            records[slot * record_size() + CAP_EDGE] = vec4(group.span, group.first_triangle + nth, group.first_sides, tag);
        }
        slot++;
    }
}
