//! What the quantised formats share.
//!
//! Their splats are decoded into standard records, and each keeps its packed bytes at its end. Until it is moved, a
//! splat goes back into its own format as those bytes, so nothing is rounded twice.

use glam::{DVec3, Vec3};

use crate::splat::{Cloud, Layout, Splat, harmonics};

/// A cloud of `count` splats of `size` bytes, which `fetch` copies from the file and `decode` reads.
pub(super) fn unpack(
    (count, size): (usize, usize),
    degree: usize,
    fetch: impl Fn(usize, &mut [u8]) + Sync,
    decode: impl Fn(&[u8]) -> Splat + Sync,
) -> Cloud {
    Cloud::build(Layout::standard(degree, size), count, |index, layout, record| {
        let (values, packed) = record.split_at_mut(layout.stride - size);
        fetch(index, packed);
        layout.set(values, &decode(packed));
    })
}

/// The `size` bytes that [`unpack`] kept of a splat.
pub(super) fn packed(cloud: &Cloud, index: usize, size: usize) -> &[u8] {
    &cloud.record(index)[cloud.layout.stride - size..]
}

/// Undoes [`Splat::opacity`]. The ends stay finite, yet far enough out to give 0 and 1 again.
pub(super) fn logit_of_byte(byte: u8) -> f32 {
    (f32::from(byte) / f32::from(255 - byte)).ln().clamp(-20.0, 20.0)
}

/// The nearest byte; NaN gives 0.
pub(super) fn to_byte(value: f32) -> u8 {
    (value + 0.5) as u8
}

/// The coefficient of the constant harmonic that gives this colour.
pub(super) fn constant_of_color(color: Vec3) -> Vec3 {
    (color - 0.5) / constant_harmonic()
}

/// Undoes [`constant_of_color`].
pub(super) fn color_of_constant(coefficient: Vec3) -> Vec3 {
    coefficient * constant_harmonic() + 0.5
}

fn constant_harmonic() -> f32 {
    harmonics::basis(DVec3::Z)[0] as f32
}

/// A unit quaternion from its three smaller components, and the place of the largest, which is positive.
pub(super) fn with_largest(others: [f32; 3], place: usize) -> [f32; 4] {
    let largest = (1.0 - Vec3::from(others).length_squared()).max(0.0).sqrt();
    std::array::from_fn(|at| if at == place { largest } else { others[at - usize::from(at > place)] })
}
