//! Cutting whole scenes.

use std::sync::Arc;

use meshclip::glam::{DMat4, DVec3};
use meshclip::scene::{ClipOptions, Node, Scene, SceneError};
use meshclip::{Keep, Mesh, Plane, Region, Semantic, Submesh, Transform};

use crate::support::*;

/// Three nodes at x = 0, 10 and 20 that share a cube.
fn row() -> Scene {
    let mut scene = Scene::from_mesh("first", Mesh::cube(2.0));
    for (name, x) in [("second", 10.0), ("third", 20.0)] {
        scene.nodes.push(Node {
            name: name.into(),
            matrix: at(x, 0.0, 0.0).matrix(),
            mesh: Some(0),
            ..Node::default()
        });
    }
    scene
}

#[test]
fn only_instances_that_are_cut_get_a_mesh_of_their_own() {
    let scene = row();
    let (inside, outside, report) = split(&scene, x_above(10.5));
    assert_eq!((report.inside, report.outside, report.split, report.loops), (1, 1, 1, 1));
    assert_eq!(inside.nodes.iter().map(|node| node.mesh).collect::<Vec<_>>(), [None, Some(1), Some(0)]);
    assert!(Arc::ptr_eq(&inside.meshes[0].mesh, &scene.meshes[0].mesh));
    assert_near(flat(&inside).volume(), 10.0);
    assert_near(flat(&outside).volume(), 14.0);
    assert_eq!(scene.clip(gpu(), x_above(10.5), &ClipOptions::default()).unwrap().report.changed, [0, 1]);
}

#[test]
fn reports_are_in_world_space_under_any_hierarchy() {
    let mut scene = Scene::from_mesh("cube", Mesh::cube(1.0));
    scene.nodes[0].parent = Some(1);
    scene.nodes.push(Node { matrix: DMat4::from_scale(DVec3::new(-2.0, 3.0, 4.0)), ..Node::default() });
    scene.transform(&at(7e5, 5.6e6, 0.0));
    let (inside, _, report) = split(&scene, x_above(700_000.5));
    assert_near(report.caps[0].area, 12.0);
    assert_near(inside.flatten([7e5, 5.6e6, 0.0]).unwrap().mesh.volume(), 6.0);
    assert_eq!(inside.bounds().unwrap().unwrap().min, DVec3::new(700_000.5, 5_599_998.5, -2.0));
}

#[test]
fn nodes_scaled_to_zero_are_cut_where_they_appear() {
    let mut scene = row();
    scene.nodes[0].matrix = DMat4::from_scale(DVec3::ZERO);
    scene.nodes[1].matrix *= DMat4::from_scale(DVec3::new(1.0, 0.0, 1.0));
    scene.nodes[2].matrix *= DMat4::from_scale(DVec3::ZERO);
    let (inside, outside, report) = split(&scene, x_above(10.5));
    assert_eq!((report.inside, report.outside, report.split), (1, 1, 1));
    assert_near(flat(&inside).area(), 2.0);
    assert_near(flat(&Gltf::of(&outside).read()).area(), 6.0);
}

#[test]
fn gpu_instances_that_are_cut_leave_their_node_with_their_data() {
    let (inside, _, report) = split(&instanced_cubes().read(), x_above(10.0));
    assert_eq!(report.split, 1);
    let back = Gltf::of(&inside).read();
    let ids: Vec<_> = back.nodes.iter().map(|node| node.copy_data[0].values::<u32>().unwrap()).collect();
    assert_eq!(ids, [[9], [8]]);
    assert_near(flat(&back).volume(), 12.0);
}

