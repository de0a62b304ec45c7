//! Small scenes and files, and their measures.

use std::sync::Arc;

use meshclip::glam::{DMat4, DVec3};
use meshclip::scene::{ClipOptions, Material, Photo, Scene, SceneReport};
use meshclip::{Keep, Mesh, Plane, Region, Transform, io};
use serde_json::{Value, json};

pub use crate::devices::gpu;

#[track_caller]
pub fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-5 * expected.abs().max(1.0), "{found} is not {expected}");
}

pub fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::new(DMat4::from_translation(DVec3::new(x, y, z))).unwrap()
}

/// Keeps `x >= least`.
pub fn x_above(least: f64) -> Plane {
    Plane::new([1.0, 0.0, 0.0], -least)
}

pub fn flat(scene: &Scene) -> Arc<Mesh> {
    scene.flatten(DVec3::ZERO).unwrap().mesh
}

/// Both parts, with everything else as in `options`.
pub fn split_with(scene: &Scene, region: impl Into<Region>, options: ClipOptions) -> (Scene, Scene, SceneReport) {
    let clipped = scene.clip(gpu(), region, &ClipOptions { keep: Keep::Both, ..options }).unwrap();
    (clipped.inside.unwrap(), clipped.outside.unwrap(), clipped.report)
}

pub fn split(scene: &Scene, region: impl Into<Region>) -> (Scene, Scene, SceneReport) {
    split_with(scene, region, ClipOptions::default())
}

pub fn material(name: &str, [r, g, b]: [f32; 3]) -> Material {
    Material { name: name.into(), color: [r, g, b, 1.0], ..Material::default() }
}

pub fn in_material(mut mesh: Mesh, material: u32) -> Mesh {
    mesh.submeshes_mut().iter_mut().for_each(|submesh| submesh.material = Some(material));
    mesh
}

/// One row of pixels.
pub fn png(pixels: &[[u8; 3]]) -> Vec<u8> {
    let image = image::RgbImage::from_raw(pixels.len() as u32, 1, pixels.as_flattened().into()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A glTF document and its one buffer, made or taken apart with no help from the library.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Gltf {
    /// One node that draws a cube from -1 to 1, whose positions are accessor 0 and whose indices are accessor 1.
    pub fn cube() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "cube", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        });
        let (mut file, cube) = (Self { json, bin: Vec::new() }, Mesh::cube(2.0));
        file.floats("VEC3", cube.positions());
        file.accessor(5125, "SCALAR", cube.indices());
        file
    }

    /// The cube with something of every kind: a texture, a skin, a morph target, an animation and a second node.
    ///
    /// Its top follows a joint that stands 2 higher than it was bound, so posed it reaches from y = -1 to 3.
    pub fn character() -> Self {
        let mut file = Self::cube();
        let corners = Mesh::cube(2.0).positions().to_vec();
        let each = |row: fn([f32; 3]) -> [f32; 4]| corners.iter().copied().map(row).collect::<Vec<_>>();
        let joints: Vec<[u8; 4]> = corners.iter().map(|corner| [u8::from(corner[1] > 0.0), 0, 0, 0]).collect();
        file.primitive()["attributes"]["JOINTS_0"] = file.accessor(5121, "VEC4", &joints).into();
        file.primitive()["attributes"]["WEIGHTS_0"] = file.floats("VEC4", &each(|_| [1.0, 0.0, 0.0, 0.0])).into();
        file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[[0.25_f32; 2]; 8]).into();
        file.primitive()["targets"] = json!([{ "POSITION": file.floats("VEC3", &[[0.0, 0.0, 4.0]; 8]) }]);
        file.primitive()["material"] = 0.into();
        file.json["meshes"][0]["weights"] = json!([0.5]);
        let (input, output) = (file.floats("SCALAR", &[[0.0], [1.5]]), file.floats("SCALAR", &[[0.125], [0.75]]));
        let image = file.view(&png(&[[255, 0, 0], [0, 0, 255]]));
        file.merge(json!({
            "scenes": [{ "nodes": [0, 1], "name": "stage" }],
            "nodes": [
                { "name": "body", "mesh": 0, "skin": 0, "translation": [100.0, 0.0, 0.0], "extras": { "hp": 3 } },
                { "name": "hip", "children": [2], "camera": 0 },
                { "name": "neck", "translation": [0.0, 2.0, 0.0] },
            ],
            "skins": [{ "joints": [1, 2], "name": "rig" }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.7, "znear": 0.1 } }],
            "animations": [{
                "samplers": [{ "input": input, "output": output }],
                "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
            }],
            "materials": [{
                "name": "fur",
                "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
                "emissiveFactor": [0.1, 0.2, 0.3],
            }],
            "textures": [{ "source": 0, "sampler": 0 }],
            "samplers": [{ "magFilter": 9728 }],
            "images": [{ "bufferView": image, "mimeType": "image/png" }],
            "extras": { "level": "one" },
        }));
        file
    }

    /// Replaces properties of the top level.
    pub fn merge(&mut self, json: Value) {
        self.json.as_object_mut().unwrap().extend(json.as_object().unwrap().clone());
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, key: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(key).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": size_of_val(values) });
        self.bin.extend_from_slice(bytemuck::cast_slice(values));
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, component: u32, kind: &str, rows: &[T]) -> usize {
        let view = self.view(rows);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": rows.len() }),
        )
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, rows: &[[f32; N]]) -> usize {
        self.accessor(5126, kind, rows)
    }

    /// The bytes of the view that `item` names.
    pub fn bytes_of(&self, item: &Value) -> &[u8] {
        let size = |value: &Value| value.as_u64().unwrap() as usize;
        let view = &self.json["bufferViews"][size(&item["bufferView"])];
        &self.bin[size(&view["byteOffset"])..][..size(&view["byteLength"])]
    }

    pub fn accessor_bytes(&self, index: &Value) -> &[u8] {
        self.bytes_of(&self.json["accessors"][index.as_u64().unwrap() as usize])
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + json.len() + self.bin.len());
        [b"glTF", &word(2)[..], &length, &word(json.len()), b"JSON", &json, &word(self.bin.len()), b"BIN\0", &self.bin]
            .concat()
    }

    pub fn read(&self) -> Scene {
        read_glb(&self.glb()).unwrap()
    }

    pub fn error(&self) -> String {
        read_glb(&self.glb()).unwrap_err().to_string()
    }

    /// What the library writes for `scene`.
    pub fn of(scene: &Scene) -> Self {
        let folder = tempfile::tempdir().unwrap();
        io::write(scene, folder.path().join("out.glb")).unwrap();
        let bytes = std::fs::read(folder.path().join("out.glb")).unwrap();
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!(word(8), bytes.len());
        let end = 20 + word(12);
        Self {
            json: serde_json::from_slice(&bytes[20..end]).unwrap(),
            bin: bytes.get(end + 8..).unwrap_or_default().into(),
        }
    }
}

