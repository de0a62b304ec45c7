// Puts the blended splats over a background, in the encoding that the target needs.
//
// In:  blended, sRGB values times alpha, the size of the target.
// Out: colour with straight alpha.

struct Composite {
    // sRGB values times alpha.
    background: vec4<f32>,
    // Whether the target takes linear light.
    decode: u32,
}

@group(0) @binding(0) var<uniform> composite: Composite;
@group(0) @binding(1) var blended: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    // One triangle that covers the target.
    return vec4(4.0 * vec2(f32(corner & 1u), f32(corner >> 1u)) - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let splats = textureLoad(blended, vec2<u32>(pixel.xy), 0);
    let sum = splats + (1.0 - splats.a) * composite.background;
    let srgb = saturate(sum.rgb / max(sum.a, 1e-6));
    let light = select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
    return vec4(select(srgb, light, composite.decode != 0u), sum.a);
}
