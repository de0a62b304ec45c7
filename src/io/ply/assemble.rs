//! Makes a scene of a PLY file's tables.

use super::columns;
use super::header::Header;
use super::table::{Column, Table};
use crate::Topology;
use crate::io::model::Model;
use crate::io::seams::Seams;
use crate::io::{Cause, Source, convention, polygon};
use crate::scene::{Material, Scene, Texture};

const INDEX_LISTS: &[&str] = &["vertex_indices", "vertex_index", "vertex_ids"];

pub(super) fn assemble(header: &Header, mut tables: Vec<Table>, source: &mut Source) -> Result<Scene, Cause> {
    let mut take = |name: &str| {
        let at = tables.iter().position(|table| table.name.eq_ignore_ascii_case(name))?;
        Some(tables.remove(at)).filter(|table| table.count > 0 || name == "vertex")
    };
    let mut vertices = take("vertex").ok_or_else(|| Cause::Malformed("it has no `vertex` element".into()))?;
    let (mut faces, strips, edges) = (take("face"), take("tristrips"), take("edge"));
    for table in tables.iter().filter(|table| table.count > 0) {
        source.notice(format!("the element `{}` was left out", table.name));
    }

    let count = vertices.count;
    let uvs = faces.as_mut().and_then(|faces| faces.take_list(&["texcoord"]));
    let mut model = Model { positions: columns::take_positions(&mut vertices)?, ..Model::default() };
    model.attributes = columns::take_attributes(vertices, uvs.is_some(), source);
    let textures: Vec<&str> = header.comments.iter().filter_map(|comment| texture_file(comment)).collect();
    let is_cloud = faces.is_none() && strips.is_none() && edges.is_none();
    if let Some(faces) = faces {
        add_faces(&mut model, faces, uvs, textures.len(), source)?;
    }
    if let Some(strips) = strips {
        add_strips(&mut model, strips, count)?;
        model.end_submesh(Topology::Triangles).material = (!textures.is_empty()).then_some(0);
    }
    if let Some(edges) = edges {
        add_edges(&mut model, edges, count, source)?;
    }
    if is_cloud {
        model.add_cloud();
    }
    for data in &mut model.triangle_data {
        data.words.resize(model.indices.len() / 3 * data.field.width, 0);
    }

    let mut scene = model.into_scene(source)?;
    for (image, path) in textures.into_iter().enumerate() {
        scene.images.push(source.image(path));
        scene.materials.push(Material {
            name: "texture".into(),
            texture: Some(Texture::new(image)),
            ..Material::default()
        });
    }
    Ok(scene)
}

/// The path in a comment that names a texture, as MeshLab writes one.
fn texture_file(comment: &str) -> Option<&str> {
    let (keyword, path) = comment.split_once(char::is_whitespace)?;
    keyword.eq_ignore_ascii_case("TextureFile").then(|| path.trim())
}

fn add_faces(
    model: &mut Model,
    mut faces: Table,
    uvs: Option<Column>,
    textures: usize,
    source: &mut Source,
) -> Result<(), Cause> {
    let list = faces
        .take_list(INDEX_LISTS)
        .ok_or_else(|| Cause::Malformed("its faces have no list called `vertex_indices`".into()))?;
    let (sizes, only_triangles) = (list.lengths(), matches!(list.runs[..], [(3, _)]));
    let spans = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size)..*end));
    let (mut corners, count) = (list.into_indices(), model.positions.points.len());
    if let Some(at) = first_out_of_range(&corners, count) {
        return Err(out_of_range("face", spans.take_while(|span| span.end <= at).count(), corners[at], count));
    }
    let numbers = faces.take(["texnumber"]);
    let material = |face: usize| {
        let number = numbers.as_ref().map_or(0.0, |[numbers]| numbers.get(face));
        (0.0..textures as f64).contains(&number).then_some(number as u32)
    };
    let face_count = faces.count;
    model.triangle_data = columns::take_data(faces, source);
    if only_triangles && uvs.is_none() && numbers.is_none() {
        model.indices = corners;
        model.end_submesh(Topology::Triangles).material = material(0);
        return Ok(());
    }

    let spans: Vec<_> = spans.collect();
    if let Some(uvs) = uvs {
        split_at_seams(model, &mut corners, &spans, &uvs)?;
    }
    polygon::report_short(spans.iter().filter(|span| span.len() < 3).count(), source);
    let mut order: Vec<u32> = (0..face_count as u32).collect();
    order.sort_by_key(|&face| material(face as usize).unwrap_or(u32::MAX));
    let (mut origins, has_data) = (Vec::new(), !model.triangle_data.is_empty());
    model.indices.reserve(3 * corners.len().saturating_sub(2 * face_count));
    for run in order.chunk_by(|&a, &b| material(a as usize) == material(b as usize)) {
        for &face in run {
            polygon::triangulate(&model.positions.points, &corners[spans[face as usize].clone()], |triangle| {
                model.indices.extend_from_slice(&triangle);
                origins.extend(has_data.then_some(face));
            });
        }
        model.end_submesh(Topology::Triangles).material = material(run[0] as usize);
    }
    model.triangle_data.iter_mut().for_each(|data| *data = data.select(&origins));
    Ok(())
}

