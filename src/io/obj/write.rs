//! Writes OBJ.

use std::io::{self, Write};

use super::mtl;
use crate::io::blocks::write_each;
use crate::io::convention::to_srgb_decimal;
use crate::io::flat::Flat;
use crate::io::text::{UniqueNames, push_number, within_line};
use crate::io::weld::{Numbering, Owners};
use crate::io::{Cause, Format, Sink};
use crate::scene::{Material, Scene};
use crate::{Attribute, Origin, Semantic, Submesh, Topology};

pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink) -> Result<(), Cause> {
    let flat = Flat::new(scene)?;
    let colors = flat.mesh.attribute(&Semantic::Color);
    let normals: Option<&[[f32; 3]]> = flat.mesh.attribute(&Semantic::Normal).and_then(Attribute::rows);
    let uvs = flat.uvs(|material| material.texture.filter(|_| !mtl::has_own_color_map(material)));
    let holds = |data: &Attribute| matches!(data.field.semantic, Semantic::Normal | Semantic::Color | Semantic::Uv(0));
    let has_alpha = colors.and_then(Attribute::rows::<f32, 4>).is_some_and(|rows| rows.iter().any(|row| row[3] != 1.0));
    let is_rich = flat.materials().any(|material| !material.gltf.is_empty());
    let others =
        [(has_alpha, "the alpha of vertex colours"), (is_rich, "all of a material but its base colour and texture")];
    flat.report_losses(sink, Format::Obj, [&holds, &|data| data.field.semantic == super::smoothing_group()], &others);

    let materials = name_materials(&flat);
    let library = (!materials.is_empty()).then(|| mtl::write(&materials, &scene.images, sink)).transpose()?;

    // Bare vertices are read as points, with a UV and a normal each, which `p` cannot give them.
    let is_cloud = flat.submeshes().all(|submesh| submesh.topology == Topology::Points);
    let owners = Owners::new(&flat);
    let weld_rows = |words, width| if is_cloud { owners.keep_apart() } else { owners.weld_rows((words, width)) };
    let color_column = colors.map(|colors| (&colors.words[..], colors.field.width));
    let numberings = Numberings {
        positions: owners.weld_positions(color_column.as_slice(), !flat.mesh.attributes().is_empty()),
        uvs: uvs.as_deref().map(|uvs| weld_rows(bytemuck::cast_slice(uvs), 2)),
        normals: normals.map(|normals| weld_rows(bytemuck::cast_slice(normals), 3)),
    };

    sink.file(|file| {
        writeln!(file, "# Written by meshclip")?;
        library.iter().try_for_each(|name| writeln!(file, "mtllib {name}"))?;
        write_vertices(file, "v", &numberings.positions, |vertex, text| {
            match &flat.doubles {
                Some(doubles) => doubles[vertex].iter().for_each(|&value| push_number(text, value)),
                None => flat.mesh.positions()[vertex].iter().for_each(|&value| push_number(text, value)),
            }
            let color = colors.map_or(&[][..], |colors| &colors.row(vertex)[..3]);
            color.iter().for_each(|&bits| push_number(text, to_srgb_decimal(f32::from_bits(bits))));
        })?;
        if let Some((uvs, numbering)) = uvs.as_ref().zip(numberings.uvs.as_ref()) {
            write_vertices(file, "vt", numbering, |vertex, text| {
                uvs[vertex].iter().for_each(|&v| push_number(text, v))
            })?;
        }
        if let Some((rows, numbering)) = normals.zip(numberings.normals.as_ref()) {
            write_vertices(file, "vn", numbering, |vertex, text| {
                rows[vertex].iter().for_each(|&v| push_number(text, v))
            })?;
        }
        if !is_cloud || flat.has_parts() || library.is_some() {
            write_submeshes(file, &flat, &materials, &numberings)?;
        }
        Ok(())
    })
}

struct Numberings {
    positions: Numbering,
    uvs: Option<Numbering>,
    normals: Option<Numbering>,
}

