//! Arrays in and arrays out. Only the band visits the GPU, a portion at a time, so a mesh of any size will do.

use std::borrow::Cow;

use foldhash::HashMap;

use super::assemble::assemble;
use super::band::{Band, Portion, Source, Span};
use super::gpu_mesh::Store;
use super::outcome::{Outcome, Subject};
use super::passes::{self, Landed};
use super::shape::{GROUP, Shape};
use super::stopwatch::Stopwatch;
use super::task::{Plan, Task};
use super::{ClipError, Clipped, Clipper, Cut, Keep, Options};
use crate::gpu::{GpuError, Mapped};
use crate::{Mesh, MeshError, Region, VertexLayout, parallel};

/// A mesh where it stands to be cut, shared by all its instances.
struct Prepared<'a> {
    posed: Cow<'a, Mesh>,
    shape: Shape,
    layout: VertexLayout,
}

impl Clipper {
    /// Keeps the part of `mesh` that lies within `region`, and caps the cut. A closed mesh stays closed.
    ///
    /// ```
    /// # use meshclip::{Clipper, Mesh, Plane};
    /// let half = Clipper::new()?.clip(&Mesh::cube(2.0), Plane::new([0.0, 0.0, 1.0], 0.0))?;
    /// assert!(half.is_closed() && (half.volume() - 4.0).abs() < 1e-6);
    /// # Ok::<(), meshclip::ClipError>(())
    /// ```
    pub fn clip(&self, mesh: &Mesh, region: impl Into<Region>) -> Result<Mesh, ClipError> {
        self.parts_of(mesh, &region.into(), Keep::Inside).map(|[inside, _]| inside)
    }

    /// The parts of `mesh` inside and outside `region`, both capped.
    pub fn split(&self, mesh: &Mesh, region: impl Into<Region>) -> Result<[Mesh; 2], ClipError> {
        self.parts_of(mesh, &region.into(), Keep::Both)
    }

    /// A part that is nothing, or is not kept, is an empty mesh with the source's attributes and submeshes.
    fn parts_of(&self, mesh: &Mesh, region: &Region, keep: Keep) -> Result<[Mesh; 2], ClipError> {
        let Clipped { inside, outside, .. } = self.clip_all(&[Cut::new(mesh, region)], &keep.into())?.remove(0);
        Ok([inside, outside].map(|part| part.map_or_else(|| mesh.select(&[]), Cow::into_owned)))
    }

    /// Cuts any number of instances of meshes in host memory, and blocks until their parts are there too.
    ///
    /// Within a submesh, whole triangles keep their order, and the pieces of cut ones follow them.
    pub fn clip_all<'m>(
        &self,
        cuts: &[Cut<'m, '_, Mesh>],
        options: &Options,
    ) -> Result<Vec<Clipped<Cow<'m, Mesh>>>, ClipError> {
        options.validate()?;
        let (mut places, mut distinct) = (HashMap::default(), Vec::new());
        let place_of = |cut: &Cut<'m, '_, Mesh>| (std::ptr::from_ref(cut.mesh), cut.pose.map(std::ptr::from_ref));
        for cut in cuts {
            places.entry(place_of(cut)).or_insert_with(|| {
                distinct.push(cut);
                distinct.len() - 1
            });
        }
        let prepared = parallel::map(distinct, Prepared::new).into_iter().collect::<Result<Vec<_>, _>>()?;
        let prepared: Vec<&Prepared> = cuts.iter().map(|cut| &prepared[places[&place_of(cut)]]).collect();

        let subject = |cut: usize| (&prepared[cut].shape, Some(GROUP));
        let source = |cut: usize| Cow::Borrowed(cuts[cut].mesh);
        let Plan { mut results, mut tasks } = Plan::new(cuts, options, subject, source)?;
        let mut band = Band::new(self.gpu.limits);
        tasks.iter_mut().enumerate().for_each(|(index, task)| band.add(index, task, Source::Host));
        let meshes: Vec<&Mesh> = tasks.iter().map(|task| &*prepared[task.cut].posed).collect();
        let (mut landed, mut kept) = (Vec::new(), Vec::new());
        for portion in band.portions {
            let (one, ids) = self.run_portion(portion, &meshes, options.keep.parts())?;
            landed.push(one);
            kept.push(ids);
        }

        let finish = |task: Task| {
            let (Prepared { shape, layout, .. }, mesh) = (prepared[task.cut], cuts[task.cut].mesh);
            let subject =
                Subject { shape, layout, vertex_count: mesh.positions().len(), cap_count: 0, arrays: Some(mesh) };
            let Outcome { cut, placement, report, splice } =
                Outcome::new(&task, subject, &landed, options, &Stopwatch::default())?;
            let parts = splice.map(|splice| assemble(mesh, layout, splice, &kept)).transpose()?.unwrap_or_default();
            let parts = parts.map(|part| part.map(Cow::Owned));
            Ok::<_, ClipError>((cut, Clipped::new(placement, report, options.keep, || source(cut), parts)))
        };
        for finished in parallel::map(tasks, finish) {
            let (cut, clipped) = finished?;
            results[cut] = clipped;
        }
        Ok(results)
    }

    /// `meshes` has one for each task. Returns the ids of the portion's whole triangles too.
    fn run_portion(
        &self,
        portion: Portion,
        meshes: &[&Mesh],
        wanted: [bool; 2],
    ) -> Result<(Landed, Option<Mapped>), GpuError> {
        let of_span = |span: &Span| {
            let mesh = meshes[portion.shares[span.tally as usize].task];
            let first = span.base_id.wrapping_add(span.first_triangle) as usize;
            let indices = mesh.triangles()[first..][..span.triangle_count as usize].as_flattened();
            indices.iter().map(|&vertex| mesh.positions[vertex as usize]).collect::<Vec<_>>()
        };
        let corners = parallel::map_if(portion.triangles > parallel::BLOCK / 2, &portion.spans, of_span);
        let corners: Vec<&[u32]> = corners.iter().map(|corners| bytemuck::cast_slice(corners)).collect();
        let (launched, ids) = self.gpu.submit(|commands| {
            let vertices = self.gpu.scratch("band corners", 9 * portion.triangles)?.into_buffer();
            commands.write(&vertices, 0, &corners)?;
            let (triangles, expected) = (portion.triangles, self.expected_records(&portion));
            let launched = passes::launch(commands, portion, Store::of_corners(vertices, triangles), wanted, expected)?;
            let ids = wanted.contains(&true).then(|| commands.read("kept ids readback", launched.kept_ids()));
            Ok::<_, GpuError>((launched, ids.transpose()?))
        })?;
        self.gpu.block_on(async {
            let mut landed = passes::land(&self.gpu, vec![launched]).await?;
            self.remember_records(&landed);
            let ids = if let Some(ids) = ids { Some(ids.arrived().await?) } else { None };
            Ok((landed.remove(0), ids))
        })
    }
}

impl<'m> Prepared<'m> {
    fn new(cut: &Cut<'m, '_, Mesh>) -> Result<Self, MeshError> {
        let posed = cut.pose.map_or(Ok(Cow::Borrowed(cut.mesh)), |pose| cut.mesh.posed(pose).map(Cow::Owned))?;
        // Clusters in the mesh's own order are looser than sorted ones, but one cut does not repay a sort.
        Ok(Self { shape: Shape::new(&posed, posed.triangles()), layout: posed.layout(), posed })
    }
}
