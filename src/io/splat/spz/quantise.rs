//! One splat as SPZ's bytes: position, opacity, colour, scale, rotation, harmonics.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Quat, Vec3, Vec4};

use crate::io::splat::packing::{logit_of_byte, to_byte, with_largest};
use crate::splat::{Splat, harmonics};

/// How a file's splats are quantised.
#[derive(Debug, Clone, Copy)]
pub(super) struct Packing {
    pub degree: usize,
    pub fraction_bits: u8,
    /// As in version 2: x, y and z in a byte each, rather than the three smaller components in ten bits each.
    pub has_short_rotations: bool,
    /// Which of the stored axes are the reverse of PLY's.
    pub signs: Vec3,
}

/// A byte is `scale * value + zero`.
#[derive(Clone, Copy)]
struct Steps {
    scale: f32,
    zero: f32,
}

const COLOR: Steps = Steps { scale: 0.15 * 255.0, zero: 127.5 };
const LOG_SCALE: Steps = Steps { scale: 16.0, zero: 160.0 };
const SHORT_ROTATION: Steps = Steps { scale: 127.5, zero: 127.5 };
const HARMONIC: Steps = Steps { scale: 128.0, zero: 128.0 };

impl Steps {
    fn decode(self, bytes: &[u8]) -> Vec3 {
        (Vec3::from([0, 1, 2].map(|at| f32::from(bytes[at]))) - self.zero) / self.scale
    }

    /// Returns whether the values were within a step of the range.
    fn encode(self, values: Vec3, bytes: &mut Vec<u8>) -> bool {
        let steps = (values * self.scale + self.zero).to_array();
        bytes.extend(steps.map(to_byte));
        steps.iter().all(|steps| (-1.0..=256.0).contains(steps))
    }
}

impl Packing {
    /// SPZ's axes point right, up and back.
    pub const USUAL_SIGNS: Vec3 = Vec3::new(1.0, -1.0, -1.0);

    /// A splat's bytes in each column.
    pub fn widths(self) -> [usize; 6] {
        [9, 1, 3, 3, if self.has_short_rotations { 3 } else { 4 }, 3 * (harmonics::count(self.degree) - 1)]
    }

    pub fn size(self) -> usize {
        self.widths().iter().sum()
    }

    pub fn decoder(self) -> impl Fn(&[u8]) -> Splat + Sync {
        let (flip, step) = (self.flip(), 1.0 / (1 << self.fraction_bits) as f32);
        move |mut rest| {
            let [position, opacity, color, scale, rotation, higher] =
                self.widths().map(|width| rest.split_off(..width).expect("the widths add up to the size"));
            let coordinate =
                |at: usize| (i32::from_le_bytes([0, position[at], position[at + 1], position[at + 2]]) >> 8) as f32;
            let mut splat = Splat {
                center: Vec3::from([0, 3, 6].map(coordinate)) * step,
                log_scale: LOG_SCALE.decode(scale),
                rotation: Quat::from_array(match *rotation {
                    [a, b, c, d] => decode_rotation(u32::from_le_bytes([a, b, c, d])),
                    _ => with_largest(SHORT_ROTATION.decode(rotation).into(), 3),
                }),
                logit_opacity: logit_of_byte(opacity[0]),
                ..Splat::default()
            };
            splat.harmonics[0] = COLOR.decode(color);
            splat.harmonics[1..]
                .iter_mut()
                .zip(higher.chunks(3))
                .for_each(|(slot, bytes)| *slot = HARMONIC.decode(bytes));
            flip(&splat)
        }
    }

    /// Appends a splat, never with a short rotation, and returns whether its values were in range.
    pub fn encoder(self) -> impl Fn(&Splat, &mut Vec<u8>) -> bool + Sync {
        let flip = self.flip();
        move |splat, bytes| {
            let splat = flip(splat);
            for coordinate in (splat.center * (1 << self.fraction_bits) as f32).round().as_ivec3().to_array() {
                bytes.extend(&coordinate.to_le_bytes()[..3]);
            }
            bytes.push(to_byte(255.0 * splat.opacity()));
            let mut is_in_range = COLOR.encode(splat.harmonics[0], bytes);
            is_in_range &= LOG_SCALE.encode(splat.log_scale, bytes);
            bytes.extend(encode_rotation(splat.unit_rotation().into()).to_le_bytes());
            let higher = &splat.harmonics[1..harmonics::count(self.degree)];
            higher.iter().fold(is_in_range, |so_far, &values| HARMONIC.encode(values, bytes) && so_far)
        }
    }

    /// Reverses the axes that differ. Only signs change, so it is exact and undoes itself.
    fn flip(self) -> impl Fn(&Splat) -> Splat + Sync {
        // Each harmonic is even or odd along each axis, and none is zero in this direction.
        let direction = DVec3::new(2.0, 3.0, 6.0) / 7.0;
        let (before, after) = (harmonics::basis(direction), harmonics::basis(direction * self.signs.as_dvec3()));
        let parities: [f32; 16] = std::array::from_fn(|k| (before[k] * after[k]).signum() as f32);
        let of_rotation = (self.signs * self.signs.element_product()).extend(1.0);
        move |splat| Splat {
            center: splat.center * self.signs,
            rotation: Quat::from_vec4(Vec4::from(splat.rotation) * of_rotation),
            harmonics: std::array::from_fn(|k| splat.harmonics[k] * parities[k]),
            ..*splat
        }
    }
}

/// Two bits for the place of the largest of `xyzw`, then a sign and nine bits for each of the others.
fn decode_rotation(word: u32) -> [f32; 4] {
    let component =
        |bits: u32| (bits & 511) as f32 / 511.0 * if bits & 512 == 0 { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
    with_largest([word >> 20, word >> 10, word].map(component), (word >> 30) as usize)
}

fn encode_rotation(unit: Vec4) -> u32 {
    let largest = unit.abs().max_position();
    let others = (0..4).filter(|&at| at != largest).map(|at| unit[at] * unit[largest].signum());
    let bits =
        |value: f32| u32::from(value < 0.0) << 9 | ((value.abs() / FRAC_1_SQRT_2 * 511.0).round() as u32).min(511);
    others.fold(largest as u32, |word, value| word << 10 | bits(value))
}
