//! Splats in host memory.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::Splat;
use super::layout::{Layout, get_vector};
use crate::mesh::runs;
use crate::{Bounds, parallel};

/// Splats in host memory, with whatever else their file held for each. Clones and selections share the data.
#[derive(Clone)]
pub struct Cloud {
    pub(crate) layout: Layout,
    records: Arc<Vec<u8>>,
    /// The records that belong to this cloud, if not all.
    selection: Option<Arc<Vec<u32>>>,
    /// What a file's reader left for that format's writer, such as the meaning of the bytes outside `layout`.
    pub(crate) origin: Option<Arc<dyn Any + Send + Sync>>,
    /// Whether the splats have moved since they were read.
    pub(crate) is_transformed: bool,
    is_antialiased: bool,
}

impl Cloud {
    /// The highest degree of harmonics.
    pub const MAX_DEGREE: usize = 3;

    /// Splats in one task.
    pub(crate) const TASK: usize = 1 << 14;

    /// A cloud of `splats`, with their harmonics up to `degree`, or up to [`Self::MAX_DEGREE`] if that is less.
    pub fn new(splats: &[Splat], degree: usize) -> Self {
        let layout = Layout::standard(degree.min(Self::MAX_DEGREE), 0);
        Self::build(layout, splats.len(), |index, layout, record| layout.set(record, &splats[index]))
    }

    pub(crate) fn from_records(layout: Layout, records: Vec<u8>) -> Self {
        let records = Arc::new(records);
        Self { layout, records, selection: None, origin: None, is_transformed: false, is_antialiased: false }
    }

    /// A cloud of `count` records, which start as zeros and which `fill` writes.
    pub(crate) fn build(layout: Layout, count: usize, fill: impl Fn(usize, &Layout, &mut [u8]) + Sync) -> Self {
        let mut records = vec![0; count * layout.stride];
        parallel::map(
            records.chunks_mut(Self::TASK * layout.stride).zip(runs(0..count, Self::TASK)),
            |(block, run)| {
                block.chunks_exact_mut(layout.stride).zip(run).for_each(|(record, index)| fill(index, &layout, record));
            },
        );
        Self::from_records(layout, records)
    }

    /// The number of splats.
    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.records.len() / self.layout.stride, |selection| selection.len())
    }

    /// Whether it has no splats.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The degree of its harmonics, from 0 to 3.
    pub fn degree(&self) -> usize {
        self.layout.degree()
    }

    /// Whether it was trained with anti-aliasing, so that a splat must fade as much as a renderer blurs it.
    pub fn is_antialiased(&self) -> bool {
        self.is_antialiased
    }

    /// The same splats, marked as trained with anti-aliasing or without.
    #[must_use]
    pub fn antialiased(self, is_antialiased: bool) -> Self {
        Self { is_antialiased, ..self }
    }

    /// One splat. Panics if `index` is out of range.
    pub fn splat(&self, index: usize) -> Splat {
        self.layout.get(self.record(index))
    }

    /// All the splats, in order.
    pub fn splats(&self) -> impl ExactSizeIterator<Item = Splat> {
        (0..self.len()).map(|index| self.splat(index))
    }

    /// The centre of each splat.
    pub fn centers(&self) -> Vec<Vec3> {
        Self::map(0..self.len(), |index| self.center(index))
    }

    /// The indices of the splats whose centres are not NaN or infinite. Every crop leaves out the others.
    pub fn placed(&self) -> Vec<u32> {
        (0..).zip(self.centers()).filter(|&(_, center)| is_placed(center)).map(|(index, _)| index).collect()
    }

    /// The splats at `indices`, in that order, without a copy of their data. Panics if an index is out of range.
    #[must_use]
    pub fn select(&self, indices: &[u32]) -> Self {
        let len = self.len();
        let number = |&index: &u32| {
            assert!((index as usize) < len, "splat {index} was selected from a cloud of {len}");
            self.selection.as_ref().map_or(index, |selection| selection[index as usize])
        };
        Self { selection: Some(Arc::new(indices.iter().map(number).collect())), ..self.clone() }
    }

    /// From the 1st to the 99th percentile of the centres along each axis, since a capture has strays far away.
    pub fn bounds(&self) -> Bounds {
        percentile_bounds(&self.centers())
    }

    #[inline]
    pub(super) fn center(&self, index: usize) -> Vec3 {
        get_vector(self.layout.center, self.record(index)).as_vec3()
    }

    #[inline]
    pub(crate) fn record(&self, index: usize) -> &[u8] {
        let number = self.selection.as_ref().map_or(index, |selection| selection[index] as usize);
        &self.records[number * self.layout.stride..][..self.layout.stride]
    }

    /// Maps `indices` across the cores.
    pub(crate) fn map<T: bytemuck::Pod + Send>(indices: Range<usize>, f: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut values = bytemuck::zeroed_vec(indices.len());
        parallel::map(values.chunks_mut(Self::TASK).zip(runs(indices, Self::TASK)), |(values, run)| {
            values.iter_mut().zip(run).for_each(|(value, index)| *value = f(index));
        });
        values
    }
}

impl fmt::Debug for Cloud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cloud").field("len", &self.len()).field("degree", &self.degree()).finish_non_exhaustive()
    }
}

/// Whether it is a centre that a mesh's vertex could have: not NaN, infinite or nearly so.
pub(super) fn is_placed(center: Vec3) -> bool {
    center.to_array().into_iter().all(crate::mesh::is_usable)
}

pub(super) fn percentile_bounds(centers: &[Vec3]) -> Bounds {
    let ends = parallel::map(0..3, |axis| {
        let mut values: Vec<f32> =
            centers.iter().filter(|&&center| is_placed(center)).map(|center| center[axis]).collect();
        let last = values.len().checked_sub(1)?;
        Some([last / 100, last - last / 100].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1))
    });
    match ends[..] {
        [Some(x), Some(y), Some(z)] => Bounds { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) },
        _ => Bounds::EMPTY,
    }
}
