// Poses a character: morph targets first, then skinning.
//
// In:        vertices in bind pose; the matrices of the joints; the fields to read.
// Out:       posed[v]: the posed position, then the whole vertex as it was.
// Invariant: joints are summed in ascending order, so copies of a vertex pose to the same bits whatever the order
//            of their influences. A joint that has no matrix gives NaN, which the cut reports.

struct Parameters {
    vertex_count: u32,
    stride: u32,
    // Where the first vertex starts in each binding.
    source_start: u32,
    posed_start: u32,
    joint_count: u32,
    morph_count: u32,
    influence_count: u32,
}

@group(0) @binding(0) var<storage, read> given: Parameters;
@group(0) @binding(1) var<storage, read> joints: array<mat4x4<f32>>;
// For each morph target, its offset in a vertex and its weight. Then for each influence, the offsets of its joint
// and of its weight.
@group(0) @binding(2) var<storage, read> fields: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> vertices: array<u32>;
@group(0) @binding(4) var<storage, read_write> posed: array<u32>;

const NO_JOINT = 0xffffffffu;
const NAN = 0x7fc00000u;

fn read_vector(at: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(vertices[at], vertices[at + 1u], vertices[at + 2u]));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let pose = given;
    if thread.x >= pose.vertex_count {
        return;
    }
    let at = pose.source_start + thread.x * pose.stride;
    var position = read_vector(at);
    for (var i = 0u; i < pose.morph_count; i++) {
        position += bitcast<f32>(fields[i].y) * read_vector(at + fields[i].x);
    }

    var sum = vec3(0.0);
    var total = 0.0;
    var is_valid = true;
    var least = 0u;
    for (var round = 0u; round < pose.influence_count; round++) {
        var joint = NO_JOINT;
        var weight = 0.0;
        for (var i = pose.morph_count; i < pose.morph_count + pose.influence_count; i++) {
            let its_joint = vertices[at + fields[i].x];
            let its_weight = bitcast<f32>(vertices[at + fields[i].y]);
            if its_weight > 0.0 && its_joint >= least && its_joint <= joint {
                weight = its_weight + select(0.0, weight, its_joint == joint);
                joint = its_joint;
            }
        }
        if joint >= pose.joint_count {
            is_valid = weight == 0.0;
            break;
        }
        sum += weight * (joints[joint] * vec4(position, 1.0)).xyz;
        total += weight;
        least = joint + 1u;
    }
    if total > 0.0 {
        position = sum / total;
    }

    let to = pose.posed_start + thread.x * (pose.stride + 3u);
    let bits = select(vec3(NAN), bitcast<vec3<u32>>(position), is_valid);
    posed[to] = bits.x;
    posed[to + 1u] = bits.y;
    posed[to + 2u] = bits.z;
    for (var word = 0u; word < pose.stride; word++) {
        posed[to + 3u + word] = vertices[at + word];
    }
}
