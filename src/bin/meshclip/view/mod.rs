//! `meshclip view`. It is an ordinary host: it has eframe's device, and the library's public API.

#[cfg(feature = "viewer")]
mod window;

use std::path::PathBuf;

use clap::ValueHint;

/// Show a model or splats in a window, to cut, pick, restyle and photograph
#[derive(clap::Args)]
#[command(after_help = "Example:\n  meshclip view truck.glb -o edited.glb")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file, or splats as PLY, .splat or SPZ
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// Where Save writes at first [default: the input's name with -edited]
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

#[cfg(feature = "viewer")]
pub use window::run;

#[cfg(not(feature = "viewer"))]
pub fn run(_: &Args, _: &crate::args::DeviceArgs) -> anyhow::Result<()> {
    anyhow::bail!(
        "this build has no viewer; in meshclip's source folder, run `cargo install --path . --features viewer`"
    )
}
