//! Writes a scene as a document.

use std::io::Write;

use super::json::{object, set, set_array};
use super::pack::Pack;
use super::write_material::{uri, write_images, write_materials};
use super::write_mesh::write_meshes;
use super::write_node::write_nodes;
use super::{container, extensions};
use crate::io::{Cause, Sink};
use crate::scene::Scene;
use crate::scene::document::object_mut;

/// Writes one GLB file if `binary`, and otherwise JSON with its buffer and images beside it.
pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink, binary: bool) -> Result<(), Cause> {
    scene.all_instances().map_err(|error| Cause::Unsupported(error.to_string()))?;
    let mut json = scene.gltf.json.clone();
    let generator = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));
    object_mut(&mut json, "asset").extend(object([("version", "2.0".into()), ("generator", generator.into())]));

    let mut pack = Pack::new(&scene.gltf, extensions::any_unknown(&json));
    let images = write_images(scene, &mut json, binary.then_some(&mut pack), sink)?;
    let uv_sets = write_materials(scene, &mut json, &images)?;
    let meshes = write_meshes(&scene.meshes, &uv_sets, &mut pack, sink);
    write_nodes(scene, &meshes, &mut json, &mut pack);
    set_array(&mut json, "meshes", meshes.json);
    let buffer = pack.finish(&mut json);
    if buffer.length > 0 {
        let mut item = object([("byteLength", buffer.length.into())]);
        let name = (!binary).then(|| sink.side_file("bin", |file| buffer.write(file))).transpose()?;
        set(&mut item, "uri", name.as_deref().map(uri));
        set_array(&mut json, "buffers", vec![item]);
    }
    extensions::declare(&mut json);

    sink.file(|file| {
        if binary {
            container::write_start(file, serde_json::to_vec(&json).map_err(std::io::Error::from)?, buffer.length)?;
            buffer.write(file)
        } else {
            serde_json::to_writer_pretty(&mut *file, &json).map_err(std::io::Error::from)?;
            Ok(writeln!(file)?)
        }
    })
}
