//! What `clip`, `info` and `render` do when their input holds Gaussian splats.

mod args;
mod clip;
mod info;
mod picture;

use std::path::Path;

pub use args::{CropArgs, first_given, holds_splats};
pub use clip::Request;
pub use info::info;
use meshclip::io::{self, Loaded};
use meshclip::scene::WorldBounds;
use meshclip::splat::Cloud;
pub use picture::{LookArgs, picture};

use crate::{console, files};

pub fn read(path: &Path) -> anyhow::Result<Loaded<Cloud>> {
    files::load(path, |path| io::splat::read(path))
}

/// What percentages are of.
pub fn bounds(cloud: &Cloud) -> Option<WorldBounds> {
    let bounds = Some(cloud.bounds()).filter(|bounds| !bounds.is_empty())?;
    Some(WorldBounds { min: bounds.min.into(), max: bounds.max.into() })
}

fn describe_unplaced(count: usize) -> String {
    format!("{} with a NaN or infinite centre", console::counted(count, "splat"))
}
