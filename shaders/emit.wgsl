// Fills in the record of each triangle that meets a plane, and cuts it where its outline leaves that plane.
//
// In:        what `compact` left in each record; sides, planes, indices, ids and vertices.
// Out:       whole records. Each window of vertices adds the corners that it holds, and the last one cuts.
// Invariant: decides no side. The outline enters the plane where a neighbour's leaves it, so each edge is cut once.

@group(0) @binding(1) var<storage, read> totals: vec3<u32>;
@group(0) @binding(2) var<storage, read> sides: array<Sides>;
@group(0) @binding(3) var<storage, read> planes: array<Tested>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;
@group(0) @binding(5) var<storage, read> ids: array<u32>;
@group(0) @binding(6) var<storage, read> vertices: array<u32>;
@group(0) @binding(7) var<storage, read_write> records: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    portion = band.portion;
    if thread.x >= portion.record_count || portion.first_record + thread.x >= totals.z {
        return;
    }
    let at = thread.x * record_size();
    let listed = records[at + CUT];
    let span = band.spans[listed.x];
    let number = listed.y;

    var id = span.base_id + number;
    var corners = 3u * number + vec3(0u, 1u, 2u);
    if portion.is_indexed != 0u {
        id = ids[number];
        corners = vec3(indices[corners.x], indices[corners.y], indices[corners.z]);
    }
    let to_window = span.base_vertex - portion.first_vertex;
    let a = write_corner(at, 0u, corners.x, to_window);
    let b = write_corner(at, 1u, corners.y, to_window);
    let c = write_corner(at, 2u, corners.z, to_window);
    if portion.is_last_window == 0u {
        return;
    }

    let met = write_sides(at + SIDES, span, listed.z, listed.w, id);
    records[at + CUT] = cut_where_leaving(planes[span.first_plane + (met >> 3u)].plane, a, b, c, met & 7u);
}

// Returns its position, which an earlier window may have written.
fn write_corner(record: u32, corner: u32, index: u32, to_window: u32) -> vec3<f32> {
    let vertex = index + to_window;
    var position: vec3<u32>;
    if vertex < portion.vertex_count {
        let first = vertex * portion.stride;
        position = vec3(vertices[first], vertices[first + 1u], vertices[first + 2u]);
        let to = record + SIDES + portion.side_words + corner * vertex_size();
        for (var i = 0u; i < vertex_size(); i++) {
            let words = first + min(4u * i + vec4(0u, 1u, 2u, 3u), vec4(portion.stride - 1u));
            records[to + i] = vec4(vertices[words.x], vertices[words.y], vertices[words.z], vertices[words.w]);
        }
    } else {
        position = records[record + CORNERS + corner].xyz;
    }
    records[record + CORNERS + corner] = vec4(position, index);
    return bitcast<vec3<f32>>(position);
}

// Returns the first of the span's planes that the triangle is not wholly inside, above a bit for each corner that is.
fn write_sides(at: u32, span: Span, first_sides: u32, nth: u32, id: u32) -> u32 {
    var met = 0xffffffffu;
    var words = array(span.known, span.known, span.known);
    for (var k = 0u; k < span.plane_count; k++) {
        let found = sides[first_sides + k];
        let inside = (found.inside >> vec3(nth)) & vec3(1u);
        let outside = (found.outside >> vec3(nth)) & vec3(1u);
        let number = planes[span.first_plane + k].number;
        let bits = (inside | (outside << vec3(16u))) << vec3(number % 16u);
        let word = vec4<u32>(vec4(0u, 1u, 2u, 3u) == vec4(number / 16u));
        words = array(words[0] | (word * bits.x), words[1] | (word * bits.y), words[2] | (word * bits.z));
        let corners = dot(inside, vec3(1u, 2u, 4u));
        met = select(min(met, (k << 3u) | corners), met, corners == 7u);
    }
    for (var word = 0u; word < portion.side_words; word++) {
        records[at + word] = vec4(words[0].x, words[1].x, words[2].x, id);
        words = array(words[0].yzwx, words[1].yzwx, words[2].yzwx);
    }
    return met;
}
