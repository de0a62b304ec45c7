//! Every way that glTF stores geometry, and the errors for what it does not allow.

use meshclip::glam::Vec2;
use meshclip::{Mesh, Semantic, Topology, io};
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn assert_is_the_cube(file: &Gltf) {
    let mesh = flat(&file.read());
    assert!(mesh.is_closed());
    assert_near(mesh.volume(), 8.0);
}

#[test]
fn each_mode_gives_its_triangles_lines_or_points() {
    let read = |mode: u32, indices: &[u8]| {
        let mut file = Gltf::cube();
        file.primitive()["indices"] = file.accessor(5121, "SCALAR", indices).into();
        file.primitive()["mode"] = mode.into();
        let mesh = flat(&Gltf::of(&file.read()).read());
        (mesh.submeshes()[0].topology, mesh.triangles().to_vec())
    };
    assert_eq!(read(0, &[1, 0]), (Topology::Points, vec![[1; 3], [0; 3]]));
    assert_eq!(read(1, &[0, 1, 2, 3]), (Topology::Lines, vec![[0, 1, 1], [2, 3, 3]]));
    assert_eq!(read(2, &[0, 1, 2]), (Topology::Lines, vec![[0, 1, 1], [1, 2, 2], [2, 0, 0]]));
    assert_eq!(read(3, &[0, 1, 2]), (Topology::Lines, vec![[0, 1, 1], [1, 2, 2]]));
    assert_eq!(read(5, &[0, 1, 2, 3, 3, 4, 4, 5, 6]).1, [[0, 1, 2], [1, 3, 2], [4, 5, 6]]);
    assert_eq!(read(6, &[0, 1, 3, 2]).1, [[1, 3, 0], [3, 2, 0]]);
}

#[test]
fn quantised_and_interleaved_attributes_are_decoded() {
    let mut file = Gltf::cube();
    let rows: Vec<[i16; 6]> = Mesh::cube(200.0)
        .positions()
        .iter()
        .map(|p| [p[0] as i16, p[1] as i16, p[2] as i16, 0, -32768, 32767])
        .collect();
    let view = file.view(&rows);
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    file.json["accessors"][0] = json!({ "bufferView": view, "componentType": 5122, "type": "VEC3", "count": 8 });
    let uv = json!({
        "bufferView": view, "byteOffset": 8, "componentType": 5122, "normalized": true, "type": "VEC2", "count": 8,
    });
    file.primitive()["attributes"]["TEXCOORD_0"] = file.push("accessors", uv).into();
    file.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_is_the_cube(&file);
    assert_eq!(flat(&file.read()).attribute(&Semantic::Uv(0)).unwrap().rows::<f32, 2>().unwrap(), [[-1.0_f32, 1.0]; 8]);
}

#[test]
fn sparse_rows_replace_a_view_or_zeros() {
    let mut file = Gltf::cube();
    let (indices, values) = (file.view(&[7_u8]), file.view(&[1.0_f32, 5.0, 1.0]));
    let sparse = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    file.json["accessors"][0]["sparse"] = sparse;
    assert_eq!(flat(&file.read()).positions()[6..], [[-1.0, 1.0, 1.0], [1.0, 5.0, 1.0]]);
    file.json["accessors"][0]["bufferView"] = Value::Null;
    assert_eq!(flat(&file.read()).positions()[6..], [[0.0; 3], [1.0, 5.0, 1.0]]);
}

#[test]
fn compressed_geometry_is_decoded_and_written_plain() {
    for file in [draco_cube(), meshopt_cube()] {
        assert_is_the_cube(&file);
        let written = Gltf::of(&file.read());
        assert!(!written.json.to_string().contains("compression"));
        assert_is_the_cube(&written);
    }
    let mesh = flat(&draco_cube().read());
    let uvs: Vec<_> = mesh.positions().iter().map(|[x, y, _]| [x.max(0.0), y.max(0.0)]).collect();
    assert_eq!(mesh.attribute(&Semantic::Uv(0)).unwrap().rows::<f32, 2>().unwrap(), uvs);
}

#[test]
fn side_files_are_found_by_escaped_paths_and_data_uris() {
    use base64::Engine;
    let (folder, mut file) = (tempfile::tempdir().unwrap(), Gltf::character());
    std::fs::create_dir(folder.path().join("my maps")).unwrap();
    std::fs::write(folder.path().join("my maps/fur.png"), png(&[[1, 2, 3]])).unwrap();
    std::fs::write(folder.path().join("größe 1.bin"), &file.bin).unwrap();
    file.json["images"][0] = json!({ "uri": "my%20maps%2Ffur.png" });
    let data = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&file.bin));
    for uri in ["gr%C3%B6%C3%9Fe%201.bin", "größe 1.bin", &data] {
        file.json["buffers"][0]["uri"] = uri.into();
        std::fs::write(folder.path().join("in.gltf"), format!("\u{feff}{}", file.json)).unwrap();
        let scene = io::read(folder.path().join("in.gltf")).unwrap().scene;
        assert_near(flat(&scene).volume(), 16.0);
        assert_eq!(*scene.images[0].bytes, png(&[[1, 2, 3]]));
    }
}

