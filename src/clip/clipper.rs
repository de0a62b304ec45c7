//! The handle that all cuts start from.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use super::band::Portion;
use super::passes::{KERNELS, Landed};
use super::shape::GROUP;
use crate::gpu::{COPY, Gpu, GpuError, choose_adapter, request_device};

/// Cuts meshes on one device. Clones share its pipelines and buffers, and it can serve several threads at once.
///
/// [`clip`](Self::clip) takes arrays and returns arrays. To cut a mesh many times, [`upload`](Self::upload) it and
/// [`start`](Self::start) jobs, whose results stay on the GPU.
#[derive(Debug, Clone)]
pub struct Clipper {
    pub(crate) gpu: Arc<Gpu>,
    /// That of the last cut's portion with the most records.
    last_load: Arc<Mutex<Load>>,
}

/// The size of a portion's band, and of its rim.
#[derive(Debug, Clone, Copy, Default)]
struct Load {
    triangles: usize,
    records: usize,
}

impl Clipper {
    /// Opens a device of its own on the best adapter, which is a software one if there is no GPU.
    pub fn new() -> Result<Self, GpuError> {
        Self::with_adapter(&choose_adapter(None, false)?)
    }

    /// Opens a device of its own on `adapter`. On GL, open only one from each: two would share their state.
    pub fn with_adapter(adapter: &wgpu::Adapter) -> Result<Self, GpuError> {
        let (device, queue) = request_device(adapter)?;
        Ok(Self::from_device(&device, &queue))
    }

    /// Runs on the host's device. WebGPU's default limits are enough, and no optional feature is needed.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { gpu: Arc::new(Gpu::new(device.clone(), queue.clone())), last_load: Arc::default() }
    }

    /// The device that its buffers belong to.
    pub fn device(&self) -> &wgpu::Device {
        &self.gpu.device
    }

    /// The queue that it submits to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.gpu.queue
    }

    /// What it runs on.
    pub fn adapter_info(&self) -> wgpu::AdapterInfo {
        self.gpu.device.adapter_info()
    }

    /// Compiles the kernels now, so that the first cut does not have to.
    pub fn warm_up(&self) -> Result<(), GpuError> {
        // A software adapter copies by command alone.
        self.gpu.compile(KERNELS.into_iter().chain((!self.gpu.is_software).then_some(&COPY)))
    }

    /// Frees the buffers that it keeps for the next cut. They take at most 1 GiB, and unused ones expire anyway.
    pub fn trim(&self) {
        self.gpu.trim();
    }

    /// How many GPU buffers it has ever created, staging included. It stops growing once a repeated cut is warm.
    pub fn buffers_created(&self) -> u64 {
        self.gpu.buffers_created.load(Ordering::Relaxed)
    }

    /// The size of cluster at which culling a resident mesh stops. A GPU classifies hundreds of triangles in the time
    /// that the CPU takes to place one cluster.
    pub(super) fn grain(&self) -> usize {
        if self.gpu.is_software { GROUP } else { 16 * GROUP }
    }

    /// A rim grows as the square root of its surface, and the next frame's is much like the last one's. All the room
    /// is read back, so a generous guess costs time too.
    pub(super) fn expected_records(&self, portion: &Portion) -> usize {
        let Load { triangles, records } = *self.last_load.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alike = (triangles / 2..=2 * triangles).contains(&portion.triangles);
        let from_size = (portion.triangles / 4).min(32 * portion.triangles.isqrt());
        from_size.min(if is_alike { 2 * records } else { usize::MAX }).max(records * 5 / 4).max(1024)
    }

    pub(super) fn remember_records(&self, landed: &[Landed]) {
        let loads = landed.iter().map(|landed| Load { triangles: landed.triangles, records: landed.record_count() });
        if let Some(most) = loads.max_by_key(|load| load.records) {
            *self.last_load.lock().unwrap_or_else(PoisonError::into_inner) = most;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::small_gpu;
    use crate::{Cut, Keep, Mesh, Plane, Region};

    /// CI has only a software adapter, which would otherwise never take a GPU's coarse band and copy kernel.
    #[test]
    fn the_ways_of_a_gpu_and_of_a_software_adapter_give_the_same_triangles() {
        let ring = Mesh::ring(50_000);
        let regions =
            [Plane::new([0.1, 0.05, 1.0], 0.03).into(), Region::aabb([-1.0, -0.7, -0.2], [0.9, 1.1, 0.3]).unwrap()];
        let [on_gpu, in_software] = [false, true].map(|is_software| {
            let mut gpu = small_gpu(1 << 18, 50);
            gpu.is_software = is_software;
            let clipper = Clipper { gpu: Arc::new(gpu), last_load: Arc::default() };
            let uploaded = clipper.upload(&ring).unwrap();
            let cuts = regions.each_ref().map(|region| Cut::new(&uploaded, region));
            let results = clipper.start(&cuts, &Keep::Both.into()).unwrap().wait().unwrap();
            let sorted = |part: Option<crate::GpuMesh>| {
                let part = clipper.read(&part.unwrap()).unwrap();
                assert!(part.is_closed());
                let bits = |triangle| part.corners(triangle).map(|corner| corner.map(f32::to_bits));
                let mut triangles: Vec<_> =
                    (0..part.triangles().len()).map(|t| (bits(t), part.packed_origin(t))).collect();
                triangles.sort_unstable();
                triangles
            };
            results.into_iter().flat_map(|clipped| [clipped.inside, clipped.outside]).map(sorted).collect::<Vec<_>>()
        });
        assert!(on_gpu == in_software);
    }
}
