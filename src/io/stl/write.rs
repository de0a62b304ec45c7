//! Writes binary STL.

use std::io::Write;

use glam::DVec3;

use super::binary::{SIGNATURE, TITLE};
use super::colors;
use crate::io::blocks::write_each;
use crate::io::flat::Flat;
use crate::io::{Cause, Format, Sink, text};
use crate::scene::Scene;
use crate::scene::join::face_colors;
use crate::{Attribute, Semantic, Submesh, ToVector, Topology};

pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink) -> Result<(), Cause> {
    let flat = Flat::new(scene)?;
    let surfaces: Vec<&Submesh> = flat.submeshes().filter(|submesh| submesh.topology == Topology::Triangles).collect();
    let narrowed = flat.doubles.as_deref().map(|doubles| narrow(doubles, flat.mesh.bounds().diagonal(), sink));
    let positions = narrowed.as_deref().unwrap_or(flat.mesh.positions());
    let colors = face_colors(&flat.mesh).and_then(colors::pack);
    let holds_colors = |data: &Attribute| data.field.semantic == Semantic::Color && colors.is_some();
    let others = [
        (surfaces.len() < flat.submeshes().count(), "lines and points"),
        (flat.has_parts(), "object and group names"),
        (flat.materials().next().is_some(), "materials"),
    ];
    flat.report_losses(sink, Format::Stl, [&|_| false, &holds_colors], &others);

    let name =
        surfaces.first().filter(|_| !flat.has_parts()).and_then(|only| flat.object_names.get(only.object as usize));
    let title = format!("{SIGNATURE}{}", text::within_line(name.map_or("", String::as_str)).replace('=', "_"));
    let mut header = title.as_bytes()[..title.floor_char_boundary(TITLE)].to_vec();
    header.resize(TITLE, b' ');
    header.extend((surfaces.iter().map(|submesh| submesh.triangles.len()).sum::<usize>() as u32).to_le_bytes());
    sink.file(|file| {
        file.write_all(&header)?;
        for submesh in surfaces {
            write_each(file, submesh.triangles(), |triangle, bytes| {
                let [a, b, c] = flat.mesh.triangles()[triangle].map(|vertex| positions[vertex as usize]);
                let normal = (b.to_vector() - a.to_vector()).cross(c.to_vector() - a.to_vector()).normalize_or_zero();
                let vectors = [normal.as_vec3().into(), a, b, c].map(|vector| vector.map(f32::to_le_bytes));
                bytes.extend_from_slice(vectors.as_flattened().as_flattened());
                bytes.extend(colors.as_ref().map_or(0, |colors| colors[triangle]).to_le_bytes());
            })?;
        }
        Ok(())
    })
}

/// Rounds to `f32`, with a notice if that moves anything by more than a model of this `size` would near the origin.
fn narrow(doubles: &[[f64; 3]], size: f64, sink: &mut Sink) -> Vec<[f32; 3]> {
    let rounded = |double: &[f64; 3]| DVec3::from(*double).as_vec3();
    let moved = doubles.iter().map(|double| rounded(double).as_dvec3().distance((*double).into())).fold(0.0, f64::max);
    if moved > size * 1e-6 {
        sink.notice(format!("STL has single precision, which moved vertices by up to {moved:.2e}; PLY and OBJ do not"));
    }
    doubles.iter().map(|double| rounded(double).into()).collect()
}
