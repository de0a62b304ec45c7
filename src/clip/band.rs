//! Packs the bands of many instances into portions, each of which fits the device's bindings and one dispatch.

use super::cull::Run;
use super::record::pack_sides;
use super::shape::GROUP;
use super::task::Task;
use crate::bits;
use crate::geometry::LocalPlane;
use crate::gpu::Limits;
use crate::mesh::runs;

/// Mirrors `Span` in `shaders/shared/band.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Span {
    pub known: [u32; 4],
    pub first_group: u32,
    pub first_triangle: u32,
    pub triangle_count: u32,
    pub base_vertex: u32,
    pub base_id: u32,
    pub first_plane: u32,
    pub plane_count: u32,
    pub stop: u32,
    pub first_sides: u32,
    pub tally: u32,
    pub noise: f32,
    pub padding: u32,
}

/// Mirrors `Tested` in `shaders/shared/planes.wgsl`.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tested {
    pub plane: LocalPlane,
    pub number: u32,
    pub padding: [u32; 3],
}

/// Words in `Sides` in `shaders/shared/planes.wgsl`.
pub(super) const SIDES_WORDS: usize = 8;

/// Words in `Verdict` in `shaders/shared/band.wgsl`.
pub(super) const VERDICT_WORDS: usize = 4;

/// Words in the tree of sums that `shaders/shared/band.wgsl` lays out.
pub(super) fn sum_words(groups: usize) -> usize {
    4 * (1 + (1..=3).map(|level| (groups >> (4 * level)) + 1).sum::<usize>())
}

/// Where a portion's triangles are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Home {
    /// In host memory: their corners are uploaded one after another.
    Host,
    /// In one window of a store's index buffer.
    Store { store: usize, window: usize },
}

/// Where a task's triangles are.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Host,
    Store { store: usize, first_triangle: usize, base_vertex: usize },
}

pub(super) struct Portion {
    pub home: Home,
    pub spans: Vec<Span>,
    pub shares: Vec<Share>,
    pub planes: Vec<Tested>,
    pub groups: usize,
    pub triangles: usize,
    pub sides: usize,
    /// The most planes that any of its tasks has.
    pub most_planes: usize,
    /// At least the words that its largest binding takes.
    cost: usize,
}

/// Consecutive spans of one submesh, which have one tally.
pub(super) struct Share {
    pub task: usize,
    pub submesh: usize,
    groups: usize,
}

pub(super) struct Band {
    pub portions: Vec<Portion>,
    /// The portion that is being filled for each home.
    open: foldhash::HashMap<Home, usize>,
    limits: Limits,
}

impl Band {
    /// Portions in host memory are cut one after another, so this bounds the memory that their input needs.
    const HOST_WORDS: usize = 1 << 22;

    /// More would have too many threads contend for one tally.
    const SHARE_GROUPS: usize = 1024;

    pub fn new(limits: Limits) -> Self {
        Self { portions: Vec::new(), open: foldhash::HashMap::default(), limits }
    }

    /// The triangles in one window of an index buffer.
    pub fn window(limits: &Limits) -> usize {
        limits.binding / 3 / Limits::ALIGNMENT * Limits::ALIGNMENT
    }

