//! Meshes larger than a binding or a dispatch, on devices with tiny limits.

use meshclip::{
    Attribute, ClipError, Clipper, Cut, GpuError, Keep, Mesh, Options, Plane, Pose, Region, Semantic, wgpu,
};

use crate::host::{buffer, buffer_with, plain};
use crate::solids::{below, joined, triangles_of, voxels};
use crate::support::{assert_near, clipper_with, from_arrays, gpu, open_edges, resident};

fn tiny(binding: u64, workgroups: u32, buffer: u64) -> Clipper {
    clipper_with(wgpu::Limits {
        max_storage_buffer_binding_size: binding,
        max_compute_workgroups_per_dimension: workgroups,
        max_buffer_size: buffer,
        ..Default::default()
    })
}

#[test]
fn a_mesh_cut_in_parts_gives_the_same_bytes() {
    let plain_ring = Mesh::ring(30_000);
    let ring = plain_ring
        .clone()
        .with_attribute(Attribute::from_rows(Semantic::MorphPosition(0), plain_ring.positions()))
        .unwrap();
    let pose = Pose { morph_weights: vec![0.25], ..Pose::default() };
    let many: Region = (0..40).map(|i| Plane::new([f64::from(i).sin(), f64::from(i).cos(), 0.2], 1.2)).collect();
    let regions =
        [Plane::new([0.1, 0.05, 1.0], 0.03).into(), Region::aabb([-1.0, -0.7, -0.2], [0.9, 1.1, 0.3]).unwrap(), many];
    let everything = |clipper: &Clipper| {
        let uploaded = clipper.upload_all([&Mesh::cube(1.0), &ring]).unwrap();
        let buffers = [
            buffer(clipper, bytemuck::cast_slice(ring.positions())),
            buffer(clipper, bytemuck::cast_slice(ring.indices())),
        ];
        let imported = clipper.import(&plain(&buffers[0], &buffers[1])).unwrap();
        let cuts = regions
            .iter()
            .flat_map(|region| [&uploaded[0], &uploaded[1], &imported].map(|mesh| Cut::new(mesh, region)));
        let cuts: Vec<_> = cuts.chain([Cut::new(&uploaded[1], &regions[1]).pose(&pose)]).collect();
        let mut parts = resident(clipper, &cuts, &Keep::Both.into());
        parts.extend(from_arrays(
            clipper,
            &regions.each_ref().map(|region| Cut::new(&ring, region)),
            &Keep::Both.into(),
        ));
        parts
    };
    let expected = everything(gpu());
    assert!(expected.iter().all(|parts| parts.both().map(open_edges) == [0, 0]));
    assert!(everything(&tiny(16 << 10, 65_535, 1 << 20)) == expected, "small bindings");
    assert!(everything(&tiny(128 << 20, 2, 256 << 20)) == expected, "small dispatches");
}

#[test]
fn triangles_keep_their_order_on_both_sides_of_every_level_of_sums() {
    let (ring, region) = (Mesh::ring(270_000), Region::from(Plane::new([0.1, 0.05, 1.0], 0.03)));
    let options = Options { caps: None, ..Keep::Both.into() };
    let can_be_copied = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let positions = buffer_with(gpu(), bytemuck::cast_slice(ring.positions()), can_be_copied);
    for count in [512, 8192, 131_072, 262_144].into_iter().flat_map(|limit| [limit - 1, limit, limit + 1]) {
        let mesh = Mesh::new(ring.positions(), &ring.indices()[..3 * count]).unwrap();
        // An import has no bounds, so all of it is band.
        let imported = gpu().import(&plain(&positions, &buffer(gpu(), bytemuck::cast_slice(mesh.indices())))).unwrap();
        let found = resident(gpu(), &[Cut::new(&imported, &region)], &options).remove(0);
        for (part, sign) in found.both().into_iter().zip([1.0, -1.0]) {
            let is_clear = |corner: &[f32; 3]| sign * region.planes()[0].distance(*corner) > 1e-6;
            let whole: Vec<_> =
                triangles_of(&mesh).into_iter().filter(|corners| corners.iter().all(is_clear)).collect();
            let kept: Vec<_> = triangles_of(part).into_iter().filter(|corners| corners.iter().all(is_clear)).collect();
            assert!(!whole.is_empty() && kept == whole, "{count} triangles");
        }
        assert_near(found.inside.area() + found.outside.area(), mesh.area(), 1e-6);
    }
}

#[test]
fn a_cut_that_crosses_every_triangle_loses_nothing() {
    let slab = voxels([100, 100, 1].into(), |cell| cell.x % 2 == 0 && cell.y % 2 == 0);
    let walls =
        joined(&[slab.filter(|t| slab.corners(t).iter().any(|corner| corner[2] != slab.corners(t)[0][2]))], false);
    let region = below(0.25).into();
    // Fresh clippers, which expect a far smaller rim.
    for clipper in [clipper_with(Default::default()), tiny(64 << 10, 65_535, 256 << 20)] {
        let uploaded = clipper.upload(&walls).unwrap();
        let parts = resident(&clipper, &[Cut::new(&uploaded, &region)], &Keep::Both.into()).remove(0);
        assert_eq!(parts.report.loops, 2500);
        assert_near(parts.inside.area(), 2500.0 * 2.0, 1e-6);
        assert_near(parts.outside.area(), 2500.0 * 4.0, 1e-6);
    }
}

#[test]
fn a_mesh_larger_than_a_buffer_is_refused_as_an_upload_but_cut_from_arrays() {
    let (clipper, ring) = (tiny(32 << 10, 65_535, 64 << 10), Mesh::ring(30_000));
    assert!(matches!(clipper.upload(&ring), Err(ClipError::Gpu(GpuError::TooLarge { limit: 65_536, .. }))));
    assert!(clipper.split(&ring, below(0.1)).unwrap() == gpu().split(&ring, below(0.1)).unwrap());
}
