//! Reads a glTF mesh as one [`Mesh`], with a submesh for each primitive.

use std::borrow::Cow;

use serde_json::Value;

use super::accessor::Accessor;
use super::compact;
use super::cracks::close_cracks;
use super::data::Data;
use super::draco::Draco;
use super::extensions::DRACO;
use super::json::{Item, set_extension};
use super::names::{REMOVED, semantic};
use crate::io::Cause;
use crate::scene::SceneMesh;
use crate::scene::document::array_mut;
use crate::scene::join::join;
use crate::{Attribute, Mesh, MeshError, Semantic, Topology};

/// Looking a column up is linear, so a file must not have them without end.
const MAX_COLUMNS: usize = 4096;

pub(super) fn read_mesh(item: &Item, data: &Data, materials: usize) -> Result<SceneMesh, Cause> {
    let (mut parts, mut is_renumbered) = (Vec::new(), false);
    let mut compressed = Vec::new();
    let mut widths = foldhash::HashMap::default();
    for primitive in item.children("primitives")? {
        let mut part = read_primitive(&primitive, data)?;
        if let Some(positions) = primitive.required_child("attributes")?.index("POSITION", data.accessors.len())? {
            is_renumbered |= data.claim(positions).size("count")? != Some(part.positions.len());
        }
        let submesh = &mut part.submeshes[0];
        submesh.material = primitive.index("material", materials)?.map(|material| material as u32);
        let name = primitive.json.get("extras").and_then(|extras| extras["name"].as_str());
        submesh.name = name.unwrap_or_default().into();
        widths.extend(part.attributes.iter().map(|column| (column.field.clone(), column.field.width)));
        compressed.push(primitive.extension(DRACO)?.is_some());
        parts.push(Cow::<Mesh>::Owned(part));
    }
    if widths.len() > MAX_COLUMNS {
        return Err(too_many_columns(item));
    } else if parts.len() > 1 {
        // Joined, every vertex has every column.
        let vertices = parts.iter().map(|part| part.positions.len() + 1).sum();
        data.budget.spend(item, vertices, 4 * widths.values().sum::<usize>())?;
    }
    let compressed = parts.iter_mut().zip(compressed).filter_map(|(part, is)| is.then_some(part.to_mut()));
    close_cracks(&mut compressed.collect::<Vec<_>>());
    if item.json.get("extras").is_some_and(|extras| extras[REMOVED] == true) {
        parts.retain(|part| part.bounds().diagonal() > 0.0);
    }
    let mut mesh = join(parts)?;
    mesh.submeshes.iter_mut().for_each(|submesh| submesh.object = 0);

    let mut gltf = item.json.clone();
    for primitive in array_mut(&mut gltf, "primitives").iter_mut().filter_map(Value::as_object_mut) {
        set_extension(primitive, DRACO, None);
    }
    let mut mesh = SceneMesh { name: item.name()?, mesh: mesh.into(), object_names: Vec::new(), gltf };
    if is_renumbered {
        mesh.forget_numbering();
    }
    Ok(mesh)
}

fn too_many_columns(item: &Item) -> Cause {
    item.error(format_args!("has over {MAX_COLUMNS} attributes and morph targets"))
}

