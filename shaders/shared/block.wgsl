
// What `reduce` and `scan` share. The bindings' lengths give the counts.

const BLOCK = 128u;

@group(0) @binding(0) var<storage, read_write> items: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> totals: array<vec4<u32>>;

fn end_of(block: u32) -> u32 {
    return min((block + 1u) * BLOCK, arrayLength(&items));
}
