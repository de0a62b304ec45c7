//! Reads binary STL: 80 bytes of any text, a count, and 50 bytes a triangle.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::colors;
use crate::io::model::Model;
use crate::io::residual::Positions;
use crate::io::{Cause, Source, text};
use crate::mesh::is_usable;
use crate::{Mesh, MeshError, Topology};

pub(super) const TITLE: usize = 80;
const HEADER: usize = TITLE + 4;
const RECORD: usize = 50;
/// Comes before the object's name in our headers, which must not start with `solid`.
pub(super) const SIGNATURE: &str = "meshclip: ";

fn declared_count(start: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*start.get(TITLE..)?.first_chunk()?).into())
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

    let title = &start[..TITLE];
    let mut model = Model {
        positions: Positions::from_floats(points),
        indices: (0..3 * count as u32).collect(),
        triangle_data: colors::unpack(title, &extras).into_iter().collect(),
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
