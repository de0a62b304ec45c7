//! The devices that every suite runs on.

use std::sync::LazyLock;

use meshclip::{Clipper, wgpu};

/// Fails, rather than skips, where there is no adapter.
pub fn clipper_with(required_limits: wgpu::Limits) -> Clipper {
    // On GL, devices of one adapter share a context and undo each other's state.
    let adapter = meshclip::choose_adapter(None, false).unwrap_or_else(|error| panic!("{error}"));
    println!("on {} ({})", adapter.get_info().name, adapter.get_info().backend);
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Clipper::from_device(&device, &queue)
}

/// One for all tests, at WebGPU's default limits.
pub fn gpu() -> &'static Clipper {
    static SHARED: LazyLock<Clipper> = LazyLock::new(|| clipper_with(wgpu::Limits::default()));
    &SHARED
}
