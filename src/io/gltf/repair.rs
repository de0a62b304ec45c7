//! Makes attributes obey glTF, which is stricter than other formats. Values that already do keep their bits.

use glam::Vec3;

use crate::{Attribute, Scalar, Semantic};

/// Well within what Khronos' validator allows, and well beyond rounding.
const UNIT_TOLERANCE: f32 = 5e-4;

pub(super) fn repair(columns: &mut [Attribute]) {
    for Attribute { field, words } in columns.iter_mut().filter(|column| column.field.scalar == Scalar::F32) {
        let values: &mut [f32] = bytemuck::cast_slice_mut(words);
        values.iter_mut().for_each(|value| *value = if value.is_finite() { *value } else { 0.0 });
        match field.semantic {
            Semantic::Normal => values.chunks_exact_mut(3).for_each(|row| normalise(row, Vec3::Z)),
            Semantic::Tangent => values.chunks_exact_mut(4).for_each(|row| {
                normalise(row, Vec3::X);
                row[3] = row[3].signum();
            }),
            Semantic::Color => {
                values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
            }
            _ => {}
        }
    }
    normalise_weights(columns);
}

fn normalise(row: &mut [f32], otherwise: Vec3) {
    let direction = Vec3::from_slice(row);
    if (direction.length() - 1.0).abs() > UNIT_TOLERANCE {
        direction.as_dvec3().try_normalize().map_or(otherwise, |unit| unit.as_vec3()).write_to_slice(row);
    }
}

/// A vertex's weights, over all their sets, must add up to 1.
fn normalise_weights(columns: &mut [Attribute]) {
    let sets = columns.iter_mut().filter(|column| matches!(column.field.semantic, Semantic::Weights(_)));
    let mut sets: Vec<&mut [[f32; 4]]> = sets.map(|column| bytemuck::cast_slice_mut(&mut column.words)).collect();
    for vertex in 0..sets.first().map_or(0, |set| set.len()) {
        let sum: f64 = sets.iter().flat_map(|set| set[vertex]).map(f64::from).sum();
        if sum <= 0.0 {
            sets[0][vertex][0] = 1.0;
        } else if (sum - 1.0).abs() > f64::from(f32::EPSILON) {
            sets.iter_mut().for_each(|set| set[vertex] = set[vertex].map(|weight| (f64::from(weight) / sum) as f32));
        }
    }
}
