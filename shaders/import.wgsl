// Widens one attribute of a host's buffer to 32-bit words, and spreads it to our stride.
//
// In:  source, where no component straddles two words.
// Out: `width` words of each of `count` elements of destination.

struct Parameters {
    count: u32,
    width: u32,
    // In bytes.
    source_start: u32,
    source_stride: u32,
    component_size: u32,
    encoding: u32,
    // In words.
    destination_start: u32,
    destination_stride: u32,
    first_ordinal: u32,
}

const BITS = 0u;
const SIGNED = 1u;
const UNORM = 2u;
const SNORM = 3u;
const HALF = 4u;
// Ignores the source, and numbers the elements.
const ORDINAL = 5u;

@group(0) @binding(0) var<storage, read> given: Parameters;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let job = given;
    if thread.x >= job.count {
        return;
    }
    let spare = 32u - 8u * job.component_size;
    let most = 0xffffffffu >> spare;
    for (var i = 0u; i < job.width; i++) {
        let at = job.source_start + thread.x * job.source_stride + i * job.component_size;
        let bits = (source[at / 4u] >> (8u * (at % 4u))) & most;
        let extended = bitcast<i32>(bits << spare) >> spare;
        var word = bits;
        switch job.encoding {
            case SIGNED: { word = bitcast<u32>(extended); }
            case UNORM: { word = bitcast<u32>(ratio(f32(bits), f32(most))); }
            case SNORM: { word = bitcast<u32>(ratio(f32(extended), f32(most >> 1u))); }
            case HALF: { word = widen_half(bits); }
            case ORDINAL: { word = job.first_ordinal + thread.x; }
            case BITS, default: {}
        }
        destination[job.destination_start + thread.x * job.destination_stride + i] = word;
    }
}

// Exact at both ends, where a GPU's division need not be.
fn ratio(value: f32, most: f32) -> f32 {
    return select(value / most, sign(value), abs(value) >= most);
}

// `unpack2x16float` needs a capability that some adapters lack. Infinity and NaN never become floats here.
fn widen_half(bits: u32) -> u32 {
    let exponent = (bits >> 10u) & 31u;
    let fraction = bits & 1023u;
    let rebiased = select(exponent + 112u, 255u, exponent == 31u);
    let size = select((rebiased << 23u) | (fraction << 13u), bitcast<u32>(f32(fraction) * 0x1p-24f), exponent == 0u);
    return size | ((bits & 0x8000u) << 16u);
}
