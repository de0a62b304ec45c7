//! Writes meshes: one glTF mesh for each object, and one primitive for each submesh.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::json::{object, set_array, set_name};
use super::names::{Place, REMOVED, place};
use super::pack::{Pack, Usage};
use super::write_primitive::{Primitive, stated_accessor};
use crate::io::{Sink, is_residual};
use crate::scene::document::array;
use crate::scene::join::face_colors;
use crate::scene::{Properties, SceneMesh};
use crate::{Attribute, Scalar, Semantic};

/// The glTF meshes, and which of them each of the scene's became.
pub(super) struct Meshes {
    pub json: Vec<Properties>,
    pub of: Vec<Vec<usize>>,
}

/// `uv_sets` says how many UV sets each material needs.
pub(super) fn write_meshes(meshes: &[SceneMesh], uv_sets: &[u8], pack: &mut Pack, sink: &mut Sink) -> Meshes {
    let mut objects: Vec<_> = meshes.iter().map(|mesh| write_objects(mesh, uv_sets, pack).into_iter()).collect();
    let mut written = Meshes { json: Vec::new(), of: vec![Vec::new(); meshes.len()] };
    // First objects come first, so that meshes keep their indices unless one is gone.
    for ((mesh, objects), of) in meshes.iter().zip(&mut objects).zip(&mut written.of) {
        if let Some(first) = objects.next() {
            of.push(crate::scene::push(&mut written.json, first));
        } else if pack.is_pinned() {
            written.json.push(placeholder(mesh, pack));
        }
    }
    for (objects, of) in objects.into_iter().zip(&mut written.of) {
        of.extend(objects.map(|object| crate::scene::push(&mut written.json, object)));
    }
    notice_losses(meshes, sink);
    written
}

/// Stands in for a mesh that is gone, as glTF has no empty ones: a triangle of no size.
fn placeholder(mesh: &SceneMesh, pack: &mut Pack) -> Properties {
    let position = pack.floats(vec![0.0; 9], 3, Usage::Vertices, true, None);
    let primitives = json!([{ "attributes": { "POSITION": position } }]);
    let mut json = object([("primitives", primitives), ("extras", json!({ REMOVED: true }))]);
    set_name(&mut json, &mesh.name);
    json
}

/// The columns that a user would miss.
fn meaningful(columns: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    columns.iter().filter(|column| !is_residual(&column.field.semantic))
}

fn fits(column: &Attribute) -> bool {
    matches!(column.field.width, 1..=4 | 9 | 16)
}

fn notice_losses(meshes: &[SceneMesh], sink: &mut Sink) {
    let mut losses = std::collections::BTreeSet::new();
    for mesh in meshes.iter().map(|mesh| &mesh.mesh).filter(|mesh| !mesh.is_empty()) {
        let per_face =
            meaningful(&mesh.triangle_data).filter(|it| face_colors(mesh).is_none_or(|kept| kept.field != it.field));
        losses.extend(per_face.map(|it| format!("glTF has no per-face data, so {} was left out", it.field.semantic)));
        for column in meaningful(&mesh.attributes) {
            let (name, scalar) = (&column.field.semantic, column.field.scalar);
            let size = |word: u32| if scalar == Scalar::I32 { (word as i32).unsigned_abs() } else { word };
            if !fits(column) {
                losses.insert(format!("glTF has no attributes as wide as {name}, so it was left out"));
            } else if scalar != Scalar::F32 && column.words.iter().any(|&word| size(word) > 1 << f32::MANTISSA_DIGITS) {
                losses.insert(format!("glTF has no 32-bit integer attributes, so {name} was rounded to floats"));
            }
        }
    }
    losses.into_iter().for_each(|loss| sink.notice(loss));
}

fn write_objects(source: &SceneMesh, uv_sets: &[u8], pack: &mut Pack) -> Vec<Properties> {
    let (mesh, stated) = (&source.mesh, array(&source.gltf, "primitives"));
    let targets = (0..).take_while(|&target| mesh.attribute(&Semantic::MorphPosition(target)).is_some()).count();
    let columns = meaningful(&mesh.attributes).filter(|it| fits(it));
    // A column that some primitives of the input had is only filler in those that did not.
    let is_stated = |place: &Place| stated.iter().any(|primitive| stated_accessor(primitive, place).is_some());
    let columns: Vec<_> =
        columns.map(|it| (it, place(&it.field.semantic))).map(|(it, at)| (it, is_stated(&at), at)).collect();

    let mut objects: BTreeMap<u32, Vec<Properties>> = BTreeMap::new();
    for (number, submesh) in mesh.submeshes.iter().enumerate().filter(|(_, submesh)| !submesh.triangles.is_empty()) {
        let stated = stated.get(number).unwrap_or(&Value::Null);
        let is_own = |filler: bool, at: &Place| !filler || stated.is_null() || stated_accessor(stated, at).is_some();
        let own = columns.iter().filter(|(_, filler, at)| is_own(*filler, at)).map(|(column, ..)| *column);
        let mut primitive = Primitive::new(mesh, submesh, own);
        primitive.complete(submesh.material.map_or(0, |material| uv_sets[material as usize]), targets);
        objects.entry(submesh.object).or_default().push(primitive.write(submesh, stated, targets, pack));
    }

    let write = |(object, primitives)| {
        let mut json = source.gltf.clone();
        set_name(&mut json, source.object_name(object).unwrap_or(&source.name));
        set_array(&mut json, "primitives", primitives);
        if array(&json, "weights").len() != targets {
            json.shift_remove("weights");
        }
        json
    };
    objects.into_iter().map(write).collect()
}
