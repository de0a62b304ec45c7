//! Open, cracked, flipped and touching meshes.

use meshclip::glam::{DMat4, DVec3, IVec3};
use meshclip::{Caps, Keep, Mesh, Options, Plane, Region, Submesh};

use crate::reference::measure;
use crate::solids::{below, block, direction, inside_out, joined, moved, soup, triangles_of, unit_cube, voxels};
use crate::support::{Parts, assert_near, both_ways, both_ways_with, gpu, open_edges};

fn cap_area(parts: &Parts) -> f64 {
    parts.report.caps.iter().map(|cap| cap.area).sum()
}

/// A unit cube whose face at x = 1 has moved out by `gap`.
fn cube_with_gap(gap: f32) -> Mesh {
    let shift = |triangle: [[f32; 3]; 3]| {
        if triangle.iter().all(|p| p[0] == 1.0) { triangle.map(|[x, y, z]| [x + gap, y, z]) } else { triangle }
    };
    soup(triangles_of(&unit_cube()).into_iter().map(shift))
}

#[test]
fn a_mesh_of_nothing_but_hairline_cracks_is_capped() {
    let (ring, random) = (Mesh::ring(3000), &mut fastrand::Rng::with_seed(3));
    let mut shake = |corner: [f32; 3]| corner.map(|x| x + 1e-5 * (random.f32() - 0.5));
    let cracked = soup(triangles_of(&ring).into_iter().map(|triangle| triangle.map(&mut shake)));
    for _ in 0..20 {
        let region = Plane::new(direction(random), 0.2).into();
        for parts in both_ways(&cracked, &region) {
            assert_eq!(parts.report.open_chains, []);
            assert_near(cap_area(&parts), measure(&ring, &region, 0.0).cap_area, 1e-3);
        }
    }
}

#[test]
fn cracked_faces_that_lie_in_a_plane_but_for_noise_cost_no_cap() {
    for seed in 0..100 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let solid = voxels(IVec3::splat(4), |cell| cell == IVec3::splat(2) || random.f32() < 0.7);
        let solid = moved(solid, DMat4::from_translation(DVec3::splat(-2.0)));
        let mut shake = |corner: [f32; 3]| corner.map(|x| x + 1e-16 * (random.f32() - 0.5));
        let cracked = soup(triangles_of(&solid).into_iter().map(|triangle| triangle.map(&mut shake)));
        let through_origin = DVec3::AXES.map(|axis| Plane::new(if random.bool() { axis } else { -axis }, 0.0));
        let region = Region::from(through_origin[..random.usize(1..4)].to_vec());
        let expected = gpu().split(&solid, &region).unwrap();
        for parts in both_ways(&cracked, &region) {
            assert_eq!(parts.report.open_chains, [], "seed {seed}");
            for (part, expected) in parts.both().into_iter().zip(&expected) {
                assert_near(part.volume(), expected.volume(), 1e-5);
                assert_near(part.area(), expected.area(), 1e-5);
            }
        }
    }
}

#[test]
fn t_junctions_are_capped_across_and_along_the_plane() {
    // The upper half is meshed twice as finely as the lower.
    let lower = unit_cube();
    let upper = moved(
        voxels(IVec3::splat(2), |_| true),
        DMat4::from_translation(DVec3::Z) * DMat4::from_scale(DVec3::splat(0.5)),
    );
    let is_shared = |triangle: &[[f32; 3]; 3]| triangle.iter().all(|p| p[2] == 1.0);
    let mesh =
        soup([triangles_of(&lower), triangles_of(&upper)].concat().into_iter().filter(|triangle| !is_shared(triangle)));
    for (plane, area) in [(below(1.0), 1.0), (below(1.0).flipped(), 1.0), (Plane::new([-1.0, 0.0, 0.0], 0.3), 2.0)] {
        both_ways(&mesh, plane).iter().for_each(|parts| assert_near(cap_area(parts), area, 1e-6));
    }
}

#[test]
fn flipped_triangles_on_the_cut_cost_no_cap() {
    let (ring, random) = (Mesh::ring(2000), &mut fastrand::Rng::with_seed(4));
    let flipped =
        soup(triangles_of(&ring).into_iter().map(|[a, b, c]| if random.f32() < 0.2 { [a, c, b] } else { [a, b, c] }));
    for region in [below(0.1).into(), below(0.0).into(), Region::aabb([0.2, -0.3, -0.2], [2.0, 0.4, 0.1]).unwrap()] {
        for parts in both_ways(&flipped, &region) {
            assert_near(cap_area(&parts), measure(&ring, &region, 0.0).cap_area, 1e-4);
        }
    }
}

#[test]
fn a_wider_gap_is_reported_with_the_value_that_closes_it() {
    let mesh = cube_with_gap(0.01);
    for parts in both_ways(&mesh, below(0.5)) {
        assert_eq!((parts.report.caps.len(), parts.report.open_chains.len()), (0, 2));
        let chain = &parts.report.open_chains[0];
        assert!(chain.ends.iter().all(|end| end.x >= 1.0 && end.z == 0.5));
        let gap = chain.gap.unwrap();
        assert_near(gap, 0.01, 1e-6);
        for (close_gaps, area) in [(0.99 * gap, 0.0), (gap, 1.01), (f64::INFINITY, 1.01)] {
            let options = Options { caps: Some(Caps { close_gaps, ..Caps::default() }), ..Keep::Both.into() };
            both_ways_with(&mesh, below(0.5), &options)
                .iter()
                .for_each(|parts| assert_near(cap_area(parts), area, 1e-6));
        }
    }
}

