//! Resident meshes: batches, jobs, chains and threads.

use std::borrow::Cow;

use fastrand::Rng;
use meshclip::glam::{DMat4, DVec3};
use meshclip::{Attribute, Cut, Keep, Mesh, Options, Origin, Placement, Plane, Region, Transform};

use crate::solids::{awkward_region, below, direction, inside_out, joined, moved, solid, voxels};
use crate::support::{Parts, assert_near, from_arrays, gpu, open_edges, resident};

#[test]
fn a_batch_equals_its_cuts_made_singly() {
    let random = &mut Rng::with_seed(7);
    let with_data = |(i, mesh): (usize, Mesh)| match i % 2 {
        0 => mesh.clone().with_attribute(Attribute::normals(mesh.positions())).unwrap(),
        _ => mesh,
    };
    let meshes: Vec<Mesh> = (0..12).map(|_| solid(random)).enumerate().map(with_data).collect();
    let uploaded = gpu().upload_all(&meshes).unwrap();
    let instances: Vec<(usize, Region, Transform)> = (0..60)
        .map(|i| {
            let transform = Transform::new(DMat4::from_axis_angle(direction(random), random.f64())).unwrap();
            (i % 12, awkward_region(&meshes[i % 12], random).transformed(&transform), transform)
        })
        .collect();
    let options = Keep::Both.into();

    let cuts: Vec<_> =
        instances.iter().map(|(mesh, region, at)| Cut::new(&uploaded[*mesh], region).transform(*at)).collect();
    let singly: Vec<Parts> = cuts.chunks(1).flat_map(|cut| resident(gpu(), cut, &options)).collect();
    assert!(resident(gpu(), &cuts, &options) == singly);

    let cuts: Vec<_> =
        instances.iter().map(|(mesh, region, at)| Cut::new(&meshes[*mesh], region).transform(*at)).collect();
    let singly: Vec<Parts> = cuts.chunks(1).flat_map(|cut| from_arrays(gpu(), cut, &options)).collect();
    assert!(from_arrays(gpu(), &cuts, &options) == singly);
}

#[test]
fn results_share_buffers_and_whole_instances_are_not_copied() {
    let cube = Mesh::cube(2.0);
    let uploaded = gpu().upload(&cube).unwrap();
    let regions = [5.0, 1.0, -5.0, -1.0, 0.0, 0.5].map(|height| Region::from(below(height)));
    let cuts = regions.each_ref().map(|region| Cut::new(&uploaded, region));
    let results = gpu().start(&cuts, &Keep::Both.into()).unwrap().wait().unwrap();
    use Placement::*;
    assert_eq!(
        results.iter().map(|clipped| clipped.placement).collect::<Vec<_>>(),
        [Inside, Inside, Outside, Outside, Split, Split]
    );
    for whole in &results[..4] {
        assert_eq!(
            whole.inside.iter().chain(&whole.outside).map(|part| part.indices()).collect::<Vec<_>>(),
            [uploaded.indices()]
        );
    }
    assert_eq!(
        results[4].inside.as_ref().unwrap().indices().buffer(),
        results[5].outside.as_ref().unwrap().indices().buffer()
    );
    let clipped = gpu().clip_all(&[Cut::new(&cube, &regions[1])], &Options::default()).unwrap();
    assert!(matches!(clipped[0].inside, Some(Cow::Borrowed(_))));
}

#[test]
fn a_result_is_cut_again_without_leaving_the_gpu() {
    let labels: Vec<[u32; 1]> = (0..12).map(|t| [100 + t]).collect();
    let mut mesh =
        gpu().upload(&Mesh::cube(2.0).with_triangle_data(Attribute::named("label", &labels)).unwrap()).unwrap();
    for normal in meshclip::glam::DVec3::AXES {
        let region = Plane::new(normal, 0.5).into();
        mesh = gpu()
            .start(&[Cut::new(&mesh, &region)], &Options::default())
            .unwrap()
            .wait()
            .unwrap()
            .remove(0)
            .inside
            .unwrap();
    }
    let mesh = gpu().read(&mesh).unwrap();
    assert_eq!((mesh.volume(), mesh.area(), open_edges(&mesh), mesh.submeshes().len()), (3.375, 13.5, 0, 2));
    for (t, &label) in mesh.triangle_data()[0].values::<u32>().unwrap().iter().enumerate() {
        match mesh.origin(t) {
            Origin::Triangle(source) => assert_eq!(label, 100 + source),
            Origin::Cap { plane } => assert!(plane == 0 && (100..112).contains(&label)),
        }
    }
}

