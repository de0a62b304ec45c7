//! The contract, on seeded awkward cuts. `MESHCLIP_CUTS` and `MESHCLIP_SEED` make a run longer or different.

use std::collections::HashSet;

use fastrand::Rng;
use meshclip::glam::{DMat4, DVec3};
use meshclip::{Attribute, Cut, Keep, Mesh, Origin, Plane, Region, Semantic, ToVector};

use crate::reference::measure;
use crate::solids::{awkward_plane, awkward_region, direction, moved, solid};
use crate::support::{Parts, assert_near, both_ways, corner_bits, from_arrays, gpu, open_edges, resident, unmatched};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Makes `1 / thinning` of the run's cuts, from arrays and resident in turn, and reports every seed that fails.
fn for_cuts(
    thinning: u64,
    make: impl Fn(&mut Rng) -> (Mesh, Region),
    law: impl Fn(&Mesh, &Region, &Parts) -> Result<(), String>,
) {
    let first = setting("MESHCLIP_SEED", 0);
    let seeds: Vec<u64> = (first..first + setting("MESHCLIP_CUTS", 2000).div_ceil(thinning)).collect();
    let mut faults = Vec::new();
    for seeds in seeds.chunk_by(|a, b| a / 100 == b / 100) {
        let inputs: Vec<_> = seeds.iter().map(|&seed| make(&mut Rng::with_seed(seed))).collect();
        let results = if seeds[0] / 100 % 2 == 0 {
            from_arrays(
                gpu(),
                &inputs.iter().map(|(mesh, region)| Cut::new(mesh, region)).collect::<Vec<_>>(),
                &Keep::Both.into(),
            )
        } else {
            let meshes = gpu().upload_all(inputs.iter().map(|(mesh, _)| mesh)).unwrap();
            resident(
                gpu(),
                &meshes.iter().zip(&inputs).map(|(mesh, (_, region))| Cut::new(mesh, region)).collect::<Vec<_>>(),
                &Keep::Both.into(),
            )
        };
        for ((seed, (mesh, region)), parts) in seeds.iter().zip(&inputs).zip(&results) {
            faults.extend(
                law(mesh, region, parts)
                    .err()
                    .map(|fault| format!("seed {seed}, {} planes: {fault}", region.planes().len())),
            );
        }
    }
    assert!(
        faults.is_empty(),
        "{} of {} cuts failed: {:#?}",
        faults.len(),
        seeds.len(),
        &faults[..faults.len().min(20)]
    );
}

macro_rules! ensure {
    ($holds:expr, $($fault:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($fault)*));
        }
    };
}

fn solid_and_region(random: &mut Rng) -> (Mesh, Region) {
    let mesh = solid(random);
    let region = awkward_region(&mesh, random);
    (mesh, region)
}

/// How far rounding may move a vertex.
fn slack(mesh: &Mesh) -> f64 {
    let bounds = mesh.bounds();
    4e-6 * f64::from(bounds.min.abs().max(bounds.max.abs()).max_element())
}

fn is_sound(mesh: &Mesh, region: &Region, parts: &Parts) -> Result<(), String> {
    ensure!(parts.both().map(open_edges) == [0, 0], "open edges: {:?}", parts.both().map(open_edges));
    ensure!(parts.report.open_chains.is_empty(), "an open chain was reported");

    let slack = slack(mesh);
    let [shrunk, grown] = [-slack, slack].map(|growth| measure(mesh, region, growth));
    let (volume, tolerance) = (parts.inside.volume(), slack * mesh.area() / 4.0);
    ensure!((shrunk.volume - tolerance..=grown.volume + tolerance).contains(&volume), "volume {volume}, not {grown:?}");
    let lost = mesh.volume() - volume - parts.outside.volume();
    ensure!(lost.abs() <= tolerance, "lost a volume of {lost}");

    let beyond = |plane: &Plane| {
        (0..parts.inside.triangles().len())
            .flat_map(|t| parts.inside.corners(t))
            .map(|point| -plane.distance(point))
            .fold(0.0, f64::max)
    };
    let beyond = region.planes().iter().map(beyond).fold(0.0, f64::max);
    ensure!(beyond <= slack, "a vertex lies {beyond} outside the region");

    // Folded or overlapping triangles keep the volume, but add to the area that is covered.
    let caps: f64 = parts.report.caps.iter().map(|cap| cap.area.abs()).sum();
    let excess = parts.inside.area() + parts.outside.area() - mesh.area() - 2.0 * caps;
    let tolerance = 1e-4 * mesh.area() + 100.0 * slack * mesh.bounds().diagonal();
    ensure!(excess.abs() <= tolerance, "folds add {excess} to an area of {}", mesh.area());
    let most = grown.surface_area + grown.cap_area.max(shrunk.cap_area);
    ensure!(parts.inside.area() <= most + tolerance, "area {} exceeds {grown:?}", parts.inside.area());
    Ok(())
}

