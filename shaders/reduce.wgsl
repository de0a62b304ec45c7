// Sums each block of counters.
//
// In:  items.
// Out: totals[b], the sum of block b.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let block = thread.x;
    if block >= arrayLength(&totals) {
        return;
    }
    var sum = vec4(0u);
    let end = end_of(block);
    for (var i = block * BLOCK; i < end; i++) {
        sum += items[i];
    }
    totals[block] = sum;
}
