//! Records uploads, copies and dispatches, and keeps their buffers out of the pool until the GPU is done.

use wgpu::BufferUsages as Usages;

use super::timer::Timer;
use super::{Buffer, Gpu, GpuError, Kernel, Limits, View};

/// An encoder that is being recorded into.
pub(crate) struct Commands<'a> {
    pub gpu: &'a Gpu,
    encoder: &'a mut wgpu::CommandEncoder,
    /// Left open, so that consecutive dispatches share it.
    pass: Option<wgpu::ComputePass<'static>>,
    in_use: Vec<Buffer>,
    pub(super) timer: Option<Timer>,
}

/// Uploaded words, for a kernel to read.
pub(crate) struct Table(Buffer, usize);

impl Table {
    pub fn view(&self) -> View<'_> {
        self.0.view(0..self.1)
    }
}

impl<'a> Commands<'a> {
    pub(super) fn new(gpu: &'a Gpu, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { gpu, encoder, pass: None, in_use: Vec::new(), timer: None }
    }

    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }

    /// Uploads `items` into a buffer of their own, which can be bound as a uniform or as storage.
    pub fn table<T: bytemuck::Pod>(&mut self, label: &'static str, items: &[T]) -> Result<Table, GpuError> {
        let len = (size_of_val(items) / 4).max(1);
        let buffer = self.gpu.reused_buffer(label, Gpu::STORAGE | Usages::UNIFORM, len)?;
        self.write(&buffer, 0, &[bytemuck::cast_slice(items)])?;
        Ok(Table(buffer, len))
    }

    /// Writes `parts` one after another from word `start`. Unlike `Queue::write_buffer`, this happens in the
    /// encoder's order and reuses its staging buffer.
    pub fn write(&mut self, target: &Buffer, start: usize, parts: &[&[u32]]) -> Result<(), GpuError> {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        if len == 0 {
            return Ok(());
        }
        let staging = self.gpu.reused_buffer("staging", Usages::MAP_WRITE | Usages::COPY_SRC, len)?;
        let mut mapped = staging.view(0..len).slice().get_mapped_range_mut().map_err(|_| GpuError::DeviceLost)?;
        let mut at = 0;
        for bytes in parts.iter().map(|part| bytemuck::cast_slice::<u32, u8>(part)) {
            mapped.slice(at..at + bytes.len()).copy_from_slice(bytes);
            at += bytes.len();
        }
        drop(mapped);
        staging.raw().unmap();
        self.copy(staging.view(0..len), target, start);
        // It may rejoin the pool only once it is mapped again, which never happens if the encoder is dropped.
        staging.set_reusable(false);
        let raw = staging.raw().clone();
        let on_mapped = move |result: Result<(), _>| staging.set_reusable(result.is_ok());
        self.encoder().map_buffer_on_submit(&raw, wgpu::MapMode::Write, .., on_mapped);
        Ok(())
    }

    pub fn copy(&mut self, source: View, target: &Buffer, start: usize) {
        let bytes = source.bytes();
        let size = bytes.end - bytes.start;
        self.encoder().copy_buffer_to_buffer(source.buffer.raw(), bytes.start, target.raw(), 4 * start as u64, size);
        self.hold(source.buffer);
        self.hold(target);
    }

    pub fn clear(&mut self, view: View) {
        self.encoder().clear_buffer(view.buffer.raw(), view.bytes().start, Some(4 * view.len as u64));
        self.hold(view.buffer);
    }

    /// Runs `kernel` on at least `threads` threads, which must be within the limit.
    pub fn dispatch(&mut self, kernel: &Kernel, bindings: &[View], threads: usize) -> Result<(), GpuError> {
        let (pipeline, layout) = self.gpu.pipeline(kernel)?;
        let entries: Vec<_> = std::iter::zip(0.., bindings)
            .map(|(binding, view)| wgpu::BindGroupEntry { binding, resource: view.binding() })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(kernel.name), layout: &layout, entries: &entries };
        let bind_group = self.gpu.device.create_bind_group(&descriptor);
        bindings.iter().for_each(|view| self.hold(view.buffer));

        let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.time(kernel.name));
        if timestamp_writes.is_some() {
            self.pass = None;
        }
        let descriptor = wgpu::ComputePassDescriptor { label: Some("meshclip"), timestamp_writes };
        let pass = self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&descriptor).forget_lifetime());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(threads.div_ceil(Limits::WORKGROUP) as u32, 1, 1);
        Ok(())
    }

    pub(super) fn hold(&mut self, buffer: &Buffer) {
        if !self.in_use.iter().rev().take(2).any(|held| held.identity() == buffer.identity()) {
            self.in_use.push(buffer.clone());
        }
    }
}

impl Drop for Commands<'_> {
    fn drop(&mut self) {
        let in_use = std::mem::take(&mut self.in_use);
        self.encoder().on_submitted_work_done(move || drop(in_use));
    }
}
