
// What `classify` and `emit` share.

// A plane that a span is tested against, and its number in the region.
struct Tested {
    plane: vec4<f32>,
    number: u32,
}

// For one group and one plane, a mask for each of the three corners.
struct Sides {
    inside: vec3<u32>,
    outside: vec3<u32>,
}
