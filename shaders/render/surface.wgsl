// Draws surfaces, lines and points in their base colour, shaded by `Lights`.
//
// In:        a vertex, and a `Stamp` that says where and how to draw it; the material's texture.
// Out:       colour with straight alpha, and reversed depth.
// Invariant: `shade` is `Lights::shade`. Where there are normals it is taken at the vertices and multiplied into
//            their colours, so a mesh with the same product baked in draws the same picture unlit.

struct Frame {
    // What multiplies x and y, then depth = projection.z * z + projection.w, all over -z.
    projection: vec4<f32>,
    // A direction in view space, and a strength.
    key: vec4<f32>,
    fill: vec4<f32>,
    ambient: f32,
    // Whether the target stores sRGB but does not encode it by itself.
    encode: u32,
}

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) uv: vec2<f32>,
}

struct Stamp {
    // Taken from positions first, so that a mesh far from its own origin does not shake.
    @location(4) origin: vec3<f32>,
    // Rows of the matrices to view space.
    @location(5) place_x: vec4<f32>,
    @location(6) place_y: vec4<f32>,
    @location(7) place_z: vec4<f32>,
    @location(8) normal_x: vec3<f32>,
    @location(9) normal_y: vec3<f32>,
    @location(10) normal_z: vec3<f32>,
    @location(11) tint: vec4<f32>,
    @location(12) uv_x: vec3<f32>,
    @location(13) uv_y: vec3<f32>,
    // A shift on the screen, whether it is lit, and the alpha cutoff.
    @location(14) look: vec4<f32>,
}

struct Fragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) place: vec3<f32>,
    // At the centroid, as a pixel's centre may lie far outside a sliver that covers one of its samples.
    @location(1) @interpolate(perspective, centroid) color: vec4<f32>,
    @location(2) uv: vec2<f32>,
    // Whether to shade by the face, for want of a normal; and the alpha cutoff.
    @location(3) @interpolate(perspective, centroid) look: vec2<f32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

fn shade(normal: vec3<f32>) -> f32 {
    let facing = vec2(dot(normal, frame.key.xyz), dot(normal, frame.fill.xyz));
    return frame.ambient + dot(facing * facing, vec2(frame.key.w, frame.fill.w));
}

@vertex
fn vertex(in: Vertex, stamp: Stamp) -> Fragment {
    let local = vec4(in.position - stamp.origin, 1.0);
    let place = vec3(dot(stamp.place_x, local), dot(stamp.place_y, local), dot(stamp.place_z, local));
    let normal = vec3(dot(stamp.normal_x, in.normal), dot(stamp.normal_y, in.normal), dot(stamp.normal_z, in.normal));
    let lit = stamp.look.z > 0.0;
    let has_normal = dot(normal, normal) > 1e-30;
    var color = in.color * stamp.tint;
    if lit && has_normal {
        color = vec4(color.rgb * shade(normalize(normal)), color.a);
    }
    let screen = place.xy * frame.projection.xy - place.z * stamp.look.xy;
    return Fragment(
        vec4(screen, frame.projection.z * place.z + frame.projection.w, -place.z),
        place,
        color,
        vec2(dot(stamp.uv_x, vec3(in.uv, 1.0)), dot(stamp.uv_y, vec3(in.uv, 1.0))),
        vec2(f32(lit && !has_normal), stamp.look.w),
    );
}

fn surface(in: Fragment) -> vec4<f32> {
    let color = in.color * textureSample(image, image_sampler, in.uv);
    // Divided by the depth, these stay far from underflow however near the surface is.
    let face = cross(dpdx(in.place) / in.place.z, dpdy(in.place) / in.place.z);
    let face_shade = shade(face * inverseSqrt(max(dot(face, face), 1e-36)));
    // Beside a line, or a face that is edge-on, the derivatives may be infinite; `mix` alone would pass that on.
    var rgb = saturate(color.rgb * select(1.0, mix(1.0, face_shade, in.look.x), in.look.x > 0.0));
    if frame.encode != 0u {
        rgb = select(1.055 * pow(rgb, vec3(1.0 / 2.4)) - 0.055, 12.92 * rgb, rgb <= vec3(0.0031308));
    }
    return vec4(rgb, color.a);
}

@fragment
fn opaque(in: Fragment) -> @location(0) vec4<f32> {
    return vec4(surface(in).rgb, 1.0);
}

@fragment
fn masked(in: Fragment) -> @location(0) vec4<f32> {
    let color = surface(in);
    if color.a < in.look.y {
        discard;
    }
    return vec4(color.rgb, 1.0);
}

@fragment
fn blended(in: Fragment) -> @location(0) vec4<f32> {
    return saturate(surface(in));
}
