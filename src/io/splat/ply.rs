//! 3DGS PLY. A cloud's records are the file's own, so reading and writing only copy.

use std::io::Write;
use std::sync::Arc;

use super::properties::{self, has};
use super::{check_count, compressed, origin};
use crate::io::ply::header::{Element, Encoding, Header, Kind};
use crate::io::ply::table::{Table, Values};
use crate::io::text::within_line;
use crate::io::{Cause, Sink, Source, ply};
use crate::splat::Cloud;

/// How Brush marks splats that were trained with anti-aliasing, and how Postshot does.
const ANTIALIASED: [&str; 2] = ["SplatRenderMode: mip", "postshot.anti_aliasing=1"];

/// All of a file but its splats.
struct Origin {
    comments: Vec<String>,
    /// Each with its little-endian records, but for the splats.
    elements: Vec<(Element, Vec<u8>)>,
    /// Which of them is the splats.
    splats: usize,
}

pub(super) fn holds_splats(source: &Source) -> Result<bool, Cause> {
    Ok(find_splats(&ply::open(source)?.1).is_some())
}

pub(super) fn read(source: &mut Source) -> Result<Cloud, Cause> {
    let (reader, header) = ply::open(source)?;
    let not_splats = || Cause::Unsupported("it holds a mesh or bare points, and no splats; read it as a model".into());
    let splats = find_splats(&header).ok_or_else(not_splats)?;
    let vertex = &header.elements[splats];
    check_count(vertex.count)?;
    let is_antialiased = header.comments.iter().any(|comment| is_antialiased_mark(comment));
    if has(vertex, compressed::POSITION) {
        let tables = ply::tables(reader, &header, source)?;
        return Ok(compressed::unpack(&header, tables, source)?.antialiased(is_antialiased));
    }

    let layout = properties::layout(vertex)?;
    let has_lists = |element: &Element| element.count > 0 && element.properties.iter().any(|p| p.length.is_some());
    let mut bodies = if header.encoding == Encoding::LittleEndian && !header.elements.iter().any(has_lists) {
        read_in_place(source, &header)?
    } else {
        ply::tables(reader, &header, source)?.iter().map(interleave).collect()
    };
    let mut cloud = Cloud::from_records(layout, std::mem::take(&mut bodies[splats]));
    let mut elements: Vec<_> = header.elements.into_iter().zip(bodies).collect();
    for (element, _) in elements.iter_mut().filter(|(element, _)| has_lists(element)) {
        source.notice(format!("its element `{}` holds lists, and was left out", element.name));
        element.count = 0;
    }
    cloud.origin = Some(Arc::new(Origin { comments: header.comments, elements, splats }));
    Ok(cloud.antialiased(is_antialiased))
}

pub(super) fn write(cloud: &Cloud, sink: &mut Sink) -> Result<(), Cause> {
    let standard =
        Origin { comments: Vec::new(), elements: vec![(properties::standard(cloud.degree()), Vec::new())], splats: 0 };
    let Origin { comments, elements, splats } = origin(cloud).unwrap_or(&standard);
    let mut comments: Vec<&str> = comments.iter().map(|comment| &**comment).collect();
    if comments.iter().any(|comment| is_antialiased_mark(comment)) != cloud.is_antialiased() {
        comments.retain(|comment| !is_antialiased_mark(comment));
        comments.extend(cloud.is_antialiased().then_some(ANTIALIASED[0]));
    }
    if cloud.is_transformed && elements.iter().any(|(_, records)| !records.is_empty()) {
        sink.notice("its other elements were copied as they were, and not moved with the splats");
    }

    let mut header = String::from("ply\nformat binary_little_endian 1.0\n");
    header.extend(comments.iter().map(|comment| format!("comment {}\n", within_line(comment))));
    for (at, (element, _)) in elements.iter().enumerate() {
        let count = if at == *splats { cloud.len() } else { element.count };
        header += &format!("element {} {count}\n", within_line(&element.name));
        for property in &element.properties {
            let list = property.length.map_or(String::new(), |length| format!("list {} ", length.name()));
            header += &format!("property {list}{} {}\n", property.kind.name(), within_line(&property.name));
        }
    }
    // Records from a quantised format end in its own bytes.
    let size = elements[*splats].0.record_size();
    sink.file(|file| {
        file.write_all((header + "end_header\n").as_bytes())?;
        for (at, (_, records)) in elements.iter().enumerate() {
            match at == *splats {
                true => (0..cloud.len()).try_for_each(|index| file.write_all(&cloud.record(index)[..size]))?,
                false => file.write_all(records)?,
            }
        }
        Ok(())
    })
}

/// What a cloud from PLY has that no other format can hold.
pub(super) fn extras(cloud: &Cloud) -> Vec<String> {
    let Some(Origin { elements, splats, .. }) = origin(cloud) else { return Vec::new() };
    let standard = properties::standard(cloud.degree());
    let unknown = elements[*splats].0.properties.iter().filter(|property| !has(&standard, &property.name));
    let others = elements.iter().filter(|(_, records)| !records.is_empty());
    let others = others.map(|(element, _)| format!("the element `{}`", element.name));
    unknown.map(|property| format!("the property `{}`", property.name)).chain(others).collect()
}

/// The element that holds splats, unless the file is a mesh or bare points.
fn find_splats(header: &Header) -> Option<usize> {
    let is_named = |element: &Element, name| element.name.eq_ignore_ascii_case(name);
    let has_faces = header.elements.iter().any(|element| is_named(element, "face") && element.count > 0);
    let is_splats = |element| has(element, compressed::POSITION) || (has(element, "scale_0") && has(element, "rot_0"));
    header.elements.iter().position(|element| is_named(element, "vertex") && is_splats(element)).filter(|_| !has_faces)
}

fn is_antialiased_mark(comment: &str) -> bool {
    ANTIALIASED.iter().any(|mark| mark.eq_ignore_ascii_case(comment))
}

/// Each element's records as the file has them.
fn read_in_place(source: &mut Source, header: &Header) -> Result<Vec<Vec<u8>>, Cause> {
    let (mut start, mut bodies) = (header.body.start, Vec::new());
    for element in &header.elements {
        let end = start + element.count as u64 * element.record_size() as u64;
        bodies.push(source.bytes_in(start..end)?);
        start = end;
    }
    ply::report_rest(header.body.end - start > ply::LINE_BREAK, source);
    Ok(bodies)
}

/// A table's little-endian records, or none if it has lists.
fn interleave(table: &Table) -> Vec<u8> {
    let mut records = Vec::new();
    if table.columns.iter().all(|column| column.property.length.is_none()) {
        for (at, column) in (0..table.count).flat_map(|at| table.columns.iter().map(move |column| (at, column))) {
            match (&column.values, column.property.kind) {
                (Values::Words(words), kind) => records.extend(&words[at].to_le_bytes()[..kind.size()]),
                (Values::Doubles(doubles), Kind::F64) => records.extend(doubles[at].to_le_bytes()),
                (Values::Doubles(doubles), _) => records.extend((doubles[at] as f32).to_le_bytes()),
            }
        }
    }
    records
}
