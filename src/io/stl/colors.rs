//! Face colours, which two programs keep in the last two bytes of a record.

use crate::io::text::find;
use crate::scene::{linear_to_srgb, srgb_to_linear};
use crate::{Attribute, Semantic};

/// VisCAM sets this bit over five bits each of red, green and blue. Magics clears it instead, has red lowest, and
/// gives the other triangles' colour in the title.
const COLOR_FLAG: u16 = 1 << 15;

/// The colours in the `extras` of a file with this `title`, if they are colours.
pub(super) fn unpack(title: &[u8], extras: &[u16]) -> Option<Attribute> {
    let levels: [f32; 32] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 31.0));
    let rgb = |extra: u16, shifts: [u16; 3]| shifts.map(|shift| levels[usize::from(extra >> shift & 31)]);
    let of_magics = find(title, b"COLOR=").and_then(|at| title[at + 6..].first_chunk::<3>());
    let default = of_magics.unwrap_or(&[255; 3]).map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
    let color = |&extra: &u16| match (of_magics, extra & COLOR_FLAG != 0) {
        (Some(_), false) => rgb(extra, [0, 5, 10]),
        (None, true) => rgb(extra, [10, 5, 0]),
        _ => default,
    };
    // Programs that know no colours fill the field with zeros or blanks.
    let any_bits = extras.iter().fold(0, |bits, extra| bits | extra);
    let has_colors = any_bits & COLOR_FLAG != 0 || of_magics.is_some() && any_bits != 0;
    has_colors.then(|| Attribute::new(Semantic::Color, 3, extras.iter().flat_map(color).collect::<Vec<_>>()))
}

/// The colours as VisCAM has them, if each fits its five bits exactly, as those from such a file do.
pub(super) fn pack(colors: &Attribute) -> Option<Vec<u16>> {
    let level = |linear: f32| {
        let level = linear_to_srgb(linear) * 31.0;
        ((level - level.round().clamp(0.0, 31.0)).abs() < 1e-3).then_some(level.round() as u16)
    };
    let pack =
        |&[red, green, blue]: &[f32; 3]| Some(COLOR_FLAG | level(red)? << 10 | level(green)? << 5 | level(blue)?);
    colors.rows()?.iter().map(pack).collect()
}
