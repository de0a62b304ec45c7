//! Compute shaders, compiled when first used.

use std::sync::{Mutex, PoisonError};

use super::{Gpu, GpuError, guarded};

/// A WGSL module whose entry point is `main`, with bindings numbered from 0 in group 0.
#[derive(Debug)]
pub(crate) struct Kernel {
    pub name: &'static str,
    pub source: &'static str,
}

/// `kernel!("emit", "band", "side")` is `shaders/emit.wgsl`, followed by those files of `shaders/shared`.
macro_rules! kernel {
    ($name:literal $(, $shared:literal)*) => {
        $crate::gpu::Kernel {
            name: $name,
            source: concat!(
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/shared/", $shared, ".wgsl")),)*
            ),
        }
    };
}
pub(crate) use kernel;

#[derive(Debug, Default)]
pub(super) struct Pipelines(Mutex<foldhash::HashMap<&'static str, (wgpu::ComputePipeline, wgpu::BindGroupLayout)>>);

impl Gpu {
    /// Compiles `kernel` unless that has been done.
    pub fn pipeline(&self, kernel: &Kernel) -> Result<(wgpu::ComputePipeline, wgpu::BindGroupLayout), GpuError> {
        let mut pipelines = self.pipelines.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = pipelines.get(kernel.name) {
            return Ok(compiled.clone());
        }
        let compiled = guarded(&self.device, || {
            let label = Some(kernel.name);
            let source = wgpu::ShaderSource::Wgsl(kernel.source.into());
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            });
            let layout = pipeline.get_bind_group_layout(0);
            (pipeline, layout)
        })?;
        pipelines.insert(kernel.name, compiled.clone());
        Ok(compiled)
    }
}