/// Gives each vertex one UV, adding vertices where the faces around one disagree.
fn split_at_seams(
    model: &mut Model,
    corners: &mut [u32],
    spans: &[std::ops::Range<usize>],
    uvs: &Column,
) -> Result<(), Cause> {
    let (mut seams, mut next) = (Seams::new(model.positions.points.len()), 0);
    for (face, (span, length)) in spans.iter().zip(uvs.lengths()).enumerate() {
        if length != 0 && length != 2 * span.len() {
            return Err(Cause::Malformed(format!(
                "face {face} has {} corners but {length} texture coordinates",
                span.len()
            )));
        }
        for (at, corner) in corners[span.clone()].iter_mut().enumerate() {
            let bits = |axis| if length == 0 { 0 } else { (uvs.get(next + 2 * at + axis) as f32).to_bits() };
            *corner = seams.vertex(*corner, [0, 1].map(bits));
        }
        next += length;
    }
    model.add_seams(&seams);
    let uvs = seams.keys.iter().map(|key| key.unwrap_or_default().map(f32::from_bits));
    model.attributes.extend(convention::uvs_from_file(uvs.collect()));
    Ok(())
}

/// An index of -1 starts a new strip.
fn add_strips(model: &mut Model, mut strips: Table, count: usize) -> Result<(), Cause> {
    let list = strips
        .take_list(INDEX_LISTS)
        .ok_or_else(|| Cause::Malformed("its strips have no list called `vertex_indices`".into()))?;
    let lengths = list.lengths();
    let mut corners = &list.into_indices()[..];
    for (record, length) in lengths.enumerate() {
        for strip in corners.split_off(..length).unwrap_or_default().split(|&vertex| vertex == u32::MAX) {
            if let Some(at) = first_out_of_range(strip, count) {
                return Err(out_of_range("strip", record, strip[at], count));
            }
            for (at, &[a, b, c]) in strip.array_windows().enumerate() {
                if a != b && b != c && c != a {
                    model.indices.extend(if at % 2 == 0 { [a, b, c] } else { [b, a, c] });
                }
            }
        }
    }
    Ok(())
}

fn add_edges(model: &mut Model, mut edges: Table, count: usize, source: &mut Source) -> Result<(), Cause> {
    let Some([from, to]) = edges.take(["vertex1", "vertex2"]).map(|ends| ends.map(Column::into_indices)) else {
        source.notice("the element `edge` was left out");
        return Ok(());
    };
    for ends in [&from, &to] {
        if let Some(edge) = first_out_of_range(ends, count) {
            return Err(out_of_range("edge", edge, ends[edge], count));
        }
    }
    for column in edges.columns {
        source.notice(format!("the edge property `{}` was left out", column.property.name));
    }
    model.indices.extend(from.into_iter().zip(to).flat_map(|(from, to)| [from, to, to]));
    model.end_submesh(Topology::Lines);
    Ok(())
}

fn first_out_of_range(indices: &[u32], count: usize) -> Option<usize> {
    // Unlike a search, taking the greatest vectorises.
    indices.iter().copied().max().filter(|&most| most as usize >= count)?;
    indices.iter().position(|&index| index as usize >= count)
}

fn out_of_range(element: &str, record: usize, index: u32, count: usize) -> Cause {
    let index = index as i32;
    Cause::Malformed(format!("{element} {record} uses vertex {index}, but the file has {count}, numbered from 0"))
}
