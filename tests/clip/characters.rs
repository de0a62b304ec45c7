//! Skinned and morphed meshes.

use meshclip::glam::{DMat4, IVec3, Mat4, Vec3};
use meshclip::{Attribute, Cut, Keep, Mesh, MeshError, Plane, Pose, Region, Semantic};

use crate::solids::{below, block, moved, soup, triangles_of, voxels};
use crate::support::{Parts, assert_near, cap_triangles, floats, from_arrays, gpu, open_edges, resident};

/// Gives each vertex its influences, listed from a different one for each copy.
fn skinned(mesh: &Mesh, influences: impl Fn(Vec3) -> [(u32, f32); 4]) -> Mesh {
    let mesh = soup(triangles_of(mesh));
    let of_vertex =
        |(v, &position): (usize, &[f32; 3])| std::array::from_fn(|i| influences(position.into())[(i + v) % 4]);
    let all: Vec<[(u32, f32); 4]> = mesh.positions().iter().enumerate().map(of_vertex).collect();
    let joints = Attribute::from_rows(
        Semantic::Joints(0),
        &all.iter().map(|row| row.map(|(joint, _)| joint)).collect::<Vec<_>>(),
    );
    let weights = Attribute::from_rows(
        Semantic::Weights(0),
        &all.iter().map(|row| row.map(|(_, weight)| weight)).collect::<Vec<_>>(),
    );
    let normals = Attribute::normals(&vec![[1.0, 0.0, 0.0]; all.len()]);
    [joints, weights, normals].into_iter().fold(mesh, |mesh, attribute| mesh.with_attribute(attribute).unwrap())
}

fn cut_posed(mesh: &Mesh, region: impl Into<Region>, pose: &Pose) -> [Parts; 2] {
    let (region, uploaded) = (region.into(), gpu().upload(mesh).unwrap());
    [
        from_arrays(gpu(), &[Cut::new(mesh, &region).pose(pose)], &Keep::Both.into()).remove(0),
        resident(gpu(), &[Cut::new(&uploaded, &region).pose(pose)], &Keep::Both.into()).remove(0),
    ]
}

fn bar() -> Mesh {
    skinned(&block([0.0; 3], [1.0, 1.0, 2.0]), |p| [(u32::from(p.z > 1.0), 1.0), (0, 0.0), (9, 0.0), (0, 0.0)])
}

#[test]
fn a_stretched_bar_is_cut_where_it_stands_and_comes_back_in_bind_pose() {
    let lifts: Vec<[f32; 3]> = bar().positions().iter().map(|p| [0.0, 0.0, 2.0 * p[2]]).collect();
    let mesh = bar().with_attribute(Attribute::from_rows(Semantic::MorphPosition(1), &lifts)).unwrap();
    let by_joints = Pose { joints: vec![Mat4::IDENTITY, Mat4::from_translation(2.0 * Vec3::Z)], ..Pose::default() };
    let by_morph = Pose { morph_weights: vec![3.0, 0.5], ..Pose::default() };
    for parts in [by_joints, by_morph].iter().flat_map(|pose| cut_posed(&mesh, below(1.0), pose)) {
        assert_eq!((parts.inside.bounds().max.z, parts.outside.bounds().min.z), (0.5, 0.5));
        for v in cap_triangles(&parts.inside).flat_map(|t| parts.inside.triangles()[t]).map(|v| v as usize) {
            assert_eq!(
                parts.inside.attribute(&Semantic::Joints(0)).unwrap().rows::<u32, 4>().unwrap()[v],
                [0, 1, 0, 0]
            );
            assert_eq!(floats(&parts.inside, &Semantic::Weights(0))[v], [0.75, 0.25, 0.0, 0.0]);
            assert_eq!(floats(&parts.inside, &Semantic::MorphPosition(1))[v], [0.0, 0.0, 1.0]);
        }
    }
}

#[test]
fn a_limb_cut_at_its_bend_stays_closed_in_every_pose() {
    let limb = moved(voxels(IVec3::new(2, 2, 12), |_| true), DMat4::from_translation([-1.0, -1.0, -6.0].into()));
    // Neighbouring rings have five or more joints between them, so a cut has to drop some.
    let limb = skinned(&limb, |p| {
        let first = (p.z + 6.0) as u32;
        [(first, 0.13), (first + 1, 0.41), (first + 2, 0.29), (first + 3, 0.17)]
    });
    let bend = |angle: f32| Pose {
        joints: (0..16).map(|j| Mat4::from_rotation_x(angle * ((j as f32 - 5.0) / 5.0).clamp(0.0, 1.0))).collect(),
        ..Pose::default()
    };
    let (bent, plane) = (bend(std::f32::consts::FRAC_PI_2), Plane::new([0.1, 0.7, -0.7], 0.3));
    for parts in cut_posed(&limb, [plane, Plane::new([1.0, 0.1, 0.0], 0.5)], &bent) {
        assert_near(parts.inside.volume() + parts.outside.volume(), 48.0, 1e-4);
        for part in parts.both() {
            assert!(
                floats::<4>(part, &Semantic::Weights(0))
                    .iter()
                    .all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6)
            );
            for angle in [0.0, 0.3, -1.0, 2.0] {
                assert_eq!(open_edges(&part.posed(&bend(angle)).unwrap()), 0);
            }
        }
        let posed = parts.inside.posed(&bent).unwrap();
        for v in cap_triangles(&posed)
            .filter(|&t| posed.origin(t) == meshclip::Origin::Cap { plane: 0 })
            .flat_map(|t| posed.triangles()[t])
        {
            assert!(
                Vec3::from(floats(&posed, &Semantic::Normal)[v as usize]).abs_diff_eq(-plane.normal().as_vec3(), 1e-4)
            );
        }
    }
}

#[test]
fn a_pose_with_too_few_joints_is_an_error() {
    let (mesh, region, pose) = (bar(), below(1.0).into(), Pose { joints: vec![Mat4::IDENTITY], ..Pose::default() });
    let errors = [
        gpu().clip_all(&[Cut::new(&mesh, &region).pose(&pose)], &Default::default()).unwrap_err(),
        gpu().start(&[Cut::new(&gpu().upload(&mesh).unwrap(), &region).pose(&pose)], &Default::default()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| matches!(
        error,
        meshclip::ClipError::Mesh(MeshError::JointOutOfRange { joint: 1, count: 1, .. })
    )));
}
