//! Arrays in and arrays out. Only the band visits the GPU, a portion at a time, so a mesh of any size will do.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::band::{Band, Portion, Source};
use super::gpu_mesh::Store;
use super::lineage::Lineage;
use super::outcome::{Outcome, Subject, Whole, whole_triangles};
use super::passes::{self, Landed};
use super::shape::Shape;
use super::splice::Splice;
use super::stopwatch::Stopwatch;
use super::task::Task;
use super::{ClipError, Clipped, Clipper, Cut, Keep, Options};
use crate::gpu::{GpuError, Mapped};
use crate::mesh::compact_indices;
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

        let tasks = parallel::map(cuts.iter().zip(&prepared), |(cut, prepared)| Task::new(cut, &prepared.shape, true));
        let mut tasks = tasks.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut band = Band::new(self.gpu.limits);
        tasks.iter_mut().enumerate().for_each(|(index, task)| band.add(index, task, Source::Host));
        let (mut landed, mut kept) = (Vec::new(), Vec::new());
        for portion in band.portions {
            let (one, ids) = self.run_portion(portion, &prepared, options.keep.parts())?;
            landed.push(one);
            kept.push(ids);
        }

        let finish = |((cut, prepared), task): ((&Cut<'m, '_, Mesh>, &&Prepared), &Task)| {
            let Prepared { shape, layout, .. } = prepared;
            let subject = Subject {
                shape,
                layout,
                vertex_count: cut.mesh.positions().len(),
                cap_count: 0,
                arrays: Some(cut.mesh),
            };
            let outcome = Outcome::new(task, subject, &landed, options, &Stopwatch::default())?;
            let mut parts = [None, None];
            if let Some(splice) = &outcome.splice {
                let wanted = options.keep.wanted();
                for (part, mesh) in parallel::map_if(shape.triangle_count() > 50_000, wanted, |part| {
                    let whole = whole_triangles(task, &landed, part, splice.submeshes.len());
                    let runs = whole.iter().map(|list| in_mesh_order(list, &landed, &kept));
                    (part, assemble(cut.mesh, runs.collect(), splice, part))
                }) {
                    parts[part] = Some(Cow::Owned(mesh?));
                }
            }
            Ok(outcome.into_clipped(options, || Cow::Borrowed(cut.mesh), parts))
        };
        parallel::map(cuts.iter().zip(&prepared).zip(&tasks), finish).into_iter().collect()
    }

    /// Returns the ids of the portion's whole triangles too.
    fn run_portion(
        &self,
        portion: Portion,
        prepared: &[&Prepared],
        wanted: [bool; 2],
    ) -> Result<(Landed, Option<Mapped>), GpuError> {
        let mut corners: Vec<[f32; 3]> = Vec::with_capacity(3 * portion.triangles);
        for (task, run) in &portion.runs {
            let mesh = &prepared[*task].posed;
            corners.extend(
                mesh.triangles()[run.triangles.clone()]
                    .as_flattened()
                    .iter()
                    .map(|&vertex| mesh.positions[vertex as usize]),
            );
        }
        let (launched, ids) = self.gpu.submit(|commands| {
            let vertices = self.gpu.scratch("band corners", 3 * corners.len())?;
            commands.write(&vertices, 0, &[bytemuck::cast_slice(&corners)])?;
            let (triangles, expected) = (portion.triangles, self.expected_records(&portion));
            let launched = passes::launch(commands, portion, Store::of_corners(vertices, triangles), wanted, expected)?;
            let ids = wanted
                .contains(&true)
                .then(|| commands.read("kept ids readback", launched.kept.ids.view(0..triangles)));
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

/// The runs of the mesh's triangles that `whole` stands for. `kept` has the ids of each portion's whole triangles.
fn in_mesh_order(whole: &[Whole], landed: &[Landed], kept: &[Option<Mapped>]) -> Vec<Range<u32>> {
    let mut runs: Vec<Range<u32>> = Vec::new();
    for whole in whole {
        match whole {
            Whole::Source(triangles) => runs.push(triangles.start as u32..triangles.end as u32),
            Whole::Band { portion, span, slots } => {
                for &id in kept[*portion].iter().flat_map(|ids| &ids.words()[slots.clone()]) {
                    let triangle = landed[*portion].portion.triangle_in_mesh(*span, id) as u32;
                    match runs.last_mut() {
                        Some(last) if last.end == triangle => last.end += 1,
                        _ => runs.push(triangle..triangle + 1),
                    }
                }
            }
        }
    }
    runs.sort_by_key(|run| run.start);
    runs
}

/// `whole` has the runs of whole triangles for each of the splice's submeshes.
fn assemble(source: &Mesh, whole: Vec<Vec<Range<u32>>>, splice: &Splice, part: usize) -> Result<Mesh, MeshError> {
    let added = &splice.triangles[part];
    let count = whole.iter().flatten().map(Range::len).chain(added.iter().map(|list| list.ids.len())).sum();
    let (mut indices, mut ids) = (Vec::with_capacity(3 * count), Vec::with_capacity(count));
    let mut submeshes = Vec::with_capacity(added.len());
    for ((submesh, runs), added) in splice.submeshes.iter().zip(whole).zip(added) {
        let start = ids.len() as u32;
        for run in runs {
            indices.extend_from_slice(&source.indices[3 * run.start as usize..3 * run.end as usize]);
            ids.extend(run);
        }
        indices.extend_from_slice(&added.indices);
        ids.extend_from_slice(&added.ids);
        submeshes.push(submesh.with_triangles(start..ids.len() as u32));
    }

    let (old, stride) = (source.positions.len(), source.layout().words);
    let used = compact_indices(&mut indices, old + splice.vertices.len() / stride);
    Mesh::check_count(count.max(used.len()))?;
    let (kept, new) = used.split_at(used.partition_point(|&vertex| (vertex as usize) < old));
    let mut mesh = Mesh { indices, submeshes, ..source.select_vertices(kept, new.len()) };
    mesh.extend_vertices(new.iter().map(|&vertex| &splice.vertices[(vertex as usize - old) * stride..][..stride]));
    Lineage::default().with_caps(&splice.caps).restore(&mut mesh, ids, &source.triangle_data, &source.origins);
    Ok(mesh)
}
