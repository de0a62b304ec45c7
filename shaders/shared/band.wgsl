
// The band is the triangles that culling could not place. It is a list of spans, each cut into groups of 32
// triangles. One thread takes one group, and bit i of a mask stands for the group's triangle i.

struct Portion {
    group_count: u32,
    span_count: u32,
    // 1 if the part is wanted, else 0: x inside, y outside.
    wanted: vec2<u32>,
    // 0: there is no index buffer, and corner c of triangle t is vertex 3t + c.
    is_indexed: u32,
    // Words in a vertex, whose position comes first.
    stride: u32,
    // The vertices that are bound. A buffer larger than a binding is visited one window after another.
    first_vertex: u32,
    vertex_count: u32,
    is_last_window: u32,
    // The records that are bound, and the words that one corner's sides take in each.
    first_record: u32,
    record_count: u32,
    side_words: u32,
}

// Consecutive triangles of one mesh, which are tested against the same planes.
struct Span {
    first_group: u32,
    first_triangle: u32,
    triangle_count: u32,
    base_vertex: u32,
    first_plane: u32,
    plane_count: u32,
    // How many of those come before a plane that has the whole span outside, or NO_STOP.
    stop: u32,
    first_sides: u32,
    // What `side` adds to its tolerance for this mesh.
    noise: f32,
}

const NO_STOP = 0xffffffffu;

// For one group and one plane, a mask for each of the three corners.
struct Sides {
    inside: vec3<u32>,
    outside: vec3<u32>,
}

struct Group {
    span: u32,
    first_triangle: u32,
    triangle_count: u32,
    first_sides: u32,
    plane_count: u32,
}

@group(0) @binding(0) var<uniform> portion: Portion;
@group(0) @binding(1) var<storage, read> spans: array<Span>;
@group(0) @binding(2) var<storage, read_write> sides: array<Sides>;

fn find_group(index: u32) -> Group {
    var low = 0u;
    var high = portion.span_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if spans[middle].first_group <= index {
            low = middle;
        } else {
            high = middle;
        }
    }
    let nth = index - spans[low].first_group;
    let plane_count = spans[low].plane_count;
    return Group(
        low,
        spans[low].first_triangle + 32u * nth,
        min(32u, spans[low].triangle_count - 32u * nth),
        spans[low].first_sides + nth * plane_count,
        plane_count,
    );
}