#[test]
fn characters_are_cut_in_their_default_pose_and_still_animate() {
    let scene = Gltf::character().read();
    let bounds = scene.bounds().unwrap().unwrap();
    assert_eq!((bounds.min, bounds.max), (DVec3::new(-1.0, -1.0, 1.0), DVec3::new(1.0, 3.0, 3.0)));

    let mut lower = Gltf::of(&split(&scene, Plane::new([0.0, -1.0, 0.0], 1.0)).0).read();
    assert_eq!(lower.meshes[0].mesh.bounds().max.y, 0.0);
    assert!(lower.meshes[0].mesh.attribute(&Semantic::MorphPosition(0)).is_some());
    assert_near(flat(&lower).volume(), 8.0);
    lower.nodes[2].matrix = DMat4::from_rotation_z(0.7) * lower.nodes[2].matrix;
    assert!(flat(&lower).is_closed());
    assert!(flat(&lower).bounds().min.x < -1.2);
}

#[test]
fn only_named_parts_are_cut_and_the_others_stay_in_the_kept_part() {
    let only = |name: &str| ClipOptions { only: vec![name.into()], ..ClipOptions::default() };
    let below = Plane::new([0.0, -1.0, 0.0], 0.5);
    let mut objects = Scene::default();
    objects.meshes.push(row().flatten(DVec3::ZERO).unwrap());
    objects.nodes.push(Node { mesh: Some(0), ..Node::default() });
    for scene in [row(), objects] {
        let (inside, outside, _) = split_with(&scene, below, only("second"));
        assert_near(flat(&inside).volume(), 22.0);
        assert_near(flat(&outside).volume(), 2.0);
        assert!(flat(&inside).is_closed());
        let clipped = scene.clip(gpu(), below, &ClipOptions { keep: Keep::Outside, ..only("second") }).unwrap();
        assert_near(flat(&clipped.outside.unwrap()).volume(), 18.0);
        let (inside, ..) = split_with(&scene, below, ClipOptions { spared_outside: true, ..only("third") });
        assert_near(flat(&inside).volume(), 6.0);
        let error = scene.clip(gpu(), below, &only("secon")).unwrap_err().to_string();
        assert!(error.contains("\"secon\"; choose from [\"second\""), "{error}");
    }
}

/// A node for each face of a cube, and a sheet beside it. If `scattered`, each face has a matrix of its own.
fn cube_of_nodes(scattered: bool) -> Scene {
    let mut scene = Scene::default();
    for face in 0..6 {
        let amount = if scattered { face as f64 } else { 0.0 };
        let placement = Transform::new(DMat4::from_rotation_y(0.3 * amount)).unwrap() * at(0.1 * amount, 0.0, 0.0);
        let mesh = Mesh::cube(2.0).filter(|triangle| triangle / 2 == face).without_origins();
        scene.add(format!("face {face}"), mesh.transformed(&placement.inverse()).unwrap(), &placement);
    }
    scene.add("floor", Mesh::cube(2.0).filter(|triangle| triangle / 2 == 2), &at(0.0, -5.0, 0.0));
    scene
}

#[test]
fn a_node_that_closes_only_with_its_neighbours_is_capped_with_them() {
    for scattered in [false, true] {
        let scene = cube_of_nodes(scattered);
        let (mut inside, mut outside, report) = split(&scene, x_above(0.5));
        assert_eq!(report.loops, 1);
        assert_eq!(report.open_chains.iter().map(|(node, _)| *node).collect::<Vec<_>>(), [6]);
        assert_near(report.caps.iter().map(|cap| cap.area).sum(), 4.0);
        for (part, volume) in [(&mut inside, 2.0), (&mut outside, 6.0)] {
            part.nodes[6].mesh = None;
            assert_near(flat(part).volume(), volume);
            assert!(scattered || flat(part).is_closed());
        }
        let top = |scene: &Scene| scene.meshes[scene.nodes[3].mesh.unwrap()].mesh.positions().to_vec();
        assert!(top(&scene).iter().all(|corner| top(&inside).contains(corner) || top(&outside).contains(corner)));
    }
}

#[test]
fn a_region_within_a_solid_of_several_nodes_is_solid() {
    let (inside, ..) = split(&cube_of_nodes(false), Region::aabb([-0.5; 3], [0.5; 3]).unwrap());
    assert!(flat(&inside).is_closed());
    assert_near(flat(&inside).volume(), 1.0);
}

