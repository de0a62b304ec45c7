// Packs the band's whole triangles: those inside, then those outside, each in the band's order.
//
// In:  sides; offsets, the scanned counts; indices and ids.
// Out: kept_indices and kept_ids. With no index buffer, only the ids, which are the triangles' numbers.

@group(0) @binding(3) var<storage, read> offsets: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;
@group(0) @binding(5) var<storage, read> ids: array<u32>;
@group(0) @binding(6) var<storage, read_write> kept_indices: array<u32>;
@group(0) @binding(7) var<storage, read_write> kept_ids: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= portion.group_count {
        return;
    }
    let group = find_group(thread.x);
    let verdict = judge(group);
    var next_inside = offsets[thread.x].x;
    var next_outside = offsets[portion.group_count].x + offsets[thread.x].y;
    var left = (verdict.inside * portion.wanted.x) | (verdict.outside * portion.wanted.y);
    for (; left != 0u; left &= left - 1u) {
        let nth = firstTrailingBit(left);
        let is_inside = (verdict.inside >> nth) & 1u;
        let slot = select(next_outside, next_inside, is_inside != 0u);
        next_inside += is_inside;
        next_outside += 1u - is_inside;

        let number = group.first_triangle + nth;
        if portion.is_indexed == 0u {
            kept_ids[slot] = number;
        } else {
            kept_ids[slot] = ids[number];
            kept_indices[3u * slot] = indices[3u * number];
            kept_indices[3u * slot + 1u] = indices[3u * number + 1u];
            kept_indices[3u * slot + 2u] = indices[3u * number + 2u];
        }
    }
}
