//! A whole vertex as one row of words, and the rules for blending two of them.

use glam::Vec3;

use super::{Field, Mesh, Scalar, Semantic};

/// How a vertex is laid out in a GPU buffer: its position as three floats, then each attribute, with no padding.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    /// Each with its offset in words.
    fields: Vec<(Field, usize)>,
    /// For each influence of a joint, the offsets of its joint and of its weight.
    pub(crate) influences: Vec<[usize; 2]>,
    pub(crate) words: usize,
}

impl VertexLayout {
    pub(crate) fn new(fields: impl IntoIterator<Item = Field>) -> Self {
        let mut layout = Self { fields: Vec::new(), influences: Vec::new(), words: 3 };
        for field in fields {
            let offset = layout.words;
            layout.words += field.width;
            layout.fields.push((field, offset));
        }
        let sets = layout.fields.iter().filter_map(|(field, joints)| match field.semantic {
            Semantic::Joints(set) => Some((set, *joints, layout.word_of(&Semantic::Weights(set))?)),
            _ => None,
        });
        let mut sets: Vec<_> = sets.collect();
        sets.sort_unstable();
        layout.influences =
            sets.iter().flat_map(|(_, joints, weights)| (0..4).map(move |i| [joints + i, weights + i])).collect();
        layout
    }

    /// Bytes from one vertex to the next.
    pub fn stride(&self) -> u64 {
        4 * self.words as u64
    }

    /// The attributes that follow the position, each with its offset in bytes.
    pub fn fields(&self) -> impl Iterator<Item = (&Field, u64)> {
        self.fields.iter().map(|(field, offset)| (field, 4 * *offset as u64))
    }

    pub(crate) fn word_of(&self, semantic: &Semantic) -> Option<usize> {
        self.fields.iter().find(|(field, _)| field.semantic == *semantic).map(|&(_, offset)| offset)
    }

    pub(crate) fn fields_in_words(&self) -> &[(Field, usize)] {
        &self.fields
    }

    /// Writes to `out` the vertex that lies `share` of the way from `a` to `b`.
    pub(crate) fn blend(&self, a: &[u32], b: &[u32], share: f32, out: &mut [u32]) {
        // Whatever is not blended below comes from the nearer end.
        out.copy_from_slice(if share <= 0.5 { a } else { b });
        let lerp = |out: &mut [u32], words: std::ops::Range<usize>| {
            for i in words.filter(|&i| a[i] != b[i]) {
                let [from, to] = [a[i], b[i]].map(|bits| f64::from(f32::from_bits(bits)));
                out[i] = ((from + (to - from) * f64::from(share)) as f32).to_bits();
            }
        };
        lerp(out, 0..3);
        for (field, at) in self.fields.iter().filter(|(field, _)| field.scalar == Scalar::F32) {
            if matches!(field.semantic, Semantic::Normal | Semantic::Tangent) {
                if let Some(direction) = vector_at(a, *at).lerp(vector_at(b, *at), share).try_normalize() {
                    set_floats(out, *at, &direction.to_array());
                }
            } else {
                lerp(out, *at..at + field.width);
            }
        }
        if !self.influences.is_empty() {
            self.merge_influences([(a, 1.0 - share), (b, share)], out);
        }
    }

    /// Keeps the strongest joints of both ends. The result does not depend on the order in which they list them.
    fn merge_influences(&self, ends: [(&[u32], f32); 2], out: &mut [u32]) {
        let mut merged = merge_by_joint(ends.into_iter().flat_map(|(row, share)| {
            self.influences_of(row).map(move |(joint, weight)| (joint, weight * f64::from(share)))
        }));
        merged.sort_by(|a, b| b.1.total_cmp(&a.1));
        merged.truncate(self.influences.len());
        let total: f64 = merged.iter().map(|(_, weight)| weight).sum();
        for (i, &[joint_at, weight_at]) in self.influences.iter().enumerate() {
            let (joint, weight) = merged.get(i).map_or((0, 0.0), |&(joint, weight)| (joint, (weight / total) as f32));
            (out[joint_at], out[weight_at]) = (joint, weight.to_bits());
        }
    }

    pub(crate) fn influences_of<'a>(&'a self, row: &'a [u32]) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.influences.iter().map(|&[joint, weight]| (row[joint], f32::from_bits(row[weight]).into()))
    }
}

/// The positive weights, summed for each joint, in ascending order of joints.
pub(super) fn merge_by_joint(influences: impl Iterator<Item = (u32, f64)>) -> Vec<(u32, f64)> {
    let mut merged: Vec<_> = influences.filter(|&(_, weight)| weight > 0.0).collect();
    merged.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    merged.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
    merged
}

pub(crate) fn vector_at(row: &[u32], at: usize) -> Vec3 {
    Vec3::from_slice(bytemuck::cast_slice(&row[at..at + 3]))
}

pub(crate) fn set_floats(row: &mut [u32], at: usize, values: &[f32]) {
    row[at..at + values.len()].copy_from_slice(bytemuck::cast_slice(values));
}

impl Mesh {
    /// The layout that the mesh has on the GPU, and so have its parts.
    pub fn layout(&self) -> VertexLayout {
        VertexLayout::new(self.attributes.iter().map(|attribute| attribute.field.clone()))
    }

    /// Appends a vertex to `rows`, in [`Self::layout`].
    pub(crate) fn push_row(&self, vertex: usize, rows: &mut Vec<u32>) {
        rows.extend(self.positions[vertex].map(f32::to_bits));
        for attribute in &self.attributes {
            rows.extend(attribute.row(vertex).iter().copied());
        }
    }

    /// Appends vertices that are in [`Self::layout`].
    pub(crate) fn extend_vertices<'a>(&mut self, rows: impl Iterator<Item = &'a [u32]>) {
        for row in rows {
            self.positions.push(vector_at(row, 0).into());
            let mut at = 3;
            for attribute in &mut self.attributes {
                attribute.words.extend(row[at..at + attribute.field.width].iter().copied());
                at += attribute.field.width;
            }
        }
    }
}
