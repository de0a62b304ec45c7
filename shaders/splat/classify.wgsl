// Puts each splat of the band inside or outside a crop.
//
// In:        rules and tests, which are the crop; shapes, one window of the splats.
// Out:       verdicts and their sums, for the groups in that window, as if a splat were a triangle. So `compact`
//            takes it from here.
// Invariant: a splat whose centre is not finite is on neither side, and counts as the rim.

struct Rules {
    test_count: u32,
    // 1 if a splat must lie in one of the volumes whose role is ANY.
    has_any: u32,
    // The roles whose volumes a splat must stay out of: KILL, and if the crop is inverted, ALL and ANY together.
    shunned: u32,
    min_opacity: f32,
    max_size: f32,
    // How many standard deviations around its centre a splat takes up.
    extent: f32,
    padding: vec2<u32>,
}

// A volume is a run of tests, and holds what passes them all.
struct Test {
    // A plane, or a sphere's centre and radius.
    surface: vec4<f32>,
    flags: u32,
}

// The role of a test's volume is one of the first three.
const ALL = 1u;
const ANY = 2u;
const KILL = 4u;
const SPHERE = 8u;
const LAST = 16u;

// Eleven words in `shapes`, or only the first three if the crop looks at nothing else.
struct Shape {
    center: vec3<f32>,
    opacity: f32,
    scale: vec3<f32>,
    rotation: vec4<f32>,
}

@group(0) @binding(3) var<storage, read> given: Rules;
@group(0) @binding(4) var<storage, read> tests: array<Test>;
@group(0) @binding(5) var<storage, read> shapes: array<u32>;

var<private> rules: Rules;

fn three_words(at: u32) -> vec3<u32> {
    return vec3(shapes[at], shapes[at + 1u], shapes[at + 2u]);
}

fn size(shape: Shape) -> f32 {
    return max(shape.scale.x, max(shape.scale.y, shape.scale.z));
}

// Whether all of the splat's extent is inside the surface, or where it must stay out, any of it.
fn passes(test: Test, shape: Shape) -> bool {
    let extent = select(rules.extent, -rules.extent, (test.flags & rules.shunned) != 0u);
    let q = shape.rotation;
    let normal = test.surface.xyz;
    let along_axes = normal + 2.0 * cross(q.xyz, cross(q.xyz, normal) - q.w * normal);
    let above_plane = height(test.surface, shape.center) >= extent * length(along_axes * shape.scale);
    // The bound keeps the squares finite.
    let distance = length(min(abs(shape.center - test.surface.xyz), vec3(1e18)));
    let in_sphere = distance + extent * size(shape) <= test.surface.w;
    return select(above_plane, in_sphere, (test.flags & SPHERE) != 0u);
}

fn is_kept(shape: Shape) -> bool {
    // The roles that have a volume which holds the splat, and those that have one which does not.
    var holding = 0u;
    var missing = 0u;
    var holds = true;
    for (var k = 0u; k < rules.test_count; k++) {
        let test = tests[k];
        holds &= passes(test, shape);
        let role = select(0u, test.flags, (test.flags & LAST) != 0u);
        holding |= select(0u, role, holds);
        missing |= select(role, 0u, holds);
        holds |= role != 0u;
    }
    let is_within = (missing & ALL) == 0u && (holding & ANY) == rules.has_any * ANY;
    let is_placed = is_within == (rules.shunned == KILL) && (holding & KILL) == 0u;
    return is_placed && shape.opacity >= rules.min_opacity && size(shape) <= rules.max_size;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    portion = band.portion;
    rules = given;
    if thread.x >= portion.group_count {
        return;
    }
    let group = group_at(thread.x, find_span(thread.x));
    let first = group.first_triangle - portion.first_vertex;
    if first >= portion.vertex_count {
        return;
    }
    // A span that is tested against nothing is known to be inside.
    let is_tested = band.spans[group.span].plane_count != 0u;
    var kept = select(everyone(group), 0u, is_tested);
    var usable = kept;
    for (var nth = 0u; nth < select(0u, group.triangle_count, is_tested); nth++) {
        let at = (first + nth) * portion.stride;
        let center = three_words(at);
        var shape = Shape(bitcast<vec3<f32>>(center), 1.0, vec3(0.0), vec4(0.0));
        if portion.stride > 3u {
            shape.opacity = bitcast<f32>(shapes[at + 3u]);
            shape.scale = bitcast<vec3<f32>>(three_words(at + 4u));
            shape.rotation = bitcast<vec4<f32>>(vec4(three_words(at + 7u), shapes[at + 10u]));
        }
        usable |= u32(is_usable(center)) << nth;
        kept |= u32(is_kept(shape)) << nth;
    }
    count(thread.x, Verdict(vec3(usable & kept, usable & ~kept, everyone(group) & ~usable), group.span));
}
