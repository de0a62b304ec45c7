//! Times dispatches by the GPU's own clock.

use std::time::Duration;

use super::{Commands, Gpu, GpuError, Readback};

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    names: Vec<&'static str>,
}

impl Timer {
    /// Dispatches past this many go untimed.
    const CAPACITY: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

    pub fn time(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = (self.names.len() < Self::CAPACITY).then_some(2 * self.names.len() as u32)?;
        self.names.push(name);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

/// Timestamps on their way back.
pub(crate) struct PassTimes {
    names: Vec<&'static str>,
    ticks: Readback,
    nanoseconds_per_tick: f64,
}

impl Commands<'_> {
    /// Times the dispatches from here on, if the device can.
    pub fn start_timer(&mut self) {
        if self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let (ty, count) = (wgpu::QueryType::Timestamp, 2 * Timer::CAPACITY as u32);
            let queries =
                self.gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: Some("pass times"), ty, count });
            self.timer = Some(Timer { queries, names: Vec::new() });
        }
    }

    /// `None` if nothing was timed.
    pub fn stop_timer(&mut self) -> Result<Option<PassTimes>, GpuError> {
        let Some(Timer { queries, names }) = self.timer.take().filter(|timer| !timer.names.is_empty()) else {
            return Ok(None);
        };
        let len = 4 * names.len();
        let resolved = self.gpu.reused_buffer("timestamps", Gpu::STORAGE | wgpu::BufferUsages::QUERY_RESOLVE, len)?;
        self.encoder().resolve_query_set(&queries, 0..2 * names.len() as u32, resolved.raw(), 0);
        let ticks = self.read("timestamps readback", resolved.view(0..len))?;
        Ok(Some(PassTimes { names, ticks, nanoseconds_per_tick: self.gpu.queue.get_timestamp_period().into() }))
    }
}

impl PassTimes {
    /// Each dispatch's kernel and time, in order.
    pub async fn arrived(self) -> Result<Vec<(&'static str, Duration)>, GpuError> {
        let ticks = self.ticks.arrived().await?;
        let elapsed = |pair: &[u32]| {
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(pair));
            Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_per_tick) as u64)
        };
        Ok(self.names.into_iter().zip(ticks.words().chunks_exact(4).map(elapsed)).collect())
    }
}
