
// A record is a run of `vec4<u32>`, which `Record` in src/clip/record.rs reads:
//   CORNERS  three, each a position and an index
//   CUT      the position and share where its outline leaves the first plane that it meets, or all NO_CUT
//   SIDES    for each 16 planes, a word for each corner, and the triangle's id. A word has a bit for each plane that
//            the corner is inside, and 16 places higher, for each that it is outside
//   and then, if a vertex is more than a position, the three vertices, each padded to whole vectors.

const CORNERS = 0u;
const CUT = 3u;
const SIDES = 4u;
const NO_CUT = 0xffffffffu;

fn vertex_size() -> u32 {
    return select(0u, (portion.stride + 3u) / 4u, portion.stride > 3u);
}

fn record_size() -> u32 {
    return SIDES + portion.side_words + 3u * vertex_size();
}
