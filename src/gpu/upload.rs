//! Sends words to the GPU. Unlike `Queue::write_buffer`, this happens in the encoder's order and reuses its staging.

use wgpu::BufferUsages as Usages;

use super::{Buffer, Commands, Gpu, GpuError, Limits, Slice};

/// A buffer of tables whose copy is already recorded. Until the submit, more can be written into its staging.
pub(super) struct Page {
    staging: Buffer,
    tables: Buffer,
    free: std::ops::Range<usize>,
}

impl Page {
    /// The room that a page leaves after its first table. Each page costs a copy and a barrier.
    const SPARE: usize = 4096;
}

impl Commands<'_> {
    /// Uploads `items`, to be bound as storage that is only read. No kernel takes a uniform: lavapipe 22 may compile
    /// one anew for each dispatch whose uniforms steer its loops and branches.
    pub fn table<T: bytemuck::Pod>(&mut self, items: &[T]) -> Result<Slice, GpuError> {
        self.table_of_parts(&[bytemuck::cast_slice(items)])
    }

    /// Like [`Self::table`], with `parts` one after another.
    pub fn table_of_parts(&mut self, parts: &[&[u32]]) -> Result<Slice, GpuError> {
        let len = parts.iter().map(|part| part.len()).sum::<usize>().max(1);
        let page = match &mut self.page {
            Some(page) if page.free.len() >= len => page,
            _ => {
                self.close_page();
                let size = (len + Page::SPARE).min(self.gpu.limits.buffer).max(len);
                let tables = self.gpu.reused_buffer("tables", Gpu::STORAGE, size)?;
                let staging = self.stage(&tables, 0, size)?;
                self.page.insert(Page { staging, tables, free: 0..size })
            }
        };
        let words = page.free.start..page.free.start + len;
        page.free.start = words.end.next_multiple_of(Limits::ALIGNMENT);
        fill(&page.staging, words.start, parts)?;
        Ok(Slice { buffer: page.tables.clone(), words })
    }

    /// Writes `parts` one after another from word `start`.
    pub fn write(&mut self, target: &Buffer, start: usize, parts: &[&[u32]]) -> Result<(), GpuError> {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        if len > 0 {
            let staging = self.stage(target, start, len)?;
            fill(&staging, 0, parts)?;
            self.release(staging);
        }
        Ok(())
    }

    pub(super) fn close_page(&mut self) {
        if let Some(page) = self.page.take() {
            self.release(page.staging);
        }
    }

    /// Records the copy from a mapped buffer, which is then to be filled and released.
    fn stage(&mut self, target: &Buffer, start: usize, len: usize) -> Result<Buffer, GpuError> {
        let staging = self.gpu.reused_buffer("staging", Usages::MAP_WRITE | Usages::COPY_SRC, len)?;
        // It may rejoin the pool only once it is mapped again, which never happens if the encoder is dropped.
        staging.set_reusable(false);
        self.copy(staging.view(0..len), target, start);
        Ok(staging)
    }

    fn release(&mut self, staging: Buffer) {
        let raw = staging.raw().clone();
        raw.unmap();
        let on_mapped = move |result: Result<(), _>| staging.set_reusable(result.is_ok());
        self.encoder().map_buffer_on_submit(&raw, wgpu::MapMode::Write, .., on_mapped);
    }
}

fn fill(staging: &Buffer, start: usize, parts: &[&[u32]]) -> Result<(), GpuError> {
    let len = parts.iter().map(|part| part.len()).sum::<usize>().max(1);
    let mut mapped =
        staging.view(start..start + len).slice().get_mapped_range_mut().map_err(|_| GpuError::DeviceLost)?;
    let mut at = 0;
    for bytes in parts.iter().map(|part| bytemuck::cast_slice::<u32, u8>(part)) {
        mapped.slice(at..at + bytes.len()).copy_from_slice(bytes);
        at += bytes.len();
    }
    Ok(())
}
