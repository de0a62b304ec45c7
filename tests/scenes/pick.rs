//! Picks against a search of every triangle, and edits of single parts.

use meshclip::glam::{DMat4, DQuat, DVec3, Quat, Vec3};
use meshclip::scene::{Hit, Instance, NodeCopy, Picker, Ray, Scene, SceneError};
use meshclip::{Camera, Cut, Keep, Mesh, Plane, Region, Submesh, ToVector, Topology, Transform};

use crate::support::{Gltf, assert_near, at, flat, gpu, in_material, material, x_above};

/// Node, copy, submesh, triangle, whether it is the front, and distance.
type Found = (usize, Option<usize>, usize, usize, bool, f64);

fn found(hit: &Hit) -> Found {
    (hit.instance.node, hit.instance.copy, hit.submesh, hit.triangle, hit.is_front, hit.distance)
}

/// Solves for the point in each triangle's plane, in world space.
fn search<'a>(meshes: impl IntoIterator<Item = (&'a Instance, &'a Mesh)>, ray: &Ray) -> Vec<Found> {
    let mut hits = Vec::new();
    for (instance, mesh) in meshes {
        for (submesh, triangles) in mesh.submeshes().iter().map(Submesh::triangles).enumerate() {
            for triangle in triangles {
                let [a, b, c] = mesh.corners(triangle).map(|it| instance.matrix.transform_point3(it.to_vector()));
                let normal = (b - a).cross(c - a);
                let distance = normal.dot(a - ray.origin()) / normal.dot(ray.direction());
                let point = ray.origin() + distance * ray.direction();
                let is_left = |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(normal) > 0.0;
                if distance >= 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_left) {
                    let is_front = (normal.dot(ray.direction()) < 0.0) != (instance.matrix.determinant() < 0.0);
                    hits.push((instance.node, instance.copy, submesh, triangle, is_front, distance));
                }
            }
        }
    }
    hits.sort_by(|a, b| a.5.total_cmp(&b.5));
    hits
}

fn rays(count: usize, around: DVec3) -> impl Iterator<Item = Ray> {
    let mut random = fastrand::Rng::with_seed(6);
    let mut point = move |size: f64| size * DVec3::from_array([(); 3].map(|()| random.f64() - 0.5));
    (0..count).map(move |_| {
        let origin = point(12.0);
        Ray::new(around + origin, point(3.0) - origin).unwrap()
    })
}

fn in_two(mesh: Mesh) -> Mesh {
    let count = mesh.triangles().len() as u32;
    mesh.with_submeshes([Submesh::new("one", 0..count / 2), Submesh::new("two", count / 2..count)]).unwrap()
}

/// A posed character, and rings that are turned, mirrored, sheared and copied.
fn crowd() -> Scene {
    let mut scene = Gltf::character().read();
    let turn = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    let mirror = DMat4::from_scale_rotation_translation(DVec3::new(-1.5, 0.7, 1.0), turn, DVec3::X);
    let ring = std::sync::Arc::new(in_two(Mesh::ring(900)));
    for matrix in [DMat4::from_quat(turn), mirror, DMat4::from_scale(DVec3::new(1.0, 2.0, 0.5)) * mirror] {
        scene.add("ring", ring.clone(), &Transform::new(matrix).unwrap());
    }
    let copy = |n: u8| NodeCopy {
        translation: Vec3::new(0.31, 0.17, -0.23) * (f32::from(n) - 6.0),
        rotation: Quat::from_rotation_y(n.into()),
        scale: Vec3::splat(0.4),
    };
    let node = scene.add("copies", in_two(Mesh::cube(1.0)), &at(0.0, 0.1, 0.0));
    scene.nodes[node].copies = (0..12).map(copy).collect();
    scene
}

