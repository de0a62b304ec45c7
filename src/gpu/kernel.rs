//! Compute shaders, compiled when first used.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Gpu, GpuError, guarded};
use crate::parallel;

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

type Compiled = (wgpu::ComputePipeline, wgpu::BindGroupLayout);

/// Each has a lock of its own, so that several can be compiled at once.
#[derive(Debug, Default)]
pub(super) struct Pipelines(Mutex<foldhash::HashMap<&'static str, Arc<Mutex<Option<Compiled>>>>>);

impl Gpu {
    /// Compiles those of `kernels` that have not been, across the cores.
    pub fn compile<'a>(&self, kernels: impl IntoIterator<Item = &'a Kernel>) -> Result<(), GpuError> {
        parallel::map(kernels, |kernel| self.pipeline(kernel).map(drop)).into_iter().collect()
    }

    /// Compiles `kernel` unless that has been done.
    pub(super) fn pipeline(&self, kernel: &Kernel) -> Result<Compiled, GpuError> {
        let slot = lock(&self.pipelines.0).entry(kernel.name).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(compiled) = &*slot {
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
        Ok(slot.insert(compiled).clone())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