/// The scene's materials under distinct names, and after them a plain one if some submeshes have none.
fn name_materials<'a>(flat: &Flat<'a>) -> Vec<(String, &'a Material)> {
    static PLAIN: std::sync::LazyLock<Material> = std::sync::LazyLock::new(Material::default);
    let is_mixed = flat.materials().next().is_some() && flat.submeshes().any(|submesh| submesh.material.is_none());
    let materials = flat.scene.materials.iter().chain(is_mixed.then(|| &*PLAIN));
    let mut names = UniqueNames::default();
    let named = materials.map(|material| {
        let name = within_line(&material.name);
        (names.take(if name.is_empty() { "material" } else { &name }), material)
    });
    if flat.materials().next().is_some() { named.collect() } else { Vec::new() }
}

fn write_vertices(
    file: &mut impl Write,
    keyword: &str,
    numbering: &Numbering,
    push_values: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    write_each(file, 0..numbering.vertices.len(), |number, text| {
        text.extend_from_slice(keyword.as_bytes());
        push_values(numbering.vertices[number] as usize, text);
        text.push(b'\n');
    })
}

fn write_submeshes(
    file: &mut impl Write,
    flat: &Flat,
    materials: &[(String, &Material)],
    numberings: &Numberings,
) -> io::Result<()> {
    // Caps come last in a mesh, but an object must be in one piece here.
    let mut submeshes: Vec<&Submesh> = flat.submeshes().collect();
    submeshes.sort_by_key(|submesh| submesh.object);
    let (mut object_names, mut group) = (UniqueNames::default(), String::new());
    for object in submeshes.chunk_by(|a, b| a.object == b.object) {
        let name = flat.object_names.get(object[0].object as usize).map(|name| within_line(name));
        writeln!(file, "o {}", object_names.take(name.as_deref().filter(|name| !name.is_empty()).unwrap_or("object")))?;
        for (at, submesh) in object.iter().enumerate() {
            // Readers differ on whether a group outlives its object.
            let name = within_line(&submesh.name);
            if name != group || at == 0 && !name.is_empty() {
                writeln!(file, "{}", format!("g {name}").trim_end())?;
                group = name;
            }
            if let Some((name, _)) = submesh.material.map_or(materials.last(), |index| materials.get(index as usize)) {
                writeln!(file, "usemtl {name}")?;
            }
            write_elements(file, flat, submesh, numberings)?;
        }
    }
    Ok(())
}

fn write_elements(file: &mut impl Write, flat: &Flat, submesh: &Submesh, numberings: &Numberings) -> io::Result<()> {
    let (uvs, normals) = (numberings.uvs.as_ref(), numberings.normals.as_ref());
    let (keyword, size, uvs, normals) = match submesh.topology {
        Topology::Triangles => (b'f', 3, uvs, normals),
        Topology::Lines => (b'l', 2, uvs, None),
        Topology::Points => (b'p', 1, None, None),
    };
    let groups = flat.mesh.triangle_data().iter().find(|data| data.field.semantic == super::smoothing_group());
    // A cap is flat, whatever group it took from its rim.
    let is_cap = |triangle| matches!(flat.mesh.origin(triangle), Origin::Cap { .. });
    let group = |triangle| groups.map(|groups| if is_cap(triangle) { 0 } else { groups.row(triangle)[0] });
    write_each(file, submesh.triangles(), |triangle, text| {
        let is_new = |&own: &u32| triangle == submesh.triangles().start || group(triangle - 1) != Some(own);
        if let Some(own) = group(triangle).filter(is_new) {
            text.extend(format!("s {own}\n").bytes());
        }
        text.push(keyword);
        for &vertex in &flat.mesh.triangles()[triangle][..size] {
            let mut push = |separator: u8, numbering: Option<&Numbering>| {
                text.push(separator);
                if let Some(numbering) = numbering {
                    text.extend_from_slice(
                        itoa::Buffer::new().format(numbering.numbers[vertex as usize] + 1).as_bytes(),
                    );
                }
            };
            push(b' ', Some(&numberings.positions));
            if uvs.or(normals).is_some() {
                push(b'/', uvs);
            }
            if normals.is_some() {
                push(b'/', normals);
            }
        }
        text.push(b'\n');
    })
}
