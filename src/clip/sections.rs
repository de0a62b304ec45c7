//! The outlines of many cuts, without their meshes.

use super::{Caps, ClipError, Clipper, Cut, GpuMesh, Keep, Options, Section};
use crate::{Plane, Region, Transform};

impl Clipper {
    /// The section of `mesh` in each of `planes`, in world space: exactly the loops that a cut would cap.
    ///
    /// The planes go through the GPU as batches, and each visits only the clusters that it crosses.
    /// `close_gaps` is as in [`Caps`].
    ///
    /// ```
    /// # use meshclip::{Clipper, Mesh, Plane, Transform};
    /// let clipper = Clipper::new()?;
    /// let ring = clipper.upload(&Mesh::ring(10_000))?;
    /// let layers = [-0.2, 0.0, 0.2].map(|z| Plane::new([0.0, 0.0, -1.0], z));
    /// for section in clipper.sections(&ring, Transform::IDENTITY, &layers, 0.0)? {
    ///     assert_eq!((section.outlines.len(), section.outlines[0].holes.len()), (1, 1));
    /// }
    /// # Ok::<(), meshclip::ClipError>(())
    /// ```
    pub fn sections(
        &self,
        mesh: &GpuMesh,
        transform: Transform,
        planes: &[Plane],
        close_gaps: f64,
    ) -> Result<Vec<Section>, ClipError> {
        let options =
            Options { keep: Keep::Neither, caps: Some(Caps { close_gaps, ..Caps::default() }), sections: true };
        let regions: Vec<Region> = planes.iter().map(|&plane| plane.into()).collect();
        // A rim grows as the root of the mesh, so this holds a batch to a few hundred thousand records.
        let batch = (50_000 / mesh.triangle_count().isqrt().max(1)).max(16);
        let mut sections = Vec::with_capacity(planes.len());
        for regions in regions.chunks(batch) {
            let cuts: Vec<_> = regions.iter().map(|region| Cut::new(mesh, region).transform(transform)).collect();
            sections
                .extend(self.start(&cuts, &options)?.wait()?.into_iter().flat_map(|clipped| clipped.report.sections));
        }
        Ok(sections)
    }
}
