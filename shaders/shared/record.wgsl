
// A record is a run of `vec4<u32>`, which `Record` in src/clip/record.rs reads:
//   HEAD      the triangle's id and its three indices
//   CAP_EDGE  two cut vertices, each a position and a share
//   SIDES     for each 16 planes, a word for each corner; the last of them also has the plane that it simply crosses
//   and then its three vertices, each padded to whole vectors.

const HEAD = 0u;
const CAP_EDGE = 1u;
const SIDES = 3u;
const DEFERRED = 0xffffffffu;

@group(0) @binding(3) var<storage, read> offsets: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> records: array<vec4<u32>>;

fn vertex_size() -> u32 {
    return (portion.stride + 3u) / 4u;
}

fn record_size() -> u32 {
    return SIDES + portion.side_words + 3u * vertex_size();
}
