//! Crops a cloud in host memory. It visits the GPU a portion at a time, unsorted, so any size will do.

use super::plan::{CLASSIFY, Plan, Shape, shape};
use super::{Cloud, Crop, SplatError};
use crate::Clipper;
use crate::clip::Sieve;
use crate::gpu::{Gpu, GpuError, Readback};
use crate::mesh::runs;

/// The indices of a cloud's splats on each side of a crop, in rising order, for [`Cloud::select`].
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Cropped {
    /// Those that the crop keeps.
    pub inside: Vec<u32>,
    /// Those that fail one of its tests.
    pub outside: Vec<u32>,
    /// How many are in neither list, because their centre is NaN or infinite.
    pub unplaced: usize,
}

impl Clipper {
    /// Splats in one portion: enough to fill a GPU, and few enough that the buffers stay small and are reused.
    const SPLAT_PORTION: usize = 1 << 17;

    /// Sorts the splats of `cloud` into those that `crop` keeps and the rest, and blocks until that is done.
    pub fn crop(&self, cloud: &Cloud, crop: &Crop) -> Result<Cropped, SplatError> {
        let (gpu, plan) = (&self.gpu, Plan::new(crop)?);
        let stride = if plan.is_by_center() { 3 } else { size_of::<Shape>() / 4 };
        let size = Self::SPLAT_PORTION.min(gpu.limits.binding / stride).min(Sieve::capacity(&gpu.limits));
        let mut cropped = Cropped::default();
        // The GPU works on one portion while the next is gathered.
        let mut running = None;
        for portion in runs(0..cloud.len(), size) {
            let shapes = match plan.is_by_center() {
                true => Cloud::map(portion.clone(), |index| cloud.center(index).to_array()).into_flattened(),
                false => Cloud::map(portion.clone(), |index| shape(cloud, index)).into_flattened(),
            };
            let mut sieve = Sieve::new(size);
            sieve.add(0..portion.len(), false);
            running.take().map_or(Ok(()), |last| cropped.extend(gpu, last))?;
            running = Some(gpu.submit(|commands| {
                let shapes = commands.table(&shapes)?;
                let sifted = plan.record(commands, &sieve, (&[shapes.view()], stride), true)?;
                let totals = commands.read("crop totals readback", sifted.totals())?;
                let ids = commands.read("crop readback", sifted.ids.view(0..portion.len()))?;
                Ok::<_, GpuError>((portion.start as u32, totals, ids))
            })?);
        }
        running.map_or(Ok(()), |last| cropped.extend(gpu, last))?;
        Ok(cropped)
    }

    /// Compiles the kernels for splats now, so that the first crop does not have to.
    pub fn warm_up_splats(&self) -> Result<(), GpuError> {
        self.gpu.compile([&CLASSIFY, Sieve::KERNEL])
    }
}

impl Cropped {
    fn extend(&mut self, gpu: &Gpu, (first, totals, ids): (u32, Readback, Readback)) -> Result<(), GpuError> {
        let (totals, ids) = (gpu.block_on(totals.arrived())?, gpu.block_on(ids.arrived())?);
        let [inside, outside, unplaced] = [0, 1, 2].map(|lane| totals.words()[lane] as usize);
        self.inside.extend(ids.words()[..inside].iter().map(|id| first + id));
        self.outside.extend(ids.words()[inside..][..outside].iter().map(|id| first + id));
        self.unplaced += unplaced;
        Ok(())
    }
}
