// Writes a record for each triangle that meets a plane, and cuts those that simply cross one.
//
// In:        sides; offsets, the scanned counts; planes, indices, ids and vertices.
// Out:       the records from `first_record` that fit. `Record` in src/clip/record.rs gives their layout.
// Invariant: branches only on stored sides, so it fills exactly the slots that `count` counted.

@group(0) @binding(3) var<storage, read> offsets: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> planes: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read> indices: array<u32>;
@group(0) @binding(6) var<storage, read> ids: array<u32>;
@group(0) @binding(7) var<storage, read> vertices: array<u32>;
@group(0) @binding(8) var<storage, read_write> records: array<u32>;

const ID = 0u;
const INDICES = 1u;
const CROSSING = 4u;
const CAP_EDGE = 5u;
const SIDES = 13u;
const DEFERRED = 0xffffffffu;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= portion.group_count {
        return;
    }
    let group = find_group(thread.x);
    let verdict = judge(group);
    let first_plane = spans[group.span].first_plane;
    let to_window = spans[group.span].base_vertex - portion.first_vertex;
    let corners_offset = SIDES + 3u * portion.side_words;
    // Wraps for a record before the first, which then fails the same test as one after the last.
    var slot = offsets[thread.x].z - portion.first_record;
    for (var left = verdict.rim; left != 0u; left &= left - 1u) {
        if slot < portion.record_count {
            let nth = firstTrailingBit(left);
            let at = slot * (corners_offset + 3u * portion.stride);
            write_corners(at, at + corners_offset, group.first_triangle + nth, to_window);
            let crossing = write_sides(at + SIDES, group, nth);
            let is_simple = ((verdict.simple >> nth) & 1u) != 0u;
            records[at + CROSSING] = select(DEFERRED, crossing, is_simple);
            if is_simple && portion.is_last_window != 0u {
                write_cap_edge(at + CAP_EDGE, at + corners_offset, planes[first_plane + (crossing >> 3u)], crossing);
            }
        }
        slot++;
    }
}

// The triangle's id and indices, and those of its vertices that are in this window.
fn write_corners(at: u32, corners_at: u32, number: u32, to_window: u32) {
    var id = number;
    if portion.is_indexed != 0u {
        id = ids[number];
    }
    records[at + ID] = id;
    for (var corner = 0u; corner < 3u; corner++) {
        var vertex = 3u * number + corner;
        if portion.is_indexed != 0u {
            vertex = indices[vertex];
        }
        records[at + INDICES + corner] = vertex;
        vertex += to_window;
        if vertex < portion.vertex_count {
            for (var word = 0u; word < portion.stride; word++) {
                records[corners_at + corner * portion.stride + word] = vertices[vertex * portion.stride + word];
            }
        }
    }
}

// Two bits for each corner and plane: inside, then outside. Returns the first plane that the triangle is not wholly
// inside, above one bit for each corner that is inside it.
fn write_sides(at: u32, group: Group, nth: u32) -> u32 {
    var crossing = DEFERRED;
    var bits = vec3(0u);
    for (var k = 0u; k < group.plane_count; k++) {
        let found = sides[group.first_sides + k];
        let inside = (found.inside >> vec3(nth)) & vec3(1u);
        let outside = (found.outside >> vec3(nth)) & vec3(1u);
        bits |= (inside | (outside << vec3(1u))) << vec3(2u * (k % 16u));
        if k % 16u == 15u || k + 1u == group.plane_count {
            records[at + 3u * (k / 16u)] = bits.x;
            records[at + 3u * (k / 16u) + 1u] = bits.y;
            records[at + 3u * (k / 16u) + 2u] = bits.z;
            bits = vec3(0u);
        }
        if all_corners(inside) == 0u {
            crossing = min(crossing, (k << 3u) | (inside.z << 2u) | (inside.y << 1u) | inside.x);
        }
    }
    return crossing;
}

// The cap's edge runs from where the triangle's outline enters the plane to where it leaves.
fn write_cap_edge(at: u32, corners_at: u32, plane: vec4<f32>, crossing: u32) {
    let a = read_position(corners_at);
    let b = read_position(corners_at + portion.stride);
    let c = read_position(corners_at + 2u * portion.stride);
    let ends = crossed_edges(a, b, c, crossing & 7u);
    write_cut(at, cut_edge(plane, ends[0], ends[1]));
    write_cut(at + 4u, cut_edge(plane, ends[2], ends[3]));
}

fn read_position(at: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(records[at], records[at + 1u], records[at + 2u]));
}

fn write_cut(at: u32, cut: vec4<f32>) {
    let bits = bitcast<vec4<u32>>(cut);
    records[at] = bits.x;
    records[at + 1u] = bits.y;
    records[at + 2u] = bits.z;
    records[at + 3u] = bits.w;
}
