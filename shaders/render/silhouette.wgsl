// Draws the part that an outline goes around.
//
// In:  its positions, and their matrix to clip space.
// Out: 1 in each channel that the pipeline writes, wherever its depth test passes.

struct Stamp {
    @location(1) origin: vec3<f32>,
    // The matrix's columns.
    @location(2) x: vec4<f32>,
    @location(3) y: vec4<f32>,
    @location(4) z: vec4<f32>,
    @location(5) w: vec4<f32>,
}

@vertex
fn vertex(@location(0) position: vec3<f32>, stamp: Stamp) -> @builtin(position) vec4<f32> {
    return mat4x4(stamp.x, stamp.y, stamp.z, stamp.w) * vec4(position - stamp.origin, 1.0);
}

@fragment
fn cover() -> @location(0) vec4<f32> {
    return vec4(1.0);
}
