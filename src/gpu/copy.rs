//! Many copies between buffers, by command or by kernel, whichever is cheaper on this adapter.

use super::{Buffer, Commands, GpuError, Kernel, Limits, View, kernel};

pub(crate) static COPY: Kernel = kernel!("copy");

/// One workgroup's work. Mirrors `Run` in `shaders/copy.wgsl`.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    pub source: u32,
    pub destination: u32,
    pub len: u32,
}

/// Copies that do not overlap, and so may happen in any order.
#[derive(Default)]
pub(crate) struct Copies {
    routes: Vec<Route>,
    places: foldhash::HashMap<[usize; 2], usize>,
}

/// The copies from one buffer to another.
struct Route {
    source: Buffer,
    destination: Buffer,
    runs: Vec<Run>,
}

impl Copies {
    /// The longest run for one workgroup.
    const BLOCK: u32 = 4096;

    pub fn add(&mut self, source: View, destination: &Buffer, start: usize) {
        if source.len == 0 {
            return;
        }
        let place = *self.places.entry([source.buffer.identity(), destination.identity()]).or_insert(self.routes.len());
        if place == self.routes.len() {
            self.routes.push(Route {
                source: source.buffer.clone(),
                destination: destination.clone(),
                runs: Vec::new(),
            });
        }
        let run = Run { source: source.start as u32, destination: start as u32, len: source.len as u32 };
        match self.routes[place].runs.last_mut() {
            Some(last) if (last.source + last.len, last.destination + last.len) == (run.source, run.destination) => {
                last.len += run.len;
            }
            _ => self.routes[place].runs.push(run),
        }
    }

    /// Adds words from host memory. `parts` are laid end to end in as few uploads as will hold them.
    pub fn add_words(
        &mut self,
        commands: &mut Commands,
        mut parts: &[(&[u32], &Buffer, usize)],
    ) -> Result<(), GpuError> {
        while !parts.is_empty() {
            let (mut count, mut len) = (0, 0);
            while parts
                .get(count)
                .is_some_and(|(words, ..)| count == 0 || len + words.len() <= commands.gpu.limits.buffer)
            {
                (count, len) = (count + 1, len + parts[count].0.len());
            }
            let (now, later) = parts.split_at(count);
            let upload = commands.table_of_parts(&now.iter().map(|&(words, ..)| words).collect::<Vec<_>>())?;
            let mut at = upload.words.start;
            for &(words, destination, start) in now {
                self.add(upload.buffer.view(at..at + words.len()), destination, start);
                at += words.len();
            }
            parts = later;
        }
        Ok(())
    }

    pub fn record(self, commands: &mut Commands) -> Result<(), GpuError> {
        let block = Self::BLOCK.min(commands.gpu.limits.binding as u32 / 2);
        for Route { source, destination, runs } in self.routes {
            // A software adapter's command is a `memcpy`, which no kernel can match. A GPU copies faster in a kernel,
            // but a dispatch costs it as much as a few short commands.
            let (is_few, is_allowed) = (runs.len() <= 8, source.raw().usage().contains(wgpu::BufferUsages::COPY_SRC));
            let mut blocks = Vec::new();
            for run in runs {
                if is_allowed && (commands.gpu.is_software || (is_few && run.len <= 1 << 18)) {
                    let start = run.source as usize;
                    commands.copy(source.view(start..start + run.len as usize), &destination, run.destination as usize);
                } else {
                    blocks.extend((0..run.len).step_by(block as usize).map(|done| Run {
                        source: run.source + done,
                        destination: run.destination + done,
                        len: block.min(run.len - done),
                    }));
                }
            }
            let mut rest = &mut blocks[..];
            while !rest.is_empty() {
                let done = dispatch(commands, &source, &destination, rest)?;
                rest = &mut rest[done..];
            }
        }
        Ok(())
    }
}

/// Copies as many of the first `runs` as one dispatch can reach, and returns their number.
fn dispatch(
    commands: &mut Commands,
    source: &Buffer,
    destination: &Buffer,
    runs: &mut [Run],
) -> Result<usize, GpuError> {
    let limits = commands.gpu.limits;
    let mut windows = [(usize::MAX, 0); 2];
    let mut count = 0;
    for run in runs.iter().take((limits.threads / Limits::WORKGROUP).min(limits.binding / 3)) {
        let widen = |(start, end): (usize, usize), at: u32| {
            (start.min(at as usize / Limits::ALIGNMENT * Limits::ALIGNMENT), end.max((at + run.len) as usize))
        };
        let wider = [widen(windows[0], run.source), widen(windows[1], run.destination)];
        if wider.iter().any(|(start, end)| end - start > limits.binding) {
            break;
        }
        (windows, count) = (wider, count + 1);
    }
    let [from, to] = windows.map(|(start, end)| start..end);
    for run in &mut runs[..count] {
        run.source -= from.start as u32;
        run.destination -= to.start as u32;
    }
    let table = commands.table(&runs[..count])?;
    commands.dispatch(&COPY, &[table.view(), source.view(from), destination.view(to)], count * Limits::WORKGROUP)?;
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::Copies;
    use crate::gpu::testing::{run, small_gpu};

    #[test]
    fn every_run_arrives_by_either_strategy_across_bindings() {
        for is_software in [false, true] {
            let mut gpu = small_gpu(1 << 16, 5);
            gpu.is_software = is_software;
            let words: Vec<u32> = (0..400_000).collect();
            let mut random = fastrand::Rng::with_seed(2);
            let lengths = [1, 63, 64, 65, 255, 256, 4095, 4096, 4097, 300_000].repeat(2);
            let ranges: Vec<_> =
                lengths.iter().map(|len| (random.usize(..99_999), len)).map(|(at, len)| at..at + len).collect();
            let expected: Vec<u32> = ranges.iter().flat_map(|range| &words[range.clone()]).copied().collect();
            let copied = run(&gpu, expected.len(), |commands| {
                let source = gpu.scratch("source", words.len())?.into_buffer();
                let destination = gpu.scratch("copy", expected.len())?.into_buffer();
                commands.write(&source, 0, &[&words])?;
                let (mut copies, mut at) = (Copies::default(), 0);
                for range in &ranges {
                    copies.add(source.view(range.clone()), &destination, at);
                    at += range.len();
                }
                copies.record(commands).map(|()| destination)
            });
            assert!(copied == expected, "software: {is_software}");
        }
    }
}