/// The photo, as it comes back from a file.
pub fn filed(photo: &Photo) -> Photo {
    Photo::from_scene(Gltf::of(&photo.to_scene().unwrap()).read()).unwrap()
}

pub fn read_glb(bytes: &[u8]) -> Result<Scene, io::Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.glb"), bytes).unwrap();
    io::read(folder.path().join("in.glb")).map(|loaded| loaded.scene)
}

/// The cube, drawn three times by GPU instancing at x = 0, 10 and 20, with the ids 7, 8 and 9.
pub fn instanced_cubes() -> Gltf {
    let mut file = Gltf::cube();
    let translation = file.floats("VEC3", &[[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
    let attributes = json!({ "TRANSLATION": translation, "_ID": file.accessor(5123, "SCALAR", &[7_u16, 8, 9]) });
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file
}

/// The cube with UVs, as Google's encoder compresses it.
pub fn draco_cube() -> Gltf {
    let mut file = Gltf::cube();
    file.json["accessors"] = json!([
        { "componentType": 5126, "type": "VEC3", "count": 8 },
        { "componentType": 5123, "type": "SCALAR", "count": 36 },
        { "componentType": 5126, "type": "VEC2", "count": 8 },
    ]);
    let view = file.view(include_bytes!("cube.drc"));
    let draco = json!({ "bufferView": view, "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } });
    file.primitive()["attributes"]["TEXCOORD_0"] = 2.into();
    file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": draco });
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

/// The cube with its positions and indices compressed by meshopt.
pub fn meshopt_cube() -> Gltf {
    use meshoptimizer_rs::codec::{IndexEncoding, VertexEncoding, encode_index_buffer, encode_vertex_buffer};
    let (mut file, cube, workspace) = (Gltf::cube(), Mesh::cube(2.0), &mut Default::default());
    let positions = bytemuck::cast_slice(cube.positions());
    let positions = encode_vertex_buffer(positions, 8, 12, VertexEncoding::new(0, 2).unwrap(), workspace).unwrap();
    let indices = encode_index_buffer(cube.indices(), IndexEncoding::DEFAULT, workspace).unwrap();
    file.bin.clear();
    for (view, bytes, mode, count, stride) in [(0, positions, "ATTRIBUTES", 8, 12), (1, indices, "TRIANGLES", 36, 4)] {
        let (start, length) = (file.bin.len(), bytes.len());
        file.view(&bytes);
        let meshopt = json!({
            "buffer": 0, "byteOffset": start, "byteLength": length, "mode": mode, "count": count, "byteStride": stride,
        });
        file.json["bufferViews"][view]["buffer"] = 1.into();
        file.json["bufferViews"][view]["extensions"] = json!({ "EXT_meshopt_compression": meshopt });
    }
    file.push(
        "buffers",
        json!({ "byteLength": 240, "extensions": { "EXT_meshopt_compression": { "fallback": true } } }),
    );
    file
}
