// Spreads a glow from the visible pixels of a part: along the rows, then along the columns.
//
// In:        `mask`, with the part's whole silhouette in red and what is visible of it in green; `depths`, its own.
// Out:       the glow's colour, at the depth of the nearest visible pixel of the part.
// Invariant: nothing is drawn inside the whole silhouette, so the glow never traces the edge of an occluder.

struct Glow {
    color: vec4<f32>,
    // The scale and offset that bring a depth toward the eye, clear of the surfaces that the part rests on.
    lift: vec2<f32>,
    width: f32,
    // What `depths` holds where the part is not.
    far: f32,
}

struct Fragment {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var mask: texture_2d<f32>;
@group(0) @binding(2) var depths: texture_2d<f32>;
// One more than the distance to the row's nearest visible pixel, or 0 if none is in reach; and that pixel's depth.
@group(0) @binding(3) var rows: texture_2d<u32>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    // One triangle that covers the target.
    return vec4(4.0 * vec2(f32(corner & 1u), f32(corner >> 1u)) - 1.0, 0.0, 1.0);
}

@fragment
fn along_rows(@builtin(position) at: vec4<f32>) -> @location(0) vec2<u32> {
    let pixel = vec2<i32>(at.xy);
    let last = i32(textureDimensions(mask).x) - 1;
    // Outward from the pixel, to either side in turn.
    for (var turn = 1; turn <= 2 * i32(ceil(glow.width)) + 1; turn++) {
        let reach = turn / 2;
        let other = vec2(clamp(pixel.x + select(reach, -reach, (turn & 1) == 1), 0, last), pixel.y);
        if textureLoad(mask, other, 0).g > 0.0 {
            let depth = textureLoad(depths, other, 0).r;
            if depth != glow.far {
                return vec2(u32(reach) + 1u, bitcast<u32>(depth));
            }
        }
    }
    return vec2(0u);
}

@fragment
fn along_columns(@builtin(position) at: vec4<f32>) -> Fragment {
    let pixel = vec2<i32>(at.xy);
    let outside = 1.0 - textureLoad(mask, pixel, 0).r;
    let reach = select(-1, i32(ceil(glow.width)), outside > 0.0);
    let last = min(pixel.y + reach, i32(textureDimensions(mask).y) - 1);
    var nearest = glow.width + 1.0;
    var depth = glow.far;
    for (var y = max(pixel.y - reach, 0); y <= last; y++) {
        let row = textureLoad(rows, vec2(pixel.x, y), 0).xy;
        let away = length(vec2(f32(row.x) - 1.0, f32(y - pixel.y)));
        if row.x != 0u && away < nearest {
            nearest = away;
            depth = bitcast<f32>(row.y);
        }
    }
    let fade = saturate((glow.width + 1.0 - nearest) / glow.width);
    let alpha = glow.color.a * outside * fade * fade;
    return Fragment(vec4(glow.color.rgb, alpha), saturate(depth * glow.lift.x + glow.lift.y));
}
