use meshclip::glam::{DMat3, DMat4, DVec3};
use meshclip::{GeometryError, Transform};

use super::values;

/// How a result is scaled and turned.
#[derive(clap::Args)]
pub struct TransformArgs {
    /// Scale the result about the origin, after the cut
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Turn the result by these degrees about X, then Y, then Z, after the cut
    #[arg(long, value_name = "RX,RY,RZ", value_parser = values::vector, allow_hyphen_values = true)]
    rotate: Option<DVec3>,
}

impl TransformArgs {
    pub fn transform(&self) -> Result<Transform, GeometryError> {
        Transform::new(DMat4::from_mat3(rotation(self.rotate.unwrap_or_default()) * self.scale.unwrap_or(1.0)))
    }
}

/// Turns by `degrees` about the fixed X, then Y, then Z. Quarter turns are exact, so flat faces stay on their axes.
pub fn rotation(degrees: DVec3) -> DMat3 {
    let turn = |degrees: f64, about: fn(f64) -> DMat3| {
        let matrix = about(degrees.to_radians());
        if degrees % 90.0 == 0.0 { DMat3::from_cols_array(&matrix.to_cols_array().map(f64::round)) } else { matrix }
    };
    turn(degrees.z, DMat3::from_rotation_z)
        * turn(degrees.y, DMat3::from_rotation_y)
        * turn(degrees.x, DMat3::from_rotation_x)
}
