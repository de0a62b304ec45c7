// Fills in the record of each triangle that meets a plane, and cuts those that simply cross one.
//
// In:        what `list` left in each record; sides, planes, indices, ids and vertices.
// Out:       whole records. Each window of vertices adds the corners that it holds, and the last one cuts.
// Invariant: decides no side. A cut's position may round differently elsewhere, so the CPU picks one for all copies.

@group(0) @binding(5) var<storage, read> planes: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read> indices: array<u32>;
@group(0) @binding(7) var<storage, read> ids: array<u32>;
@group(0) @binding(8) var<storage, read> vertices: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= portion.record_count || portion.first_record + thread.x >= offsets[portion.group_count].z {
        return;
    }
    let at = thread.x * record_size();
    let listed = records[at + CAP_EDGE];
    let span = listed.x;
    let number = listed.y;

    var head = vec4(number, 3u * number + vec3(0u, 1u, 2u));
    if portion.is_indexed != 0u {
        head = vec4(ids[number], indices[head.y], indices[head.z], indices[head.w]);
    }
    records[at + HEAD] = head;
    let corners_at = at + SIDES + portion.side_words + vertex_size() * vec3(0u, 1u, 2u);
    let in_window = head.yzw + spans[span].base_vertex - portion.first_vertex;
    copy_vertex(in_window.x, corners_at.x);
    copy_vertex(in_window.y, corners_at.y);
    copy_vertex(in_window.z, corners_at.z);
    if portion.is_last_window == 0u {
        return;
    }

    let crossing = write_sides(at + SIDES, listed.z, spans[span].plane_count, listed.w >> 1u, (listed.w & 1u) != 0u);
    if crossing != DEFERRED {
        // The cap's edge runs from where the triangle's outline enters the plane to where it leaves.
        let plane = planes[spans[span].first_plane + (crossing >> 3u)];
        let ends = crossed_edges(position_at(corners_at.x), position_at(corners_at.y), position_at(corners_at.z), crossing & 7u);
        records[at + CAP_EDGE] = bitcast<vec4<u32>>(cut_edge(plane, ends[0], ends[1]));
        records[at + CAP_EDGE + 1u] = bitcast<vec4<u32>>(cut_edge(plane, ends[2], ends[3]));
    }
}

fn copy_vertex(vertex: u32, to: u32) {
    if vertex >= portion.vertex_count {
        return;
    }
    let last = (vertex + 1u) * portion.stride - 1u;
    for (var i = 0u; i < vertex_size(); i++) {
        let words = min(vertex * portion.stride + 4u * i + vec4(0u, 1u, 2u, 3u), vec4(last));
        records[to + i] = vec4(vertices[words.x], vertices[words.y], vertices[words.z], vertices[words.w]);
    }
}

fn position_at(at: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(records[at].xyz);
}

// Two bits for each corner and plane: inside, then outside. For a simple triangle, returns the first plane that it
// is not wholly inside, above one bit for each corner that is inside that plane.
fn write_sides(at: u32, first_sides: u32, plane_count: u32, nth: u32, is_simple: bool) -> u32 {
    var crossing = DEFERRED;
    for (var word = 0u; word < portion.side_words; word++) {
        var bits = vec3(0u);
        for (var k = 16u * word; k < min(plane_count, 16u * word + 16u); k++) {
            let found = sides[first_sides + k];
            let inside = (found.inside >> vec3(nth)) & vec3(1u);
            let outside = (found.outside >> vec3(nth)) & vec3(1u);
            bits |= (inside | (outside << vec3(1u))) << vec3(2u * (k % 16u));
            let here = (k << 3u) | (inside.z << 2u) | (inside.y << 1u) | inside.x;
            crossing = min(crossing, select(DEFERRED, here, is_simple && (here & 7u) != 7u));
        }
        records[at + word] = vec4(bits, crossing);
    }
    return crossing;
}