#[test]
fn picks_match_a_search_of_every_triangle() {
    for place in [DVec3::ZERO, DVec3::new(4e6, -3e5, 1e6)] {
        let mut scene = crowd();
        let flattened = scene.add(
            "flattened",
            Mesh::new([[0.0; 3], [2.0, 0.0, 1.0], [0.0, 2.0, 3.0]], [0, 1, 2]).unwrap(),
            &at(0.0, 0.0, 0.0),
        );
        scene.nodes[flattened].matrix = DMat4::from_scale(DVec3::new(1.0, 1.0, 0.0));
        scene.transform(&at(place.x, place.y, place.z));
        let (instances, picker) = (scene.instances().unwrap(), Picker::new(&scene).unwrap());
        let meshes: Vec<_> = instances.iter().map(|instance| scene.posed_mesh(instance).unwrap()).collect();
        let (unsorted, mut nodes) = (Picker::unsorted(&scene).unwrap(), std::collections::BTreeSet::new());
        for ray in rays(400, place) {
            let (hits, expected) =
                (picker.pick(&ray), search(instances.iter().zip(meshes.iter().map(|it| &**it)), &ray));
            assert_eq!(hits.len(), expected.len(), "{ray:?}");
            assert_eq!(hits, unsorted.pick(&ray));
            for (hit, (node, copy, submesh, triangle, is_front, distance)) in hits.iter().zip(expected) {
                assert_eq!(found(hit), (node, copy, submesh, triangle, is_front, hit.distance));
                assert_near(hit.distance, distance);
                assert_near(hit.point.distance(ray.origin()), distance);
                nodes.insert(node);
            }
        }
        assert_eq!(nodes.len(), 6, "every node that draws must have been hit");
    }
}

#[track_caller]
fn assert_enters_and_leaves(hits: &[Hit], ray: &Ray) {
    let entries = hits.iter().filter(|hit| hit.is_front).count();
    assert_eq!(2 * entries, hits.len(), "{ray:?}: {hits:?}");
}

#[test]
fn a_ray_through_a_shared_edge_or_vertex_hits_once() {
    let picker = Picker::new(&Scene::from_mesh("cube", Mesh::cube(2.0))).unwrap();
    for step in (0..27).filter(|&step| step != 13) {
        let direction = DVec3::from([step % 3, step / 3 % 3, step / 9].map(f64::from)) - 1.0;
        let hits = picker.pick(&Ray::new(-3.0 * direction, direction).unwrap());
        assert_eq!(hits.iter().map(|hit| hit.is_front).collect::<Vec<_>>(), [true, false], "along {direction}");
        assert_near(hits[0].distance, 2.0 * direction.length());
    }

    let ring = Mesh::ring(2000);
    let picker = Picker::new(&Scene::from_mesh("ring", ring.clone())).unwrap();
    let mut total = 0;
    for [a, b, _] in (0..ring.triangles().len()).map(|triangle| ring.corners(triangle).map(ToVector::to_vector)) {
        for (target, direction) in [(a, DVec3::Z), (a, DVec3::NEG_X), (a.midpoint(b), DVec3::Y), (a, b - a)] {
            let ray = Ray::new(target - 8.0 * direction.normalize(), direction).unwrap();
            let hits = picker.pick(&ray);
            assert_enters_and_leaves(&hits, &ray);
            total += hits.len();
        }
    }
    assert!(total > 8 * ring.triangles().len());
}

/// Compares picks of a cut that stays on the GPU with a search of the parts that are read back.
fn assert_cut_is_picked(scene: &Scene, region: &Region) -> usize {
    let (instances, mut picker, mut caps) = (scene.instances().unwrap(), Picker::new(scene).unwrap(), 0);
    for keep in [Keep::Inside, Keep::Outside] {
        let mut parts = Vec::new();
        for instance in &instances {
            let mesh = gpu().upload(&scene.meshes[instance.mesh].mesh).unwrap();
            let cut = Cut::new(&mesh, region).transform(Transform::new(instance.matrix).unwrap());
            let cut = instance.pose.as_ref().map_or(cut, |pose| cut.pose(pose));
            let clipped = gpu().start(&[cut], &keep.into()).unwrap().wait().unwrap().remove(0);
            picker.cut(instance, region, &clipped, keep).unwrap();
            let Some(part) = clipped.inside.or(clipped.outside).map(|part| gpu().read(&part).unwrap()) else {
                continue;
            };
            parts.push((instance, instance.pose.as_ref().map_or(part.clone(), |pose| part.posed(pose).unwrap())));
        }
        for ray in rays(300, DVec3::ZERO) {
            let mut hits: Vec<_> =
                picker.pick(&ray).iter().inspect(|hit| caps += usize::from(hit.cap.is_some())).map(found).collect();
            let mut expected = search(parts.iter().map(|(instance, mesh)| (*instance, mesh)), &ray);
            // Caps of different instances lie in one plane, where only rounding orders them.
            [&mut hits, &mut expected].into_iter().for_each(|list| list.sort_by_key(|hit| (hit.0, hit.1)));
            assert_eq!(hits.len(), expected.len(), "{keep:?} {ray:?}");
            for (hit, expected) in hits.into_iter().zip(expected) {
                assert_eq!((hit.0, hit.1, hit.2, hit.4), (expected.0, expected.1, expected.2, expected.4));
                assert!((hit.5 - expected.5).abs() < 1e-3, "{hit:?} is not {expected:?}");
            }
        }
    }
    caps
}

