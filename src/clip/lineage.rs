//! Follows triangles through cuts by one id each, so that per-triangle data never has to visit the GPU.

use crate::{Attribute, Mesh, Origin, parallel};

/// The caps that a mesh has gained since it was uploaded.
///
/// An id is the number of a triangle of the uploaded mesh, or else [`Origin::CAP`] and an index into this list.
#[derive(Debug, Clone, Default)]
pub(super) struct Lineage {
    /// A plane, and the uploaded triangle whose data the cap takes.
    caps: Vec<(u32, u32)>,
}

impl Lineage {
    pub fn cap_count(&self) -> usize {
        self.caps.len()
    }

    /// Adds caps, each given as its plane and the id of a triangle on its rim.
    pub fn with_caps(&self, caps: &[(u32, u32)]) -> Self {
        Self { caps: self.caps.iter().copied().chain(caps.iter().map(|&(plane, id)| (plane, self.row(id)))).collect() }
    }

    fn cap(&self, id: u32) -> Option<(u32, u32)> {
        (id & Origin::CAP != 0).then(|| self.caps[(id & !Origin::CAP) as usize])
    }

    fn row(&self, id: u32) -> u32 {
        self.cap(id).map_or(id, |(_, row)| row)
    }

    /// Gives `mesh` the data and origins of the triangles `ids`, from those of the uploaded mesh.
    pub fn restore(&self, mesh: &mut Mesh, mut ids: Vec<u32>, triangle_data: &[Attribute], origins: &[u32]) {
        if !triangle_data.is_empty() {
            let rows: Vec<u32> = ids.iter().map(|&id| self.row(id)).collect();
            mesh.triangle_data = triangle_data.iter().map(|column| column.select(&rows)).collect();
        }
        let origin = |id: u32| match self.cap(id) {
            Some((plane, _)) => Origin::CAP | plane,
            None => origins.get(id as usize).copied().unwrap_or(id),
        };
        parallel::map(ids.chunks_mut(4 * parallel::BLOCK), |ids| ids.iter_mut().for_each(|id| *id = origin(*id)));
        mesh.origins = ids;
    }
}