#[test]
fn a_solid_of_several_nodes_is_solid_whatever_other_sheets_there_are() {
    let mut scene = cube_of_nodes(false);
    let floor = Mesh::clone(&scene.meshes[6].mesh).transformed(&at(0.0, -5.0, 0.0)).unwrap();
    (scene.meshes[6].mesh, scene.nodes[6].matrix) = (floor.into(), DMat4::IDENTITY);
    let (inside, ..) = split(&scene, Region::aabb([-0.5; 3], [0.5; 3]).unwrap());
    assert!(flat(&inside).is_closed());
    assert_near(flat(&inside).volume(), 1.0);
}

#[test]
fn a_pipe_whose_bore_is_a_node_of_its_own_stays_hollow() {
    // The walls of two square tubes along X, the inner one facing in.
    let tube = |width: f64| {
        let cube = Mesh::cube(1.0).transformed(&Transform::new(DMat4::from_scale([8.0, width, width].into())).unwrap());
        let cube = cube.unwrap();
        cube.filter(|triangle| cube.corners(triangle).iter().any(|corner| corner[0] != cube.corners(triangle)[0][0]))
    };
    let reversed: Vec<u32> = tube(1.0).indices().iter().rev().copied().collect();
    let mut pipe = Scene::from_mesh("wall", tube(2.0).without_origins());
    pipe.add("bore", Mesh::new(tube(1.0).positions(), reversed).unwrap(), &Transform::IDENTITY);
    let (.., report) = split(&pipe, x_above(0.5));
    assert_eq!((report.caps.len(), report.loops), (1, 2));
    assert_near(report.caps[0].area, 3.0);
}

#[test]
fn each_piece_keeps_its_own_names_and_materials_and_no_others() {
    let mut scene = Scene::default();
    for (number, name) in (0_u8..).zip(["small", "middle", "large"]) {
        let cube = in_material(Mesh::cube(1.0 + f32::from(number)), number.into());
        scene.add(name, cube, &at(5.0 * f64::from(number), 0.0, 0.0));
        scene.materials.push(material(name, [0.5; 3]));
    }
    let pieces = scene.pieces().unwrap();
    assert_eq!(pieces.len(), 3);
    for (piece, name) in pieces.iter().zip(["large", "middle", "small"]) {
        let [submesh] = piece.meshes[0].mesh.submeshes() else { panic!("{name} has other submeshes") };
        assert_eq!(piece.meshes[0].object_name(submesh.object), Some(name));
        assert_eq!((&piece.materials[..], submesh.material), (&[material(name, [0.5; 3])][..], Some(0)));
    }

    let mut joined =
        Scene { meshes: vec![scene.flatten(DVec3::ZERO).unwrap()], nodes: vec![scene.nodes[0].clone()], ..scene };
    joined.separate_pieces();
    let back = Gltf::of(&joined).read();
    let materials = back.meshes.iter().map(|mesh| &back.materials[mesh.mesh.submeshes()[0].material.unwrap() as usize]);
    assert!(materials.zip(&back.meshes).all(|(material, mesh)| material.name == mesh.name));
    assert_eq!(back.instances().unwrap().len(), 3);
    assert_near(flat(&back).volume(), 36.0);
}

#[test]
fn a_mesh_is_capped_across_its_primitives() {
    let halves = Mesh::cube(2.0).with_submeshes([Submesh::new("a", 0..6), Submesh::new("b", 6..12)]).unwrap();
    let (inside, _, report) = split(&Gltf::of(&Scene::from_mesh("cube", halves)).read(), x_above(0.0));
    assert!(report.open_chains.is_empty() && flat(&inside).is_closed());
}

#[test]
fn broken_trees_are_errors() {
    let mut scene = row();
    (scene.nodes[0].parent, scene.nodes[1].parent) = (Some(1), Some(0));
    assert!(matches!(scene.bounds(), Err(SceneError::Cycle { .. })));
    scene.nodes[1].parent = Some(9);
    assert!(matches!(scene.bounds(), Err(SceneError::Dangling { target: 9, .. })));
}
