//! OBJ, PLY and STL count V from an image's bottom and store sRGB; a scene counts from the top and is linear.
//!
//! Both conversions round, so what they lose goes into a residual, and a round trip gives the file's own values.

use std::sync::LazyLock;

use super::residual;
use crate::scene::{linear_to_srgb, srgb_to_linear};
use crate::{Attribute, Mesh, Semantic};

/// A channel of a file's colour as a scene holds it. The fourth is alpha, which is linear in both.
pub(super) fn channel_from_file(channel: usize, value: f32) -> f32 {
    if channel == 3 { value } else { srgb_to_linear(value) }
}

/// Undoes [`channel_from_file`], but for rounding.
pub(super) fn channel_to_file(channel: usize, value: f32) -> f32 {
    if channel == 3 { value } else { linear_to_srgb(value) }
}

/// Like [`channel_from_file`], from a byte.
pub(super) fn channel_from_byte(channel: usize, byte: u8) -> f32 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
    if channel == 3 { f32::from(byte) / 255.0 } else { LINEAR[usize::from(byte)] }
}

/// Like [`channel_to_file`], to the nearest byte.
pub(super) fn channel_to_byte(channel: usize, value: f32) -> u8 {
    /// So many that no two steps from one byte to the next are in the same cell.
    const CELLS: usize = 4096;
    /// The byte at the start of each cell, and the value at which the next byte starts.
    static STEPS: LazyLock<[(u8, f32); CELLS]> = LazyLock::new(|| {
        let byte = |cell: usize| (linear_to_srgb(cell as f32 / CELLS as f32) * 255.0 + 0.5) as u8;
        std::array::from_fn(|cell| (byte(cell), srgb_to_linear((f32::from(byte(cell)) + 0.5) / 255.0)))
    });
    let (byte, step) = STEPS[((value * CELLS as f32) as usize).min(CELLS - 1)];
    if channel == 3 { (value * 255.0 + 0.5) as u8 } else { byte.saturating_add(u8::from(value >= step)) }
}

/// Like [`linear_to_srgb`], but gives back the very number that a text with up to six decimal places had.
pub(super) fn to_srgb_decimal(linear: f32) -> f32 {
    let exact = linear_to_srgb(linear);
    let short = ((f64::from(exact) * 1e6).round() / 1e6) as f32;
    if short == exact || srgb_to_linear(short) == linear { short } else { exact }
}

/// Scales colours that count to 255, as some programs write them where fractions belong.
pub(super) fn normalise_colors(values: &mut [f32]) {
    let is_byte = |value: &f32| f32::from(*value as u8) == *value || value.is_nan();
    if values.iter().any(|&value| value > 2.0) && values.iter().all(is_byte) {
        values.iter_mut().for_each(|value| *value /= 255.0);
    }
}

/// The attributes for a file's UVs.
pub(super) fn uvs_from_file(mut uvs: Vec<[f32; 2]>) -> impl Iterator<Item = Attribute> {
    let flip = |[_, v]: &mut [f32; 2]| std::mem::replace(v, 1.0 - *v) - (1.0 - *v);
    let lost: Vec<f32> = uvs.iter_mut().map(flip).map(|lost| if lost.is_finite() { lost } else { 0.0 }).collect();
    let is_needed = lost.iter().any(|&lost| lost != 0.0);
    let lost = is_needed.then(|| Attribute::new(residual::semantic(Semantic::Uv(0)), 1, lost));
    [Attribute::new(Semantic::Uv(0), 2, uvs.into_flattened())].into_iter().chain(lost)
}

/// UV set 0 as a file holds it.
pub(super) fn uvs_to_file(mesh: &Mesh) -> Option<Vec<[f32; 2]>> {
    let uvs = mesh.attribute(&Semantic::Uv(0))?.rows()?;
    let lost = mesh.attribute(&residual::semantic(Semantic::Uv(0))).and_then(Attribute::values).unwrap_or_default();
    Some(
        uvs.iter()
            .enumerate()
            .map(|(at, &[u, v]): (_, &[f32; 2])| [u, 1.0 - v + lost.get(at).unwrap_or(&0.0)])
            .collect(),
    )
}
