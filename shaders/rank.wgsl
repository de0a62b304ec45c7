// Places each vertex among a stack of parallel planes, by the same rule as `classify`.
//
// In:  positions; the planes' normal, and their offsets, which ascend so that each keeps more than the last.
// Out: ranks[v]: the vertex is outside the planes before x, on those from x to y, and inside the rest.

// The normal. Its w is the mesh's noise.
@group(0) @binding(0) var<storage, read> given: vec4<f32>;
@group(0) @binding(1) var<storage, read> offsets: array<f32>;
@group(0) @binding(2) var<storage, read> positions: array<f32>;
@group(0) @binding(3) var<storage, read_write> ranks: array<vec2<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let vertex = thread.x;
    let normal = given;
    if vertex >= arrayLength(&ranks) {
        return;
    }
    let position = vec3(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
    // Two binary searches, which share their steps until one lands on a plane.
    var low = vec2(0u);
    var high = vec2(arrayLength(&offsets));
    while any(low < high) {
        let middle = select((low.y + high.y) / 2u, (low.x + high.x) / 2u, low.x < high.x);
        let lies = side(vec4(normal.xyz, offsets[middle]), position, normal.w);
        let is_past = vec2(!lies.y, lies.x);
        high = select(high, min(high, max(low, vec2(middle))), is_past);
        low = select(max(low, min(high, vec2(middle + 1u))), low, is_past);
    }
    ranks[vertex] = low;
}
