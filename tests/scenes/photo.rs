//! Capturing and placing.

use std::sync::Arc;

use meshclip::glam::DVec3;
use meshclip::scene::{CaptureOptions, Image, Node, Photo, PlaceOptions, ResidentScene, Scene, SceneError};
use meshclip::{Attribute, Camera, Lens, Mesh, Origin, Semantic};

use crate::support::*;

fn camera(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera { lens: Lens { fov: 35.0, aspect: 1.5, near: 0.5, far: 9.0 }, ..Camera::new(eye, target) }
}

/// A slab with a ring and a crate on it, and a crate far away.
fn world() -> Scene {
    let mut scene = Scene::from_mesh("ring", in_material(Mesh::ring(600), 0));
    let slab = Mesh::cube(20.0).with_attribute(Attribute::uvs(1, &[[0.25, 0.75]; 8])).unwrap();
    scene.add("slab", in_material(slab, 1), &at(0.0, -11.6, 0.0));
    scene.add("crate", in_material(Mesh::cube(0.5), 0), &at(0.0, 0.0, 1.0));
    scene.add("far", in_material(Mesh::cube(1.0), 2), &at(500.0, 0.0, 0.0));
    scene.materials =
        vec![material("wood", [0.6, 0.3, 0.1]), material("stone", [0.4; 3]), material("secret", [1.0; 3])];
    scene
}

fn view() -> Camera {
    camera([0.4, 1.0, 4.0], [0.3, -0.4, 0.0])
}

fn names(scene: &Scene) -> Vec<String> {
    scene.instances().unwrap().iter().map(|instance| scene.nodes[instance.node].name.clone()).collect()
}

/// The volume, and the area without caps. Every solid must be closed.
fn measures(scene: &Scene) -> [f64; 2] {
    let mut sums = [0.0; 2];
    for instance in scene.instances().unwrap() {
        let mesh = scene.posed_mesh(&instance).unwrap();
        assert!(mesh.is_closed(), "{} is open", scene.nodes[instance.node].name);
        sums[0] += mesh.volume();
        sums[1] += mesh.filter(|triangle| matches!(mesh.origin(triangle), Origin::Triangle(_))).area();
    }
    sums
}

#[test]
fn captured_plus_carved_equals_the_original() {
    let (mut carved, original) = (world(), measures(&world()));
    let photo = carved.capture(gpu(), &view(), &CaptureOptions::default()).unwrap();
    let placed = carved.place(gpu(), &photo, &view(), &PlaceOptions::default()).unwrap();
    assert_eq!((&placed.report.changed[..], placed.added.clone()), (&[0, 1, 2][..], 4..8));
    assert_near(flat(&carved).volume(), original[0]);
    carved.nodes.truncate(placed.added.start);
    let (captured, carved) = (measures(&photo.scene), measures(&carved));
    assert!(captured[0] > 5.0);
    for measure in 0..2 {
        assert!((captured[measure] + carved[measure] - original[measure]).abs() < 1e-6 * original[measure]);
    }
}

#[test]
fn a_photo_file_holds_its_camera_picture_and_contents_and_nothing_else() {
    let picture = Image { name: "view.png".into(), bytes: png(&[[1, 2, 3]]).into() };
    let options = CaptureOptions { picture: Some(picture.clone()), ..CaptureOptions::default() };
    let photo = world().capture(gpu(), &view(), &options).unwrap();
    let mut file = Gltf::of(&photo.to_scene().unwrap());
    assert_near(file.json["cameras"][0]["perspective"]["yfov"].as_f64().unwrap(), 35_f64.to_radians());
    assert!(!file.json.to_string().contains("secret"));

    let back = Photo::from_scene(file.read()).unwrap();
    assert_eq!((back.lens, back.picture.unwrap().bytes), (view().lens, picture.bytes));
    assert_eq!(names(&back.scene), ["ring", "slab", "crate"]);
    assert!(back.scene.meshes[1].mesh.attribute(&Semantic::Uv(1)).is_some());
    assert_near(flat(&back.scene).volume(), flat(&photo.scene).volume());

    file.json["extras"]["meshclip_photo"]["version"] = 2.into();
    assert!(matches!(Photo::from_scene(file.read()), Err(SceneError::NewerPhoto { version: 2 })));
    assert!(matches!(Photo::from_scene(world()), Err(SceneError::NotPhoto)));
}

#[test]
fn what_is_left_out_is_not_carved_either() {
    let mut scene = world();
    scene.nodes.push(Node::default());
    scene.nodes[0].parent = Some(4);
    scene.nodes[4].set_capturable(false);
    let mut scene = Gltf::of(&scene).read();
    let exclude = |name: &str| CaptureOptions { exclude: vec![name.into()], ..CaptureOptions::default() };
    let photo = filed(&scene.capture(gpu(), &view(), &exclude("slab")).unwrap());
    assert_eq!(names(&photo.scene), ["crate"]);
    assert!(matches!(scene.capture(gpu(), &view(), &exclude("slob")), Err(SceneError::UnknownName { .. })));
    assert_eq!(scene.place(gpu(), &photo, &view(), &PlaceOptions::default()).unwrap().report.changed, [2]);
}

