// Turns each block of counters into exclusive prefix sums.
//
// In:  items; totals[b], the sum of all blocks before b.
// Out: items[i], the sum of all items before i.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let block = thread.x;
    if block >= arrayLength(&totals) {
        return;
    }
    var sum = totals[block];
    let end = end_of(block);
    for (var i = block * BLOCK; i < end; i++) {
        let item = items[i];
        items[i] = sum;
        sum += item;
    }
}
