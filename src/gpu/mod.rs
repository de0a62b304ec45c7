//! Adapters, buffers, dispatch, readback and copy. Knows nothing of meshes.
//!
//! Every size and offset here counts 32-bit words.

mod adapter;
mod buffer;
mod commands;
mod copy;
mod kernel;
mod readback;
#[cfg(test)]
pub(crate) mod testing;
mod timer;
mod upload;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::task::{Context, Poll, Waker};

pub(crate) use adapter::request_device;
pub use adapter::{adapters, choose_adapter};
pub(crate) use buffer::{Buffer, Slice, View};
pub(crate) use commands::Commands;
#[cfg(test)]
pub(crate) use copy::Run;
pub(crate) use copy::{COPY, Copies};
pub(crate) use kernel::{Kernel, kernel};
pub(crate) use readback::{Mapped, Readback};

/// The GPU is missing, or cannot do what was asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum GpuError {
    #[error(
        "no GPU or software adapter can run compute shaders; install your GPU's driver, or on Linux Mesa's \
         software one (Debian and Ubuntu: apt install mesa-vulkan-drivers libvulkan1)"
    )]
    NoAdapter,
    #[error("no adapter matches {wanted}; choose from {available}")]
    NoSuchAdapter { wanted: String, available: String },
    #[error("the adapter refused to open a device ({0}); try another adapter")]
    Refused(String),
    #[error("the GPU is out of memory; free some, or cut fewer or smaller meshes at once")]
    OutOfMemory,
    #[error("the device was lost; make a new clipper and upload the meshes again")]
    DeviceLost,
    #[error("the encoder that held a cut was dropped without being submitted")]
    NotSubmitted,
    #[error("{what} would take {bytes} bytes, but this device allows {limit}; cut it from arrays, or raise the limit")]
    TooLarge { what: &'static str, bytes: u64, limit: u64 },
    #[error("the device rejected a command: {0}")]
    Rejected(String),
}

/// The device's limits, as far as 32-bit arithmetic in a kernel can use them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// Words in one storage binding.
    pub binding: usize,
    /// Words in one buffer.
    pub buffer: usize,
    /// Threads in one dispatch.
    pub threads: usize,
}

impl Limits {
    /// A binding starts at a multiple of this many words; no device may ask for more.
    pub const ALIGNMENT: usize = 64;

    /// Threads in every kernel's workgroup.
    pub const WORKGROUP: usize = 64;

    fn of(device: &wgpu::Device) -> Self {
        let limits = device.limits();
        let words = |bytes: u64, most: u64| (bytes / 4).min(most) as usize / Self::ALIGNMENT * Self::ALIGNMENT;
        Self {
            binding: words(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size), 1 << 28),
            buffer: words(limits.max_buffer_size, u32::MAX.into()),
            threads: limits.max_compute_workgroups_per_dimension.min(1 << 24) as usize * Self::WORKGROUP,
        }
    }
}

/// A device, with the pipelines and spare buffers made on it so far.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: Limits,
    pub is_software: bool,
    pub buffers_created: AtomicU64,
    pool: Arc<buffer::Pool>,
    pipelines: kernel::Pipelines,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let limits = Limits::of(&device);
        Self {
            device,
            queue,
            limits,
            is_software,
            buffers_created: 0.into(),
            pool: Arc::default(),
            pipelines: kernel::Pipelines::default(),
        }
    }

    /// Records into someone else's encoder.
    pub fn record<T, E: From<GpuError>>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        work: impl FnOnce(&mut Commands) -> Result<T, E>,
    ) -> Result<T, E> {
        self.pool.age();
        guarded(&self.device, || work(&mut Commands::new(self, encoder)))?
    }

    /// Records and submits.
    pub fn submit<T, E: From<GpuError>>(&self, work: impl FnOnce(&mut Commands) -> Result<T, E>) -> Result<T, E> {
        self.pool.age();
        guarded(&self.device, || {
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("meshclip") });
            let result = work(&mut Commands::new(self, &mut encoder))?;
            self.queue.submit([encoder.finish()]);
            Ok(result)
        })?
    }

    /// Runs the callbacks of finished work, after waiting for all that was submitted if `wait` is set.
    pub fn poll(&self, wait: bool) -> Result<(), GpuError> {
        let how = if wait { wgpu::PollType::wait_indefinitely() } else { wgpu::PollType::Poll };
        // wgpu panics, rather than returning an error, when the driver reports a lost device here.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => Ok(()),
            _ => Err(GpuError::DeviceLost),
        }
    }

    /// Drives a future that waits only for work that is already submitted, or that it submits itself.
    pub fn block_on<T, E: From<GpuError>>(&self, future: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let (mut future, mut has_waited) = (pin!(future), false);
        loop {
            if let Some(result) = poll_once(future.as_mut()) {
                return result;
            }
            // Another thread's poll may have taken our callback, and be about to run it.
            if std::mem::replace(&mut has_waited, true) {
                std::thread::yield_now();
            }
            self.poll(true)?;
        }
    }

    /// Sees to it that the device is polled for a future that is pending, since on native nothing else need do so.
    pub fn wake_when_idle(self: &Arc<Self>, waker: &Waker) {
        let (gpu, later) = (self.clone(), waker.clone());
        let wait = move || {
            // The future meets any error itself when it next polls.
            let _ = gpu.poll(true);
            later.wake();
        };
        if !cfg!(feature = "parallel") || std::thread::Builder::new().spawn(wait).is_err() {
            waker.wake_by_ref();
        }
    }

    /// Frees the spare buffers.
    pub fn trim(&self) {
        self.pool.clear();
    }
}

/// The future's output, if it is ready now.
pub(crate) fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Option<F::Output> {
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

/// Turns what wgpu would send to the device's error handler, which panics by default, into an error.
pub(crate) fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, GpuError> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [validation, internal, memory] = [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
    let output = work();
    // Innermost first: running out of memory makes later commands invalid, so it is the cause to report.
    let errors = [memory, internal, validation].map(|scope| poll_once(pin!(scope.pop())).flatten());
    match errors.into_iter().flatten().next() {
        None => Ok(output),
        Some(wgpu::Error::OutOfMemory { .. }) => Err(GpuError::OutOfMemory),
        Some(_) if is_lost(device) => Err(GpuError::DeviceLost),
        Some(error) => Err(GpuError::Rejected(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))),
    }
}

/// A lost device reports no errors of its own, not even for a buffer with no usage. The lost callback would say so
/// directly, but it belongs to the host.
fn is_lost(device: &wgpu::Device) -> bool {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let usage = wgpu::BufferUsages::empty();
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("probe"),
        size: 4,
        usage,
        mapped_at_creation: false,
    }));
    poll_once(pin!(scope.pop())).flatten().is_none()
}
