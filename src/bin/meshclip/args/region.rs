use anyhow::Context;
use meshclip::Region;
use meshclip::glam::{DAffine3, DMat4, DVec3};
use meshclip::scene::WorldBounds;

use super::plane::{Coordinate, PlaneArg};
use super::transform::rotation;
use super::{CameraArgs, values};

/// A region: what all of its options have in common.
#[derive(clap::Args)]
#[command(next_help_heading = "Region (what lies in all of these, in the file's own coordinates)")]
pub struct RegionArgs {
    /// Where Ax+By+Cz+D >= 0; or a limit on one axis, such as 'z<=1.5', or 'x>=50%' of the bounds
    #[arg(long = "plane", value_name = "A,B,C,D", allow_hyphen_values = true)]
    planes: Vec<PlaneArg>,
    /// A box, by its lower and upper corner; a coordinate may be a percentage of the bounds
    #[arg(long = "box", value_name = "X0,Y0,Z0,X1,Y1,Z1", value_parser = corners, allow_hyphen_values = true)]
    boxes: Vec<[Coordinate; 6]>,
    /// A box, by its centre, its half sizes, and degrees to turn it about X, then Y, then Z
    #[arg(long = "obox", value_name = "CX,CY,CZ,HX,HY,HZ[,RX,RY,RZ]", value_parser = oriented_box, allow_hyphen_values = true)]
    oriented_boxes: Vec<Region>,
    #[command(flatten)]
    camera: CameraArgs,
}

impl RegionArgs {
    /// Whether no option is given, so that the region is all of space.
    pub fn is_everything(&self) -> bool {
        self.planes.is_empty()
            && self.boxes.is_empty()
            && self.oriented_boxes.is_empty()
            && self.camera.camera().is_none()
    }

    /// The region, with percentages of `bounds`, which are measured only if there is one.
    pub fn region(&self, bounds: impl FnOnce() -> Option<WorldBounds>) -> anyhow::Result<Region> {
        let bounds = std::cell::LazyCell::new(|| bounds().unwrap_or(WorldBounds { min: DVec3::ZERO, max: DVec3::ONE }));
        let bounds = || *bounds;
        let mut region: Region = self.planes.iter().map(|plane| plane.resolve(&bounds)).collect();
        for corners in &self.boxes {
            let [min, max] = [0, 3].map(|first| [0, 1, 2].map(|axis| corners[first + axis].resolve(axis, &bounds)));
            region = region.intersect(Region::aabb(min, max).context("--box")?);
        }
        region = self.oriented_boxes.iter().fold(region, Region::intersect);
        if let Some(camera) = self.camera.camera() {
            region = region.intersect(camera.region().context("--camera")?);
        }
        region.validate()?;
        Ok(region)
    }
}

fn corners(text: &str) -> Result<[Coordinate; 6], String> {
    values::list(text, str::parse)
}

/// A centre, half sizes and perhaps a rotation.
pub fn oriented_box(text: &str) -> Result<Region, String> {
    let numbers: Vec<f64> = text.split(',').map(values::number).collect::<Result<_, _>>()?;
    let (center, half_size, degrees) = match numbers.as_chunks::<3>() {
        (&[center, half_size], []) => (center, half_size, [0.0; 3]),
        (&[center, half_size, degrees], []) => (center, half_size, degrees),
        _ => return Err(format!("it needs 6 or 9 numbers between commas, but has {}", numbers.len())),
    };
    if half_size.iter().any(|&half| half < 0.0) {
        return Err("the box is inverted: its half sizes must not be negative".into());
    }
    let placement = DMat4::from(DAffine3::from_mat3_translation(rotation(degrees.into()), center.into()));
    Region::oriented_box(half_size, placement).map_err(|error| error.to_string())
}
