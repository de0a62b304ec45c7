//! Finds an adapter and opens a device on it.

use wgpu::{Adapter, Backends, DeviceType};

use super::GpuError;

/// The adapters that can run the kernels, best first. Honours wgpu's `WGPU_BACKEND` variable.
pub fn adapters() -> Vec<Adapter> {
    let mut found = [adapters_on(Backends::PRIMARY), adapters_on(Backends::GL)].concat();
    found.sort_by_key(rank);
    found
}

/// The best adapter whose name or backend contains `name`, in any letter case, and that is a software one if
/// `software` is set. With neither, the first of [`adapters`], unless `WGPU_ADAPTER_NAME` names another.
pub fn choose_adapter(name: Option<&str>, software: bool) -> Result<Adapter, GpuError> {
    let name = name.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok().filter(|_| !software));
    let describe = |adapter: &Adapter| format!("{} ({})", adapter.get_info().name, adapter.get_info().backend);
    let fits = |adapter: &Adapter| {
        name.as_ref().is_none_or(|name| describe(adapter).to_lowercase().contains(&name.to_lowercase()))
            && (!software || adapter.get_info().device_type == DeviceType::Cpu)
    };
    // Loading GL takes longer than most cuts, so it is tried only when nothing else fits.
    let best_on = |backends| adapters_on(backends).into_iter().filter(fits).min_by_key(rank);
    best_on(Backends::PRIMARY).or_else(|| best_on(Backends::GL)).ok_or_else(|| {
        let available: Vec<String> = adapters().iter().map(describe).collect();
        let wanted = name.as_ref().map_or_else(|| "\"software\"".to_owned(), |name| format!("{name:?}"));
        if available.is_empty() {
            GpuError::NoAdapter
        } else {
            GpuError::NoSuchAdapter { wanted, available: available.join(", ") }
        }
    })
}

fn adapters_on(backends: Backends) -> Vec<Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= backends;
    // Nothing here is dispatched indirectly, and this check would compile a shader at start-up.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    let mut found = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    found.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && adapter.limits().max_storage_buffers_per_shader_stage >= 8
    });
    found
}

fn rank(adapter: &Adapter) -> (bool, u8) {
    let info = adapter.get_info();
    let kind = match info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    (info.backend == wgpu::Backend::Gl, kind)
}

/// Opens a device with the adapter's own limits, and with timestamps if it has them.
pub(crate) fn request_device(adapter: &Adapter) -> Result<(wgpu::Device, wgpu::Queue), GpuError> {
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("meshclip"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| GpuError::Refused(error.to_string()))
}
