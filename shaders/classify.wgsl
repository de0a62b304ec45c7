// Puts each vertex of the band inside, on or outside each of its span's planes, and so decides each triangle.
//
// In:        the spans' planes, indices and vertices.
// Out:       sides, which the first window starts and any later ones add to. After the last window, verdicts and
//            their sums, and tallies: the same counts for a run of spans, and which planes have a vertex outside.
// Invariant: this is the only pass that decides a side, and it does so at one call site, so copies of a position
//            agree. A vertex that is missing or not finite is on every plane, which sends it to the CPU's checks.

struct Tally {
    inside: atomic<u32>,
    outside: atomic<u32>,
    rim: atomic<u32>,
    beyond: array<atomic<u32>, 2>,
}

@group(0) @binding(3) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(4) var<storage, read_write> sides: array<Sides>;
@group(0) @binding(5) var<storage, read> planes: array<Tested>;
@group(0) @binding(6) var<storage, read> indices: array<u32>;
@group(0) @binding(7) var<storage, read> vertices: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    portion = band.portion;
    if thread.x >= portion.group_count {
        return;
    }
    let group = group_at(thread.x, find_span(thread.x));
    let span = band.spans[group.span];
    // A triangle walks the planes in order, and stops at the first that has it wholly outside.
    var walking = everyone(group);
    var rim = 0u;
    var beyond = vec2(0u);
    for (var k = 0u; k < span.plane_count; k++) {
        let tested = planes[span.first_plane + k];
        var found = classify(group, tested.plane, span.base_vertex - portion.first_vertex, span.noise);
        if portion.first_vertex != 0u {
            let earlier = sides[group.first_sides + k];
            found = Sides(found.inside | earlier.inside, found.outside | earlier.outside);
        }
        sides[group.first_sides + k] = found;
        walking &= select(0u, ~all_corners(found.outside), k < span.stop);
        rim |= walking & ~all_corners(found.inside);
        let bit = u32(any(found.outside != vec3(0u))) << (tested.number % 32u);
        beyond |= select(vec2(bit, 0u), vec2(0u, bit), tested.number >= 32u);
    }
    if portion.is_last_window != 0u {
        let inside = select(0u, walking & ~rim, span.stop == NO_STOP);
        let masks = vec3(inside, everyone(group) & ~inside & ~rim, rim);
        count(thread.x, Verdict(masks, group.span));
        add_to_tally(span.tally, countOneBits(masks), beyond);
    }
}

// `to_window` takes an index to its place among the vertices that are bound.
fn classify(group: Group, plane: vec4<f32>, to_window: u32, noise: f32) -> Sides {
    var found = Sides();
    var bit = vec3(1u, 0u, 0u);
    for (var corner = 0u; corner < 3u * group.triangle_count; corner++) {
        var vertex = 3u * group.first_triangle + corner;
        if portion.is_indexed != 0u {
            vertex = indices[vertex];
        }
        vertex += to_window;
        let at = min(vertex, portion.vertex_count - 1u) * portion.stride;
        let position = vec3(vertices[at], vertices[at + 1u], vertices[at + 2u]);
        let counts = vertex < portion.vertex_count && is_usable(position);
        let lies = side(plane, bitcast<vec3<f32>>(position), noise);
        found.inside |= select(vec3(0u), bit, counts && lies.x);
        found.outside |= select(vec3(0u), bit, counts && lies.y);
        bit = vec3(bit.z << 1u, bit.x, bit.y);
    }
    return found;
}

fn all_corners(masks: vec3<u32>) -> u32 {
    return masks.x & masks.y & masks.z;
}

fn add_to_tally(tally: u32, counts: vec3<u32>, beyond: vec2<u32>) {
    if counts.x != 0u {
        atomicAdd(&tallies[tally].inside, counts.x);
    }
    if counts.y != 0u {
        atomicAdd(&tallies[tally].outside, counts.y);
    }
    if counts.z != 0u {
        atomicAdd(&tallies[tally].rim, counts.z);
    }
    if beyond.x != 0u {
        atomicOr(&tallies[tally].beyond[0], beyond.x);
    }
    if beyond.y != 0u {
        atomicOr(&tallies[tally].beyond[1], beyond.y);
    }
}