#[test]
fn a_photo_is_placed_with_its_own_lens_and_may_be_rolled_or_not_carve() {
    let mut spot = Scene::default();
    spot.add("spot", Mesh::cube(0.1), &at(1.0, 0.0, -5.0));
    let photo = spot.capture(gpu(), &camera([0.0; 3], [0.0, 0.0, -1.0]), &CaptureOptions::default()).unwrap();
    let (holder, rock) = (Camera::new([10.0, 0.0, 0.0], [11.0, 0.0, 0.0]), Scene::from_mesh("rock", Mesh::cube(50.0)));
    for carve in [false, true] {
        let mut scene = rock.clone();
        scene.place(gpu(), &photo, &holder, &PlaceOptions { roll: 90.0, carve, ..PlaceOptions::default() }).unwrap();
        let centre = scene.instances().unwrap()[1].matrix.w_axis.truncate();
        assert!(centre.abs_diff_eq(DVec3::new(15.0, 1.0, 0.0), 1e-12), "{centre}");
        let frustum = 4.0 * photo.lens.half_size().element_product() * (9_f64.powi(3) - 0.5_f64.powi(3)) / 3.0;
        assert!((125_000.0 - scene.meshes[0].mesh.volume() - if carve { frustum } else { 0.0 }).abs() < 1e-2);
    }
}

#[test]
fn a_character_is_frozen_and_brings_its_material_to_another_world() {
    let eye = camera([0.0, 1.0, 9.5], [0.0, 1.0, 0.0]);
    let source = Gltf::character().read();
    let photo = filed(&source.capture(gpu(), &eye, &CaptureOptions::default()).unwrap());
    let mut scene = world();
    scene.images.push(Image { name: "unused.bmp".into(), bytes: Arc::from(*b"BM") });
    for _ in 0..2 {
        scene.place(gpu(), &photo, &camera([0.0, 90.0, 0.0], [1.0, 90.0, 0.0]), &PlaceOptions::default()).unwrap();
    }
    let back = Gltf::of(&scene).read();
    let furs: Vec<_> = back.materials.iter().filter(|material| material.name == "fur").collect();
    assert_eq!(furs.len(), 1);
    assert_eq!(furs[0].gltf["emissiveFactor"], source.materials[0].gltf["emissiveFactor"]);
    assert_eq!(back.images[furs[0].texture.unwrap().image].bytes, source.images[0].bytes);
    let body = &back.meshes.last().unwrap().mesh;
    assert!(body.attribute(&Semantic::Joints(0)).is_none());
    assert_near(body.volume(), 16.0);
}

#[test]
fn resident_scenes_give_the_same_world_and_keep_what_did_not_change() {
    let (mut host, mut resident) = (world(), ResidentScene::new(gpu(), world()).unwrap());
    let (options, there) = (CaptureOptions::default(), camera([3.0, 0.5, 3.0], [0.0, -0.5, 0.0]));
    let (photo, resident_photo) =
        (host.capture(gpu(), &view(), &options).unwrap(), resident.capture(&view(), &options).unwrap());
    let place = |mesh: &meshclip::GpuMesh| (mesh.vertices().buffer().clone(), mesh.vertices().offset());
    let (far, small) = (place(resident.mesh(3).unwrap()), place(resident.mesh(2).unwrap()));
    let expected = host.place(gpu(), &photo, &there, &PlaceOptions::default()).unwrap();
    let placed = resident.place(&resident_photo, &there, &PlaceOptions::default()).unwrap();
    assert_eq!((&placed.added, &placed.report.changed), (&expected.added, &expected.report.changed));
    assert_near(measures(resident.scene())[0], measures(&host)[0]);
    assert_eq!(place(resident.mesh(3).unwrap()), far);
    assert_eq!(place(resident.mesh(resident.scene().nodes[placed.added.end - 1].mesh.unwrap()).unwrap()), small);
    for instance in resident.scene().instances().unwrap() {
        let drawn = gpu().read(resident.mesh(instance.mesh).unwrap()).unwrap();
        assert_near(drawn.volume(), resident.scene().meshes[instance.mesh].mesh.volume());
    }
}

#[test]
fn a_hundred_placements_leave_solids_closed_and_grow_by_what_was_placed() {
    let triangles = |scene: &Scene| flat(scene).triangles().len();
    let (mut resident, mut random) = (ResidentScene::new(gpu(), world()).unwrap(), fastrand::Rng::with_seed(5));
    let (start, mut placed) = (triangles(resident.scene()), 0);
    for _ in 0..100 {
        let roll = 360.0 * random.f64();
        let [from, to] = [(); 2].map(|()| {
            // Photos of photos compound, so frustums that overlap much more than these reach millions of triangles.
            let [x, z, dx, dz] = [(); 4].map(|()| 16.0 * random.f64() - 8.0);
            let camera = camera([x, 0.5, z], [x + dx / 2.0, -1.5, z + dz / 2.0]);
            Camera { lens: Lens { far: 6.0, ..camera.lens }, ..camera }
        });
        let photo = resident.capture(&from, &CaptureOptions::default()).unwrap();
        placed += triangles(&photo.scene);
        resident.place(&photo, &to, &PlaceOptions { roll, ..PlaceOptions::default() }).unwrap();
        assert!(placed < 1_000_000, "growth ran away");
    }
    measures(resident.scene());
    let end = triangles(resident.scene());
    println!("{start} triangles grew to {end}, and {placed} were placed");
    assert!(end <= start + placed, "{start} grew to {end}, and {placed} were placed");
    assert!(resident.scene().materials.len() <= 5);
}
