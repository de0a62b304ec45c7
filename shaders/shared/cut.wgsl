
// Where a plane crosses a triangle.

// The inside and outside ends of the edge on which the outline enters the plane, then of the one on which it leaves.
// Bit i of `inside` is set if corner i is inside; one or two must be.
fn crossed_edges(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, inside: u32) -> array<vec3<f32>, 4> {
    let is_alone_inside = countOneBits(inside) == 1u;
    let alone = select(~inside & 7u, inside, is_alone_inside);
    let apex = select(select(c, b, alone == 2u), a, alone == 1u);
    let next = select(select(a, c, alone == 2u), b, alone == 1u);
    let previous = select(select(b, a, alone == 2u), c, alone == 1u);
    return array(
        select(next, apex, is_alone_inside),
        select(apex, previous, is_alone_inside),
        select(previous, apex, is_alone_inside),
        select(apex, next, is_alone_inside),
    );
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