#[test]
fn both_parts_are_closed_add_up_and_do_not_fold() {
    for_cuts(1, solid_and_region, is_sound);
}

/// Found by long runs: two planes within a few roundings of each other, across a concave section.
#[test]
fn planes_that_all_but_coincide_do_not_fold() {
    for seed in [13_799, 18_989, 1_014_689] {
        let (mesh, region) = solid_and_region(&mut Rng::with_seed(seed));
        both_ways(&mesh, &region).iter().for_each(|parts| is_sound(&mesh, &region, parts).unwrap());
    }
}

#[test]
fn triangles_clear_of_the_region_keep_their_bits() {
    for_cuts(4, solid_and_region, |mesh, region, parts| {
        let [inside, outside] = parts.both().map(|part| corner_bits(part).collect::<HashSet<_>>());
        let slack = slack(mesh);
        for (t, bits) in corner_bits(mesh).enumerate() {
            let lies =
                |plane: &Plane, sign: f64| mesh.corners(t).iter().all(|&corner| sign * plane.distance(corner) > slack);
            ensure!(
                !region.planes().iter().all(|plane| lies(plane, 1.0)) || inside.contains(&bits),
                "{t} left the inside"
            );
            ensure!(
                !region.planes().iter().any(|plane| lies(plane, -1.0)) || outside.contains(&bits),
                "{t} left the outside"
            );
        }
        Ok(())
    });
}

#[test]
fn attributes_that_are_linear_in_position_stay_so() {
    let linear = |[x, y, z]: [f32; 3]| [x + 2.0 * y - z, 3.0 * z - x];
    let make = |random: &mut Rng| {
        let (mesh, region) = solid_and_region(random);
        let values: Vec<_> = mesh.positions().iter().copied().map(linear).collect();
        (mesh.with_attribute(Attribute::uvs(3, &values)).unwrap(), region)
    };
    for_cuts(4, make, |mesh, _, parts| {
        for part in parts.both().into_iter().filter(|part| !part.is_empty()) {
            let values = part.attribute(&Semantic::Uv(3)).unwrap().rows::<f32, 2>().unwrap();
            for (value, &position) in values.iter().zip(part.positions()) {
                let error = (0..2).map(|i| (value[i] - linear(position)[i]).abs()).fold(0.0, f32::max);
                ensure!(f64::from(error) <= 8.0 * slack(mesh), "{value:?} at {position:?} is off by {error}");
            }
        }
        Ok(())
    });
}

#[test]
fn each_triangle_lies_in_its_source_or_in_its_caps_plane() {
    for_cuts(4, solid_and_region, |mesh, region, parts| {
        let slack = slack(mesh);
        for (part, t) in parts.both().into_iter().flat_map(|part| (0..part.triangles().len()).map(move |t| (part, t))) {
            let distance = |corner: [f32; 3]| match part.origin(t) {
                Origin::Cap { plane } => region.planes()[plane as usize].distance(corner).abs(),
                Origin::Triangle(source) => {
                    let bounds = meshclip::Bounds::around(mesh.corners(source as usize));
                    corner.to_vector().distance(corner.to_vector().clamp(bounds.min.as_dvec3(), bounds.max.as_dvec3()))
                }
            };
            ensure!(
                part.corners(t).into_iter().all(|corner| distance(corner) <= slack),
                "{:?} is wrong",
                part.origin(t)
            );
        }
        Ok(())
    });
}