#[test]
fn a_cut_is_picked_like_its_parts_read_back() {
    let mut scene = crowd();
    // A skin bends the character's sides between its corners, where a cut adds more; a rigid pose does not.
    scene.nodes[1].matrix = DMat4::from_translation(DVec3::new(0.2, 0.1, -2.0)) * DMat4::from_rotation_x(0.2);
    scene.nodes[2].matrix = DMat4::IDENTITY;
    for region in
        [Plane::new([1.0, 0.3, -0.2], 0.1).into(), Region::aabb([-0.9, -0.6, -0.7], [0.8, 1.1, 0.45]).unwrap()]
    {
        assert!(assert_cut_is_picked(&scene, &region) > 100);
    }
}

#[test]
fn faces_in_a_cutting_plane_are_picked_in_the_part_that_has_them() {
    let mut scene = Scene::from_mesh("cube", Mesh::cube(2.0));
    let floor = [[-2.0, -1.0, -2.0], [-2.0, -1.0, 3.0], [3.0, -1.0, -2.0]];
    scene.add("floor", Mesh::new(floor, [0, 1, 2]).unwrap(), &at(0.0, 0.0, 0.0));
    scene.nodes[0].matrix = at(0.0, 0.5, 0.0).matrix();
    assert!(assert_cut_is_picked(&scene, &Region::aabb([-1.0; 3], [0.5, 1.5, 1.0]).unwrap()) > 20);
}

#[test]
fn a_ray_through_the_rim_of_a_cut_hits_once() {
    let (scene, region) = (Scene::from_mesh("cube", Mesh::cube(2.0)), Region::from(x_above(0.0)));
    let clipped = gpu().clip_all(&[Cut::new(&*scene.meshes[0].mesh, &region)], &Keep::Both.into()).unwrap();
    let mut picker = Picker::new(&scene).unwrap();
    for (keep, inward) in [(Keep::Inside, 1.0), (Keep::Outside, -1.0)] {
        picker.cut(&scene.instances().unwrap()[0], &region, &clipped[0], keep).unwrap();
        for rim in [DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z] {
            let direction = inward * DVec3::X - rim;
            let hits = picker.pick(&Ray::new(rim - 2.0 * direction, direction).unwrap());
            assert_eq!(hits.iter().map(|hit| hit.is_front).collect::<Vec<_>>(), [true, false], "{keep:?} at {rim}");
        }
    }
}

#[test]
fn a_pixel_is_counted_from_the_top_left_and_sees_between_near_and_far() {
    let picker = Picker::new(&Scene::from_mesh("cube", Mesh::cube(2.0))).unwrap();
    let mut camera = Camera::new([0.0, 0.0, 2.0], [0.0; 3]);
    (camera.lens.fov, camera.lens.far) = (90.0, 2.5);
    let hits = picker.pick(&Ray::through(&camera, [110.0, 40.0], [200.0, 100.0]).unwrap());
    assert_eq!(hits.len(), 1);
    assert!(hits[0].point.abs_diff_eq(DVec3::new(0.2, 0.2, 1.0), 1e-12));
    assert!(matches!(Ray::new([0.0; 3], [0.0; 3]), Err(SceneError::Ray(_))));
    assert!(matches!(Ray::new([f64::NAN; 3], [1.0; 3]), Err(SceneError::Ray(_))));
    assert!(Picker::new(&Scene::default()).unwrap().pick(&Ray::new([0.0; 3], [1e-300; 3]).unwrap()).is_empty());
}

#[test]
fn a_part_comes_out_alone_with_its_box() {
    let scene = Scene::from_mesh("cube", in_two(Mesh::cube(2.0)));
    let instance = &scene.instances().unwrap()[0];
    let (part, lines) = (scene.part_mesh(instance, 1).unwrap(), scene.part_box(instance, 1).unwrap());
    assert_eq!((part.submeshes(), part.area()), (&[Submesh::new("two", 0..6)][..], 12.0));
    assert_eq!((lines.bounds(), lines.submeshes()[0].topology), (part.bounds(), Topology::Lines));
    let lengths = (0..12).map(|line| lines.corners(line).map(Vec3::from)).map(|[a, b, _]| a.distance(b));
    assert_eq!(lengths.collect::<Vec<_>>(), [2.0; 12]);
    assert!(matches!(scene.part_mesh(instance, 2), Err(SceneError::NoSuchPart { node: 0, submesh: 2 })));
}