fn read_primitive(primitive: &Item, data: &Data) -> Result<Mesh, Cause> {
    let attributes = primitive.required_child("attributes")?;
    let draco = primitive.extension(DRACO)?.map(|extension| Draco::decode(&extension, data)).transpose()?;
    let base = |name: &str| -> Result<Accessor, Cause> {
        let index = attributes.required_index(name, data.accessors.len())?;
        let compressed = draco.as_ref().map(|draco| draco.accessor(name, data.claim(index))).transpose()?;
        compressed.flatten().map_or_else(|| data.accessor(index), Ok)
    };
    if !attributes.json.contains_key("POSITION") {
        return Ok(Mesh::new([], [])?);
    }
    let positions = base("POSITION")?.with_width(3)?;
    let (topology, mut indices) = read_indices(primitive, data, draco.as_ref(), positions.count)?;
    let vertices = compact(&mut indices);
    let rows = (vertices.len() < positions.count).then_some(&vertices[..]);

    let fault = |error: MeshError| match error {
        MeshError::NonFinite { vertex } => {
            positions.item.error(format_args!("has a NaN, infinite or vast position in row {}", vertices[vertex]))
        }
        error => primitive.error(format_args!("is unusable ({error})")),
    };
    data.budget.spend(primitive, vertices.len(), 12)?;
    let mut mesh = Mesh::new(bytemuck::cast_vec(positions.floats(rows)), indices).map_err(fault)?;
    mesh.submeshes[0].topology = topology;

    let column = |semantic, accessor: Accessor| {
        if accessor.count != positions.count {
            let (found, needed) = (accessor.count, positions.count);
            return Err(accessor.item.error(format_args!("has {found} rows, but its primitive has {needed} vertices")));
        }
        data.budget.spend(primitive, vertices.len(), 4 * accessor.width)?;
        accessor.column(semantic, rows)
    };
    let targets = primitive.children("targets")?;
    if attributes.json.len() + targets.iter().map(|target| target.json.len() + 1).sum::<usize>() > MAX_COLUMNS {
        return Err(too_many_columns(primitive));
    }
    for name in attributes.json.keys().filter(|name| *name != "POSITION") {
        mesh = mesh.with_attribute(column(semantic(None, name), base(name)?)?).map_err(fault)?;
    }
    for (number, target) in (0..).zip(&targets) {
        // Every target moves the positions, if only by nothing, so that the columns tell how many there are.
        if !target.json.contains_key("POSITION") {
            data.budget.spend(primitive, vertices.len(), 12)?;
            let still = Attribute::new(Semantic::MorphPosition(number), 3, vec![0.0_f32; 3 * vertices.len()]);
            mesh = mesh.with_attribute(still).map_err(fault)?;
        }
        for name in target.json.keys() {
            let moves = column(semantic(Some(number), name), data.required(target, name)?)?;
            mesh = mesh.with_attribute(moves).map_err(fault)?;
        }
    }
    for column in &mesh.attributes {
        let partner = match column.field.semantic {
            Semantic::Joints(set) => Semantic::Weights(set),
            Semantic::Weights(set) => Semantic::Joints(set),
            _ => continue,
        };
        mesh.attribute(&partner).ok_or_else(|| attributes.missing(&super::names::place(&partner).1))?;
    }
    Ok(mesh)
}

/// Three indices for each triangle, line or point, as [`Topology`] stores them.
fn read_indices(
    primitive: &Item,
    data: &Data,
    draco: Option<&Draco>,
    vertices: usize,
) -> Result<(Topology, Vec<u32>), Cause> {
    let mut mode = primitive.size("mode")?.unwrap_or(4);
    let charge = |count, mode| data.budget.spend(primitive, count, if mode == 4 { 4 } else { 16 });
    let list = if let Some(faces) = draco.and_then(Draco::indices) {
        primitive.index("indices", data.accessors.len())?.map(|index| data.claim(index));
        // Draco gives separate triangles, even for a strip.
        mode = 4;
        charge(faces.len(), mode)?;
        faces
    } else if let Some(accessor) = data.optional(primitive, "indices")? {
        charge(accessor.count, mode)?;
        accessor.with_width(1)?.unsigned(None)?
    } else {
        charge(vertices, mode)?;
        (0..vertices as u32).collect()
    };
    if let Some(last) = list.iter().copied().max().filter(|&last| last as usize >= vertices) {
        return Err(primitive.error(format_args!("uses vertex {last}, but has only {vertices} vertices")));
    }
    let whole = |size: usize| {
        let fault = || primitive.error(format_args!("has {} indices, which is not a multiple of {size}", list.len()));
        list.len().is_multiple_of(size).then_some(()).ok_or_else(fault)
    };
    let line = |ends: &[u32]| [ends[0], ends[1], ends[1]];
    // A strip is continued elsewhere by repeating an index; such triangles are no part of the surface.
    let is_proper = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
    Ok(match mode {
        0 => (Topology::Points, list.iter().flat_map(|&point| [point; 3]).collect()),
        1 => whole(2).map(|()| (Topology::Lines, list.chunks(2).flat_map(line).collect()))?,
        2 | 3 => {
            let closing = (mode == 2 && list.len() > 2).then(|| line(&[list[list.len() - 1], list[0]]));
            (Topology::Lines, list.windows(2).map(line).chain(closing).flatten().collect())
        }
        4 => {
            whole(3)?;
            (Topology::Triangles, list)
        }
        5 => {
            let triangles =
                list.windows(3).enumerate().map(|(i, three)| [three[0], three[1 + i % 2], three[2 - i % 2]]);
            (Topology::Triangles, triangles.filter(is_proper).flatten().collect())
        }
        6 => {
            let triangles = list.windows(2).skip(1).map(|two| [two[0], two[1], list[0]]);
            (Topology::Triangles, triangles.filter(is_proper).flatten().collect())
        }
        _ => return Err(primitive.missing("known mode")),
    })
}
