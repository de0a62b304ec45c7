//! Runs the kernels on one portion of the band, and brings back its tallies and records.

use std::ops::Range;

use super::band::{Band, Home, Portion, SIDES_WORDS, Share, Span, VERDICT_WORDS, sum_words};
use super::gpu_mesh::Store;
use super::record::{Record, RecordFormat};
use crate::cap::{INSIDE, OUTSIDE};
use crate::geometry::PlaneSet;
use crate::gpu::{Buffer, Commands, Gpu, GpuError, Kernel, Limits, Mapped, Readback, Slice, View, kernel};
use crate::mesh::runs;

pub(super) static CLASSIFY: Kernel = kernel!("classify", "band", "count", "planes", "side");
pub(super) static COMPACT: Kernel = kernel!("compact", "band", "record");
pub(super) static EMIT: Kernel = kernel!("emit", "band", "record", "planes", "side", "cut");
pub(super) static KERNELS: [&Kernel; 3] = [&CLASSIFY, &COMPACT, &EMIT];

/// Mirrors `Header` in `shaders/shared/band.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Header {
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

impl Header {
    /// Uploads a `Band`, as `shaders/shared/band.wgsl` has it.
    pub fn upload(self, commands: &mut Commands, spans: &[Span]) -> Result<Slice, GpuError> {
        commands.table_of_parts(&[bytemuck::cast_slice(&[self]), bytemuck::cast_slice(spans)])
    }
}

/// Mirrors `Tally` in `shaders/classify.wgsl`.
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
    /// The size of its band.
    pub triangles: usize,
    pub kept: Kept,
    /// One for each share.
    pub findings: Vec<Finding>,
    format: RecordFormat,
    pages: Vec<(Range<usize>, Mapped)>,
}

/// What it made of one share.
pub(super) struct Finding {
    pub submesh: usize,
    /// For each part, whether it has whole triangles, and where they are in `Kept` if the part is wanted.
    pub is_occupied: [bool; 2],
    pub kept: [Range<usize>; 2],
    pub records: Range<usize>,
    /// The planes that have a vertex outside.
    pub beyond: PlaneSet,
}

/// The bindings, which stay alive in case the records need more pages.
struct Passes {
    portion: Portion,
    store: Store,
    header: Header,
    format: RecordFormat,
    planes: Slice,
    sides: Slice,
    verdicts: Slice,
    sums: Slice,
    kept_indices: Slice,
    kept_ids: Slice,
}

/// Records classify, compact and emit. `expected` is a guess at the number of records: any more than that cost a second
/// round trip, but are never lost.
pub(super) fn launch(
    commands: &mut Commands,
    portion: Portion,
    store: Store,
    wanted: [bool; 2],
    expected: usize,
) -> Result<Launched, GpuError> {
    let (gpu, Portion { groups, triangles, .. }) = (commands.gpu, &portion);
    let (groups, triangles, is_indexed) = (*groups, *triangles, portion.home != Home::Host);
    let format = RecordFormat { side_words: portion.most_planes.div_ceil(16), stride: store.stride };
    let header = Header {
        group_count: groups as u32,
        span_count: portion.spans.len() as u32,
        wanted: wanted.map(u32::from),
        is_indexed: is_indexed.into(),
        stride: store.stride as u32,
        side_words: format.side_words as u32,
        ..Header::default()
    };
    let tallies = commands.zeros("tallies", portion.shares.len() * size_of::<Tally>() / 4)?;
    let passes = Passes {
        planes: commands.table(&portion.planes)?,
        sides: gpu.scratch("sides", SIDES_WORDS * portion.sides)?,
        verdicts: gpu.scratch("verdicts", VERDICT_WORDS * groups)?,
        sums: commands.zeros("sums", sum_words(groups))?,
        kept_indices: gpu.scratch("kept indices", if is_indexed { 3 * triangles } else { 1 })?,
        kept_ids: gpu.scratch("kept ids", triangles)?,
        portion,
        store,
        header,
        format,
    };

    let page = 0..expected.clamp(1, triangles).min(passes.page_size(&gpu.limits));
    let windows = passes.windows(commands, &page)?;
    let [indices, _] = passes.triangles(&gpu.limits);
    for (band, vertices) in &windows {
        let Passes { verdicts, sums, sides, planes, .. } = &passes;
        let own = [band, verdicts, sums, &tallies, sides, planes].map(Slice::view);
        commands.dispatch(&CLASSIFY, &[&own[..], &[indices, *vertices]].concat(), groups)?;
    }
    let records = passes.emit(commands, &windows, &page)?;
    let tallies = commands.read("tallies readback", tallies.view())?;
    drop(windows);
    Ok(Launched { passes, tallies, first_page: (page, records) })
}

impl Passes {
    fn page_size(&self, limits: &Limits) -> usize {
        (limits.binding / self.format.words()).clamp(1, limits.threads)
    }

    /// The window of indices and ids. With no index buffer, a stand-in that is never read.
    fn triangles(&self, limits: &Limits) -> [View<'_>; 2] {
        let Home::Store { window, .. } = self.portion.home else { return [self.planes.view(); 2] };
        let size = Band::window(limits);
        let (start, end) = (window * size, self.store.triangle_count.min((window + 1) * size));
        [self.store.indices.view(3 * start..3 * end), self.store.ids.view(start..end)]
    }

