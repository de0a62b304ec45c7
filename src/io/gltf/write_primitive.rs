//! Writes one submesh as a primitive.

use serde_json::Value;

use super::accessor::Component;
use super::compact;
use super::json::{object, set, set_array, set_name};
use super::names::{Place, place};
use super::pack::{Chunk, Pack, Usage, describe};
use super::repair::repair;
use crate::scene::Properties;
use crate::scene::document::{index, object_mut};
use crate::scene::join::face_colors;
use crate::{Attribute, Mesh, Semantic, Submesh, Topology};

/// The accessor that a primitive of the input had in this place.
pub(super) fn stated_accessor(primitive: &Value, (target, name): &Place) -> Option<usize> {
    index(&target.map_or(&primitive["attributes"], |target| &primitive["targets"][target as usize])[name])
}

/// One submesh, with only the vertices that it uses.
pub(super) struct Primitive {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    columns: Vec<Attribute>,
}

impl Primitive {
    pub fn new<'a>(mesh: &Mesh, submesh: &Submesh, columns: impl Iterator<Item = &'a Attribute>) -> Self {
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
    pub fn complete(&mut self, mut uv_sets: u8, targets: usize) {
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

    pub fn write(self, submesh: &Submesh, stated: &Value, targets: usize, pack: &mut Pack) -> Properties {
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
