//! Runs compact on items that are never cut, such as splats.
//!
//! To that pass an item is a triangle with no indices. The caller's own classify kernel gives the verdicts.

use std::ops::Range;

use super::band::{Span, VERDICT_WORDS, sum_words};
use super::passes::{COMPACT, Header};
use super::shape::GROUP;
use crate::gpu::{Buffer, Commands, Gpu, GpuError, Kernel, Limits, Slice, View};

/// Runs of numbered items, whose data lies in one binding for each `window` of them.
pub(crate) struct Sieve {
    window: usize,
    spans: Vec<Span>,
    groups: usize,
    items: usize,
}

/// What a [`Sieve`] leaves on the GPU.
pub(crate) struct Sifted {
    /// The numbers of the items inside, then of those outside if they were wanted, in the order they were added.
    pub ids: Buffer,
    sums: Slice,
}

impl Sifted {
    /// How many items are inside, how many outside, and how many on neither side.
    pub fn totals(&self) -> View<'_> {
        View { len: 3, ..self.sums.view() }
    }
}

impl Sieve {
    /// The kernel that it dispatches besides the caller's.
    pub const KERNEL: &Kernel = &COMPACT;

    pub fn new(window: usize) -> Self {
        Self { window, spans: Vec::new(), groups: 0, items: 0 }
    }

    /// The most items that one sieve takes, if each run but the last is of whole groups.
    pub fn capacity(limits: &Limits) -> usize {
        limits.binding.min(limits.threads * GROUP)
    }

    /// Adds a run that follows the others. One that is known to be inside is not classified.
    pub fn add(&mut self, mut items: Range<usize>, is_inside: bool) {
        while !items.is_empty() {
            let end = items.end.min((items.start / self.window + 1) * self.window);
            let count = end - items.start;
            self.spans.push(Span {
                first_group: self.groups as u32,
                first_triangle: items.start as u32,
                triangle_count: count as u32,
                plane_count: u32::from(!is_inside),
                ..Span::default()
            });
            self.groups += count.div_ceil(GROUP);
            self.items += count;
            items.start = end;
        }
    }

    /// `classify` is bound to the band, the verdicts, the sums, `shared`, and then one of `windows`, whose items are
    /// `stride` words.
    pub fn record(
        &self,
        commands: &mut Commands,
        classify: &Kernel,
        shared: &[View],
        (windows, stride): (&[View], usize),
        wants_outside: bool,
    ) -> Result<Sifted, GpuError> {
        let (gpu, groups) = (commands.gpu, self.groups);
        let ids = gpu.reused_buffer("sifted ids", Gpu::STORAGE | wgpu::BufferUsages::VERTEX, self.items.max(1))?;
        let sums = commands.zeros("sums", sum_words(groups))?;
        if groups == 0 {
            return Ok(Sifted { ids, sums });
        }
        let verdicts = gpu.scratch("verdicts", VERDICT_WORDS * groups)?;
        let header = Header {
            group_count: groups as u32,
            span_count: self.spans.len() as u32,
            wanted: [1, wants_outside.into()],
            stride: stride as u32,
            ..Header::default()
        };
        for (nth, &window) in windows.iter().enumerate() {
            let (first_vertex, vertex_count) = ((nth * self.window) as u32, (window.len / stride) as u32);
            let band = Header { first_vertex, vertex_count, ..header }.upload(commands, &self.spans)?;
            let bindings = [&[band.view(), verdicts.view(), sums.view()], shared, &[window]].concat();
            commands.dispatch(classify, &bindings, groups)?;
        }

        // With no index buffer and no room for records, nothing touches the stand-ins for those.
        let (band, unwritten) =
            (header.upload(commands, &self.spans)?, gpu.scratch("stand-in", 2 * Limits::ALIGNMENT)?);
        let [kept_indices, records] = [0, Limits::ALIGNMENT].map(|start| View { start, len: 4, ..unwritten.view() });
        let (band, kept_ids) = (band.view(), ids.view(0..self.items));
        commands.dispatch(
            &COMPACT,
            &[band, verdicts.view(), sums.view(), band, band, kept_indices, kept_ids, records],
            groups,
        )?;
        Ok(Sifted { ids, sums })
    }
}
