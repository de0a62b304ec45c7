
// The rule that puts a point on a side of a plane. Mirrors `LocalPlane`.
//
// A plane is (a, b, c, d), scaled so that the largest of a, b and c is ±1.

const ON = 0x1p-21f;

fn height(plane: vec4<f32>, point: vec3<f32>) -> f32 {
    return dot(plane.xyz, point) + plane.w;
}

// x: strictly inside. y: strictly outside. Neither: on the plane, to within the rounding of its own terms
// and the `noise` of the whole mesh.
fn side(plane: vec4<f32>, point: vec3<f32>, noise: f32) -> vec2<bool> {
    let above = height(plane, point);
    let tolerance = ON * height(abs(plane), abs(point)) + noise;
    return vec2(above > tolerance, -above > tolerance);
}

// Tests the bits, since a compiler may assume that no float is NaN. Mirrors `Mesh::MAX_COORDINATE`.
fn is_usable(bits: vec3<u32>) -> bool {
    return all((bits & vec3(0x7fffffffu)) <= vec3(0x7b4097ceu));
}
