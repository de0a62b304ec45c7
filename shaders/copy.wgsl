// Copies runs of words, one workgroup to a run, so that neighbouring threads touch neighbouring words.

struct Run {
    source: u32,
    destination: u32,
    len: u32,
}

@group(0) @binding(0) var<storage, read> runs: array<Run>;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let run = runs[workgroup.x];
    for (var i = lane; i < run.len; i += 64u) {
        destination[run.destination + i] = source[run.source + i];
    }
}
