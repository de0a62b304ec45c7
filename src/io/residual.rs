//! Carries what `f32` loses of a file's numbers, in attributes that writers add back.
//!
//! A model far from the origin is moved near it, by a translation that goes into its node, so that cuts are as
//! precise as anywhere. Each double is then the nearest `f32` and a count of `f64` steps from there, which is exact.

use foldhash::HashMap;
use glam::DVec3;

use crate::mesh::position_key;
use crate::{Attribute, Mesh, Semantic, parallel};

/// Ends the name of each attribute made here.
const SUFFIX: &str = ".residual";

/// The attribute that carries the rest of `of`.
pub(super) fn semantic(of: impl std::fmt::Display) -> Semantic {
    Semantic::Named(format!("{of}{SUFFIX}"))
}

/// Whether an attribute only holds what `f32` lost of a file's numbers, for the writers to add back.
pub fn is_residual(semantic: &Semantic) -> bool {
    matches!(semantic, Semantic::Named(name) if name.ends_with(SUFFIX))
}

/// The nearest `f32`, and the steps from it to `value`: at most 2²⁹, unless `f32` has no room for the exponent.
pub(super) fn split(value: f64) -> (f32, i32) {
    let near = value as f32;
    let steps = value.to_bits().wrapping_sub(f64::from(near).to_bits()) as i64;
    (near, if near.is_normal() { steps as i32 } else { 0 })
}

/// Undoes [`split`].
pub(super) fn join(near: f32, steps: i32) -> f64 {
    f64::from_bits(f64::from(near).to_bits().wrapping_add_signed(if near.is_normal() { steps.into() } else { 0 }))
}

/// A file's positions, as a mesh and its node hold them.
#[derive(Default)]
pub(super) struct Positions {
    pub points: Vec<[f32; 3]>,
    pub origin: DVec3,
    /// For each point, three counts of steps and its [`seal`]. Integers, so that a cut copies and never blends them.
    pub residual: Option<Attribute>,
}

impl Positions {
    pub fn from_floats(points: Vec<[f32; 3]>) -> Self {
        Self { points, ..Self::default() }
    }

    /// From numbers that the file declares to be doubles.
    pub fn from_doubles(doubles: &[[f64; 3]]) -> Self {
        let origin = far_origin(bounds(doubles));
        let row = |double: &[f64; 3]| {
            let [x, y, z] = (DVec3::from(*double) - origin).to_array();
            let [(x, dx), (y, dy), (z, dz)] = [split(x), split(y), split(z)];
            ([x, y, z], [dx, dy, dz, seal([x, y, z])])
        };
        let (points, rows): (Vec<_>, Vec<_>) = doubles.iter().map(row).unzip();
        Self { points, origin, residual: Some(Attribute::new(semantic("position"), 4, rows.into_flattened())) }
    }

    /// From the chunks of a text, which does not say how precise it is. Doubles are kept only where `f32` does harm.
    pub fn from_decimals(chunks: &[&[[f64; 3]]]) -> Self {
        /// From here on `f32` cannot hold three decimal places.
        const LARGE: f64 = 8192.0;
        /// Map coordinates, where even round numbers call for cuts finer than `f32` can place.
        const SURVEY: f64 = 1e5;
        let boxes =
            parallel::map(chunks.iter().filter(|chunk| !chunk.is_empty()), |chunk| bounds(chunk).map(Into::into));
        let [min, max] = bounds(boxes.as_flattened());
        let (reach, is_far) = ((-min).max(max).max_element(), far_origin([min, max]) != DVec3::ZERO);
        let is_float = |&decimal: &f64| {
            f64::from(decimal as f32) == decimal || zmij::Buffer::new().format(decimal as f32).parse() == Ok(decimal)
        };
        let are_floats = || !parallel::map(chunks, |chunk| chunk.as_flattened().iter().all(is_float)).contains(&false);
        if is_far && reach >= SURVEY || (is_far || reach >= LARGE) && !are_floats() {
            return Self::from_doubles(&chunks.concat());
        }
        let mut points = bytemuck::zeroed_vec(chunks.iter().map(|chunk| chunk.len()).sum());
        let mut rest = &mut points[..];
        let shares = chunks.iter().filter_map(|chunk| Some((chunk, rest.split_off_mut(..chunk.len())?)));
        parallel::map(shares, |(chunk, points): (_, &mut [[f32; 3]])| {
            points.as_flattened_mut().iter_mut().zip(chunk.as_flattened()).for_each(|(float, &it)| *float = it as f32);
        });
        Self::from_floats(points)
    }
}

fn bounds(points: &[[f64; 3]]) -> [DVec3; 2] {
    let points = points.iter().map(|&point| DVec3::from(point));
    points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

/// A round place near a box that is many times its own size from the origin; otherwise zero.
///
/// Each coordinate is zero or within a factor of two of all in the box, so subtracting it is exact.
pub(super) fn far_origin([min, max]: [DVec3; 2]) -> DVec3 {
    let (center, size) = (min.midpoint(max), (max - min).max_element());
    let step = (size.log2().floor() - 2.0).exp2();
    let origin =
        DVec3::select(center.abs().cmpgt(DVec3::splat(4.0 * size)), (center / step).round() * step, DVec3::ZERO);
    if center.abs().max_element() > 16.0 * size && origin.is_finite() { origin } else { DVec3::ZERO }
}

/// Ties a residual to its position. A vertex that a cut made, or a transform moved, has another's and fails it.
fn seal(position: [f32; 3]) -> i32 {
    let mix = |hash: u64, bits: u32| (hash.rotate_left(29) ^ u64::from(bits)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (position_key(position).into_iter().fold(1, mix) >> 32) as i32
}

/// The position residual of `mesh`, if it has one.
pub(super) fn of_positions(mesh: &Mesh) -> Option<&[[i32; 4]]> {
    mesh.attribute(&semantic("position"))?.rows()
}

/// The positions of `mesh` as doubles. A vertex that came from a file gets the double that it had there.
pub(super) fn doubles(mesh: &Mesh, origin: DVec3) -> Vec<[f64; 3]> {
    let positions = mesh.positions();
    let rows = of_positions(mesh).unwrap_or_default();
    let own = |vertex: usize| rows.get(vertex).filter(|row| row[3] == seal(positions[vertex]));
    // A new vertex at the position of an old one must get the same double, or a closed mesh would open.
    let new = (0..rows.len()).filter(|&vertex| own(vertex).is_none());
    let mut borrowed: HashMap<_, _> = new.map(|vertex| (position_key(positions[vertex]), None)).collect();
    for (vertex, &position) in positions.iter().enumerate() {
        borrowed.entry(position_key(position)).and_modify(|row| *row = row.or(own(vertex)));
    }
    let double = |(vertex, &position): (usize, &[f32; 3])| {
        let steps = own(vertex).or_else(|| *borrowed.get(&position_key(position))?).unwrap_or(&[0; 4]);
        std::array::from_fn(|axis| origin[axis] + join(position[axis], steps[axis]))
    };
    positions.iter().enumerate().map(double).collect()
}
