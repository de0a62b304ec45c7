//! Meshes in host memory: vertices, attributes, submeshes, clusters and measures.

mod attribute;
mod bake;
mod cluster;
mod layout;
mod measure;
mod origin;
mod pieces;
mod pose;
mod shapes;
mod submesh;
mod subset;

use std::ops::Range;

pub use attribute::{Attribute, Field, Scalar, Semantic};
pub(crate) use cluster::{ClusterTree, morton_order, runs, tighten};
pub use layout::VertexLayout;
pub(crate) use layout::set_floats;
pub(crate) use measure::{HAIRLINE, position_key};
pub use origin::Origin;
pub use pieces::Piece;
pub use pose::Pose;
pub use submesh::{Submesh, Topology};
pub(crate) use subset::compact_indices;

use crate::{Bounds, parallel};

/// Arrays that do not make a mesh.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum MeshError {
    #[error("vertex {vertex} has a NaN or infinite coordinate, or one beyond 1e36; repair or remove it")]
    NonFinite { vertex: usize },
    #[error("triangle {triangle} uses vertex {vertex}, but the mesh has only {count} vertices")]
    IndexOutOfRange { triangle: usize, vertex: u32, count: usize },
    #[error("{count} indices do not make whole triangles; give three for each")]
    PartialTriangle { count: usize },
    #[error("the mesh has {count} vertices or triangles, but the limit is {}; split it", Mesh::MAX_COUNT)]
    TooLarge { count: usize },
    #[error("attribute {semantic} has {values} values, but {count} rows of {width} were expected")]
    AttributeLength { semantic: Semantic, values: usize, count: usize, width: usize },
    #[error("attribute {semantic} must be {expected}")]
    AttributeShape { semantic: Semantic, expected: &'static str },
    #[error("vertex {vertex} follows joint {joint}, but the pose has only {count} joints")]
    JointOutOfRange { vertex: usize, joint: u32, count: usize },
    #[error("submeshes must cover triangles 0..{count} in order, but {found:?} follows triangle {end}")]
    SubmeshRange { found: Range<u32>, end: u32, count: usize },
}

/// An indexed triangle mesh. Triangles wind counter-clockwise seen from outside.
///
/// Every way to make one checks its input, so a mesh's indices are in range and its positions finite.
///
/// ```
/// use meshclip::{Attribute, Mesh};
///
/// let mesh = Mesh::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [0, 1, 2])?
///     .with_attribute(Attribute::uvs(0, &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))?
///     .with_triangle_data(Attribute::named("label", &[[7_u32]]))?;
/// assert_eq!(mesh.area(), 0.5);
/// # Ok::<(), meshclip::MeshError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Mesh {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) indices: Vec<u32>,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) triangle_data: Vec<Attribute>,
    pub(crate) submeshes: Vec<Submesh>,
    /// Packed; empty until the mesh has been cut.
    pub(crate) origins: Vec<u32>,
}

impl Mesh {
    /// The most vertices, and the most triangles, in one mesh.
    pub const MAX_COUNT: usize = 1 << 30;

    /// Leaves room to sum a plane's terms in `f32`.
    pub(crate) const MAX_COORDINATE: f32 = 1e36;

    /// A mesh with one submesh, from positions and three indices a triangle. Takes vectors, or copies slices.
    pub fn new(positions: impl Into<Vec<[f32; 3]>>, indices: impl Into<Vec<u32>>) -> Result<Self, MeshError> {
        let (positions, indices) = (positions.into(), indices.into());
        if indices.len() % 3 != 0 {
            return Err(MeshError::PartialTriangle { count: indices.len() });
        }
        Self::check_count(positions.len().max(indices.len() / 3))?;
        check_positions(&positions)?;
        let count = positions.len();
        if let Some(at) = first_where(&indices, |&index| index >= count as u32) {
            return Err(MeshError::IndexOutOfRange { triangle: at / 3, vertex: indices[at], count });
        }
        let submeshes = vec![Submesh::new("", 0..(indices.len() / 3) as u32)];
        Ok(Self { positions, indices, submeshes, ..Self::default() })
    }

