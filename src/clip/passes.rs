//! Runs the kernels on one portion of the band, and brings back its tallies and records.

use std::ops::Range;

use super::band::{Band, Home, Portion, SIDES_WORDS};
use super::gpu_mesh::Store;
use super::record::{Record, RecordFormat};
use crate::cap::{INSIDE, OUTSIDE};
use crate::gpu::{Buffer, Commands, Gpu, GpuError, Kernel, Limits, Mapped, Readback, Table, View, kernel};
use crate::mesh::runs;

pub(super) static CLASSIFY: Kernel = kernel!("classify", "band", "side");
pub(super) static COUNT: Kernel = kernel!("count", "band", "verdict");
pub(super) static COMPACT: Kernel = kernel!("compact", "band", "verdict");
pub(super) static LIST: Kernel = kernel!("list", "band", "verdict", "record");
pub(super) static EMIT: Kernel = kernel!("emit", "band", "record", "side", "cut");
pub(super) static KERNELS: [&Kernel; 5] = [&CLASSIFY, &COUNT, &COMPACT, &LIST, &EMIT];

/// Mirrors `Portion` in `shaders/shared/band.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    pub group_count: u32,
    pub span_count: u32,
    pub wanted: [u32; 2],
    pub is_indexed: u32,
    pub stride: u32,
    pub first_vertex: u32,
    pub vertex_count: u32,
    pub is_last_window: u32,
    pub first_record: u32,
    pub record_count: u32,
    pub side_words: u32,
}

/// Mirrors `Tally` in `shaders/count.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub inside: u32,
    pub outside: u32,
    pub rim: u32,
    pub beyond: [u32; 2],
}

/// A portion whose passes have been recorded.
pub(super) struct Launched {
    passes: Passes,
    pub kept: Kept,
    tallies: Readback,
    first_page: (Range<usize>, Readback),
}

/// The band's whole triangles: those inside, then those outside.
pub(super) struct Kept {
    pub indices: Buffer,
    pub ids: Buffer,
}

/// What the GPU made of a portion.
pub(super) struct Landed {
    pub portion: Portion,
    pub kept: Kept,
    /// One for each span.
    pub shares: Vec<Share>,
    format: RecordFormat,
    pages: Vec<(Range<usize>, Mapped)>,
}

/// One span's part of that.
pub(super) struct Share {
    /// For each part, whether it has whole triangles, and where they are in `Kept` if the part is wanted.
    pub is_occupied: [bool; 2],
    pub kept: [Range<usize>; 2],
    pub records: Range<usize>,
    /// Bit `n` is set if the span's `n`th plane has a vertex outside.
    pub beyond: u64,
}

/// The bindings, which stay alive in case the records need more pages.
struct Passes {
    portion: Portion,
    store: Store,
    uniforms: Uniforms,
    format: RecordFormat,
    spans: Table,
    planes: Table,
    sides: Buffer,
    offsets: Buffer,
}

