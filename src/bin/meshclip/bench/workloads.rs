//! What is timed. `benches/peers.py` gives other clippers the same work.

use anyhow::{Context, ensure};
use meshclip::glam::{DMat4, DVec3};
use meshclip::wgpu::util::{BufferInitDescriptor, DeviceExt};
use meshclip::{
    Camera, Clipped, Clipper, Cut, GpuMesh, HostAttribute, HostMesh, Lens, Mesh, Options, Plane, Region, Section,
    Transform, wgpu,
};

use super::check;
use super::timing::{Row, Timing, measure};
use crate::console;

pub struct Bench<'a> {
    pub clipper: &'a Clipper,
    pub rows: Vec<Row>,
}

/// Carries the ring's cuts over to a model of another size and place.
pub fn fitted_to(mesh: &Mesh) -> anyhow::Result<Transform> {
    let bounds = mesh.bounds();
    let scale = DMat4::from_scale(DVec3::splat(bounds.diagonal() / 4.0));
    Transform::new(DMat4::from_translation(bounds.center().as_dvec3()) * scale).context("the model is a single point")
}

/// No run may repeat another's answer, so each has its region a little further along.
fn nudged(region: &Region, run: usize) -> Region {
    let step = DMat4::from_translation(DVec3::splat(1e-4 * run as f64));
    region.transformed(&Transform::new(step).expect("a translation can be undone"))
}

fn plane() -> Region {
    Plane::new([0.1, 0.05, 1.0], 0.03).into()
}

fn frustum() -> anyhow::Result<Region> {
    let lens = Lens { fov: 30.0, aspect: 16.0 / 9.0, near: 1.3, far: 3.2 };
    Ok(Camera { eye: DVec3::new(2.2, 0.3, 1.1), target: DVec3::ZERO, up: DVec3::Z, lens }.region()?)
}

