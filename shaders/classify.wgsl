// Puts each vertex of the band inside, on or outside each of its span's planes.
//
// In:        the spans' planes, indices and vertices.
// Out:       sides, which the first window starts and any later ones add to.
// Invariant: this is the only pass that decides a side, and it does so at one call site, so copies of a position
//            agree. A vertex that is missing or not finite is on every plane, which sends it to the CPU's checks.

@group(0) @binding(3) var<storage, read> planes: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;
@group(0) @binding(5) var<storage, read> vertices: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= portion.group_count {
        return;
    }
    let group = find_group(thread.x);
    let first_plane = spans[group.span].first_plane;
    let noise = spans[group.span].noise;
    let to_window = spans[group.span].base_vertex - portion.first_vertex;
    for (var k = 0u; k < group.plane_count; k++) {
        let plane = planes[first_plane + k];
        var found = Sides();
        if portion.first_vertex != 0u {
            found = sides[group.first_sides + k];
        }
        var bit = vec3(1u, 0u, 0u);
        for (var corner = 0u; corner < 3u * group.triangle_count; corner++) {
            var vertex = 3u * group.first_triangle + corner;
            if portion.is_indexed != 0u {
                vertex = indices[vertex];
            }
            vertex += to_window;
            let at = min(vertex, portion.vertex_count - 1u) * portion.stride;
            let position = vec3(vertices[at], vertices[at + 1u], vertices[at + 2u]);
            let counts = vertex < portion.vertex_count && is_usable(position);
            let lies = side(plane, bitcast<vec3<f32>>(position), noise);
            found.inside |= select(vec3(0u), bit, counts && lies.x);
            found.outside |= select(vec3(0u), bit, counts && lies.y);
            bit = vec3(bit.z << 1u, bit.x, bit.y);
        }
        sides[group.first_sides + k] = found;
    }
}