/// Records classify, count, scan, compact, list and emit. `expected` is a guess at the number of records: any more than
/// that cost a second round trip, but are never lost.
pub(super) fn launch(
    commands: &mut Commands,
    portion: Portion,
    store: Store,
    wanted: [bool; 2],
    expected: usize,
) -> Result<Launched, GpuError> {
    let gpu = commands.gpu;
    let format = RecordFormat { side_words: portion.most_planes.div_ceil(16), stride: store.stride };
    let uniforms = Uniforms {
        group_count: portion.groups as u32,
        span_count: portion.spans.len() as u32,
        wanted: wanted.map(u32::from),
        is_indexed: u32::from(portion.home != Home::Host),
        stride: store.stride as u32,
        side_words: format.side_words as u32,
        ..Uniforms::default()
    };
    let passes = Passes {
        spans: commands.table("spans", &portion.spans)?,
        planes: commands.table("planes", &portion.planes)?,
        sides: gpu.scratch("sides", SIDES_WORDS * portion.sides)?,
        offsets: gpu.scratch("offsets", 4 * (portion.groups + 1))?,
        portion,
        store,
        uniforms,
        format,
    };
    let Portion { groups, triangles, ref spans, .. } = passes.portion;

    let kept_indices = if uniforms.is_indexed == 0 { 1 } else { 3 * triangles };
    let kept = Kept { indices: gpu.scratch("kept indices", kept_indices)?, ids: gpu.scratch("kept ids", triangles)? };
    let tally_words = spans.len() * size_of::<Tally>() / 4;
    let tallies = gpu.scratch("tallies", tally_words)?;
    commands.clear(tallies.view(0..tally_words));
    let page = 0..expected.clamp(1, triangles).min(passes.page_size(&gpu.limits));
    let windows = passes.windows(commands, &page)?;
    let [indices, ids] = passes.triangles(&gpu.limits);

    for (uniforms, vertices) in &windows {
        passes.dispatch(commands, &CLASSIFY, uniforms, &[passes.planes.view(), indices, *vertices], groups)?;
    }
    let uniforms = &windows[0].0;
    passes.dispatch(commands, &COUNT, uniforms, &[passes.offsets(), tallies.view(0..tally_words)], groups)?;
    commands.scan(&passes.offsets, groups + 1)?;
    if wanted.contains(&true) {
        let bindings =
            [passes.offsets(), indices, ids, kept.indices.view(0..kept_indices), kept.ids.view(0..triangles)];
        passes.dispatch(commands, &COMPACT, uniforms, &bindings, groups)?;
    }
    let records = passes.emit(commands, &windows, &page)?;
    let tallies = commands.read("tallies readback", tallies.view(0..tally_words))?;
    drop(windows);
    Ok(Launched { passes, kept, tallies, first_page: (page, records) })
}

impl Passes {
    fn page_size(&self, limits: &Limits) -> usize {
        (limits.binding / self.format.words()).clamp(1, limits.threads)
    }

    fn offsets(&self) -> View<'_> {
        self.offsets.view(0..4 * (self.portion.groups + 1))
    }

    /// The window of indices and ids. With no index buffer, a stand-in that is never read.
    fn triangles(&self, limits: &Limits) -> [View<'_>; 2] {
        let Home::Store { window, .. } = self.portion.home else { return [self.planes.view(); 2] };
        let size = Band::window(limits);
        let (start, end) = (window * size, self.store.triangle_count.min((window + 1) * size));
        [self.store.indices.view(3 * start..3 * end), self.store.ids.view(start..end)]
    }

    /// Each window of the vertex buffer, with its uniforms.
    fn windows(&self, commands: &mut Commands, page: &Range<usize>) -> Result<Vec<(Table, View<'_>)>, GpuError> {
        let Store { vertex_count, stride, .. } = self.store;
        let binding = commands.gpu.limits.binding;
        let size = if vertex_count * stride <= binding {
            vertex_count
        } else {
            binding / stride / Limits::ALIGNMENT * Limits::ALIGNMENT
        };
        let window = |vertices: Range<usize>| {
            let uniforms = Uniforms {
                first_vertex: vertices.start as u32,
                vertex_count: vertices.len() as u32,
                is_last_window: u32::from(vertices.end == vertex_count),
                first_record: page.start as u32,
                record_count: page.len() as u32,
                ..self.uniforms
            };
            Ok((
                commands.table("portion", &[uniforms])?,
                self.store.vertices.view(stride * vertices.start..stride * vertices.end),
            ))
        };
        runs(0..vertex_count, size).map(window).collect()
    }

    fn dispatch(
        &self,
        commands: &mut Commands,
        kernel: &Kernel,
        uniforms: &Table,
        own: &[View],
        threads: usize,
    ) -> Result<(), GpuError> {
        let shared = [uniforms.view(), self.spans.view(), self.sides.view(0..SIDES_WORDS * self.portion.sides)];
        commands.dispatch(kernel, &[&shared, own].concat(), threads)
    }

    fn emit(
        &self,
        commands: &mut Commands,
        windows: &[(Table, View)],
        page: &Range<usize>,
    ) -> Result<Readback, GpuError> {
        let words = page.len() * self.format.words();
        let records = commands.gpu.scratch("records", words)?;
        let [indices, ids] = self.triangles(&commands.gpu.limits);
        let records = records.view(0..words);
        self.dispatch(commands, &LIST, &windows[0].0, &[self.offsets(), records], self.portion.groups)?;
        for (uniforms, vertices) in windows {
            self.dispatch(
                commands,
                &EMIT,
                uniforms,
                &[self.offsets(), records, self.planes.view(), indices, ids, *vertices],
                page.len(),
            )?;
        }
        commands.read("records readback", records)
    }
}

