//! Puts several meshes into one.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use crate::{Attribute, Field, Mesh, MeshError, Scalar, Semantic, ToVector};

/// One more than the highest object number in `mesh`.
pub(crate) fn object_count(mesh: &Mesh) -> u32 {
    mesh.submeshes().iter().map(|submesh| submesh.object.saturating_add(1)).max().unwrap_or(0)
}

/// The colour of each triangle, if it has them.
pub(crate) fn face_colors(mesh: &Mesh) -> Option<&Attribute> {
    let is_color = |it: &&Attribute| it.field.semantic == Semantic::Color && it.field.check().is_ok();
    mesh.triangle_data.iter().find(is_color)
}

/// The vertices, triangles, submeshes and objects of `parts`, one part after another, with every column that any
/// of them has. Each triangle keeps the origin that it has in its part.
pub(crate) fn join(mut parts: Vec<Cow<'_, Mesh>>) -> Result<Mesh, MeshError> {
    if parts.len() == 1 {
        return Ok(parts.remove(0).into_owned());
    }
    let vertices: usize = parts.iter().map(|part| part.positions.len()).sum();
    let triangles: usize = parts.iter().map(|part| part.triangles().len()).sum();
    if vertices.max(triangles) > Mesh::MAX_COUNT {
        return Err(MeshError::TooLarge { count: vertices.max(triangles) });
    }
    let mut whole = Mesh {
        positions: Vec::with_capacity(vertices),
        indices: Vec::with_capacity(3 * triangles),
        attributes: empty_columns(parts.iter().flat_map(|part| &part.attributes), vertices),
        triangle_data: empty_columns(parts.iter().flat_map(|part| &part.triangle_data), triangles),
        ..Mesh::default()
    };
    let any_cut = parts.iter().any(|part| !part.origins.is_empty());
    let mut first_object = 0_u32;
    for part in parts {
        let (first_vertex, first_triangle) = (whole.positions.len() as u32, whole.triangles().len() as u32);
        whole.positions.extend_from_slice(&part.positions);
        whole.indices.extend(part.indices.iter().map(|index| index + first_vertex));
        if any_cut {
            whole.origins.extend((0..part.triangles().len()).map(|triangle| part.packed_origin(triangle)));
        }
        for column in &mut whole.attributes {
            match part.attribute(&column.field.semantic) {
                None if column.field.semantic == Semantic::Normal => column.words.extend(smooth_normals(&part)),
                source => extend(column, source, part.positions.len()),
            }
        }
        for column in &mut whole.triangle_data {
            let source = part.triangle_data.iter().find(|source| source.field.semantic == column.field.semantic);
            extend(column, source, part.triangles().len());
        }
        for submesh in &part.submeshes {
            let range = &submesh.triangles;
            let mut moved = submesh.with_triangles(range.start + first_triangle..range.end + first_triangle);
            moved.object = moved.object.saturating_add(first_object);
            whole.submeshes.push(moved);
        }
        first_object = first_object.saturating_add(object_count(&part));
    }
    Ok(whole)
}

/// Moves the triangles of each submesh to the end of the one that `homes` gives for it, which is itself or an
/// earlier one that stays. Those that were moved are gone, and later ones close up.
pub(super) fn merge_submeshes(mesh: &mut Mesh, homes: &[usize]) {
    let mut order: Vec<usize> = (0..homes.len()).collect();
    order.sort_by_key(|&submesh| homes[submesh]);
    let old = std::mem::take(&mut mesh.submeshes);
    if !order.is_sorted() {
        let moved: Vec<u32> = order.iter().flat_map(|&submesh| old[submesh].triangles.clone()).collect();
        mesh.origins = moved.iter().map(|&triangle| mesh.packed_origin(triangle as usize)).collect();
        mesh.indices = moved.iter().flat_map(|&triangle| mesh.triangles()[triangle as usize]).collect();
        mesh.triangle_data.iter_mut().for_each(|column| *column = column.select(&moved));
    }
    let mut end = 0;
    for group in order.chunk_by(|&a, &b| homes[a] == homes[b]) {
        let start = end;
        end += group.iter().map(|&submesh| old[submesh].triangles.len() as u32).sum::<u32>();
        mesh.submeshes.push(old[group[0]].with_triangles(start..end));
    }
}

/// One column for each semantic: as wide as its widest, and of floats unless all agree on a type.
fn empty_columns<'a>(columns: impl Iterator<Item = &'a Attribute>, rows: usize) -> Vec<Attribute> {
    let mut fields: Vec<Field> = Vec::new();
    for Attribute { field, .. } in columns {
        match fields.iter_mut().find(|known| known.semantic == field.semantic) {
            Some(known) => {
                known.width = known.width.max(field.width);
                known.scalar = if known.scalar == field.scalar { known.scalar } else { Scalar::F32 };
            }
            None => fields.push(field.clone()),
        }
    }
    fields.into_iter().map(|field| Attribute { words: Vec::with_capacity(rows * field.width), field }).collect()
}

/// Appends `count` rows from `source`, with neutral values for whatever it lacks.
fn extend(column: &mut Attribute, source: Option<&Attribute>, count: usize) {
    let Attribute { field, words } = column;
    let neutral = |component: usize| match field.semantic {
        Semantic::Color if field.scalar == Scalar::F32 => 1.0_f32.to_bits(),
        Semantic::Tangent if matches!(component, 0 | 3) => 1.0_f32.to_bits(),
        _ => 0,
    };
    let Some(source) = source else {
        return words.extend((0..count).flat_map(|_| (0..field.width).map(neutral)));
    };
    if source.field == *field {
        return words.extend_from_slice(&source.words);
    }
    let convert = |&word: &u32| match (source.field.scalar, field.scalar) {
        (Scalar::U32, Scalar::F32) => (word as f32).to_bits(),
        (Scalar::I32, Scalar::F32) => (word as i32 as f32).to_bits(),
        _ => word,
    };
    for row in source.words.chunks_exact(source.field.width) {
        words.extend(row.iter().map(convert).chain((row.len()..field.width).map(neutral)));
    }
}

/// The bits of each vertex's area-weighted normal.
pub(crate) fn smooth_normals(mesh: &Mesh) -> impl Iterator<Item = u32> + use<> {
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].to_vector());
        for &vertex in triangle {
            sums[vertex as usize] += (b - a).cross(c - a);
        }
    }
    sums.into_iter().flat_map(|sum| sum.try_normalize().map_or(Vec3::Z, |n| n.as_vec3()).to_array().map(f32::to_bits))
}
