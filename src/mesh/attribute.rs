//! Columns of per-vertex or per-triangle data.

use std::fmt;

use super::MeshError;

/// What an attribute means, which decides how a cut interpolates it and what a cap gets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Semantic {
    /// A unit direction: three floats.
    Normal,
    /// A unit direction and a handedness of ±1: four floats.
    Tangent,
    /// RGB or RGBA from 0 to 1: three or four floats.
    Color,
    /// Texture coordinates in set 0 to 7: two floats.
    Uv(u8),
    /// A set of four joint indices: four `u32`. Needs the [`Weights`](Self::Weights) of the same set.
    Joints(u8),
    /// A set of four joint weights: four floats.
    Weights(u8),
    /// What a morph target adds to the position: three floats.
    MorphPosition(u32),
    /// What a morph target adds to the normal: three floats.
    MorphNormal(u32),
    /// What a morph target adds to the tangent: three floats.
    MorphTangent(u32),
    /// Anything else. Floats are interpolated; integers come from the nearer end of the edge.
    Named(String),
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Normal => write!(f, "normal"),
            Self::Tangent => write!(f, "tangent"),
            Self::Color => write!(f, "color"),
            Self::Uv(set) => write!(f, "uv{set}"),
            Self::Joints(set) => write!(f, "joints{set}"),
            Self::Weights(set) => write!(f, "weights{set}"),
            Self::MorphPosition(target) => write!(f, "morph{target}.position"),
            Self::MorphNormal(target) => write!(f, "morph{target}.normal"),
            Self::MorphTangent(target) => write!(f, "morph{target}.tangent"),
            Self::Named(name) => write!(f, "{name}"),
        }
    }
}

/// The type of an attribute's values. Each fills one 32-bit word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named for the Rust types")]
pub enum Scalar {
    F32,
    U32,
    I32,
}

/// `f32`, `u32` or `i32`.
pub trait Value: bytemuck::Pod {
    const SCALAR: Scalar;
}

impl Value for f32 {
    const SCALAR: Scalar = Scalar::F32;
}

impl Value for u32 {
    const SCALAR: Scalar = Scalar::U32;
}

impl Value for i32 {
    const SCALAR: Scalar = Scalar::I32;
}

/// The meaning and shape of an attribute.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// What it means.
    pub semantic: Semantic,
    /// The type of its values.
    pub scalar: Scalar,
    /// The number of values in each row.
    pub width: usize,
}

impl Field {
    /// Fails unless the shape is the one that the semantic has on a vertex.
    pub(crate) fn check(&self) -> Result<(), MeshError> {
        use {Scalar::*, Semantic::*};
        let shape = (self.scalar, self.width);
        let (fits, expected) = match self.semantic {
            Normal | MorphPosition(_) | MorphNormal(_) | MorphTangent(_) => (shape == (F32, 3), "three floats"),
            Tangent | Weights(_) => (shape == (F32, 4), "four floats"),
            Color => (matches!(shape, (F32, 3 | 4)), "three or four floats"),
            Uv(set) => (shape == (F32, 2) && set < 8, "two floats, in a set from 0 to 7"),
            Joints(_) => (shape == (U32, 4), "four unsigned integers"),
            Named(_) => (self.width > 0, "at least one value wide"),
        };
        fits.then_some(()).ok_or_else(|| MeshError::AttributeShape { semantic: self.semantic.clone(), expected })
    }
}

/// One row of values for each vertex, or for each triangle.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    pub(crate) field: Field,
    pub(crate) words: Vec<u32>,
}

impl Attribute {
    /// From `width` values a row, which are `f32`, `u32` or `i32`. Takes a vector, or copies a slice.
    pub fn new<T: Value>(semantic: Semantic, width: usize, values: impl Into<Vec<T>>) -> Self {
        Self { field: Field { semantic, scalar: T::SCALAR, width }, words: bytemuck::cast_vec(values.into()) }
    }

    /// From rows of `f32`, `u32` or `i32`.
    pub fn from_rows<T: Value, const N: usize>(semantic: Semantic, rows: &[[T; N]]) -> Self {
        Self::new(semantic, N, rows.as_flattened())
    }

    /// Normals.
    pub fn normals(rows: &[[f32; 3]]) -> Self {
        Self::from_rows(Semantic::Normal, rows)
    }

    /// Tangents, with their handedness last.
    pub fn tangents(rows: &[[f32; 4]]) -> Self {
        Self::from_rows(Semantic::Tangent, rows)
    }

    /// RGB or RGBA colours.
    pub fn colors<const N: usize>(rows: &[[f32; N]]) -> Self {
        Self::from_rows(Semantic::Color, rows)
    }

    /// One set of texture coordinates.
    pub fn uvs(set: u8, rows: &[[f32; 2]]) -> Self {
        Self::from_rows(Semantic::Uv(set), rows)
    }

    /// Data of the caller's own.
    pub fn named<T: Value, const N: usize>(name: impl Into<String>, rows: &[[T; N]]) -> Self {
        Self::from_rows(Semantic::Named(name.into()), rows)
    }

    /// Its meaning and shape.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// All values, row after row, if they are of type `T`.
    pub fn values<T: Value>(&self) -> Option<&[T]> {
        (self.field.scalar == T::SCALAR).then(|| bytemuck::cast_slice(&self.words))
    }

    /// The rows, if each is `N` values of type `T`.
    pub fn rows<T: Value, const N: usize>(&self) -> Option<&[[T; N]]> {
        self.values().filter(|_| self.field.width == N).map(|values| values.as_chunks().0)
    }

    pub(crate) fn empty(field: Field) -> Self {
        Self { field, words: Vec::new() }
    }

    /// The bits of one row.
    pub(crate) fn row(&self, row: usize) -> &[u32] {
        &self.words[row * self.field.width..][..self.field.width]
    }

    /// A column of the chosen rows.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        let mut words = Vec::with_capacity(rows.len() * self.field.width);
        for &row in rows {
            words.extend(self.row(row as usize).iter().copied());
        }
        Self { field: self.field.clone(), words }
    }

    pub(super) fn add_to(self, columns: &mut Vec<Self>, count: usize) -> Result<(), MeshError> {
        let Field { semantic, width, .. } = &self.field;
        if *width == 0 || Some(self.words.len()) != count.checked_mul(*width) {
            let (semantic, width) = (semantic.clone(), *width);
            return Err(MeshError::AttributeLength { semantic, values: self.words.len(), count, width });
        }
        match columns.iter_mut().find(|column| column.field.semantic == *semantic) {
            Some(column) => *column = self,
            None => columns.push(self),
        }
        Ok(())
    }
}
