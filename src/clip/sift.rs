//! Runs count, scan and compact on items that are never cut, such as splats.
//!
//! To those passes an item is a triangle with three equal corners, and the whole test is one plane. The caller's
//! own classify kernel fills in that plane's `Sides`.

use std::ops::Range;

use super::band::{SIDES_WORDS, Span};
use super::passes::{COMPACT, COUNT, Tally, Uniforms};
use super::shape::GROUP;
use crate::gpu::{Buffer, Commands, Gpu, GpuError, Kernel, Limits, View};
use crate::mesh::runs;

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
    offsets: Buffer,
    groups: usize,
}

impl Sifted {
    /// How many items are inside, how many outside, and how many in neither mask.
    pub fn totals(&self) -> View<'_> {
        self.offsets.view(4 * self.groups..4 * self.groups + 3)
    }
}

impl Sieve {
    /// The kernels that it dispatches besides the caller's.
    pub const KERNELS: [&Kernel; 2] = [&COUNT, &COMPACT];

    /// Longer spans would have more threads contend for one tally.
    const SPAN: usize = 1024 * GROUP;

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
            for span in runs(items.start..end, Self::SPAN) {
                self.spans.push(Span {
                    first_group: self.groups as u32,
                    first_triangle: span.start as u32,
                    triangle_count: span.len() as u32,
                    plane_count: u32::from(!is_inside),
                    stop: u32::MAX,
                    first_sides: self.groups as u32,
                    ..Span::default()
                });
                self.groups += span.len().div_ceil(GROUP);
                self.items += span.len();
            }
            items.start = end;
        }
    }

    /// `classify` is bound to the band, then to `shared`, then to one of `windows`, whose items are `stride` words.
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
        let offsets = gpu.scratch("offsets", 4 * (groups + 1))?;
        if groups == 0 {
            commands.clear(offsets.view(0..4));
            return Ok(Sifted { ids, offsets, groups });
        }
        let sides = gpu.scratch("sides", SIDES_WORDS * groups)?;
        let sides = sides.view(0..SIDES_WORDS * groups);
        let tables = |commands: &mut Commands, spans: &[Span], groups: usize, first_item: usize| {
            let uniforms = Uniforms {
                group_count: groups as u32,
                span_count: spans.len() as u32,
                wanted: [1, wants_outside.into()],
                stride: stride as u32,
                first_vertex: first_item as u32,
                ..Uniforms::default()
            };
            Ok::<_, GpuError>((commands.table("portion", &[uniforms])?, commands.table("spans", spans)?))
        };

        let mut band: Vec<Span> = self.spans.iter().copied().filter(|span| span.plane_count > 0).collect();
        let window_of = |span: &Span| span.first_triangle as usize / self.window;
        for spans in band.chunk_by_mut(|a, b| window_of(a) == window_of(b)) {
            let (window, mut threads) = (window_of(&spans[0]), 0);
            for span in &mut *spans {
                span.first_group = threads as u32;
                threads += (span.triangle_count as usize).div_ceil(GROUP);
            }
            let (uniforms, spans) = tables(commands, spans, threads, window * self.window)?;
            let bindings = [&[uniforms.view(), spans.view(), sides], shared, &[windows[window]]].concat();
            commands.dispatch(classify, &bindings, threads)?;
        }

        let (uniforms, spans) = tables(commands, &self.spans, groups, 0)?;
        let (band, counts) = ([uniforms.view(), spans.view(), sides], offsets.view(0..4 * (groups + 1)));
        // Nothing reads the tallies, and with no index buffer nothing touches the bindings for indices.
        let tally_words = self.spans.len() * size_of::<Tally>() / 4;
        let unread = gpu.scratch("tallies", tally_words)?;
        let (unread, unbound) = (unread.view(0..tally_words), spans.view());
        commands.dispatch(&COUNT, &[&band[..], &[counts, unread]].concat(), groups)?;
        commands.scan(&offsets, groups + 1)?;
        let own = [counts, unbound, unbound, unread, ids.view(0..self.items)];
        commands.dispatch(&COMPACT, &[&band[..], &own].concat(), groups)?;
        Ok(Sifted { ids, offsets, groups })
    }
}
