//! Real spherical harmonics up to degree 3, with the order and signs of 3DGS, and the matrices that turn them.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};

/// The number of harmonics up to and including `degree`.
pub(crate) const fn count(degree: usize) -> usize {
    (degree + 1) * (degree + 1)
}

/// The value of each harmonic at a unit vector. As in `shaders/splat/draw.wgsl`.
pub(crate) fn basis(DVec3 { x, y, z }: DVec3) -> [f64; 16] {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    // Each polynomial, and what makes its square integrate to 1 over the sphere.
    let terms = [
        (1.0, 1.0 / 4.0),
        (-y, 3.0 / 4.0),
        (z, 3.0 / 4.0),
        (-x, 3.0 / 4.0),
        (x * y, 15.0 / 4.0),
        (-y * z, 15.0 / 4.0),
        (2.0 * zz - xx - yy, 5.0 / 16.0),
        (-x * z, 15.0 / 4.0),
        (xx - yy, 15.0 / 16.0),
        (-y * (3.0 * xx - yy), 35.0 / 32.0),
        (x * y * z, 105.0 / 4.0),
        (-y * (4.0 * zz - xx - yy), 21.0 / 32.0),
        (z * (2.0 * zz - 3.0 * xx - 3.0 * yy), 7.0 / 16.0),
        (-x * (4.0 * zz - xx - yy), 21.0 / 32.0),
        (z * (xx - yy), 105.0 / 16.0),
        (-x * (xx - 3.0 * yy), 35.0 / 32.0),
    ];
    terms.map(|(polynomial, norm): (f64, f64)| polynomial * (norm / PI).sqrt())
}

/// The Wigner matrices of one rotation or reflection: a block on the diagonal for each band.
pub(super) struct Wigner([[f32; 16]; 16]);

impl Wigner {
    /// Projects each turned harmonic onto the others. The products have degree 6 at most, which four
    /// Gauss-Legendre latitudes and seven longitudes integrate exactly.
    pub fn new(orthogonal: DMat3) -> Self {
        let mut sums = [[0.0; 16]; 16];
        for (outer, hemisphere) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
            let z: f64 = hemisphere * ((3.0 + outer * 2.0 * 1.2_f64.sqrt()) / 7.0).sqrt();
            let weight = (18.0 - outer * 30_f64.sqrt()) / 36.0 * TAU / 7.0;
            for longitude in 0..7 {
                let direction =
                    (glam::DVec2::from_angle(TAU * f64::from(longitude) / 7.0) * (1.0 - z * z).sqrt()).extend(z);
                let before = basis(orthogonal.transpose() * direction);
                for (row, after) in sums.iter_mut().zip(basis(direction)) {
                    row.iter_mut().zip(before).for_each(|(sum, before)| *sum += weight * after * before);
                }
            }
        }
        Self(sums.map(|row| row.map(|sum| sum as f32)))
    }

    /// The coefficients that give, along a turned direction, the colour that these gave along the original.
    pub fn turn(&self, coefficients: &[Vec3; 16], degree: usize) -> [Vec3; 16] {
        let mut turned = *coefficients;
        for band in (1..=degree).map(band) {
            for row in band.clone() {
                turned[row] = band.clone().map(|column| coefficients[column] * self.0[row][column]).sum();
            }
        }
        turned
    }
}

fn band(degree: usize) -> Range<usize> {
    degree * degree..count(degree)
}
