
// What becomes of each triangle of a group. It reads stored sides and no position, so every pass agrees.

struct Verdict {
    // Wholly inside, and wholly outside.
    inside: u32,
    outside: u32,
    // Those that meet a plane, and go to the CPU as records.
    rim: u32,
    // Those of the rim that cross just one plane, and have no corner on it.
    simple: u32,
}

fn all_corners(masks: vec3<u32>) -> u32 {
    return masks.x & masks.y & masks.z;
}

// Walks the planes in order. A triangle stops at the first that has it wholly outside.
fn judge(group: Group) -> Verdict {
    let everyone = 0xffffffffu >> (32u - group.triangle_count);
    let stop = spans[group.span].stop;
    var walking = everyone;
    var rim = 0u;
    var awkward = 0u;
    for (var k = 0u; k < min(group.plane_count, stop); k++) {
        let found = sides[group.first_sides + k];
        walking &= ~all_corners(found.outside);
        let meets = walking & ~all_corners(found.inside);
        awkward |= meets & (rim | ~all_corners(found.inside | found.outside));
        rim |= meets;
    }
    let inside = select(0u, walking & ~rim, stop == NO_STOP);
    return Verdict(inside, everyone & ~inside & ~rim, rim, rim & ~awkward);
}