impl Bench<'_> {
    /// Both cuts in both modes; with `all`, rewritten positions and layers too.
    pub fn mesh(&mut self, mesh: &Mesh, fit: &Transform, all: bool) -> anyhow::Result<()> {
        let (clipper, triangles, is_closed) = (self.clipper, mesh.triangles().len(), mesh.is_closed());
        let uploaded = console::progress("uploading", || clipper.upload(mesh))?;
        for (cut, region) in [("plane", plane()), ("frustum", frustum()?)] {
            let region = |run| nudged(&region, run).transformed(fit);
            let check = |run, part: Mesh| check::inside(mesh, is_closed, &region(run), &part);
            let check_resident = |run, results: Vec<Clipped<GpuMesh>>| check(run, read(clipper, &results[0])?);

            let resident = |run| finish(clipper, &[Cut::new(&uploaded, &region(run))]);
            self.add(triangles, cut, "resident", &[Cut::new(&uploaded, &region(0))], || {
                measure(resident, check_resident)
            })?;

            let one_shot = |run| {
                let built = Mesh::new(mesh.positions(), mesh.indices())?.with_submeshes(mesh.submeshes())?;
                let built =
                    mesh.attributes().iter().try_fold(built, |built, column| built.with_attribute(column.clone()))?;
                Ok(clipper.clip(&built, region(run))?)
            };
            self.add(triangles, cut, "one-shot", &[], || measure(one_shot, check))?;

            if all && cut == "plane" {
                let [positions, indices] =
                    [bytemuck::cast_slice(mesh.positions()), bytemuck::cast_slice(mesh.indices())].map(|contents| {
                        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
                        clipper.device().create_buffer_init(&BufferInitDescriptor {
                            label: Some("host mesh"),
                            contents,
                            usage,
                        })
                    });
                let host = HostMesh {
                    vertex_count: mesh.positions().len(),
                    positions: HostAttribute {
                        buffer: &positions,
                        offset: 0,
                        stride: 12,
                        format: wgpu::VertexFormat::Float32x3,
                    },
                    attributes: Vec::new(),
                    indices: indices.slice(..),
                    index_format: wgpu::IndexFormat::Uint32,
                    submeshes: mesh.submeshes().to_vec(),
                };
                let rewritten = |run| finish(clipper, &[Cut::new(&clipper.import(&host)?, &region(run))]);
                let imported = clipper.import(&host)?;
                self.add(triangles, cut, "rewritten", &[Cut::new(&imported, &region(0))], || {
                    measure(rewritten, check_resident)
                })?;
            }
        }
        if all { self.layers(mesh, is_closed) } else { Ok(()) }
    }

    /// From arrays to stitched loops.
    fn layers(&mut self, mesh: &Mesh, is_closed: bool) -> anyhow::Result<()> {
        let (clipper, bounds, volume) = (self.clipper, mesh.bounds(), mesh.volume());
        let step = f64::from(bounds.size().z) / 500.0;
        let slice = |run: usize| {
            let height = |layer: u32| f64::from(bounds.min.z) + step * (f64::from(layer) + 0.5 + 1e-3 * run as f64);
            let planes: Vec<Plane> = (0..500).map(|layer| Plane::new(DVec3::NEG_Z, height(layer))).collect();
            Ok(clipper.sections(mesh, Transform::IDENTITY, &planes, 0.0)?)
        };
        let check = |_, sections: Vec<Section>| {
            let found = step * sections.iter().map(Section::area).sum::<f64>();
            // Each slab is wrong by at most its step times the shadow of the surface within it.
            ensure!(
                !is_closed || (found - volume).abs() <= step * mesh.area(),
                "a wrong result: the layers hold {found}, not {volume}"
            );
            Ok(())
        };
        self.add(mesh.triangles().len(), "500 layers", "sections", &[], || measure(slice, check))
    }

    /// A thousand separate cuts of one small mesh.
    pub fn batch(&mut self) -> anyhow::Result<()> {
        let ring = Mesh::ring(10_000);
        let uploaded = self.clipper.upload(&ring)?;
        let instances = vec![(&ring, &uploaded, Transform::IDENTITY); 1000];
        self.instances("1000 planes", &instances, |run| (0..1000).map(|i| nudged(&plane(), 2 * i + run)).collect())
    }

    /// A box that moves through 5,000 different parts of about 1,000 triangles.
    pub fn section_box(&mut self) -> anyhow::Result<()> {
        let ring = Mesh::ring(1000);
        let stretch = |i: u32| {
            DMat4::from_scale(DVec3::new(1.0, 1.0 - f64::from(i % 71) / 200.0, 1.0 + f64::from(i % 73) / 50.0))
        };
        let parts = (0..5000)
            .map(|i| Ok(ring.clone().transformed(&Transform::new(stretch(i))?)?))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let uploaded = self.clipper.upload_all(&parts)?;
        let place = |i: u32| {
            Transform::new(DMat4::from_translation(
                3.0 * meshclip::glam::uvec3(i % 25, i / 25 % 20, i / 500).as_dvec3(),
            ))
        };
        let instances = std::iter::zip(0.., parts.iter().zip(&uploaded))
            .map(|(i, (part, uploaded))| Ok((part, uploaded, place(i)?)));
        let region = Region::aabb([15.3, 12.2, 6.1], [53.8, 42.4, 20.2])?;
        self.instances("section box", &instances.collect::<anyhow::Result<Vec<_>>>()?, |run| {
            vec![nudged(&region, 50 * run)]
        })
    }

    /// `regions` gives one for each instance, or one for them all.
    fn instances(
        &mut self,
        cut: &'static str,
        instances: &[(&Mesh, &GpuMesh, Transform)],
        regions: impl Fn(usize) -> Vec<Region>,
    ) -> anyhow::Result<()> {
        fn cuts<'a>(instances: &[(&Mesh, &'a GpuMesh, Transform)], regions: &'a [Region]) -> Vec<Cut<'a, 'a, GpuMesh>> {
            instances
                .iter()
                .zip(regions.iter().cycle())
                .map(|((_, mesh, place), region)| Cut::new(*mesh, region).transform(*place))
                .collect()
        }
        let clipper = self.clipper;
        let check = |run: usize, results: Vec<Clipped<GpuMesh>>| {
            // Reading thousands of parts back takes far longer than cutting them, so each run has its own sample.
            let regions = regions(run);
            for (((source, _, place), region), clipped) in
                instances.iter().zip(regions.iter().cycle()).zip(&results).skip(run).step_by(23)
            {
                check::inside(source, true, &region.transformed(&place.inverse()), &read(clipper, clipped)?)?;
            }
            Ok(())
        };
        let triangles = instances.iter().map(|(mesh, ..)| mesh.triangles().len()).sum();
        self.add(triangles, cut, "batch", &cuts(instances, &regions(0)), || {
            measure(|run| finish(clipper, &cuts(instances, &regions(run))), check)
        })
    }

    /// `profiled` are cuts like those that `time` makes, or none.
    fn add(
        &mut self,
        triangles: usize,
        cut: &'static str,
        mode: &'static str,
        profiled: &[Cut<GpuMesh>],
        time: impl FnOnce() -> anyhow::Result<Timing>,
    ) -> anyhow::Result<()> {
        let doing = format!("{cut}, {mode}, {}", console::counted(triangles, "triangle"));
        let timing = console::progress(&doing, time).context(doing)?;
        let profile = || self.clipper.profile(profiled, &Options::default());
        // The first run pays for the timer's own buffers.
        let stages = if profiled.is_empty() { Vec::new() } else { profile().and_then(|_| profile())? };
        self.rows.push(Row { triangles, cut, mode, timing, stages });
        Ok(())
    }
}

/// Until the capped results are drawable and the queue is idle.
fn finish(clipper: &Clipper, cuts: &[Cut<GpuMesh>]) -> anyhow::Result<Vec<Clipped<GpuMesh>>> {
    let results = clipper.start(cuts, &Options::default())?.wait()?;
    clipper.device().poll(wgpu::PollType::wait_indefinitely())?;
    Ok(results)
}

fn read(clipper: &Clipper, clipped: &Clipped<GpuMesh>) -> anyhow::Result<Mesh> {
    Ok(clipped.inside.as_ref().map(|part| clipper.read(part)).transpose()?.unwrap_or_default())
}
