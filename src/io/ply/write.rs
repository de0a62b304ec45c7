//! Writes little-endian PLY.
//!
//! PLY has no materials. Their colours go into those of the vertices or faces, and their textures are named and
//! indexed as MeshLab does it.

use std::io::Write;

use super::header::Kind;
use crate::io::convention::{channel_from_byte, channel_to_file};
use crate::io::flat::{Flat, write_each};
use crate::io::text::{UniqueNames, within_line};
use crate::io::weld::{Column, Numbering, Owners};
use crate::io::{Cause, Format, Sink, residual};
use crate::scene::{Image, Scene};
use crate::{Attribute, Scalar, Semantic, Submesh, Topology};

/// Appends values of one vertex or triangle, which is part of this submesh.
type Encode<'a> = Box<dyn Fn(usize, &Submesh, &mut Vec<u8>) + Sync + 'a>;

/// The properties of an element, and how to encode them.
#[derive(Default)]
struct Layout<'a> {
    declarations: String,
    encoders: Vec<Encode<'a>>,
    names: UniqueNames,
}

pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink) -> Result<(), Cause> {
    let flat = &Flat::new(scene)?;
    let of = |topology| flat.submeshes().filter(move |submesh| submesh.topology == topology);
    let count = |topology| of(topology).map(|submesh| submesh.triangles.len()).sum::<usize>();
    let (faces, edges) = (count(Topology::Triangles), count(Topology::Lines));
    let holds = |data: &Attribute| {
        matches!(data.field.semantic, Semantic::Normal | Semantic::Color | Semantic::Uv(0) | Semantic::Named(_))
    };
    let holds_on_faces =
        |data: &Attribute| faces > 0 && matches!(data.field.semantic, Semantic::Color | Semantic::Named(_));
    let others = [
        (flat.has_parts(), "object and group names"),
        (
            flat.materials().any(|found| !found.mtl.is_empty() || !found.gltf.is_empty()),
            "all of a material but its colour and texture",
        ),
        (faces + edges > 0 && count(Topology::Points) > 0, "which of the vertices are points"),
    ];
    flat.report_losses(sink, Format::Ply, [&holds, &holds_on_faces], &others);

    let mut images: Vec<usize> = flat.materials().filter_map(|material| Some(material.texture?.image)).collect();
    images.sort_unstable();
    images.dedup();
    let uvs = flat.uvs(|material| material.texture);
    let (vertex_uvs, face_uvs) =
        if images.is_empty() || faces == 0 { (uvs.as_deref(), None) } else { (None, uvs.as_deref()) };

    let owners = Owners::new(flat);
    let is_stored = |data: &&Attribute| {
        holds(data) && !residual::is_residual(&data.field.semantic) && data.field.semantic != Semantic::Uv(0)
    };
    let stored = flat.mesh.attributes().iter().filter(is_stored).map(|data| (&data.words[..], data.field.width));
    let columns: Vec<Column> = stored.chain(vertex_uvs.map(|uvs| (bytemuck::cast_slice(uvs), 2))).collect();
    let numbering = &owners.weld_positions(&columns, face_uvs.is_some());
    let vertex_layout = vertex_layout(flat, vertex_uvs);
    let face_layout = face_layout(flat, face_uvs, &images);

    let mut header = String::from("ply\nformat binary_little_endian 1.0\ncomment Written by meshclip\n");
    for &image in &images {
        header += &format!("comment TextureFile {}\n", within_line(&sink.image(&scene.images[image])?));
    }
    header += &format!("element vertex {}\n{}", numbering.vertices.len(), vertex_layout.declarations);
    if faces > 0 || flat.mesh.is_empty() {
        header +=
            &format!("element face {faces}\nproperty list uchar int vertex_indices\n{}", face_layout.declarations);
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
            write_each(file, submesh.triangles(), |triangle, bytes| {
                bytes.push(3);
                bytes.extend_from_slice(corners(flat, numbering, triangle).as_flattened());
                face_layout.encode(triangle, submesh, bytes);
            })?;
        }
        for submesh in of(Topology::Lines) {
            write_each(file, submesh.triangles(), |line, bytes| {
                bytes.extend(corners(flat, numbering, line)[..2].as_flattened())
            })?;
        }
        Ok(())
    })
}

