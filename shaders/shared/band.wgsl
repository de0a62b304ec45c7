
// The band is the triangles that culling could not place. It is a list of spans, each cut into groups of 32
// triangles. One thread takes one group, and bit i of a mask stands for the group's triangle i.

struct Header {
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
    // The sides that culling found for the other planes, as a record has them.
    known: vec4<u32>,
    first_group: u32,
    first_triangle: u32,
    triangle_count: u32,
    base_vertex: u32,
    // With no index buffer, a triangle's id is its number plus this.
    base_id: u32,
    first_plane: u32,
    plane_count: u32,
    // How many of those come before a plane that has the whole span outside, or NO_STOP.
    stop: u32,
    first_sides: u32,
    tally: u32,
    // What `side` adds to its tolerance for this mesh.
    noise: f32,
}

const NO_STOP = 0xffffffffu;

struct Group {
    span: u32,
    first_triangle: u32,
    triangle_count: u32,
    first_sides: u32,
}

// What becomes of each triangle of a group. It is decided once and stored, so every pass agrees.
struct Verdict {
    // x: wholly inside. y: wholly outside. z: the rim, which meets a plane and goes to the CPU as records.
    masks: vec3<u32>,
    span: u32,
}

struct Band {
    portion: Header,
    spans: array<Span>,
}

@group(0) @binding(0) var<storage, read> band: Band;

// Each kernel starts by copying it from the band.
var<private> portion: Header;

fn find_span(group: u32) -> u32 {
    var low = 0u;
    var high = portion.span_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let is_before = band.spans[middle].first_group <= group;
        low = select(low, middle, is_before);
        high = select(middle, high, is_before);
    }
    return low;
}

fn group_at(index: u32, span: u32) -> Group {
    let nth = index - band.spans[span].first_group;
    return Group(
        span,
        band.spans[span].first_triangle + 32u * nth,
        min(32u, band.spans[span].triangle_count - 32u * nth),
        band.spans[span].first_sides + nth * band.spans[span].plane_count,
    );
}

fn everyone(group: Group) -> u32 {
    return 0xffffffffu >> (32u - group.triangle_count);
}

// The verdicts' counts are summed in a tree: for each 16 groups, each 256, and each 4096. Entry 0 is the total, and
// the levels follow it. Mirrors `sum_words` in src/clip/band.rs.
const LEVELS = 3u;
const LEVEL_BITS = 4u;

fn level_size(level: u32) -> u32 {
    return (portion.group_count >> (LEVEL_BITS * level)) + 1u;
}
