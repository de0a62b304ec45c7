// Draws each splat as a quad around its projected covariance, after Kerbl et al., "3D Gaussian Splatting" (2023).
//
// In:  an instance for each splat in view, the farthest first; splats, which is a texture so that no binding's size
//      limits a cloud.
// Out: sRGB values times alpha. Splats are trained to be blended that way, and not in linear light.

struct Frame {
    // The rotation from the world to the camera's space, where it looks down -Z.
    to_view: mat3x3<f32>,
    eye: vec3<f32>,
    // The distance to the picture, in pixels.
    focal: f32,
    tint: vec4<f32>,
    half_size: vec2<f32>,
    // The texels of one splat, and how many harmonics are drawn.
    stride: u32,
    harmonics: u32,
    is_antialiased: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// Floats: centre and opacity; three axes; then red, green and blue texels for each four harmonics.
@group(0) @binding(1) var splats: texture_2d_array<u32>;

// The variance, in square pixels, that keeps a small splat from falling between pixels.
const BLUR = 0.3;

struct Corner {
    @builtin(position) position: vec4<f32>,
    // From the centre, in standard deviations.
    @location(0) offset: vec2<f32>,
    @location(1) @interpolate(flat, either) color: vec4<f32>,
}

// A row of the texture holds whole splats.
fn first_texel(number: u32) -> vec3<u32> {
    let size = textureDimensions(splats);
    let across = size.x / frame.stride;
    let row = number / across;
    return vec3(number % across * frame.stride, row % size.y, row / size.y);
}

fn texel(first: vec3<u32>, nth: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(textureLoad(splats, vec2(first.x + nth, first.y), first.z, 0));
}

// The colour that harmonics 4 * `quartet` and the next three add, given their values.
fn four_terms(first: vec3<u32>, quartet: u32, values: vec4<f32>) -> vec3<f32> {
    if 4u * quartet >= frame.harmonics {
        return vec3(0.0);
    }
    let drawn = select(vec4(0.0), values, 4u * quartet + vec4(0u, 1u, 2u, 3u) < vec4(frame.harmonics));
    let at = 4u + 3u * quartet;
    return drawn * mat3x4(texel(first, at), texel(first, at + 1u), texel(first, at + 2u));
}

// Mirrors `Splat::color`.
fn color(first: vec3<u32>, direction: vec3<f32>) -> vec3<f32> {
    let x = direction.x;
    let y = direction.y;
    let z = direction.z;
    let xx = x * x;
    let yy = y * y;
    let zz = z * z;
    let wide = 4.0 * zz - xx - yy;
    let a = vec4(1.0, -y, z, -x);
    let b = vec4(x * y, -y * z, 2.0 * zz - xx - yy, -x * z);
    let c = vec4(xx - yy, -y * (3.0 * xx - yy), x * y * z, -y * wide);
    let d = vec4(z * (2.0 * zz - 3.0 * xx - 3.0 * yy), -x * wide, z * (xx - yy), -x * (xx - 3.0 * yy));
    return 0.5
        + four_terms(first, 0u, a * vec4(0.2820948, 0.4886025, 0.4886025, 0.4886025))
        + four_terms(first, 1u, b * vec4(1.0925484, 1.0925484, 0.3153916, 1.0925484))
        + four_terms(first, 2u, c * vec4(0.5462742, 0.5900436, 2.8906114, 0.4570458))
        + four_terms(first, 3u, d * vec4(0.3731763, 0.4570458, 1.4453057, 0.5900436));
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) number: u32) -> Corner {
    let first = first_texel(number);
    let head = texel(first, 0u);
    let seen = frame.to_view * (head.xyz - frame.eye);
    let slope = seen.xy / -seen.z;
    let axes = frame.to_view * mat3x3(texel(first, 1u).xyz, texel(first, 2u).xyz, texel(first, 3u).xyz);

    // How far each axis reaches across and up the picture. The bound keeps fourth powers finite.
    let zoom = frame.focal / -seen.z;
    let across = clamp(zoom * (vec3(1.0, 0.0, slope.x) * axes), vec3(-1e5), vec3(1e5));
    let up = clamp(zoom * (vec3(0.0, 1.0, slope.y) * axes), vec3(-1e5), vec3(1e5));
    let variance = vec2(dot(across, across), dot(up, up)) + BLUR;
    // The determinant as a sum of squares, which does not cancel for a needle.
    let area = cross(across, up);
    let determinant = dot(area, area) + BLUR * (variance.x + variance.y - BLUR);
    let fade = select(1.0, sqrt(dot(area, area) / determinant), frame.is_antialiased != 0u);
    let opacity = head.w * fade * frame.tint.a;

    // The Cholesky factor maps a disc onto the ellipse. The quad ends where the splat is too faint to show.
    let factor = mat2x2(variance.x, dot(across, up), 0.0, sqrt(determinant)) * inverseSqrt(variance.x);
    let reach = min(3.0, sqrt(max(2.0 * log(max(255.0 * opacity, 1.0)), 0.0)));
    let offset = reach * (2.0 * vec2(f32(corner & 1u), f32(corner >> 1u)) - 1.0);
    let rgb = clamp(color(first, normalize(head.xyz - frame.eye)), vec3(0.0), vec3(1e3)) * frame.tint.rgb;
    let position = (frame.focal * slope + factor * offset) / frame.half_size;
    return Corner(vec4(position, 0.0, 1.0), offset, vec4(rgb, opacity));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let square = dot(corner.offset, corner.offset);
    let alpha = min(corner.color.a * exp(-0.5 * square), 0.99);
    return vec4(corner.color.rgb, 1.0) * select(0.0, alpha, square <= 9.0 && alpha >= 1.0 / 255.0);
}