    /// Adds per-vertex data, in place of any with the same semantic.
    pub fn with_attribute(mut self, attribute: Attribute) -> Result<Self, MeshError> {
        attribute.field.check()?;
        attribute.add_to(&mut self.attributes, self.positions.len())?;
        Ok(self)
    }

    /// Adds per-triangle data, in place of any with the same semantic. Pieces of a triangle copy its row.
    pub fn with_triangle_data(mut self, data: Attribute) -> Result<Self, MeshError> {
        data.add_to(&mut self.triangle_data, self.indices.len() / 3)?;
        Ok(self)
    }

    /// Replaces the submeshes, which must cover all triangles in order. One may be empty.
    pub fn with_submeshes(mut self, submeshes: impl Into<Vec<Submesh>>) -> Result<Self, MeshError> {
        let submeshes = submeshes.into();
        Submesh::check_cover(&submeshes, self.triangles().len())?;
        self.submeshes = submeshes;
        Ok(self)
    }

    /// Makes this mesh the one whose triangles later cuts name as their [`Origin`].
    #[must_use]
    pub fn without_origins(mut self) -> Self {
        self.origins = Vec::new();
        self
    }

    /// One position for each vertex.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Three vertex indices for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The same indices, a triangle at a time.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// The positions of a triangle's corners.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        let [a, b, c] = self.triangles()[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// All per-vertex data besides positions.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The per-vertex data with this meaning.
    pub fn attribute(&self, semantic: &Semantic) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.field.semantic == *semantic)
    }

    /// All per-triangle data.
    pub fn triangle_data(&self) -> &[Attribute] {
        &self.triangle_data
    }

    /// The submeshes. A cut keeps their numbers, even where it empties one, and appends any that it makes for caps.
    pub fn submeshes(&self) -> &[Submesh] {
        &self.submeshes
    }

    /// The submeshes, to rename them or change their material, object or capping.
    pub fn submeshes_mut(&mut self) -> &mut [Submesh] {
        &mut self.submeshes
    }

    /// Where a triangle came from.
    pub fn origin(&self, triangle: usize) -> Origin {
        Origin::unpack(self.packed_origin(triangle))
    }

    pub(crate) fn packed_origin(&self, triangle: usize) -> u32 {
        self.origins.get(triangle).copied().unwrap_or(triangle as u32)
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The box around the vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of(self.triangles())
    }

    pub(crate) fn check_count(count: usize) -> Result<(), MeshError> {
        if count > Self::MAX_COUNT { Err(MeshError::TooLarge { count }) } else { Ok(()) }
    }

    pub(crate) fn bounds_of(&self, triangles: &[[u32; 3]]) -> Bounds {
        Bounds::around(triangles.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]))
    }
}

/// False for NaN too.
pub(crate) fn is_usable(coordinate: f32) -> bool {
    coordinate.abs() <= Mesh::MAX_COORDINATE
}

pub(crate) fn check_positions(positions: &[[f32; 3]]) -> Result<(), MeshError> {
    match first_where(positions.as_flattened(), |&coordinate| !is_usable(coordinate)) {
        Some(at) => Err(MeshError::NonFinite { vertex: at / 3 }),
        None => Ok(()),
    }
}

/// `position`, for faults that are rare: the first pass has no early exit, so it vectorises.
fn first_where<T: Sync>(items: &[T], is_faulty: impl Fn(&T) -> bool + Sync) -> Option<usize> {
    let has_fault = |block: &[T]| block.iter().fold(false, |any, item| any | is_faulty(item));
    let any = parallel::map(items.chunks(16 * parallel::BLOCK), has_fault).contains(&true);
    any.then(|| items.iter().position(is_faulty)).flatten()
}
