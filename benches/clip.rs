//! The library on inputs of many kinds. `meshclip bench` has the headline workloads, and `peers.py` the comparison.

use criterion::{Criterion, criterion_main};
use meshclip::glam::{DMat4, DVec3};
use meshclip::{Attribute, Clipper, Cut, Keep, Mesh, Options, Plane, Region, Transform, wgpu};

const TRIANGLES: usize = 1_000_000;

fn plane() -> Region {
    Plane::new([0.1, 0.05, 1.0], 0.03).into()
}

fn shuffled(mesh: &Mesh) -> Mesh {
    let mut triangles = mesh.triangles().to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    Mesh::new(mesh.positions(), triangles.as_flattened()).unwrap()
}

/// As an STL file has it.
fn unwelded(mesh: &Mesh) -> Mesh {
    let positions: Vec<_> = mesh.indices().iter().map(|&vertex| mesh.positions()[vertex as usize]).collect();
    Mesh::new(positions, (0..mesh.indices().len() as u32).collect::<Vec<_>>()).unwrap()
}

fn with_attributes(mesh: &Mesh) -> Mesh {
    let wide: Vec<[f32; 4]> = mesh.positions().iter().map(|&[x, y, z]| [x, y, z, 1.0]).collect();
    let flat: Vec<[f32; 2]> = mesh.positions().iter().map(|&[x, y, _]| [x, y]).collect();
    let attributes = [Attribute::normals(mesh.positions()), Attribute::tangents(&wide), Attribute::colors(&wide)];
    let attributes = attributes.into_iter().chain((0..8).map(|set| Attribute::uvs(set, &flat)));
    attributes.fold(mesh.clone(), |mesh, attribute| mesh.with_attribute(attribute).unwrap())
}

/// `side` squared copies of `cell`, which is about 3 wide, in a grid across the plane.
fn lattice(cell: &Mesh, side: u32, height: f32) -> Mesh {
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for (i, j) in (0..side).flat_map(|i| (0..side).map(move |j| (i as f32, j as f32))) {
        indices.extend(cell.indices().iter().map(|index| index + positions.len() as u32));
        let scale = 1.0 / side as f32;
        positions.extend(
            cell.positions().iter().map(|&[x, y, z]| [(x / 3.2 + i) * scale, (y / 3.2 + j) * scale, z * height]),
        );
    }
    Mesh::new(positions, indices).unwrap()
}

fn many_planes() -> Region {
    let normal = |i: f64| DVec3::new((2.4 * i).cos(), (2.4 * i).sin(), (i / 32.0 - 1.0) * 1.5).normalize();
    (0..64).map(|i| Plane::new(normal(i.into()), 1.0)).collect()
}

fn cuts(criterion: &mut Criterion) {
    let (clipper, ring) = (Clipper::new().unwrap(), Mesh::ring(TRIANGLES));
    let workloads = [
        ("ring", ring.clone(), plane(), Keep::Inside),
        ("outside", ring.clone(), plane(), Keep::Outside),
        ("both", ring.clone(), plane(), Keep::Both),
        ("64 planes", ring.clone(), many_planes(), Keep::Inside),
        ("shuffled", shuffled(&ring), plane(), Keep::Inside),
        ("unwelded", unwelded(&ring), plane(), Keep::Inside),
        ("attributes", with_attributes(&ring), plane(), Keep::Inside),
        ("5000 loops", lattice(&Mesh::ring(400), 50, 1.0), plane(), Keep::Inside),
        ("slivers", lattice(&Mesh::cube(2.0), 100, 50.0), plane(), Keep::Inside),
    ];
    for (name, mesh, region, keep) in workloads {
        let (uploaded, options, mut run) = (clipper.upload(&mesh).unwrap(), Options::from(keep), 0);
        let mut next_region = || {
            run += 1;
            region.transformed(&Transform::new(DMat4::from_translation(DVec3::splat(1e-6 * f64::from(run)))).unwrap())
        };
        let mut group = criterion.benchmark_group(name);
        group.bench_function("resident", |bencher| {
            bencher.iter(|| {
                let results = clipper.start(&[Cut::new(&uploaded, &next_region())], &options).unwrap().wait().unwrap();
                clipper.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
                results
            });
        });
        group.bench_function("arrays", |bencher| {
            bencher.iter(|| clipper.clip_all(&[Cut::new(&mesh, &next_region())], &options).unwrap())
        });
    }
    criterion.bench_function("upload", |bencher| bencher.iter(|| clipper.upload(&ring).unwrap()));
    let rings = lattice(&Mesh::ring(400), 50, 1.0);
    criterion.bench_function("2500 pieces", |bencher| bencher.iter(|| rings.pieces()));
}

fn benches() {
    let brief = std::time::Duration::from_millis;
    cuts(
        &mut Criterion::default()
            .sample_size(10)
            .warm_up_time(brief(300))
            .measurement_time(brief(1500))
            .configure_from_args(),
    );
}

criterion_main!(benches);
