use anyhow::Context;
use meshclip::glam::DVec3;
use meshclip::{Camera, Lens};

use super::values;

/// A perspective camera.
#[derive(clap::Args)]
pub struct CameraArgs {
    /// A camera's eye, and the point that it looks at
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = values::numbers::<6>, allow_hyphen_values = true)]
    camera: Option<[f64; 6]>,
    /// The camera's up [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true, requires = "camera")]
    up: Option<DVec3>,
    /// The camera's vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = values::positive, requires = "camera")]
    fov: Option<f64>,
    /// The camera's width over its height, such as 1.5 or 4:3 [default: 16:9]
    #[arg(long, value_name = "R", value_parser = values::ratio, requires = "camera")]
    aspect: Option<f64>,
    /// The distance to the camera's near plane [default: 0]
    #[arg(long, value_name = "D", value_parser = values::number, requires = "camera")]
    near: Option<f64>,
    /// The distance to the camera's far plane [default: past everything]
    #[arg(long, value_name = "D", value_parser = values::positive, requires = "camera")]
    far: Option<f64>,
}

impl CameraArgs {
    pub fn camera(&self) -> Option<Camera> {
        let [ex, ey, ez, tx, ty, tz] = self.camera?;
        let usual = Camera::new([ex, ey, ez], [tx, ty, tz]);
        let lens = Lens {
            fov: self.fov.unwrap_or(usual.lens.fov),
            aspect: self.aspect.unwrap_or(usual.lens.aspect),
            near: self.near.unwrap_or(usual.lens.near),
            far: self.far.unwrap_or(usual.lens.far),
        };
        Some(Camera { up: self.up.unwrap_or(usual.up), lens, ..usual })
    }

    /// The camera, for a command that cannot do without a usable one.
    pub fn required(&self) -> anyhow::Result<Camera> {
        let camera = self.camera().context("--camera is required")?;
        camera.region().map(|_| camera).context("--camera")
    }

    /// Whether any option that was given says otherwise than `lens`.
    pub fn differs_from(&self, lens: &Lens) -> bool {
        let pairs = [(self.fov, lens.fov), (self.aspect, lens.aspect), (self.near, lens.near), (self.far, lens.far)];
        pairs.into_iter().any(|(given, own)| given.is_some_and(|given| given != own))
    }
}
