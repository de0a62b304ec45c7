//! Moves, turns and scales splats, with their covariances and harmonics.

use glam::{DMat3, DQuat};

use super::harmonics::Wigner;
use super::layout::{get_vector, set_vector};
use super::{Cloud, SplatError};
use crate::Transform;

impl Cloud {
    /// The cloud under `transform`: a camera that moves with it sees the same picture.
    ///
    /// Fails if the transform stretches or shears. Whatever else the file held for each splat is kept.
    pub fn transformed(&self, transform: &Transform) -> Result<Self, SplatError> {
        if *transform == Transform::IDENTITY {
            return Ok(self.clone());
        }
        let scale = transform.linear().x_axis.length();
        let orthogonal = transform.linear() / scale;
        if !(orthogonal * orthogonal.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-5) {
            return Err(SplatError::NotSimilar);
        }
        // An ellipsoid is its own image through its centre, so a mirror acts on it as its negative, a rotation, does.
        let rotation = DQuat::from_mat3(&(orthogonal * orthogonal.determinant().signum())).normalize();
        let wigner = (orthogonal != DMat3::IDENTITY).then(|| Wigner::new(orthogonal));
        let (log_scale, degree) = (scale.ln(), self.degree());

        let mut moved = Self::build(self.layout.clone(), self.len(), |index, layout, record| {
            let source = self.record(index);
            record.copy_from_slice(source);
            set_vector(layout.center, record, transform.point(get_vector(layout.center, source)));
            layout.log_scale.iter().for_each(|field| field.set(record, field.get(source) + log_scale));
            let Some(wigner) = &wigner else { return };
            let splat = layout.get(source);
            let turned = (rotation * splat.unit_rotation().as_dquat()).as_quat();
            layout.set_turned(record, turned, &wigner.turn(&splat.harmonics, degree));
            if let Some(normal) = layout.normal {
                set_vector(normal, record, orthogonal * get_vector(normal, source));
            }
        });
        (moved.origin, moved.is_transformed) = (self.origin.clone(), true);
        Ok(moved.antialiased(self.is_antialiased()))
    }
}
