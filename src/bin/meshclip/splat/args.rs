//! The options that only splats take.

use std::path::Path;

use anyhow::bail;
use meshclip::Region;
use meshclip::splat::{Crop, Volume};

use crate::args::{oriented_box, values};

const OBOX: &str = "CX,CY,CZ,HX,HY,HZ[,RX,RY,RZ]";

/// What crops splats, besides a region.
#[derive(clap::Args)]
#[command(next_help_heading = "Splats")]
pub struct CropArgs {
    /// A box like --obox; the region is what lies in any of these
    #[arg(long = "crop", value_name = OBOX, value_parser = oriented_box, allow_hyphen_values = true)]
    crops: Vec<Region>,
    /// A ball, which joins the region as --box does
    #[arg(long = "sphere", value_name = "X,Y,Z,R", value_parser = sphere, allow_hyphen_values = true)]
    spheres: Vec<Volume>,
    /// A box like --obox; what lies in any of these is removed, whatever else keeps it
    #[arg(long = "kill", value_name = OBOX, value_parser = oriented_box, allow_hyphen_values = true)]
    kills: Vec<Region>,
    /// Remove splats that are fainter than this, from 0 to 1
    #[arg(long, value_name = "A", value_parser = opacity, allow_negative_numbers = true)]
    min_opacity: Option<f32>,
    /// Remove splats whose standard deviation along any axis is more than this
    #[arg(long, value_name = "S", value_parser = values::positive, allow_negative_numbers = true)]
    max_size: Option<f64>,
    /// Also remove splats that reach across the boundary, within this many standard deviations [default: 3]
    #[arg(long, value_name = "SIGMAS", value_parser = values::positive, num_args = 0..=1, require_equals = true, default_missing_value = "3")]
    clean_edge: Option<f64>,
}

impl CropArgs {
    /// These options together with `region`, of which the outside is kept if `is_inverted`.
    pub fn crop(&self, region: Region, is_inverted: bool) -> Crop {
        let volumes = |regions: &[Region]| regions.iter().cloned().map(Volume::from).collect();
        let region = (!region.planes().is_empty()).then(|| region.into());
        Crop {
            all: region.into_iter().chain(self.spheres.iter().cloned()).collect(),
            any: volumes(&self.crops),
            is_inverted,
            kill: volumes(&self.kills),
            min_opacity: self.min_opacity.unwrap_or(0.0),
            max_size: self.max_size.map_or(f32::INFINITY, |size| size as f32),
            extent: self.clean_edge.unwrap_or(0.0) as f32,
        }
    }

    /// The first of them that was given.
    pub fn given(&self) -> Option<&'static str> {
        first_given([
            ("--crop", !self.crops.is_empty()),
            ("--sphere", !self.spheres.is_empty()),
            ("--kill", !self.kills.is_empty()),
            ("--min-opacity", self.min_opacity.is_some()),
            ("--max-size", self.max_size.is_some()),
            ("--clean-edge", self.clean_edge.is_some()),
        ])
    }
}

/// The name of the first option that was given.
pub fn first_given<const N: usize>(options: [(&'static str, bool); N]) -> Option<&'static str> {
    options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}

/// Whether `input` holds splats. Fails if an option was given that is only for the other kind of file.
pub fn holds_splats(
    input: &Path,
    only_for_splats: Option<&str>,
    only_for_meshes: Option<&str>,
) -> anyhow::Result<bool> {
    let path = input.display();
    match (meshclip::io::splat::holds_splats(input)?, only_for_splats, only_for_meshes) {
        (true, _, Some(option)) => bail!("{path}: it holds splats, and {option} is only for meshes; leave it out"),
        (false, Some(option), _) => bail!("{path}: it holds no splats, and {option} is only for splats; leave it out"),
        (holds_splats, ..) => Ok(holds_splats),
    }
}

fn sphere(text: &str) -> Result<Volume, String> {
    let [x, y, z, radius] = values::numbers(text)?;
    if radius < 0.0 { Err("its radius must not be negative".into()) } else { Ok(Volume::sphere([x, y, z], radius)) }
}

fn opacity(text: &str) -> Result<f32, String> {
    Some(values::number(text)? as f32)
        .filter(|opacity| (0.0..=1.0).contains(opacity))
        .ok_or_else(|| "it must be from 0 to 1".into())
}