    /// Moves a task's band into the portions.
    pub fn add(&mut self, index: usize, task: &mut Task, source: Source) {
        let (budget, triangle_words) = match source {
            Source::Host => (self.limits.binding.min(Self::HOST_WORDS), 9),
            Source::Store { .. } => (self.limits.binding, 3),
        };
        // The last portion written to, and the planes that were listed for it, which the next span can often share.
        let mut listed = (usize::MAX, 0, 0);
        for run in std::mem::take(&mut task.culled.band) {
            let tested = run.sides.undecided(task.planes.len());
            let plane_count = tested.count_ones() as usize;
            let group_cost = (GROUP * triangle_words).max(SIDES_WORDS * plane_count);
            let most_groups = (budget / group_cost).min(self.limits.threads).clamp(1, Self::SHARE_GROUPS);
            let stop = match run.sides.outside {
                0 => u32::MAX,
                outside => (tested & bits::below(outside.trailing_zeros() as usize)).count_ones(),
            };
            for (home, triangles, in_window) in split(&run, source, Self::window(&self.limits), most_groups) {
                let groups = triangles.len().div_ceil(GROUP);
                let place = self.portion_with_room(home, groups, budget.saturating_sub(groups * group_cost));
                let portion = &mut self.portions[place];
                if (listed.0, listed.1) != (place, tested) {
                    listed = (place, tested, portion.planes.len());
                    let list = |k: usize| Tested { plane: task.planes[k], number: k as u32, padding: [0; 3] };
                    portion.planes.extend(bits::ones(tested).map(list));
                }
                let (first_triangle, base_vertex) = match source {
                    Source::Host => (portion.triangles, 0),
                    Source::Store { base_vertex, .. } => (in_window, base_vertex),
                };
                match portion.shares.last_mut() {
                    Some(last)
                        if (last.task, last.submesh) == (index, run.submesh) && last.groups < Self::SHARE_GROUPS =>
                    {
                        last.groups += groups;
                    }
                    _ => {
                        task.shares.push((place, portion.shares.len()));
                        portion.shares.push(Share { task: index, submesh: run.submesh, groups });
                    }
                }
                portion.spans.push(Span {
                    known: pack_sides(run.sides),
                    first_group: portion.groups as u32,
                    first_triangle: first_triangle as u32,
                    triangle_count: triangles.len() as u32,
                    base_vertex: base_vertex as u32,
                    base_id: triangles.start.wrapping_sub(first_triangle) as u32,
                    first_plane: listed.2 as u32,
                    plane_count: plane_count as u32,
                    stop,
                    first_sides: portion.sides as u32,
                    tally: portion.shares.len() as u32 - 1,
                    noise: task.noise,
                    padding: 0,
                });
                portion.groups += groups;
                portion.triangles += triangles.len();
                portion.sides += groups * plane_count;
                portion.most_planes = portion.most_planes.max(task.planes.len());
                portion.cost += groups * group_cost;
            }
        }
    }

    fn portion_with_room(&mut self, home: Home, groups: usize, most_cost: usize) -> usize {
        let has_room = |portion: &Portion| portion.cost <= most_cost && portion.groups + groups <= self.limits.threads;
        // The last portion is nearly always the one, which saves a look-up.
        let last = self.portions.len().checked_sub(1).filter(|&last| self.portions[last].home == home);
        last.or_else(|| self.open.get(&home).copied()).filter(|&open| has_room(&self.portions[open])).unwrap_or_else(
            || {
                let (spans, shares, planes, groups, triangles, sides, most_planes, cost) = Default::default();
                self.open.insert(home, self.portions.len());
                self.portions.push(Portion {
                    home,
                    spans,
                    shares,
                    planes,
                    groups,
                    triangles,
                    sides,
                    most_planes,
                    cost,
                });
                self.portions.len() - 1
            },
        )
    }
}

/// Cuts a run into spans that cross no window. Yields each with its home, and its first triangle's place there.
fn split(
    run: &Run,
    source: Source,
    window: usize,
    most_groups: usize,
) -> impl Iterator<Item = (Home, std::ops::Range<usize>, usize)> {
    runs(run.triangles.clone(), most_groups * GROUP).flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            let (home, at, room) = match source {
                Source::Host => (Home::Host, 0, rest.len()),
                Source::Store { store, first_triangle, .. } => {
                    let at = first_triangle + rest.start;
                    (Home::Store { store, window: at / window }, at % window, window - at % window)
                }
            };
            let triangles = rest.start..rest.end.min(rest.start + room);
            rest.start = triangles.end;
            (!triangles.is_empty()).then_some((home, triangles, at))
        })
    })
}
