
// Where a plane crosses a triangle.

// The bits of the cut on the edge that runs from a corner inside the plane to one that is not, or NO_CUT. Bit i of
// `inside` is set if corner i is inside.
fn cut_where_leaving(plane: vec4<f32>, a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, inside: u32) -> vec4<u32> {
    let leaves = inside & ~((inside >> 1u) | (inside << 2u));
    let start = select(select(c, b, leaves == 2u), a, leaves == 1u);
    let end = select(select(a, c, leaves == 2u), b, leaves == 1u);
    // On an edge that is nearly parallel to the plane, `f32` slides the cut a long way, so the CPU must find it.
    let size = abs(end - start);
    let is_steep = 64.0 * abs(dot(plane.xyz, end - start)) > max(size.x, max(size.y, size.z));
    return select(vec4(NO_CUT), bitcast<vec4<u32>>(cut_edge(plane, start, end)), is_steep);
}

// The point, and how far it lies from the inside end towards the outside one.
fn cut_edge(plane: vec4<f32>, inside: vec3<f32>, outside: vec3<f32>) -> vec4<f32> {
    let above = height(plane, inside);
    let share = clamp(above / (above - height(plane, outside)), 0.0, 1.0);
    // From the nearer end, so that a point close to a vertex is as precise as that vertex.
    let step = outside - inside;
    let point = select(inside + step * share, outside - step * (1.0 - share), share > 0.5);
    // Solving for the coordinate whose coefficient is ±1 puts the point on the plane, where a later cut finds it.
    let size = abs(plane.xyz);
    let is_x = size.x >= size.y && size.x >= size.z;
    let is_y = !is_x && size.y >= size.z;
    let is_solved = vec3(is_x, is_y, !is_x && !is_y);
    let rest = height(plane, select(point, vec3(0.0), is_solved));
    return vec4(select(point, vec3(0.0) - plane.xyz * rest, is_solved), share);
}