#[test]
fn a_part_is_cut_as_its_copy_in_host_memory_is() {
    let rings =
        [Mesh::ring(20_000), moved(Mesh::ring(9000), DMat4::from_rotation_x(1.0) * DMat4::from_scale([0.4; 3].into()))];
    let mut mesh = gpu().upload(&joined(&rings, true)).unwrap();
    let (mut random, options) = (Rng::with_seed(7), Keep::Both.into());
    for round in 0..24 {
        let (center, is_carving) = (direction(&mut random) * DVec3::new(1.0, 1.0, 0.2), round % 4 != 3);
        let region = match is_carving {
            true => Region::aabb(center - 0.3, center + 0.3).unwrap(),
            false => Plane::new(center.normalize(), 1.1).into(),
        };
        let copy = gpu().read(&mesh).unwrap();
        let expected = from_arrays(gpu(), &[Cut::new(&copy, &region)], &options).remove(0);
        let clipped = gpu().start(&[Cut::new(&mesh, &region)], &options).unwrap().wait().unwrap().remove(0);
        mesh = if is_carving { &clipped.outside } else { &clipped.inside }.clone().unwrap();
        let found = Parts::new(clipped, |part| gpu().read(&part).unwrap());
        for (found, expected) in found.both().into_iter().zip(expected.both()) {
            assert_eq!((open_edges(found), found.triangles().len()), (0, expected.triangles().len()), "round {round}");
            assert_near(found.area(), expected.area(), 1e-5);
            assert_near(found.volume(), expected.volume(), 1e-6);
        }
    }
}

#[test]
fn what_an_earlier_cut_removed_no_longer_lies_outside_a_plane() {
    let rooms = gpu().upload(&inside_out(&voxels([12, 12, 30].into(), |cell| !(8..20).contains(&cell.z)))).unwrap();
    let keep_below = |mesh: &meshclip::GpuMesh, height| {
        gpu().start(&[Cut::new(mesh, &below(height).into())], &Keep::Both.into()).unwrap().wait().unwrap().remove(0)
    };
    // The lower room's ceiling faces down, so it goes outside for as long as anything else is there.
    let lower = keep_below(&rooms, 10.0).inside.unwrap();
    assert_eq!(keep_below(&lower, 8.0).placement, Placement::Inside);
}

#[test]
fn jobs_in_flight_can_be_polled_awaited_or_dropped_in_any_order() {
    let cube = gpu().upload(&Mesh::cube(2.0)).unwrap();
    let start = |height| gpu().start(&[Cut::new(&cube, &below(height).into())], &Options::default()).unwrap();
    let [mut polled, dropped, awaited, waited] = [-0.5, 0.0, 0.25, 0.5].map(start);
    drop(dropped);
    let mut results = [waited.wait().unwrap(), pollster::block_on(awaited).unwrap(), Vec::new()];
    while results[2].is_empty() {
        results[2] = polled.try_finish().unwrap().unwrap_or_default();
    }
    assert_eq!(polled.try_finish().unwrap_err(), meshclip::ClipError::AlreadyFinished);
    // Later cuts must not take the buffers of results that are still held.
    (0..20).for_each(|i| drop(start(0.01 * f64::from(i)).wait().unwrap()));
    assert_eq!(results.map(|result| gpu().read(result[0].inside.as_ref().unwrap()).unwrap().volume()), [6.0, 5.0, 2.0]);
}

#[test]
fn one_clipper_serves_several_threads() {
    let mesh = Mesh::ring(4000);
    let uploaded = gpu().upload(&mesh).unwrap();
    let cut = |i: u32| {
        let region = below(0.01 * f64::from(i)).into();
        let options = Keep::Both.into();
        [
            resident(gpu(), &[Cut::new(&uploaded, &region)], &options),
            from_arrays(gpu(), &[Cut::new(&mesh, &region)], &options),
        ]
    };
    let alone: Vec<_> = (0..20).map(cut).collect();
    assert_near(alone[0][0][0].inside.volume(), alone[0][1][0].inside.volume(), 1e-6);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert!((0..20).map(cut).collect::<Vec<_>>() == alone));
        }
    });
}
