//! The loops of a cut.

use meshclip::glam::{DMat4, DVec2, DVec3, IVec3};
use meshclip::{Cut, Keep, Mesh, Options, Plane, Region, Section, Transform};

use crate::solids::{awkward_plane, awkward_region, below, solid, unit_cube, voxels};
use crate::support::{assert_near, both_ways_with, from_arrays, gpu};

fn sections(mesh: &Mesh, transform: Transform, planes: &[Plane]) -> Vec<Section> {
    gpu().sections(mesh, transform, planes, 0.0).unwrap()
}

#[test]
fn a_sections_area_is_that_of_its_cap() {
    for seed in 0..200 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mesh = solid(random);
        let region = awkward_region(&mesh, random);
        let capped = both_ways_with(&mesh, &region, &Options { sections: true, ..Options::default() });
        let alone = both_ways_with(&mesh, &region, &Options { sections: true, ..Keep::Neither.into() });
        for (capped, alone) in capped.iter().zip(alone) {
            assert!(alone.report.sections == capped.report.sections && alone.inside.is_empty());
            for (plane, section) in alone.report.sections.iter().enumerate() {
                let cap =
                    capped.inside.filter(|t| capped.inside.origin(t) == meshclip::Origin::Cap { plane: plane as u32 });
                assert_near(section.area(), cap.area(), 1e-4 * mesh.area());
            }
        }
    }
}

#[test]
fn a_stack_of_layers_equals_its_cuts_made_singly() {
    for seed in 0..100 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mesh = solid(random);
        let normal = if seed % 2 == 0 { -DVec3::Z } else { awkward_plane(&mesh, random).normal() };
        let mut planes: Vec<Plane> =
            (0..9).map(|_| Plane::through(mesh.corners(random.usize(..mesh.triangles().len()))[0], normal)).collect();
        planes.extend([planes[0].flipped(), planes[1], awkward_plane(&mesh, random)]);
        let regions: Vec<Region> = planes.iter().map(|&plane| plane.into()).collect();
        let cuts: Vec<_> = regions.iter().map(|region| Cut::new(&mesh, region)).collect();
        for (section, parts) in
            sections(&mesh, Transform::IDENTITY, &planes).iter().zip(from_arrays(gpu(), &cuts, &Options::default()))
        {
            assert_near(section.area(), parts.report.caps.iter().map(|cap| cap.area).sum(), 1e-5 * mesh.area());
            assert!(section.open_chains.is_empty());
        }
    }
}

#[test]
fn loops_are_grouped_as_outlines_with_their_holes() {
    // A frame around an island, mirrored and stretched.
    let mesh = voxels(IVec3::new(5, 5, 1), |cell| (cell.truncate() - 2).abs().max_element() != 1);
    let transform = Transform::new(DMat4::from_scale([-2.0, 1.0, 1.0].into())).unwrap();
    let mut outlines = sections(&mesh, transform, &[below(0.5)]).remove(0).outlines;
    outlines.sort_by(|a, b| a.area().total_cmp(&b.area()));
    let measures = |outline: &meshclip::Outline| {
        [&outline.boundary]
            .into_iter()
            .chain(&outline.holes)
            .map(|ring| (ring.area, ring.perimeter))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        outlines.iter().map(measures).collect::<Vec<_>>(),
        [vec![(2.0, 6.0)], vec![(50.0, 30.0), (-18.0, 18.0)]]
    );
    let boundary = &outlines[1].boundary;
    assert!(
        boundary
            .points
            .iter()
            .zip(&boundary.flat)
            .all(|(point, flat)| point.z == 0.5 && *flat == DVec2::new(point.x, point.y))
    );
}

#[test]
fn open_chains_are_listed_apart() {
    let cube = unit_cube();
    let open = cube.filter(|t| cube.corners(t).iter().any(|corner| corner[0] < 1.0));
    let section = sections(&open, Transform::IDENTITY, &[below(0.5)]).remove(0);
    assert!(section.outlines.is_empty());
    assert_eq!(section.open_chains.iter().map(|chain| chain.perimeter).collect::<Vec<_>>(), [3.0]);
}

#[test]
fn the_layers_areas_times_the_step_approach_the_volume() {
    let ring = Mesh::ring(20_000);
    let error = |layers: u32| {
        let step = 1.0 / f64::from(layers);
        let planes: Vec<_> = (0..layers).map(|i| below((f64::from(i) + 0.5) * step - 0.5)).collect();
        (sections(&ring, Transform::IDENTITY, &planes).iter().map(Section::area).sum::<f64>() * step / ring.volume()
            - 1.0)
            .abs()
    };
    assert!(error(800) < 1e-5 && error(800) < error(10) / 100.0);
}
