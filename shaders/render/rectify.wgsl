// Fills a texture with a page that a photo shows at an angle.
//
// In:  the photo, and the homography from the page to the photo. Both run from (0, 0) at the top left to (1, 1).
// Out: for each texel, the mean of the light that its patch of the photo holds. One that the photo does not show
//      keeps its colour.

struct Page {
    to_photo: mat3x3<f32>,
    texel: vec2<f32>,
    // Whether the photo, and the target, store sRGB but do not convert it by themselves.
    decode: u32,
    encode: u32,
}

@group(0) @binding(0) var<uniform> page: Page;
@group(0) @binding(1) var photo: texture_2d<f32>;
@group(0) @binding(2) var photo_sampler: sampler;

const MOST_TAPS = 16.0;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    // One triangle that covers the target.
    return vec4(4.0 * vec2(f32(corner & 1u), f32(corner >> 1u)) - 1.0, 0.0, 1.0);
}

fn in_photo(texel: vec2<f32>) -> vec2<f32> {
    let projected = page.to_photo * vec3(texel * page.texel, 1.0);
    return projected.xy / projected.z;
}

@fragment
fn rectify(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    let middle = in_photo(at.xy);
    if any(middle != saturate(middle)) {
        discard;
    }
    // About a tap for each pixel that the texel spans. A video frame has no mipmaps to do this for us.
    let across = in_photo(at.xy + vec2(0.5, 0.0)) - in_photo(at.xy - vec2(0.5, 0.0));
    let down = in_photo(at.xy + vec2(0.0, 0.5)) - in_photo(at.xy - vec2(0.0, 0.5));
    let size = vec2<f32>(textureDimensions(photo));
    let taps = clamp(ceil(vec2(length(across * size), length(down * size)) - 0.25), vec2(1.0), vec2(MOST_TAPS));
    var rgb = vec3(0.0);
    for (var y = 0.5; y < taps.y; y += 1.0) {
        for (var x = 0.5; x < taps.x; x += 1.0) {
            var tap = textureSampleLevel(photo, photo_sampler, in_photo(at.xy - 0.5 + vec2(x, y) / taps), 0.0).rgb;
            if page.decode != 0u {
                tap = select(pow((tap + 0.055) / 1.055, vec3(2.4)), tap / 12.92, tap <= vec3(0.04045));
            }
            rgb += tap / (taps.x * taps.y);
        }
    }
    if page.encode != 0u {
        rgb = select(1.055 * pow(rgb, vec3(1.0 / 2.4)) - 0.055, 12.92 * rgb, rgb <= vec3(0.0031308));
    }
    return vec4(rgb, 1.0);
}
