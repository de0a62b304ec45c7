//! What survives in a written glTF file, and what must not.

use meshclip::glam::{DMat4, DVec3, Vec3};
use meshclip::scene::{Image, Node, Scene, Texture};
use meshclip::{Attribute, Mesh, Semantic, Transform, io};
use serde_json::json;

use crate::support::*;

#[test]
fn what_the_cut_does_not_touch_survives() {
    let file = Gltf::character();
    let written = Gltf::of(&split(&file.read(), x_above(0.0)).0);
    for key in ["nodes", "scenes", "skins", "cameras", "textures", "samplers", "extras"] {
        assert_eq!(written.json[key], file.json[key], "{key}");
    }
    assert_eq!(written.json["materials"][0], file.json["materials"][0]);
    assert_eq!(written.json["meshes"][0]["weights"], json!([0.5]));
    assert_eq!(written.bytes_of(&written.json["images"][0]), file.bytes_of(&file.json["images"][0]));
    for key in ["input", "output"] {
        let [before, after] =
            [&file, &written].map(|it| it.accessor_bytes(&it.json["animations"][0]["samplers"][0][key]));
        assert_eq!(before, after);
    }
}

#[test]
fn what_the_cut_removes_is_not_in_the_file() {
    const SECRET: f32 = -123.456;
    for unknown in [json!([]), json!(["ACME_notes"])] {
        // Two meshes share one array of vertices, and only the one that is cut uses the secret.
        let mut file = Gltf::cube();
        file.bin[..4].copy_from_slice(&SECRET.to_le_bytes());
        let indices = file.accessor(5121, "SCALAR", &[1_u8, 3, 7]);
        file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": indices }] }));
        file.push("nodes", json!({ "mesh": 1 }));
        file.merge(json!({ "scenes": [{ "nodes": [0, 1] }], "extensionsUsed": unknown }));
        let holds = |file: &Gltf| {
            file.bin.windows(4).any(|bytes| bytes == SECRET.to_le_bytes()) || file.json.to_string().contains("123.4")
        };
        let (inside, outside, _) = split(&file.read(), x_above(0.0));
        assert!(!holds(&Gltf::of(&inside)) && holds(&Gltf::of(&outside)));
    }
}

#[test]
fn indices_keep_their_meaning_while_an_unknown_extension_is_present() {
    let mut file = Gltf::cube();
    let shape = file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    file.push("meshes", json!({ "name": "collider", "primitives": [{ "attributes": { "POSITION": shape } }] }));
    let (accessor, view) = (file.floats("SCALAR", &[[4.0], [2.0]]), file.view(b"private"));
    let gone = |file: &Gltf| Gltf::of(&split(&file.read(), x_above(5.0)).0);
    assert_eq!(gone(&file).json["meshes"].as_array().unwrap().len(), 1);

    file.json["extensions"] = json!({ "ACME_physics": { "mesh": 1, "accessor": accessor, "bufferView": view } });
    let written = gone(&file);
    let extension = &written.json["extensions"]["ACME_physics"];
    assert_eq!(written.json["extensions"], file.json["extensions"]);
    assert_eq!(written.json["extensionsUsed"], json!(["ACME_physics"]));
    assert_eq!(written.json["meshes"][1], file.json["meshes"][1]);
    assert_eq!(written.accessor_bytes(&shape.into()), file.accessor_bytes(&shape.into()));
    assert_eq!(written.accessor_bytes(&extension["accessor"]), file.accessor_bytes(&accessor.into()));
    assert_eq!(written.bytes_of(extension), b"private");
    assert_eq!(written.read().undrawn_meshes(), [1]);
}

#[test]
fn nothing_refers_to_a_mesh_that_is_gone() {
    let written = Gltf::of(&split(&Gltf::character().read(), x_above(50.0)).0);
    assert_eq!(
        written.json["nodes"][0],
        json!({ "name": "body", "translation": [100.0, 0.0, 0.0], "extras": { "hp": 3 } })
    );
    assert_eq!(written.json["animations"][0]["channels"][0]["target"], json!({ "path": "weights" }));
    assert!(written.json["meshes"].is_null());
    assert!(Gltf::of(&Scene::default()).read().instances().unwrap().is_empty());
}

