// Makes one level of a texture from the level before.
//
// In:  the larger level, through a view that gives linear light.
// Out: for each texel, the mean of the four that it covers.

struct Fragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Fragment {
    let uv = vec2(f32((corner & 1u) * 2u), f32(corner & 2u));
    return Fragment(vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn halve(in: Fragment) -> @location(0) vec4<f32> {
    return textureSampleLevel(larger, bilinear, in.uv, 0.0);
}
