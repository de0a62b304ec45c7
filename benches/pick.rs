//! The time of one ray through a million triangles, whole and cut, and of sorting them first.

use std::time::Duration;

use criterion::{Criterion, criterion_main};
use meshclip::glam::DVec3;
use meshclip::scene::{Picker, Ray, Scene};
use meshclip::{Clipper, Cut, Keep, Mesh, Options, Plane, Region};

fn benches() {
    let (warm_up, time) = (Duration::from_millis(300), Duration::from_millis(1500));
    let criterion = Criterion::default().sample_size(10).warm_up_time(warm_up).measurement_time(time);
    let mut criterion = criterion.configure_from_args();

    let scene = Scene::from_mesh("ring", Mesh::ring(1_000_000));
    let (ring, mut picker) = (&*scene.meshes[0].mesh, Picker::new(&scene).unwrap());
    // Each ray comes from anywhere and is aimed at the surface, so none is a cheap miss and few find a warm cache.
    let mut random = fastrand::Rng::with_seed(1);
    let mut ray = || {
        let origin = 8.0 * DVec3::from_array([(); 3].map(|()| random.f64() - 0.5));
        let target = ring.positions()[random.usize(..ring.positions().len())].map(f64::from);
        Ray::new(origin, DVec3::from(target) - origin).unwrap()
    };
    criterion.bench_function("sort", |bencher| bencher.iter(|| Picker::new(&scene).unwrap()));
    criterion.bench_function("ray", |bencher| bencher.iter(|| picker.pick(&ray()).len()));

    let region = Region::from(Plane::new([0.1, 0.0, -1.0], 0.0));
    let clipped = Clipper::new().unwrap().clip_all(&[Cut::new(ring, &region)], &Options::default()).unwrap();
    picker.cut(&scene.instances().unwrap()[0], &region, &clipped[0], Keep::Inside).unwrap();
    criterion.bench_function("ray through a cut", |bencher| bencher.iter(|| picker.pick(&ray()).len()));
}

criterion_main!(benches);