#[test]
fn primitives_keep_their_own_attributes() {
    let mut file = Gltf::cube();
    let (colors, ids) = (file.floats("VEC3", &[[0.5; 3]; 8]), file.accessor(5121, "SCALAR", &[9_u8; 8]));
    let points =
        json!({ "attributes": { "POSITION": 0, "COLOR_0": colors, "COLOR_1": colors, "_id": ids }, "mode": 0 });
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(points);
    let written = Gltf::of(&split(&file.read(), x_above(0.0)).0);
    let names = |at: usize| {
        written.json["meshes"][0]["primitives"][at]["attributes"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(names(0), ["POSITION"]);
    assert_eq!(names(1), ["POSITION", "COLOR_0", "COLOR_1", "_id"]);
    let mesh = flat(&written.read());
    assert_eq!(mesh.submeshes()[1].triangles().len(), 4);
    let ids = mesh.attribute(&Semantic::Named("id".into())).unwrap().values::<u32>().unwrap();
    assert_eq!(ids.iter().filter(|&&id| id == 9).count(), 4);
}

#[test]
fn any_matrix_is_written_as_translations_rotations_and_scales() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = Scene::default();
    for round in 0..300 {
        let mut vector = || {
            DVec3::from([(); 3].map(|()| if round < 200 { f64::from(random.i8(-1..=1)) } else { random.f64() - 0.5 }))
        };
        let matrix =
            DMat4::from_cols(vector().extend(0.0), vector().extend(0.0), vector().extend(0.0), vector().extend(1.0));
        scene.nodes.push(Node { matrix, ..Node::default() });
    }
    let written = Gltf::of(&scene);
    assert!(!written.json.to_string().contains("matrix"));
    for (node, back) in scene.nodes.iter().zip(written.read().world_matrices().unwrap()) {
        assert!(node.matrix.abs_diff_eq(back, 1e-12), "{} became {back}", node.matrix);
    }
}

#[test]
fn moving_an_animated_scene_leaves_its_nodes_own_transforms_alone() {
    let file = Gltf::character();
    let mut scene = file.read();
    scene.transform(&Transform::new(DMat4::from_scale(DVec3::splat(10.0))).unwrap());
    let written = Gltf::of(&scene);
    assert_eq!(written.json["nodes"].as_array().unwrap()[..3], file.json["nodes"].as_array().unwrap()[..]);
    assert_near(flat(&written.read()).volume(), 16_000.0);
}

#[test]
fn objects_become_nodes_and_face_colours_become_vertex_colours() {
    let faces: Vec<_> = (0..12).map(|triangle| [(triangle / 2) as f32 / 8.0, 0.0, 1.0]).collect();
    let cube = Mesh::cube(2.0).with_triangle_data(Attribute::colors(&faces)).unwrap();
    let cube = cube.with_attribute(Attribute::normals(&[[0.0, 3.0, 0.0]; 8])).unwrap();
    let mut two = Scene::from_mesh("left", cube.clone());
    two.add("right", cube, &at(2.0, 0.0, 0.0));
    let mut scene = Scene::from_mesh("file", Mesh::default());
    scene.meshes[0] = two.flatten(DVec3::ZERO).unwrap();

    let back = Gltf::of(&scene).read();
    assert_eq!(back.flatten(DVec3::ZERO).unwrap().object_names, ["left", "right"]);
    let mesh = &back.meshes[0].mesh;
    let rows = |semantic| mesh.attribute(&semantic).unwrap().rows::<f32, 3>().unwrap();
    assert_eq!(rows(Semantic::Normal), [Vec3::Y.to_array(); 24]);
    for (triangle, color) in mesh.triangles().iter().zip(faces) {
        assert_eq!(triangle.map(|vertex| rows(Semantic::Color)[vertex as usize]), [color; 3]);
    }
}

#[test]
fn a_changed_material_keeps_the_rest_and_side_files_resolve() {
    let mut scene = Gltf::character().read();
    scene.images.push(Image { name: "new #1 100%.png".into(), bytes: png(&[[9, 9, 9]]).into() });
    scene.materials[0].texture = Some(Texture::new(1));
    scene.materials[0].unlit = true;
    let folder = tempfile::tempdir().unwrap();
    io::write(&scene, folder.path().join("my model.gltf")).unwrap();
    let loaded = io::read(folder.path().join("my model.gltf")).unwrap();
    let material = &loaded.scene.materials[0];
    assert_eq!(loaded.notices, []);
    assert_eq!((material.texture, material.unlit), (Some(Texture::new(1)), true));
    assert_eq!(material.gltf["emissiveFactor"], json!([0.1, 0.2, 0.3]));
    assert!(loaded.scene.images.iter().map(|image| &image.bytes).eq(scene.images.iter().map(|image| &image.bytes)));
}
