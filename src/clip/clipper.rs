use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::band::Portion;
use super::passes::{KERNELS, Landed};
use crate::gpu::{Gpu, GpuError, choose_adapter, request_device};

/// Cuts meshes on one device. Clones share its pipelines and buffers, and it can serve several threads at once.
///
/// [`clip`](Self::clip) takes arrays and returns arrays. To cut a mesh many times, [`upload`](Self::upload) it and
/// [`start`](Self::start) jobs, whose results stay on the GPU.
#[derive(Debug, Clone)]
pub struct Clipper {
    pub(crate) gpu: Arc<Gpu>,
    /// The most records that a portion of the last cut had.
    last_records: Arc<AtomicUsize>,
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
        Self { gpu: Arc::new(Gpu::new(device.clone(), queue.clone())), last_records: Arc::default() }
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
        KERNELS.into_iter().chain(self.gpu.kernels()).try_for_each(|kernel| self.gpu.pipeline(kernel).map(drop))
    }

    /// Frees the buffers that it keeps for the next cut. They take at most 1 GiB, and unused ones expire anyway.
    pub fn trim(&self) {
        self.gpu.trim();
    }

    /// How many GPU buffers it has ever created, staging included. It stops growing once a repeated cut is warm.
    pub fn buffers_created(&self) -> u64 {
        self.gpu.buffers_created.load(Ordering::Relaxed)
    }

    /// A rim grows as the square root of its surface, and the next frame's is much like the last one's.
    pub(super) fn expected_records(&self, portion: &Portion) -> usize {
        let from_size = (portion.triangles / 4).clamp(1024, 32 * portion.triangles.isqrt().max(32));
        from_size.max(self.last_records.load(Ordering::Relaxed) * 5 / 4)
    }

    pub(super) fn remember_records(&self, landed: &[Landed]) {
        if let Some(most) = landed.iter().map(Landed::record_count).max() {
            self.last_records.store(most, Ordering::Relaxed);
        }
    }
}
