//! Where a splat's values lie in its record.
//!
//! Records keep the layout of the file that they came from, so a crop moves bytes and converts nothing.

use glam::{DVec3, Quat, Vec3};

use super::{Splat, harmonics};

/// A little-endian float in a record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Field {
    pub offset: usize,
    pub is_double: bool,
}

impl Field {
    #[inline]
    pub fn get(self, record: &[u8]) -> f64 {
        let bytes = &record[self.offset..];
        let value = match self.is_double {
            true => bytes.first_chunk().map(|&bytes| f64::from_le_bytes(bytes)),
            false => bytes.first_chunk().map(|&bytes| f32::from_le_bytes(bytes).into()),
        };
        value.expect("a field lies within its record")
    }

    #[inline]
    pub fn set(self, record: &mut [u8], value: f64) {
        match self.is_double {
            true => record[self.offset..][..8].copy_from_slice(&value.to_le_bytes()),
            false => record[self.offset..][..4].copy_from_slice(&(value as f32).to_le_bytes()),
        }
    }
}

/// The fields of a record. Its other bytes are carried along unread.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Layout {
    /// Bytes in a record.
    pub stride: usize,
    pub center: [Field; 3],
    pub normal: Option<[Field; 3]>,
    pub harmonics: Vec<[Field; 3]>,
    pub logit_opacity: Field,
    /// Flat splats have only two.
    pub log_scale: Vec<Field>,
    /// x, y, z, w.
    pub rotation: [Field; 4],
}

impl Layout {
    /// The thickness of a flat splat, as a logarithm.
    const FLAT: f32 = -20.0;

    /// The original 3DGS layout, with room for normals, followed by `carried` more bytes.
    pub fn standard(degree: usize, carried: usize) -> Self {
        let field = |nth: usize| Field { offset: 4 * nth, is_double: false };
        let rest = harmonics::count(degree) - 1;
        let higher = (0..rest).map(|k| [0, 1, 2].map(|channel| field(9 + channel * rest + k)));
        let opacity = 9 + 3 * rest;
        Self {
            stride: 4 * (opacity + 8) + carried,
            center: [0, 1, 2].map(field),
            normal: None,
            harmonics: [[6, 7, 8].map(field)].into_iter().chain(higher).collect(),
            logit_opacity: field(opacity),
            log_scale: (1..4).map(|nth| field(opacity + nth)).collect(),
            rotation: [5, 6, 7, 4].map(|nth| field(opacity + nth)),
        }
    }

    pub fn degree(&self) -> usize {
        self.harmonics.len().isqrt() - 1
    }

    /// All of a splat but its harmonics.
    #[inline]
    pub fn shape(&self, record: &[u8]) -> Splat {
        let log_scale = |axis: usize| self.log_scale.get(axis).map_or(Self::FLAT, |field| field.get(record) as f32);
        Splat {
            center: get_vector(self.center, record).as_vec3(),
            log_scale: Vec3::from_array(std::array::from_fn(log_scale)),
            rotation: Quat::from_array(self.rotation.map(|field| field.get(record) as f32)),
            logit_opacity: self.logit_opacity.get(record) as f32,
            ..Splat::default()
        }
    }

    pub fn get(&self, record: &[u8]) -> Splat {
        let mut splat = self.shape(record);
        for (coefficient, &fields) in splat.harmonics.iter_mut().zip(&self.harmonics) {
            *coefficient = get_vector(fields, record).as_vec3();
        }
        splat
    }

    pub fn set(&self, record: &mut [u8], splat: &Splat) {
        set_vector(self.center, record, splat.center.into());
        self.logit_opacity.set(record, splat.logit_opacity.into());
        for (field, value) in self.log_scale.iter().zip(splat.log_scale.to_array()) {
            field.set(record, value.into());
        }
        self.set_turned(record, splat.rotation, &splat.harmonics);
    }

    /// Sets what a rotation changes besides the centre.
    pub fn set_turned(&self, record: &mut [u8], rotation: Quat, harmonics: &[Vec3; 16]) {
        for (field, value) in self.rotation.iter().zip(rotation.to_array()) {
            field.set(record, value.into());
        }
        for (&fields, coefficient) in self.harmonics.iter().zip(harmonics) {
            set_vector(fields, record, coefficient.as_dvec3());
        }
    }
}

#[inline]
pub(super) fn get_vector([x, y, z]: [Field; 3], record: &[u8]) -> DVec3 {
    DVec3::new(x.get(record), y.get(record), z.get(record))
}

#[inline]
pub(super) fn set_vector(fields: [Field; 3], record: &mut [u8], vector: DVec3) {
    fields.into_iter().zip(vector.to_array()).for_each(|(field, value)| field.set(record, value));
}
