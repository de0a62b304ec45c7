//! Records copies and dispatches, and keeps their buffers out of the pool until the GPU is done.

use super::timer::Timer;
use super::upload::Page;
use super::{Buffer, Gpu, GpuError, Kernel, Limits, Slice, View};

/// An encoder that is being recorded into.
pub(crate) struct Commands<'a> {
    pub gpu: &'a Gpu,
    encoder: &'a mut wgpu::CommandEncoder,
    /// Left open, so that consecutive dispatches share it.
    pass: Option<wgpu::ComputePass<'static>>,
    in_use: Vec<Buffer>,
    pub(super) page: Option<Page>,
    pub(super) timer: Option<Timer>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(gpu: &'a Gpu, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { gpu, encoder, pass: None, in_use: Vec::new(), page: None, timer: None }
    }

    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }

    pub fn copy(&mut self, source: View, target: &Buffer, start: usize) {
        let bytes = source.bytes();
        let size = bytes.end - bytes.start;
        self.encoder().copy_buffer_to_buffer(source.buffer.raw(), bytes.start, target.raw(), 4 * start as u64, size);
        self.hold(source.buffer);
        self.hold(target);
    }

    /// Scratch that starts as zeros.
    pub fn zeros(&mut self, label: &'static str, len: usize) -> Result<Slice, GpuError> {
        let zeros = self.gpu.scratch(label, len)?;
        self.encoder().clear_buffer(zeros.buffer.raw(), 0, Some(4 * len as u64));
        self.hold(&zeros.buffer);
        Ok(zeros)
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
        self.close_page();
        let in_use = std::mem::take(&mut self.in_use);
        self.encoder().on_submitted_work_done(move || drop(in_use));
    }
}