/// Waits for the portions. All the records that did not fit are fetched in one more submission.
pub(super) async fn land(gpu: &Gpu, launched: Vec<Launched>) -> Result<Vec<Landed>, GpuError> {
    let mut waiting = Vec::with_capacity(launched.len());
    for Launched { passes, kept, tallies, first_page } in launched {
        let shares = shares(bytemuck::cast_slice(tallies.arrived().await?.words()), passes.uniforms.wanted);
        let missing = first_page.0.end..shares.last().map_or(0, |share| share.records.end);
        waiting.push((passes, kept, shares, vec![first_page], missing));
    }
    if waiting.iter().any(|(.., missing)| !missing.is_empty()) {
        gpu.submit(|commands| {
            for (passes, _, _, pages, missing) in &mut waiting {
                for page in runs(missing.clone(), passes.page_size(&gpu.limits)) {
                    let windows = passes.windows(commands, &page)?;
                    pages.push((page.clone(), passes.emit(commands, &windows, &page)?));
                }
            }
            Ok::<_, GpuError>(())
        })?;
    }
    let mut landed = Vec::with_capacity(waiting.len());
    for (Passes { portion, format, .. }, kept, shares, readbacks, _) in waiting {
        let mut pages = Vec::with_capacity(readbacks.len());
        for (page, readback) in readbacks {
            pages.push((page, readback.arrived().await?));
        }
        landed.push(Landed { portion, kept, shares, format, pages });
    }
    Ok(landed)
}

/// Repeats the GPU's scan at the level of spans.
fn shares(tallies: &[Tally], wanted: [u32; 2]) -> Vec<Share> {
    let all_inside: u32 = tallies.iter().map(|tally| tally.inside * wanted[INSIDE]).sum();
    let mut ends = [0, all_inside as usize, 0];
    let share = |tally: &Tally| {
        let starts = ends;
        let counts = [tally.inside * wanted[INSIDE], tally.outside * wanted[OUTSIDE], tally.rim];
        ends = std::array::from_fn(|i| starts[i] + counts[i] as usize);
        let [inside, outside, records] = std::array::from_fn(|i| starts[i]..ends[i]);
        let beyond = u64::from(tally.beyond[1]) << 32 | u64::from(tally.beyond[0]);
        Share { is_occupied: [tally.inside > 0, tally.outside > 0], kept: [inside, outside], records, beyond }
    };
    tallies.iter().map(share).collect()
}

impl Landed {
    pub fn record_count(&self) -> usize {
        self.shares.last().map_or(0, |share| share.records.end)
    }

    pub fn records(&self, span: usize) -> impl Iterator<Item = Record<'_>> {
        let (wanted, format) = (&self.shares[span].records, self.format);
        let first = self.pages.partition_point(|(page, _)| page.end <= wanted.start);
        self.pages[first..].iter().take_while(|(page, _)| page.start < wanted.end).flat_map(move |(page, mapped)| {
            let [start, end] = [wanted.start, wanted.end]
                .map(|record| (record.clamp(page.start, page.end) - page.start) * format.words());
            mapped.words()[start..end].chunks_exact(format.words()).map(move |words| Record { words, format })
        })
    }
}