#[test]
fn a_sheet_gets_no_cap_and_spoils_none() {
    let corners = [[-3.0, -3.0, 0.0], [3.0, -3.0, 0.0], [3.0, 3.0, 0.0], [-3.0, 3.0, 0.0]];
    let floor = Mesh::new(corners, [0, 1, 2, 0, 2, 3]).unwrap();
    for height in [0.0, -0.5] {
        let mesh = joined(&[floor.clone(), block([0.0, 0.0, height], [1.0, 1.0, height + 1.0])], false);
        for parts in both_ways(&mesh, Plane::new([-1.0, 0.0, 0.0], 0.5)) {
            assert_near(cap_area(&parts), 1.0, 1e-6);
            assert_eq!(parts.report.open_chains.iter().map(|chain| chain.gap).collect::<Vec<_>>(), [None]);
        }
    }
}

#[test]
fn thousands_of_sheets_that_nearly_meet_are_each_an_open_chain() {
    let sheet = |i: u32| {
        let (y, x) = (i as f32 * 0.00314).sin_cos();
        [[0.2 * x, 0.2 * y, 0.0], [9.0 * x, 9.0 * y, 0.0], [0.2 * x, 0.2 * y, 1.0]]
    };
    let parts = &both_ways(&soup((0..2000).map(sheet)), below(0.5))[0];
    assert_eq!((parts.report.caps.len(), parts.report.open_chains.len()), (0, 2000));
}

#[test]
fn a_hole_that_a_plane_cuts_away_costs_no_cap_in_any_order() {
    let (ring, random) = (Mesh::ring(3000), &mut fastrand::Rng::with_seed(5));
    let scan = ring.filter(|t| ring.corners(t).iter().all(|corner| corner[2] > -0.3));
    for _ in 0..60 {
        let (a, b) = (1.5 * direction(random), 1.5 * direction(random));
        let mut planes = Region::aabb(a.min(b).with_z(-0.15), a.max(b).with_z(random.f64())).unwrap().planes().to_vec();
        random.shuffle(&mut planes);
        let region = Region::from(planes);
        let expected = measure(&ring, &region, 0.0);
        for parts in both_ways(&scan, &region) {
            assert_eq!((open_edges(&parts.inside), parts.report.open_chains.len()), (0, 0));
            assert_near(parts.inside.volume(), expected.volume, 1e-5);
            assert_near(parts.inside.area(), expected.surface_area + expected.cap_area, 1e-4);
        }
    }
}

#[test]
fn objects_and_shells_that_touch_are_capped_apart() {
    let cubes = [unit_cube(), block([1.0, 0.0, 0.0], [2.0, 1.0, 1.0])];
    for (mesh, objects) in
        [(joined(&cubes, false), [0, 0]), (joined(&cubes.map(|cube| soup(triangles_of(&cube))), true), [0, 1])]
    {
        for parts in both_ways(&mesh, below(0.5)) {
            let mut caps: Vec<_> = parts.report.caps.iter().map(|cap| (cap.object, cap.area)).collect();
            caps.sort_by_key(|cap| cap.0);
            assert_eq!(caps, objects.map(|object| (object, 1.0)));
            assert!(parts.report.caps.iter().all(|cap| parts.inside.submeshes()[cap.submesh].object == cap.object));
        }
    }
}

#[test]
fn objects_that_close_only_together_are_capped_together() {
    let tube = voxels(IVec3::new(3, 3, 1), |cell| cell != IVec3::new(1, 1, 0));
    let one_each = (0..tube.triangles().len() as u32).map(|t| {
        let mut submesh = Submesh::new("", t..t + 1);
        submesh.object = t;
        submesh
    });
    for parts in both_ways(&tube.clone().with_submeshes(one_each.collect::<Vec<_>>()).unwrap(), below(0.5)) {
        assert_eq!((parts.inside.volume(), parts.inside.area(), open_edges(&parts.inside)), (4.0, 24.0, 0));
    }
}

#[test]
fn nested_overlapping_and_doubled_shells_are_each_capped_in_their_own_sense() {
    let (large, small) = (block([-1.0, -1.0, 0.0], [2.0, 2.0, 1.0]), unit_cube());
    let cavity = inside_out(&block([0.25; 3], [0.75; 3]));
    for (shells, areas) in [
        (vec![large.clone(), small.clone()], vec![1.0, 9.0]),
        (vec![small.clone(), small.clone()], vec![1.0, 1.0]),
        (vec![inside_out(&small), inside_out(&cavity)], vec![-0.75]),
        (vec![small.clone(), cavity, block([0.5, 0.5, 0.0], [2.5, 2.5, 1.0])], vec![0.75, 4.0]),
    ] {
        for parts in both_ways(&joined(&shells, false), below(0.5)) {
            let mut found: Vec<f64> = parts.report.caps.iter().map(|cap| cap.area).collect();
            found.sort_by(f64::total_cmp);
            assert_eq!((found, parts.both().map(open_edges)), (areas.clone(), [0, 0]));
        }
    }
}

#[test]
fn a_face_in_a_plane_stays_only_if_nothing_of_its_object_is_outside() {
    // The one cell below the floor is far outside the first plane, where culling would not otherwise look.
    let floor = voxels(IVec3::new(40, 8, 1), |_| true);
    let floor = floor.filter(|t| floor.corners(t).iter().all(|corner| corner[2] == 1.0));
    let cellar = block([38.0, 0.0, 0.999], [39.0, 1.0, 2.0]);
    let region = Region::from([Plane::new([-1.0, 0.0, 0.0], 10.0), below(1.0).flipped()]);
    for (is_apart, area) in [(true, 80.0), (false, 0.0)] {
        both_ways(&joined(&[floor.clone(), cellar.clone()], is_apart), &region)
            .iter()
            .for_each(|parts| assert_eq!(parts.inside.area(), area));
    }
}