#[test]
fn a_new_material_changes_one_part_of_one_instance() {
    let mut source = crowd();
    source.materials = vec![material("old", [1.0; 3])];
    source.meshes.iter_mut().for_each(|mesh| mesh.mesh = in_material((*mesh.mesh).clone(), 0).into());
    // Two nodes draw the very same mesh.
    source.nodes[4].mesh = source.nodes[3].mesh;
    for instance in source.instances().unwrap() {
        let mut scene = source.clone();
        let node = scene.set_material(&instance, 0, material("new", [1.0, 0.0, 0.0])).unwrap();
        let found = scene.find(&["new".into()]).unwrap();
        assert_eq!(found.iter().map(|(it, parts)| (it.node, &parts[..])).collect::<Vec<_>>(), [(node, &[0][..])]);
        assert!(found[0].0.matrix.abs_diff_eq(instance.matrix, 1e-12));
        assert_near(flat(&scene).area(), flat(&source).area());
    }
}

#[test]
fn a_separated_part_stays_in_place_and_then_moves_alone() {
    let source = crowd();
    let sum = |mesh: &Mesh, matrix: DMat4| -> DVec3 {
        mesh.indices().iter().map(|&at| matrix.transform_point3(mesh.positions()[at as usize].to_vector())).sum()
    };
    let before = sum(&flat(&source), DMat4::IDENTITY);
    for instance in source.instances().unwrap() {
        let (mut scene, corners) = (source.clone(), source.part_mesh(&instance, 0).unwrap().indices().len());
        let node = scene.separate(&instance, &[0]).unwrap();
        assert!(sum(&flat(&scene), DMat4::IDENTITY).abs_diff_eq(before, 1e-2));

        let world = scene.world_matrices().unwrap()[node];
        scene.nodes[node].matrix *= world.inverse() * at(1.0, 0.0, 0.0).matrix() * world;
        assert!(sum(&flat(&scene), DMat4::IDENTITY).abs_diff_eq(before + corners as f64 * DVec3::X, 1e-2));
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_program_picks_and_cuts_named_parts() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::from_mesh("near", Mesh::cube(2.0));
    scene.add("far", Mesh::cube(2.0), &at(0.0, 0.0, -4.0));
    meshclip::io::write(&scene, folder.path().join("two.glb")).unwrap();
    let run = |line: &str| {
        let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_meshclip"));
        let output = program.args(line.split(' ')).current_dir(&folder).output().unwrap();
        if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8(output.stderr).unwrap()) }
    };
    let hits = |line: &str| -> Vec<(u64, f64)> {
        let hits: Vec<serde_json::Value> =
            serde_json::from_slice(&run(&format!("pick {line} --json")).unwrap()).unwrap();
        assert!(hits.iter().all(|hit| hit["submesh"].is_u64()));
        hits.iter().map(|hit| (hit["node"].as_u64().unwrap(), hit["distance"].as_f64().unwrap())).collect()
    };
    let all = [(0, 4.0), (0, 6.0), (1, 8.0), (1, 10.0)];
    assert_eq!(hits("two.glb --ray -0.5,0,5,0,0,-2"), all);
    assert_eq!(hits("two.glb --camera 0,0,5,0,0,0 --size 101x51 --pixel 50,25"), all);
    assert_eq!(hits("two.glb --ray 0,0,5,0,0,1"), []);
    assert!(run("pick two.glb --ray 0,0,5,0,0,0").unwrap_err().contains("direction is zero"));
    assert!(run("pick two.glb --camera 0,0,5,0,0,0 --pixel 1280,0").unwrap_err().contains("outside a picture"));

    run("clip two.glb --plane x>=0 --only near --keep outside -o kept.glb --rest rest.glb").unwrap();
    assert_eq!(hits("kept.glb --ray 0.5,0,5,0,0,-1"), all[2..]);
    assert_eq!(hits("rest.glb --ray 0.5,0,5,0,0,-1"), all[..2]);
    assert!(run("clip two.glb --plane x>=0 --only neer -o kept.glb").unwrap_err().contains("no part called"));
    assert!(run("clip two.glb --only near -o kept.glb").unwrap_err().contains("region"));
}
