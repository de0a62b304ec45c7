//! Brings words back from the GPU without owning the submit, and without blocking.

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};

use super::{Buffer, Commands, GpuError, View, guarded};

/// Words on their way back. Dropping it abandons them.
pub(crate) struct Readback {
    receiver: OneshotReceiver<Result<Mapping, GpuError>>,
    len: usize,
}

/// Words that have arrived, still in the mapped buffer.
pub(crate) struct Mapped {
    // Declared first, so that it is dropped before the buffer is unmapped.
    view: wgpu::BufferView,
    _mapping: Mapping,
}

/// Unmaps a buffer before it rejoins the pool.
struct Mapping {
    buffer: Buffer,
    device: wgpu::Device,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.buffer.set_reusable(guarded(&self.device, || self.buffer.raw().unmap()).is_ok());
    }
}

impl Commands<'_> {
    /// Reads `source`, which must not be empty, as it is at this point in the encoder.
    pub fn read(&mut self, label: &'static str, source: View) -> Result<Readback, GpuError> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.gpu.reused_buffer(label, usage, source.len)?;
        self.copy(source, &buffer, 0);
        let (sender, receiver) = oneshot_channel();
        let (raw, device) = (buffer.raw().clone(), self.gpu.device.clone());
        self.encoder().map_buffer_on_submit(&raw, wgpu::MapMode::Read, 0..4 * source.len as u64, move |result| {
            // If nobody is waiting any more, the mapping comes back in the error and is undone.
            let _ = sender.send(result.map(|()| Mapping { buffer, device }).map_err(|_| GpuError::DeviceLost));
        });
        Ok(Readback { receiver, len: source.len })
    }
}

impl Readback {
    /// Completes once the device has been polled after the work is done.
    pub async fn arrived(self) -> Result<Mapped, GpuError> {
        let mapping = self.receiver.receive().await.ok_or(GpuError::NotSubmitted)??;
        let view = mapping.buffer.view(0..self.len).slice().get_mapped_range().map_err(|_| GpuError::DeviceLost)?;
        Ok(Mapped { view, _mapping: mapping })
    }
}

impl Mapped {
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.view)
    }
}
