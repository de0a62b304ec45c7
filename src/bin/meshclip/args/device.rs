use meshclip::{Clipper, GpuError, wgpu};

/// Which adapter does the work.
#[derive(clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// Use the adapter whose name or backend contains NAME; `meshclip adapters` lists them
    #[arg(long, global = true, value_name = "NAME")]
    adapter: Option<String>,
    /// Use a software adapter, even if there is a GPU
    #[arg(long, global = true)]
    software: bool,
}

impl DeviceArgs {
    pub fn adapter(&self) -> Result<wgpu::Adapter, GpuError> {
        meshclip::choose_adapter(self.adapter.as_deref(), self.software)
    }

    /// A clipper whose kernels are compiled.
    pub fn open(&self) -> Result<Clipper, GpuError> {
        let clipper = Clipper::with_adapter(&self.adapter()?)?;
        clipper.warm_up()?;
        Ok(clipper)
    }
}
