use std::ops::Range;

use super::MeshError;

/// What the triangles of a submesh stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Topology {
    /// Surfaces.
    #[default]
    Triangles,
    /// Line segments: the one from `a` to `b` is stored as the triangle `[a, b, b]`.
    Lines,
    /// Points: the one at `a` is stored as the triangle `[a, a, a]`.
    Points,
}

/// A run of triangles that are drawn together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submesh {
    /// Its name; need not be unique.
    pub name: String,
    /// The object that it is part of. Objects are capped apart, even where they touch.
    pub object: u32,
    /// An index into the caller's materials. A cut only carries it along.
    pub material: Option<u32>,
    /// Whether it holds surfaces, lines or points.
    pub topology: Topology,
    /// Whether cuts through it are capped.
    pub capped: bool,
    pub(crate) triangles: Range<u32>,
}

impl Submesh {
    /// A capped surface in object 0, with no material.
    pub fn new(name: impl Into<String>, triangles: Range<u32>) -> Self {
        Self { name: name.into(), object: 0, material: None, topology: Topology::Triangles, capped: true, triangles }
    }

    /// The same submesh over other triangles.
    #[must_use]
    pub fn with_triangles(&self, triangles: Range<u32>) -> Self {
        Self { triangles, ..self.clone() }
    }

    /// Its triangles.
    pub fn triangles(&self) -> Range<usize> {
        self.triangles.start as usize..self.triangles.end as usize
    }

    /// Its part of the index buffer, as `draw_indexed` takes it.
    pub fn indices(&self) -> Range<u32> {
        self.triangles.start * 3..self.triangles.end * 3
    }

    /// Fails unless `submeshes` cover `count` triangles in order.
    pub(crate) fn check_cover(submeshes: &[Self], count: usize) -> Result<(), MeshError> {
        let last = count as u32..count as u32;
        let mut end = 0;
        for found in submeshes.iter().map(|submesh| &submesh.triangles).chain([&last]) {
            if found.start != end || found.end < found.start {
                return Err(MeshError::SubmeshRange { found: found.clone(), end, count });
            }
            end = found.end;
        }
        Ok(())
    }
}