#[test]
fn a_welded_mesh_stays_welded() {
    let make = |random: &mut Rng| {
        let mesh = Mesh::ring(random.usize(100..2000));
        let region = awkward_region(&mesh, random);
        (mesh, region)
    };
    for_cuts(8, make, |_, _, parts| {
        let open = parts.both().map(|part| unmatched(part.triangles().iter().copied()));
        ensure!(open == [0, 0], "edges unmatched by index: {open:?}");
        Ok(())
    });
}

#[test]
fn any_closed_tangle_stays_closed() {
    // Tetrahedra among a few points of a grid: they overlap, repeat, collapse and turn inside out.
    let make = |random: &mut Rng| {
        let positions: Vec<[f32; 3]> =
            (0..random.usize(4..30)).map(|_| [(); 3].map(|()| random.i32(-2..3) as f32)).collect();
        let tetrahedron = |random: &mut Rng| {
            let [a, b, c, d] = [(); 4].map(|()| random.u32(..positions.len() as u32));
            [a, b, c, a, c, d, a, d, b, b, d, c]
        };
        let indices: Vec<u32> = (0..random.usize(1..12)).flat_map(|_| tetrahedron(random)).collect();
        let mesh = moved(
            Mesh::new(positions, indices).unwrap(),
            DMat4::from_axis_angle(direction(random), f64::from(random.u32(0..2))),
        );
        let region = awkward_region(&mesh, random);
        (mesh, region)
    };
    for_cuts(2, make, |mesh, _, parts| {
        ensure!(parts.both().map(open_edges) == [0, 0], "open edges: {:?}", parts.both().map(open_edges));
        let lost = mesh.volume() - parts.inside.volume() - parts.outside.volume();
        ensure!(lost.abs() <= 1e-4, "lost a volume of {lost}");
        Ok(())
    });
}

#[test]
fn scaling_by_a_power_of_two_scales_the_result() {
    for (seed, scale) in (0..60).zip([2_f64.powi(-60), 2_f64.powi(60)].into_iter().cycle()) {
        let (mesh, region) = solid_and_region(&mut Rng::with_seed(seed));
        let scaled = |mesh: &Mesh| moved(mesh.clone(), DMat4::from_scale(DVec3::splat(scale)));
        let planes = region
            .planes()
            .iter()
            .map(|plane| plane.coefficients())
            .map(|[a, b, c, d]| Plane::new([a, b, c], d * scale));
        let expected = gpu().split(&mesh, &region).unwrap().map(|part| scaled(&part));
        assert!(gpu().split(&scaled(&mesh), planes.collect::<Region>()).unwrap() == expected, "seed {seed}");
    }
}

#[test]
fn cutting_again_by_the_same_plane_changes_nothing() {
    for seed in 0..setting("MESHCLIP_CUTS", 2000) / 20 {
        let random = &mut Rng::with_seed(setting("MESHCLIP_SEED", 0) + seed);
        let mesh = solid(random);
        let plane = awkward_plane(&mesh, random);
        let [inside, outside] = gpu().split(&mesh, plane).unwrap();
        let again = (0..10).fold(inside.clone(), |part, _| gpu().clip(&part, plane).unwrap());
        assert!(again == inside, "seed {seed}: the inside changed");
        let [stray, again] = gpu().split(&outside, plane).unwrap();
        assert!(
            stray.is_empty() && again == outside,
            "seed {seed}: the outside changed, by {} triangles",
            stray.triangles().len()
        );
    }
}

#[test]
fn two_hundred_splits_leave_closed_pieces_with_the_same_volume() {
    let random = &mut Rng::with_seed(setting("MESHCLIP_SEED", 0));
    let mut pieces = vec![Mesh::ring(5000)];
    let whole = pieces[0].volume();
    for _ in 0..200 {
        pieces.sort_by(|a, b| a.volume().total_cmp(&b.volume()));
        let largest = pieces.pop().unwrap();
        pieces.extend(gpu().split(&largest, Plane::through(largest.bounds().center(), direction(random))).unwrap());
    }
    assert!(pieces.iter().all(|piece| open_edges(piece) == 0));
    assert_near(pieces.iter().map(Mesh::volume).sum(), whole, 1e-5 * whole);
}