    /// Each window of the vertex buffer, with the band that names it.
    fn windows(&self, commands: &mut Commands, page: &Range<usize>) -> Result<Vec<(Slice, View<'_>)>, GpuError> {
        let Store { vertex_count, stride, .. } = self.store;
        let binding = commands.gpu.limits.binding;
        let size = if vertex_count * stride <= binding {
            vertex_count
        } else {
            binding / stride / Limits::ALIGNMENT * Limits::ALIGNMENT
        };
        let window = |vertices: Range<usize>| {
            let header = Header {
                first_vertex: vertices.start as u32,
                vertex_count: vertices.len() as u32,
                is_last_window: u32::from(vertices.end == vertex_count),
                first_record: page.start as u32,
                record_count: page.len() as u32,
                // The whole triangles are packed along with the first page.
                wanted: if page.start == 0 { self.header.wanted } else { [0; 2] },
                ..self.header
            };
            Ok((
                header.upload(commands, &self.portion.spans)?,
                self.store.vertices.view(stride * vertices.start..stride * vertices.end),
            ))
        };
        runs(0..vertex_count, size).map(window).collect()
    }

    /// Repeats the GPU's sums at the level of shares.
    fn findings(&self, tallies: &[Tally]) -> Vec<Finding> {
        let wanted = self.header.wanted;
        let all_inside: u32 = tallies.iter().map(|tally| tally.inside * wanted[INSIDE]).sum();
        let mut ends = [0, all_inside as usize, 0];
        let finding = |(tally, share): (&Tally, &Share)| {
            let starts = ends;
            let counts = [tally.inside * wanted[INSIDE], tally.outside * wanted[OUTSIDE], tally.rim];
            ends = std::array::from_fn(|i| starts[i] + counts[i] as usize);
            let [inside, outside, records] = std::array::from_fn(|i| starts[i]..ends[i]);
            Finding {
                submesh: share.submesh,
                is_occupied: [tally.inside > 0, tally.outside > 0],
                kept: [inside, outside],
                records,
                beyond: u64::from(tally.beyond[1]) << 32 | u64::from(tally.beyond[0]),
            }
        };
        tallies.iter().zip(&self.portion.shares).map(finding).collect()
    }

    /// Records compact and emit for one page of records.
    fn emit(
        &self,
        commands: &mut Commands,
        windows: &[(Slice, View)],
        page: &Range<usize>,
    ) -> Result<Readback, GpuError> {
        let records = commands.gpu.scratch("records", page.len() * self.format.words())?;
        let [indices, ids] = self.triangles(&commands.gpu.limits);
        let [planes, sides, verdicts, sums] = [&self.planes, &self.sides, &self.verdicts, &self.sums].map(Slice::view);
        let (kept_indices, kept_ids, records) = (self.kept_indices.view(), self.kept_ids.view(), records.view());
        let bindings = [windows[0].0.view(), verdicts, sums, indices, ids, kept_indices, kept_ids, records];
        commands.dispatch(&COMPACT, &bindings, self.portion.groups)?;
        for (band, vertices) in windows {
            let bindings = [band.view(), sums, sides, planes, indices, ids, *vertices, records];
            commands.dispatch(&EMIT, &bindings, page.len())?;
        }
        commands.read("records readback", records)
    }
}

/// Waits for the portions. All the records that did not fit are fetched in one more submission.
pub(super) async fn land(gpu: &Gpu, launched: Vec<Launched>) -> Result<Vec<Landed>, GpuError> {
    let mut waiting = Vec::with_capacity(launched.len());
    for Launched { passes, tallies, first_page } in launched {
        let findings = passes.findings(bytemuck::cast_slice(tallies.arrived().await?.words()));
        let missing = first_page.0.end..findings.last().map_or(0, |finding| finding.records.end);
        waiting.push((passes, findings, vec![first_page], missing));
    }
    if waiting.iter().any(|(.., missing)| !missing.is_empty()) {
        gpu.submit(|commands| {
            for (passes, _, pages, missing) in &mut waiting {
                for page in runs(missing.clone(), passes.page_size(&gpu.limits)) {
                    let windows = passes.windows(commands, &page)?;
                    pages.push((page.clone(), passes.emit(commands, &windows, &page)?));
                }
            }
            Ok::<_, GpuError>(())
        })?;
    }
    let mut landed = Vec::with_capacity(waiting.len());
    for (Passes { portion, format, kept_indices, kept_ids, .. }, findings, readbacks, _) in waiting {
        let mut pages = Vec::with_capacity(readbacks.len());
        for (page, readback) in readbacks {
            pages.push((page, readback.arrived().await?));
        }
        let kept = Kept { indices: kept_indices.into_buffer(), ids: kept_ids.into_buffer() };
        landed.push(Landed { triangles: portion.triangles, kept, findings, format, pages });
    }
    Ok(landed)
}

impl Launched {
    /// Where the ids of the band's whole triangles will be.
    pub fn kept_ids(&self) -> View<'_> {
        self.passes.kept_ids.view()
    }
}

impl Landed {
    pub fn record_count(&self) -> usize {
        self.findings.last().map_or(0, |finding| finding.records.end)
    }

    /// The records of one share, a page at a time.
    pub fn records(&self, share: usize) -> impl Iterator<Item = impl Iterator<Item = Record<'_>>> {
        let (wanted, format) = (&self.findings[share].records, self.format);
        let first = self.pages.partition_point(|(page, _)| page.end <= wanted.start);
        self.pages[first..].iter().take_while(|(page, _)| page.start < wanted.end).map(move |(page, mapped)| {
            let [start, end] = [wanted.start, wanted.end]
                .map(|record| (record.clamp(page.start, page.end) - page.start) * format.words());
            mapped.words()[start..end].chunks_exact(format.words()).map(move |words| format.read(words))
        })
    }
}
