//! Writes little-endian PLY.

use std::io::Write;

use super::layout::Layout;
use super::look::Looks;
use crate::io::blocks::write_each;
use crate::io::flat::Flat;
use crate::io::text::within_line;
use crate::io::weld::{Column, Numbering, Owners};
use crate::io::{Cause, Format, Sink, is_residual};
use crate::scene::Scene;
use crate::scene::join::face_colors;
use crate::{Attribute, Semantic, Submesh, Topology};

type Uvs<'a> = Option<&'a [[f32; 2]]>;

pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink) -> Result<(), Cause> {
    let flat = &Flat::new(scene)?;
    let of = |topology| flat.submeshes().filter(move |submesh| submesh.topology == topology);
    let [faces, edges, points] = [Topology::Triangles, Topology::Lines, Topology::Points]
        .map(|topology| of(topology).map(|submesh| submesh.triangles.len()).sum::<usize>());
    let looks = Looks::new(flat);
    let holds_on_faces =
        |data: &Attribute| faces > 0 && matches!(data.field.semantic, Semantic::Color | Semantic::Named(_));
    let is_rich = flat.materials().any(|material| !material.mtl.is_empty() || !material.gltf.is_empty());
    let others = [
        (flat.has_parts() || scene.meshes.iter().any(|mesh| mesh.object_name(0).is_some()), "object and group names"),
        (is_rich, "all of a material but its colour and texture"),
        (looks.are_approximate(), "plain colours beside a texture (such faces show its nearest colour)"),
        (faces + edges > 0 && points > 0, "which of the vertices are points"),
    ];
    flat.report_losses(sink, Format::Ply, [&holds_on_vertices, &holds_on_faces], &others);

    // Readers that load a texture expect its coordinates on the faces, and the others on the vertices.
    let uvs = flat.uvs(|material| material.texture);
    let (vertex_uvs, face_uvs) =
        if looks.images.is_empty() || faces == 0 { (uvs.as_deref(), None) } else { (None, uvs.as_deref()) };
    let owners = Owners::new(flat);
    let numbering = &number_vertices(flat, &owners, &looks, vertex_uvs, face_uvs.is_some());
    let vertex_layout = vertex_layout(flat, &looks, vertex_uvs);
    let face_layout = face_layout(flat, &looks, face_uvs, numbering);

    let mut header = String::from("ply\nformat binary_little_endian 1.0\ncomment Written by meshclip\n");
    for &image in &looks.images {
        header += &format!("comment TextureFile {}\n", within_line(&sink.image(&scene.images[image])?));
    }
    header += &format!("element vertex {}\n{}", numbering.vertices.len(), vertex_layout.declarations);
    if faces > 0 || flat.mesh.is_empty() {
        header += &format!("element face {faces}\n{}", face_layout.declarations);
    }
    if edges > 0 {
        header += &format!("element edge {edges}\nproperty int vertex1\nproperty int vertex2\n");
    }
    // Some readers look for this word anywhere in the header.
    header = header.replace("end_header", "end-header") + "end_header\n";

    sink.file(|file| {
        file.write_all(header.as_bytes())?;
        write_each(file, 0..numbering.vertices.len(), |number, bytes| {
            let vertex = numbering.vertices[number] as usize;
            vertex_layout.encode(vertex, owners.of(vertex), bytes);
        })?;
        for submesh in of(Topology::Triangles) {
            write_each(file, submesh.triangles(), |triangle, bytes| face_layout.encode(triangle, submesh, bytes))?;
        }
        for submesh in of(Topology::Lines) {
            write_each(file, submesh.triangles(), |line, bytes| {
                bytes.extend(corners(flat, numbering, line)[..2].as_flattened())
            })?;
        }
        Ok(())
    })
}

fn holds_on_vertices(data: &Attribute) -> bool {
    matches!(data.field.semantic, Semantic::Normal | Semantic::Color | Semantic::Uv(0) | Semantic::Named(_))
}

/// Vertices are one if all that is written of them is the same.
fn number_vertices(flat: &Flat, owners: &Owners, looks: &Looks, uvs: Uvs, has_seams: bool) -> Numbering {
    let is_stored = |data: &&Attribute| {
        holds_on_vertices(data) && !is_residual(&data.field.semantic) && data.field.semantic != Semantic::Uv(0)
    };
    let stored = flat.mesh.attributes().iter().filter(is_stored).map(|data| (&data.words[..], data.field.width));
    let is_tinted = !looks.tints.is_empty() && flat.mesh.attribute(&Semantic::Color).is_some();
    let others = [uvs.map(|uvs| (bytemuck::cast_slice(uvs), 2)), is_tinted.then(|| owners.column())];
    owners.weld_positions(&stored.chain(others.into_iter().flatten()).collect::<Vec<Column>>(), has_seams)
}

#[inline]
fn corners(flat: &Flat, numbering: &Numbering, triangle: usize) -> [[u8; 4]; 3] {
    flat.mesh.triangles()[triangle].map(|vertex| numbering.numbers[vertex as usize].to_le_bytes())
}

fn vertex_layout<'a>(flat: &'a Flat, looks: &'a Looks, uvs: Uvs<'a>) -> Layout<'a> {
    let mut layout = Layout::default();
    match &flat.doubles {
        Some(doubles) => layout.add("double", ["x", "y", "z"], |vertex, _, bytes| {
            bytes.extend_from_slice(doubles[vertex].map(f64::to_le_bytes).as_flattened());
        }),
        None => layout.add_floats(["x", "y", "z"], flat.mesh.positions()),
    }
    if let Some(normals) = flat.mesh.attribute(&Semantic::Normal).and_then(Attribute::rows) {
        layout.add_floats(["nx", "ny", "nz"], normals);
    }
    if let Some(uvs) = uvs {
        layout.add_floats(["s", "t"], uvs);
    }
    if flat.mesh.attribute(&Semantic::Color).is_some() {
        layout.add_colors(flat.mesh.attributes(), &looks.tints);
    }
    layout.add_named(flat.mesh.attributes());
    layout
}

fn face_layout<'a>(flat: &'a Flat, looks: &'a Looks, uvs: Uvs<'a>, numbering: &'a Numbering) -> Layout<'a> {
    let mut layout = Layout::default();
    layout.add("list uchar int", ["vertex_indices"], |triangle, _, bytes| {
        let mut record = [3; 13];
        record[1..].copy_from_slice(corners(flat, numbering, triangle).as_flattened());
        bytes.extend_from_slice(&record);
    });
    if let Some(uvs) = uvs {
        layout.add("list uchar float", ["texcoord"], |triangle, submesh, bytes| {
            let corners =
                flat.mesh.triangles()[triangle].map(|vertex| looks.texel(submesh).unwrap_or(uvs[vertex as usize]));
            bytes.push(6);
            bytes.extend(corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        });
    }
    if uvs.is_some() && looks.images.len() > 1 {
        layout.add("int", ["texnumber"], |_, submesh: &Submesh, bytes| {
            let texture = flat.material(submesh).and_then(|material| material.texture);
            let number = texture.and_then(|texture| looks.images.binary_search(&texture.image).ok());
            bytes.extend((number.unwrap_or(0) as i32).to_le_bytes());
        });
    }
    let tints = if flat.mesh.attribute(&Semantic::Color).is_some() { &[] } else { &looks.tints[..] };
    if face_colors(&flat.mesh).is_some() || !tints.is_empty() {
        layout.add_colors(flat.mesh.triangle_data(), tints);
    }
    layout.add_named(flat.mesh.triangle_data());
    layout
}