fn corners(flat: &Flat, numbering: &Numbering, triangle: usize) -> [[u8; 4]; 3] {
    flat.mesh.triangles()[triangle].map(|vertex| numbering.numbers[vertex as usize].to_le_bytes())
}

fn vertex_layout<'a>(flat: &'a Flat, uvs: Option<&'a [[f32; 2]]>) -> Layout<'a> {
    let mut layout = Layout::default();
    match &flat.doubles {
        Some(doubles) => layout.add(Kind::F64, ["x", "y", "z"], |vertex, _, bytes| {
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
    if let Some(colors) = flat.mesh.attribute(&Semantic::Color) {
        layout.add_colors(flat, Some(colors), flat.mesh.attributes());
    }
    layout.add_named(flat.mesh.attributes());
    layout
}

fn face_layout<'a>(flat: &'a Flat, uvs: Option<&'a [[f32; 2]]>, images: &'a [usize]) -> Layout<'a> {
    let mut layout = Layout::default();
    layout.names.take("vertex_indices");
    let texture = |submesh: &Submesh| flat.material(submesh).and_then(|material| material.texture);
    if let Some(uvs) = uvs {
        // Most readers lay the first texture on every face, so a plain face shows one texel, the nearest in colour.
        let is_plain = |submesh: &&Submesh| submesh.material.is_some() && texture(submesh).is_none();
        let texels = flat.submeshes().any(|submesh| is_plain(&submesh)).then(|| sample(&flat.scene.images[images[0]]));
        let nearest = |color: [f32; 4]| {
            let distance = |texel: &&Texel| (0..3).map(|c| (texel.0[c] - color[c]).powi(2)).sum::<f32>().to_bits();
            texels.iter().flatten().min_by_key(distance).map_or([0.0; 2], |texel| texel.1)
        };
        let plain: Vec<_> =
            flat.scene.materials.iter().map(|m| m.texture.is_none().then(|| nearest(m.color))).collect();
        layout.declarations += &format!("property list uchar float {}\n", layout.names.take("texcoord"));
        layout.encoders.push(Box::new(move |triangle, submesh, bytes| {
            let plain = submesh.material.and_then(|material| plain[material as usize]);
            let corners = flat.mesh.triangles()[triangle].map(|vertex| plain.unwrap_or(uvs[vertex as usize]));
            bytes.push(6);
            bytes.extend(corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        }));
        if images.len() > 1 {
            layout.add(Kind::I32, ["texnumber"], move |_, submesh, bytes| {
                let number = texture(submesh).and_then(|texture| images.binary_search(&texture.image).ok());
                bytes.extend((number.unwrap_or(0) as i32).to_le_bytes());
            });
        }
    }
    let tints = flat.mesh.attribute(&Semantic::Color).is_none()
        && uvs.is_none()
        && flat.materials().any(|m| m.color != [1.0; 4]);
    if flat.face_colors().is_some() || tints {
        layout.add_colors(flat, flat.face_colors(), flat.mesh.triangle_data());
    }
    layout.add_named(flat.mesh.triangle_data());
    layout
}

/// A linear colour and its place, with V counted from the bottom.
type Texel = ([f32; 3], [f32; 2]);

/// A grid of the texels of `image`; none if we cannot decode it.
fn sample(image: &Image) -> Vec<Texel> {
    let Ok(pixels) = image::load_from_memory(&image.bytes).map(image::DynamicImage::into_rgb8) else {
        return Vec::new();
    };
    let steps = |size: u32| {
        (0..size).step_by(size.div_ceil(128).max(1) as usize).map(move |at| (at, (at as f32 + 0.5) / size as f32))
    };
    let texel = |(x, u), (y, v): (u32, f32)| (pixels[(x, y)].0.map(|byte| channel_from_byte(0, byte)), [u, 1.0 - v]);
    steps(pixels.height()).flat_map(|row| steps(pixels.width()).map(move |column| texel(column, row))).collect()
}

impl<'a> Layout<'a> {
    fn encode(&self, row: usize, submesh: &Submesh, bytes: &mut Vec<u8>) {
        self.encoders.iter().for_each(|encode| encode(row, submesh, bytes));
    }

    fn add(
        &mut self,
        kind: Kind,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        encode: impl Fn(usize, &Submesh, &mut Vec<u8>) + Sync + 'a,
    ) {
        for name in names {
            let word = within_line(name.as_ref()).replace(char::is_whitespace, "_");
            let word = self.names.take(if word.is_empty() { "unnamed" } else { &word });
            self.declarations += &format!("property {} {word}\n", kind.name());
        }
        self.encoders.push(Box::new(encode));
    }

    fn add_floats<const N: usize>(&mut self, names: [&str; N], rows: &'a [[f32; N]]) {
        self.add(Kind::F32, names, |row, _, bytes| {
            bytes.extend_from_slice(rows[row].map(f32::to_le_bytes).as_flattened())
        });
    }

    /// Adds `colors`, or white, times the colour of the material. `columns` may hold their residual.
    fn add_colors(&mut self, flat: &'a Flat, colors: Option<&'a Attribute>, columns: &'a [Attribute]) {
        let is_clear = flat.materials().any(|material| material.color[3] < 1.0);
        let width = if is_clear { 4 } else { colors.map_or(3, |colors| colors.field.width) };
        let lost = find(columns, &residual::semantic(Semantic::Color)).filter(|lost| lost.field.scalar == Scalar::F32);
        let cell = |data: Option<&Attribute>, row, channel| data?.row(row).get(channel).copied().map(f32::from_bits);
        let kind = if lost.is_some() { Kind::F32 } else { Kind::U8 };
        self.add(kind, &["red", "green", "blue", "alpha"][..width], move |row, submesh, bytes| {
            let tint = flat.material(submesh).map_or([1.0; 4], |material| material.color);
            for (channel, tint) in tint[..width].iter().enumerate() {
                let value = channel_to_file(channel, cell(colors, row, channel).unwrap_or(1.0) * tint);
                match kind {
                    Kind::U8 => bytes.push((value * 255.0 + 0.5) as u8),
                    _ => bytes.extend((value + cell(lost, row, channel).unwrap_or(0.0)).to_le_bytes()),
                }
            }
        });
    }

    fn add_named(&mut self, columns: &'a [Attribute]) {
        for data in columns.iter().filter(|data| !residual::is_residual(&data.field.semantic)) {
            let (Semantic::Named(name), width) = (&data.field.semantic, data.field.width) else { continue };
            let steps = find(columns, &residual::semantic(name)).and_then(Attribute::rows::<i32, 1>);
            if let Some((near, steps)) = data.rows::<f32, 1>().zip(steps) {
                self.add(Kind::F64, [name], |row, _, bytes| {
                    bytes.extend(residual::join(near[row][0], steps[row][0]).to_le_bytes())
                });
                continue;
            }
            let kind = match data.field.scalar {
                Scalar::F32 => Kind::F32,
                Scalar::U32 => Kind::U32,
                Scalar::I32 => Kind::I32,
            };
            let names = (0..width).map(|at| if width == 1 { name.clone() } else { format!("{name}_{at}") });
            self.add(kind, names, |row, _, bytes| {
                data.row(row).iter().for_each(|word| bytes.extend(word.to_le_bytes()))
            });
        }
    }
}

fn find<'a>(columns: &'a [Attribute], semantic: &Semantic) -> Option<&'a Attribute> {
    columns.iter().find(|column| column.field.semantic == *semantic)
}
