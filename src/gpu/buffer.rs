//! Buffers that return to a pool when dropped, so that a cut repeated each frame allocates none.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wgpu::BufferUsages as Usages;

use super::{Gpu, GpuError, Limits, guarded};

/// A shared handle to a buffer.
#[derive(Debug, Clone)]
pub(crate) struct Buffer(Arc<Lease>);

#[derive(Debug)]
struct Lease {
    raw: wgpu::Buffer,
    label: &'static str,
    pool: Weak<Pool>,
    is_reusable: AtomicBool,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade().filter(|_| *self.is_reusable.get_mut()) {
            pool.put(self.label, self.raw.clone());
        }
    }
}

impl Buffer {
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.0.raw
    }

    pub fn view(&self, words: Range<usize>) -> View<'_> {
        View { buffer: self, start: words.start, len: words.len() }
    }

    /// A view that can be bound and that covers `len` words from `start`, and where in it they start.
    pub fn window(&self, start: usize, len: usize) -> (View<'_>, u32) {
        let skipped = start % Limits::ALIGNMENT;
        (self.view(start - skipped..start + len), skipped as u32)
    }

    pub(super) fn set_reusable(&self, is_reusable: bool) {
        self.0.is_reusable.store(is_reusable, Ordering::Relaxed);
    }

    /// The same for handles to the same buffer, while it lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl From<wgpu::Buffer> for Buffer {
    fn from(raw: wgpu::Buffer) -> Self {
        Self(Arc::new(Lease { raw, label: "", pool: Weak::new(), is_reusable: false.into() }))
    }
}

/// Some words of a buffer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct View<'a> {
    pub buffer: &'a Buffer,
    pub start: usize,
    pub len: usize,
}

impl<'a> View<'a> {
    pub fn bytes(self) -> Range<u64> {
        4 * self.start as u64..4 * (self.start + self.len) as u64
    }

    pub fn slice(self) -> wgpu::BufferSlice<'a> {
        self.buffer.raw().slice(self.bytes())
    }

    pub(super) fn binding(self) -> wgpu::BindingResource<'a> {
        let size = wgpu::BufferSize::new(4 * self.len as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: self.buffer.raw(),
            offset: self.bytes().start,
            size,
        })
    }
}

/// Some words of a buffer, which it keeps alive.
#[derive(Debug)]
pub(crate) struct Slice {
    pub(super) buffer: Buffer,
    pub(super) words: Range<usize>,
}

impl Slice {
    pub fn view(&self) -> View<'_> {
        self.buffer.view(self.words.clone())
    }

    pub fn into_buffer(self) -> Buffer {
        self.buffer
    }
}

impl Gpu {
    /// What kernels and copies need of a buffer.
    pub const STORAGE: Usages = Usages::STORAGE.union(Usages::COPY_SRC).union(Usages::COPY_DST);

    /// A buffer of at least `len` words with leftover contents. A label always goes with the same usage.
    pub fn reused_buffer(&self, label: &'static str, usage: Usages, len: usize) -> Result<Buffer, GpuError> {
        let raw = match self.pool.take(label, usage, len) {
            Some(raw) => raw,
            None => {
                let roomy = if len < 1 << 20 { (2 * len).next_power_of_two().max(256) } else { len + len / 4 };
                self.create(label, usage, roomy.min(self.limits.buffer).max(len))?
            }
        };
        Ok(Buffer(Arc::new(Lease { raw, label, pool: Arc::downgrade(&self.pool), is_reusable: true.into() })))
    }

    /// The start of a buffer, for the kernels' own use.
    pub fn scratch(&self, label: &'static str, len: usize) -> Result<Slice, GpuError> {
        Ok(Slice { buffer: self.reused_buffer(label, Self::STORAGE, len)?, words: 0..len })
    }

    /// A new buffer with no room to spare, for data that will live long.
    pub fn exact_buffer(&self, label: &'static str, usage: Usages, len: usize) -> Result<Buffer, GpuError> {
        self.create(label, usage, len.max(1)).map(Buffer::from)
    }

    /// Fails if no buffer can hold `len` words.
    pub fn check_fits(&self, what: &'static str, len: usize) -> Result<(), GpuError> {
        if len > self.limits.buffer {
            return Err(GpuError::TooLarge { what, bytes: 4 * len as u64, limit: 4 * self.limits.buffer as u64 });
        }
        Ok(())
    }

    fn create(&self, label: &'static str, usage: Usages, len: usize) -> Result<wgpu::Buffer, GpuError> {
        self.check_fits(label, len)?;
        self.buffers_created.fetch_add(1, Ordering::Relaxed);
        let mapped_at_creation = usage.contains(Usages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size: 4 * len as u64, usage, mapped_at_creation };
        let create = || guarded(&self.device, || self.device.create_buffer(&descriptor));
        create().or_else(|_| {
            self.pool.clear();
            create()
        })
    }
}

/// Spare buffers, by label.
#[derive(Debug, Default)]
pub(super) struct Pool(Mutex<Shelves>);

#[derive(Debug, Default)]
struct Shelves {
    spares: foldhash::HashMap<&'static str, Vec<Spare>>,
    bytes: u64,
    /// Counts recordings.
    now: u64,
}

#[derive(Debug)]
struct Spare {
    raw: wgpu::Buffer,
    since: u64,
}

impl Pool {
    /// A spare is freed once it has gone unused for between one and two times this many recordings.
    const PATIENCE: u64 = 1024;
    const MAX_BYTES: u64 = 1 << 30;

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put(&self, label: &'static str, raw: wgpu::Buffer) {
        let mut shelves = self.shelves();
        if shelves.bytes + raw.size() <= Self::MAX_BYTES {
            shelves.bytes += raw.size();
            let since = shelves.now;
            shelves.spares.entry(label).or_default().push(Spare { raw, since });
        }
    }

    fn take(&self, label: &'static str, usage: Usages, len: usize) -> Option<wgpu::Buffer> {
        let mut shelves = self.shelves();
        let spares = shelves.spares.get_mut(label)?;
        // The upper bound stops a small result that lives long from pinning a large buffer.
        let sizes = 4 * len as u64..=(64 * len as u64).max(1 << 16);
        let fitting =
            spares.iter().enumerate().filter(|(_, s)| sizes.contains(&s.raw.size()) && s.raw.usage() == usage);
        let (best, _) = fitting.rev().min_by_key(|(_, spare)| spare.raw.size())?;
        let raw = spares.remove(best).raw;
        shelves.bytes -= raw.size();
        Some(raw)
    }

    pub fn age(&self) {
        let Shelves { spares, bytes, now } = &mut *self.shelves();
        *now += 1;
        if *now % Self::PATIENCE == 0 {
            spares.values_mut().for_each(|shelf| shelf.retain(|spare| spare.since + Self::PATIENCE >= *now));
            *bytes = spares.values().flatten().map(|spare| spare.raw.size()).sum();
        }
    }

    pub fn clear(&self) {
        *self.shelves() = Shelves::default();
    }
}