#[test]
fn a_texture_transform_turns_as_the_extension_says() {
    let mut file = Gltf::character();
    let transform =
        json!({ "offset": [0.0, 1.0], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1 });
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": transform });
    let texture = file.read().materials[0].texture.unwrap();
    assert_eq!(texture.uv_set, 1);
    // The specification's own example: these numbers show the image's lower left quarter.
    assert!(texture.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(0.5, 0.5), 1e-6));
}

#[test]
fn only_the_default_scene_is_drawn_but_all_are_cut() {
    let mut file = Gltf::cube();
    file.push("nodes", json!({ "mesh": 0, "scale": [2.0, 2.0, 2.0] }));
    file.push("scenes", json!({ "nodes": [1] }));
    assert_is_the_cube(&file);
    let mut written = Gltf::of(&split(&file.read(), x_above(0.0)).0);
    assert_eq!(written.json["scenes"], file.json["scenes"]);
    written.json["scene"] = 1.into();
    assert_near(flat(&written.read()).volume(), 32.0);
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let mut file = Gltf::cube();
    file.json["nodes"] =
        (1..50_000).map(|child| json!({ "children": [child] })).chain([json!({ "mesh": 0 })]).collect();
    assert_is_the_cube(&Gltf::of(&file.read()));
}

#[test]
fn faults_are_errors_that_name_the_place() {
    let vast = json!({ "componentType": 5126, "type": "VEC3", "count": 1_000_000_000 });
    for (pointer, value, expected) in [
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/nodes/0", json!({ "children": [0] }), "node 0 is its own ancestor"),
        ("/nodes/0/mesh", json!(4), "/nodes/0 has 4 as its mesh"),
        ("/nodes/0", json!({ "translation": [1, 2] }), "/nodes/0 needs 3 numbers"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "/accessors/0 claims 4000000000 rows"),
        ("/accessors/0/count", json!(7), "/meshes/0/primitives/0 uses vertex 7"),
        ("/accessors/0", vast, "/accessors/0 makes the data over"),
        ("/accessors/1/count", json!(35), "35 indices"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "/bufferViews/1 reaches past"),
        ("/buffers/0/byteLength", json!(9999), "/buffers/0 claims 9999 bytes"),
        ("/buffers/0", json!({ "uri": "/nowhere/cube.bin", "byteLength": 4 }), "absolute paths are not followed"),
    ] {
        let mut file = Gltf::cube();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert!(file.error().contains(expected), "{}", file.error());
    }
    let mut file = Gltf::cube();
    file.bin[12..16].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(file.error().contains("NaN, infinite or vast position in row 1"));
    file.json["extensionsRequired"] = json!(["ACME_voxels"]);
    assert!(file.error().contains("requires the extension ACME_voxels"));

    let mut file = Gltf::character();
    file.json["skins"][0]["joints"] = json!([1]);
    assert!(file.error().contains("/nodes/0 has a skin of 1 joints, but its mesh uses joint 1"), "{}", file.error());
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    let whole = Gltf::cube().glb();
    assert!((0..whole.len()).all(|length| read_glb(&whole[..length]).is_err()));
}

#[test]
fn a_small_file_cannot_claim_endless_data_by_sharing() {
    let mut file = Gltf::cube();
    file.json["accessors"][1] = json!({ "componentType": 5125, "type": "SCALAR", "count": 3_000_000 });
    file.json["meshes"] = vec![file.json["meshes"][0].clone(); 500].into();
    assert!(file.error().contains("times as large as the file"));
}

/// The files hold the base of a lopsided tetrahedron and its other three faces, each on its own grid of 11 bits.
#[test]
fn a_solid_stays_closed_across_primitives_that_draco_rounded_apart() {
    let (mut file, mut primitives) = (draco_cube(), Vec::new());
    for part in [&include_bytes!("base.drc")[..], include_bytes!("peak.drc")] {
        let draco = json!({ "bufferView": file.view(part), "attributes": { "POSITION": 0 } });
        let extensions = json!({ "KHR_draco_mesh_compression": draco });
        primitives.push(json!({ "attributes": { "POSITION": 0 }, "indices": 1, "extensions": extensions }));
    }
    let mut corners = |primitives: &[Value]| {
        file.json["meshes"][0]["primitives"] = primitives.into();
        let mesh = flat(&file.read());
        (mesh.is_closed(), mesh.positions().to_vec())
    };
    let (base, peak) = (corners(&primitives[..1]).1, corners(&primitives[1..]).1);
    assert!(base.iter().any(|corner| !peak.contains(corner)));
    assert!(corners(&primitives).0);
}
