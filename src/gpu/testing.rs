//! What the unit tests of kernels share.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{Buffer, Commands, Gpu, GpuError, choose_adapter};

/// A device whose bindings and dispatches are small enough for a test to cross.
pub fn small_gpu(binding_bytes: u64, workgroups: u32) -> Gpu {
    let required_limits = wgpu::Limits {
        max_storage_buffer_binding_size: binding_bytes,
        max_compute_workgroups_per_dimension: workgroups,
        ..wgpu::Limits::default()
    };
    let adapter = choose_adapter(None, false).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::new(device, queue)
}

/// Submits `work` and returns the first `len` words of the buffer that it gives.
pub fn run(gpu: &Gpu, len: usize, work: impl FnOnce(&mut Commands) -> Result<Buffer, GpuError>) -> Vec<u32> {
    let readback = gpu.submit(|commands| work(commands).and_then(|buffer| commands.read("test", buffer.view(0..len))));
    gpu.block_on(readback.unwrap().arrived()).unwrap().words().to_vec()
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// Fails unless `source` needs no optional capability and translates for Vulkan, Direct3D, Metal and GL.
pub fn assert_portable(source: &str) {
    let module = parse(source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
    let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
    let reflection = hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None).unwrap();
    assert!(reflection.entry_point_names.iter().all(Result::is_ok));
    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &options, &msl::PipelineOptions::default()).unwrap();
    assert!(translation.entry_point_names.iter().all(Result::is_ok));
    for entry in &module.entry_points {
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        let (mut text, options) = (String::new(), glsl::Options::default());
        glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).unwrap().write().unwrap();
    }
}

/// Fails unless the WGSL struct `name` has this size in bytes and, padding aside, these fields at these offsets.
pub fn assert_layout(source: &str, name: &str, (size, fields): (usize, &[(&str, usize)])) {
    let module = parse(source);
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).map(|(_, ty)| &ty.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else { panic!("there is no struct {name}") };
    let members = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
    let members: Vec<_> = members.filter(|(name, _)| !name.starts_with("padding")).collect();
    assert_eq!((*span as usize, &members[..]), (size, fields), "{name}");
}

/// The size of a Rust struct and the offsets of these fields, for [`assert_layout`].
macro_rules! fields {
    ($rust:ty: $($field:ident),*) => {
        (size_of::<$rust>(), &[$((stringify!($field), std::mem::offset_of!($rust, $field))),*])
    };
}
pub(crate) use fields;
