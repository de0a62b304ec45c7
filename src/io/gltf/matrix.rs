//! A node's matrix, as glTF gives it and as glTF allows it: a translation, a rotation and a scale.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

use super::json::{Item, set};
use crate::io::Cause;
use crate::scene::Properties;

pub(super) fn read(node: &Item) -> Result<DMat4, Cause> {
    let matrix = node.vector("matrix")?.map(|matrix| DMat4::from_cols_array(&matrix));
    // Some exporters write an identity beside the parts that count.
    if let Some(matrix) = matrix.filter(|matrix| *matrix != DMat4::IDENTITY) {
        let is_affine = matrix.row(3).abs_diff_eq(DVec4::W, 1e-5);
        return is_affine.then_some(matrix).ok_or_else(|| node.error("has a matrix whose last row is not 0, 0, 0, 1"));
    }
    let rotation = node.vector("rotation")?.and_then(|xyzw| DVec4::from(xyzw).try_normalize());
    Ok(DMat4::from_scale_rotation_translation(
        node.vector("scale")?.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        node.vector("translation")?.map_or(DVec3::ZERO, DVec3::from),
    ))
}

/// Whether `node` already says `matrix`, so that its own numbers can stay.
pub(super) fn is_stated(node: &Properties, matrix: DMat4) -> bool {
    read(&Item::root(node)).is_ok_and(|stated| stated == matrix)
}

/// For a matrix that shears, which no one node may do: the outer and inner of two whose product it is.
///
/// This is a singular value decomposition by one-sided Jacobi rotations.
pub(super) fn split_shear(matrix: DMat4) -> Option<[DMat4; 2]> {
    let (mut outer, mut turn) = (DMat3::from_mat4(matrix), DMat3::IDENTITY);
    let skew = |m: &DMat3, (i, j): (usize, usize)| m.col(i).normalize_or_zero().dot(m.col(j).normalize_or_zero()).abs();
    let pairs = [(0, 1), (0, 2), (1, 2)];
    // What is left by rounding a rotation to `f32` is not shear.
    if pairs.iter().all(|&pair| skew(&outer, pair) < 1e-6) {
        return None;
    }
    for (i, j) in pairs.into_iter().cycle().take(3 * 12) {
        let (a, b) = (outer.col(i), outer.col(j));
        let (sin, cos) = (0.5 * f64::atan2(2.0 * a.dot(b), a.length_squared() - b.length_squared())).sin_cos();
        for m in [&mut outer, &mut turn] {
            (*m.col_mut(i), *m.col_mut(j)) = (m.col(i) * cos + m.col(j) * sin, m.col(j) * cos - m.col(i) * sin);
        }
    }
    Some([DMat4::from_mat3_translation(outer, matrix.w_axis.truncate()), DMat4::from_mat3(turn.transpose())])
}

/// Makes `node` say `matrix`, which must not shear but may be singular.
pub(super) fn write(node: &mut Properties, matrix: DMat4) {
    let columns = [0, 1, 2].map(|axis| matrix.col(axis).truncate());
    let mut order = [0, 1, 2];
    order.sort_by(|&i, &j| columns[j].length_squared().total_cmp(&columns[i].length_squared()));
    // The longest columns have the surest directions; the last follows from them, and takes any mirror.
    let [first, second, third] = order;
    let mut axes = DVec3::AXES;
    axes[first] = columns[first].normalize_or(axes[first]);
    let across = columns[second].reject_from_normalized(axes[first]).try_normalize();
    axes[second] = across.filter(|it| it.dot(axes[first]).abs() < 1e-9).unwrap_or(axes[first].any_orthonormal_vector());
    axes[third] = axes[(third + 1) % 3].cross(axes[(third + 2) % 3]);

    let scale = DVec3::from([0, 1, 2].map(|axis| columns[axis].dot(axes[axis])));
    let rotation = DQuat::from_rotation_axes(axes[0], axes[1], axes[2]).normalize();
    let translation = matrix.w_axis.truncate();
    node.shift_remove("matrix");
    set(node, "translation", (translation != DVec3::ZERO).then_some(translation.to_array()));
    set(node, "rotation", (rotation != DQuat::IDENTITY).then_some(rotation.to_array().map(|n| n.clamp(-1.0, 1.0))));
    set(node, "scale", (scale != DVec3::ONE).then_some(scale.to_array()));
}
