//! Where the triangles of a clipped mesh came from.

/// Where a triangle of a clipped mesh came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// It is all or part of this triangle of the mesh as it was built, however many cuts ago.
    Triangle(u32),
    /// It is part of a cap.
    Cap {
        /// The cap's plane, as an index into the planes of the region that made it.
        plane: u32,
    },
}

impl Origin {
    /// Set in the packed form of a cap. No mesh has so many triangles that a number reaches it.
    pub(crate) const CAP: u32 = 1 << 31;

    pub(crate) fn unpack(word: u32) -> Self {
        if word & Self::CAP == 0 { Self::Triangle(word) } else { Self::Cap { plane: word & !Self::CAP } }
    }
}
