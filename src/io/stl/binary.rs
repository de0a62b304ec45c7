//! Binary STL: 80 bytes of any text, a count, and 50 bytes a triangle.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use glam::DVec3;

use crate::io::flat::{Flat, write_each};
use crate::io::model::Model;
use crate::io::residual::Positions;
use crate::io::text::{self, find};
use crate::io::{Cause, Format, Sink, Source};
use crate::mesh::is_usable;
use crate::scene::{Scene, linear_to_srgb, srgb_to_linear};
use crate::{Attribute, Mesh, MeshError, Semantic, Submesh, ToVector, Topology};

const HEADER: usize = 84;
const RECORD: usize = 50;
/// Comes before the object's name in our headers, which must not start with `solid`.
const SIGNATURE: &str = "meshclip: ";
/// In a record's last two bytes, VisCAM sets this bit over five bits each of red, green and blue. Magics clears
/// it instead, has red lowest, and gives the other triangles' colour in the header.
const COLOR_FLAG: u16 = 1 << 15;

fn declared_count(start: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*start.get(HEADER - 4..)?.first_chunk()?).into())
}

/// The length of a binary file that starts this way.
pub(super) fn declared_length(start: &[u8]) -> Option<u64> {
    Some(HEADER as u64 + RECORD as u64 * declared_count(start)?)
}

pub(super) fn read(mut file: File, start: &[u8], length: u64, source: &mut Source) -> Result<Model, Cause> {
    let count = count_triangles(start, length, source)?;
    let mut points: Vec<[f32; 3]> = Vec::with_capacity(3 * count);
    let mut extras = Vec::with_capacity(count);
    let mut block = vec![[0; RECORD]; 1 << 12];
    file.seek(SeekFrom::Start(HEADER as u64))?;
    while extras.len() < count {
        block.truncate(count - extras.len());
        file.read_exact(block.as_flattened_mut())?;
        for record in &block {
            let corners: [[[u8; 4]; 3]; 3] = bytemuck::pod_read_unaligned(&record[12..48]);
            points.extend_from_slice(&corners.map(|corner| corner.map(f32::from_le_bytes)));
        }
        let coordinates = points[3 * extras.len()..].as_flattened();
        if coordinates.iter().fold(false, |any, &coordinate| any | !is_usable(coordinate)) {
            let triangle = extras.len() + coordinates.iter().take_while(|&&value| is_usable(value)).count() / 9;
            return Err(Cause::Malformed(format!("triangle {triangle} has a NaN, infinite or huge coordinate")));
        }
        extras.extend(block.iter().map(|record| u16::from_le_bytes([record[48], record[49]])));
    }

    let title = &start[..HEADER - 4];
    let mut model = Model {
        positions: Positions::from_floats(points),
        indices: (0..3 * count as u32).collect(),
        triangle_data: read_colors(title, &extras).into_iter().collect(),
        object_names: title.strip_prefix(SIGNATURE.as_bytes()).map(text::name).into_iter().collect(),
        ..Model::default()
    };
    model.end_submesh(Topology::Triangles);
    Ok(model)
}

fn count_triangles(start: &[u8], length: u64, source: &mut Source) -> Result<usize, Cause> {
    let declared = declared_count(start).ok_or_else(|| Cause::Malformed("it ends inside its header".into()))?;
    let held = length.saturating_sub(HEADER as u64) / RECORD as u64;
    if declared > held {
        return Err(Cause::Malformed(format!("its header claims {declared} triangles, but it holds only {held}")));
    }
    // A program that streams its output cannot go back to fill in the count.
    let count = if declared == 0 && (length - HEADER as u64).is_multiple_of(RECORD as u64) { held } else { declared };
    if count < held {
        source.notice(format!(
            "its header claims {count} triangles; the data after them, enough for {}, was ignored",
            held - count
        ));
    }
    let vertices = usize::try_from(3 * count).unwrap_or(usize::MAX);
    if vertices > Mesh::MAX_COUNT { Err(MeshError::TooLarge { count: vertices }.into()) } else { Ok(vertices / 3) }
}

fn read_colors(title: &[u8], extras: &[u16]) -> Option<Attribute> {
    let levels: [f32; 32] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 31.0));
    let unpack = |extra: u16, shifts: [u16; 3]| shifts.map(|shift| levels[usize::from(extra >> shift & 31)]);
    let of_magics = find(title, b"COLOR=").and_then(|at| title[at + 6..].first_chunk::<3>());
    let default = of_magics.unwrap_or(&[255; 3]).map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
    let color = |&extra: &u16| match (of_magics, extra & COLOR_FLAG != 0) {
        (Some(_), false) => unpack(extra, [0, 5, 10]),
        (None, true) => unpack(extra, [10, 5, 0]),
        _ => default,
    };
    // Programs that know no colours fill the field with zeros or blanks.
    let any_bits = extras.iter().fold(0, |bits, extra| bits | extra);
    let has_colors = any_bits & COLOR_FLAG != 0 || of_magics.is_some() && any_bits != 0;
    has_colors.then(|| Attribute::new(Semantic::Color, 3, extras.iter().flat_map(color).collect::<Vec<_>>()))
}

pub(in crate::io) fn write(scene: &Scene, sink: &mut Sink) -> Result<(), Cause> {
    let flat = Flat::new(scene)?;
    let surfaces: Vec<&Submesh> = flat.submeshes().filter(|submesh| submesh.topology == Topology::Triangles).collect();
    let narrowed = flat.doubles.as_deref().map(|doubles| narrow(doubles, flat.mesh.bounds().diagonal(), sink));
    let positions = narrowed.as_deref().unwrap_or(flat.mesh.positions());
    let colors = flat.face_colors().and_then(pack_colors);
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
    let mut header = title.as_bytes()[..title.floor_char_boundary(HEADER - 4)].to_vec();
    header.resize(HEADER - 4, b' ');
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

/// The colours as VisCAM has them, if each fits its five bits exactly, as those from such a file do.
fn pack_colors(colors: &Attribute) -> Option<Vec<u16>> {
    let level = |linear: f32| {
        let level = linear_to_srgb(linear) * 31.0;
        ((level - level.round().clamp(0.0, 31.0)).abs() < 1e-3).then_some(level.round() as u16)
    };
    let pack =
        |&[red, green, blue]: &[f32; 3]| Some(COLOR_FLAG | level(red)? << 10 | level(green)? << 5 | level(blue)?);
    colors.rows()?.iter().map(pack).collect()
}
