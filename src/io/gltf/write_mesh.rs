//! Writes meshes: one glTF mesh for each object, and one primitive for each submesh.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::accessor::Component;
use super::json::{object, set, set_array, set_name};
use super::names::{Place, REMOVED, compact, place};
use super::pack::{Chunk, Pack, Usage, describe};
use super::repair::repair;
use crate::io::Sink;
use crate::scene::document::{array, index, object_mut};
use crate::scene::join::face_colors;
use crate::scene::{Properties, SceneMesh};
use crate::{Attribute, Mesh, Scalar, Semantic, Submesh, Topology};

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

/// Digits of a text file that `f32` lost, which only such a file can hold again.
fn is_residual(column: &Attribute) -> bool {
    matches!(&column.field.semantic, Semantic::Named(name) if name.ends_with(".residual"))
}

fn fits(column: &Attribute) -> bool {
    matches!(column.field.width, 1..=4 | 9 | 16)
}

fn notice_losses(meshes: &[SceneMesh], sink: &mut Sink) {
    let mut losses = std::collections::BTreeSet::new();
    for mesh in meshes.iter().map(|mesh| &mesh.mesh).filter(|mesh| !mesh.is_empty()) {
        let per_face =
            mesh.triangle_data.iter().filter(|it| face_colors(mesh).is_none_or(|kept| kept.field != it.field));
        losses.extend(per_face.map(|it| format!("glTF has no per-face data, so {} was left out", it.field.semantic)));
        for column in mesh.attributes.iter().filter(|it| !is_residual(it)) {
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
    let columns = mesh.attributes.iter().filter(|it| fits(it) && !is_residual(it));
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

/// The accessor that a primitive of the input had in this place.
fn stated_accessor(primitive: &Value, (target, name): &Place) -> Option<usize> {
    index(&target.map_or(&primitive["attributes"], |target| &primitive["targets"][target as usize])[name])
}

/// One submesh, with only the vertices that it uses.
struct Primitive {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    columns: Vec<Attribute>,
}

impl Primitive {
    fn new<'a>(mesh: &Mesh, submesh: &Submesh, columns: impl Iterator<Item = &'a Attribute>) -> Self {
        let triangles = &mesh.triangles()[submesh.triangles()];
        let (corners, mut indices) = match submesh.topology {
            Topology::Triangles => (3, triangles.as_flattened().to_vec()),
            Topology::Lines => (2, triangles.iter().flat_map(|&[a, b, _]| [a, b]).collect()),
            Topology::Points => (1, triangles.iter().map(|point| point[0]).collect()),
        };
        let mut vertices = Vec::new();
        let mut colors = None;
        if let Some(by_face) = face_colors(mesh) {
            // Colours move from faces to vertices, which are split where their faces differ.
            let (mut known, mut faces) = (foldhash::HashMap::default(), Vec::new());
            for (corner, index) in indices.iter_mut().enumerate() {
                let face = submesh.triangles().start + corner / corners;
                *index = *known.entry((*index, by_face.row(face))).or_insert_with(|| {
                    faces.push(face as u32);
                    crate::scene::push(&mut vertices, *index) as u32
                });
            }
            colors = Some(by_face.select(&faces));
        } else {
            vertices = compact(&mut indices);
        }
        let mut columns: Vec<_> = columns.map(|column| column.select(&vertices)).collect();
        if let Some(colors) = colors {
            match columns.iter_mut().find(|column| column.field.semantic == Semantic::Color) {
                Some(own) => tint(own, &colors),
                None => columns.push(colors),
            }
        }
        repair(&mut columns);
        Self { indices, positions: vertices.iter().map(|&vertex| mesh.positions[vertex as usize]).collect(), columns }
    }

    /// Adds zeros for what glTF demands: the material's UV sets, none skipped, and every one of the mesh's targets.
    fn complete(&mut self, mut uv_sets: u8, targets: usize) {
        for column in &self.columns {
            if let Semantic::Uv(set) = column.field.semantic {
                uv_sets = uv_sets.max(set);
            }
        }
        let uvs = (0..uv_sets.min(8)).map(|set| (Semantic::Uv(set), 2));
        for (semantic, width) in uvs.chain((0..targets as u32).map(|target| (Semantic::MorphPosition(target), 3))) {
            if self.columns.iter().all(|column| column.field.semantic != semantic) {
                self.columns.push(Attribute::new(semantic, width, vec![0.0_f32; width * self.positions.len()]));
            }
        }
    }

    fn write(self, submesh: &Submesh, stated: &Value, targets: usize, pack: &mut Pack) -> Properties {
        let mut json = stated.as_object().cloned().unwrap_or_default();
        let count = self.positions.len();
        let had = stated_accessor(stated, &(None, "POSITION".into()));
        let position = pack.floats(self.positions.into_flattened(), 3, Usage::Vertices, true, had);
        let (mut attributes, mut targets) = (object([("POSITION", position.into())]), vec![Properties::new(); targets]);
        for column in self.columns {
            let at = place(&column.field.semantic);
            let Some(owner) = at.0.map_or(Some(&mut attributes), |target| targets.get_mut(target as usize)) else {
                continue;
            };
            let bounded = matches!(column.field.semantic, Semantic::MorphPosition(_));
            let accessor = pack.column(column, Usage::Vertices, bounded, stated_accessor(stated, &at));
            owner.insert(at.1, accessor.into());
        }
        json.insert("attributes".into(), attributes.into());
        set_array(&mut json, "targets", targets);

        let had = index(&stated["indices"]);
        let may_go_without = had.is_none() && (!stated.is_null() || submesh.topology == Topology::Points);
        let indices = (!may_go_without || !self.indices.iter().copied().eq(0..count as u32)).then(|| {
            let json = |component| describe(component, 1, self.indices.len());
            // The greatest value of the type restarts a strip, and so is no index.
            if count < usize::from(u16::MAX) {
                let shorts: Vec<u16> = self.indices.iter().map(|&index| index as u16).collect();
                pack.accessor(json(Component::U16), Chunk::copied(&shorts), Usage::Indices, had)
            } else {
                pack.accessor(json(Component::U32), self.indices.into(), Usage::Indices, had)
            }
        });
        set(&mut json, "indices", indices);
        let mode = match submesh.topology {
            Topology::Points => Some(0),
            Topology::Lines => Some(1),
            Topology::Triangles => json.contains_key("mode").then_some(4),
        };
        set(&mut json, "mode", mode);
        set(&mut json, "material", submesh.material);
        // Primitives have no name of their own.
        if !submesh.name.is_empty() && json.get("extras").is_none_or(Value::is_object) {
            set_name(object_mut(&mut json, "extras"), &submesh.name);
        }
        json
    }
}

fn tint(colors: &mut Attribute, by: &Attribute) {
    for (row, tint) in colors.words.chunks_mut(colors.field.width).zip(by.words.chunks(by.field.width)) {
        for (value, &factor) in row.iter_mut().zip(tint) {
            *value = (f32::from_bits(*value) * f32::from_bits(factor)).to_bits();
        }
    }
}
