//! Turns the columns of vertices and faces into positions and attributes, by their names.

use super::header::Kind;
use super::table::{Column, Table, Values};
use crate::io::residual::{self, Positions};
use crate::io::text::UniqueNames;
use crate::io::{Cause, Source, convention};
use crate::{Attribute, Field, Scalar, Semantic};

pub(super) fn take_positions(table: &mut Table) -> Result<Positions, Cause> {
    let columns = table.take(["x", "y", "z"]).ok_or_else(|| Cause::Malformed("its vertices lack x, y or z".into()))?;
    if columns.iter().all(|column| column.floats().is_some()) {
        return Ok(Positions::from_floats(interleave(&columns, table.count)));
    }
    let doubles: Vec<_> = (0..table.count).map(|vertex| columns.each_ref().map(|column| column.get(vertex))).collect();
    let is_double = columns.iter().any(|column| column.property.kind == Kind::F64);
    Ok(if is_double { Positions::from_doubles(&doubles) } else { Positions::from_decimals(&[&doubles]) })
}

/// The attributes for all the properties that are left. UVs are skipped if the faces have their own.
pub(super) fn take_attributes(mut table: Table, faces_have_uvs: bool, source: &mut Source) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    if let Some(columns) = table.take(["nx", "ny", "nz"]).or_else(|| table.take(["normal_x", "normal_y", "normal_z"])) {
        attributes.push(Attribute::new(Semantic::Normal, 3, interleave(&columns, table.count).into_flattened()));
    }
    let uv_names = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
    if let Some(columns) = uv_names.into_iter().filter(|_| !faces_have_uvs).find_map(|names| table.take(names)) {
        attributes.extend(convention::uvs_from_file(interleave(&columns, table.count)));
    }
    attributes.extend(take_data(table, source));
    attributes
}

/// The colours and the properties that we do not know, of vertices or of faces.
pub(super) fn take_data(mut table: Table, source: &mut Source) -> Vec<Attribute> {
    let mut attributes = take_colors(&mut table);
    let mut names = UniqueNames::default();
    for Column { property, values, .. } in table.columns {
        // The names of residuals are ours.
        let name = names.take(&property.name.replace(".residual", "_residual"));
        let semantic = Semantic::Named(name.clone());
        match values {
            _ if property.length.is_some() => source.notice(format!("the {} list `{name}` was left out", table.name)),
            Values::Doubles(doubles) => {
                let (near, steps): (Vec<_>, Vec<_>) = doubles.into_iter().map(residual::split).unzip();
                attributes
                    .extend([Attribute::new(semantic, 1, near), Attribute::new(residual::semantic(name), 1, steps)]);
            }
            Values::Words(words) => {
                let scalar = match property.kind {
                    Kind::F32 => Scalar::F32,
                    Kind::U32 => Scalar::U32,
                    _ => Scalar::I32,
                };
                attributes.push(Attribute { field: Field { semantic, scalar, width: 1 }, words });
            }
        }
    }
    attributes
}

/// Colours finer than bytes come with a residual, which also tells the writer to keep them so.
fn take_colors(table: &mut Table) -> Vec<Attribute> {
    let names = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
    let Some(rgb) = names.into_iter().find_map(|names| table.take(names)) else { return Vec::new() };
    let alpha = ["alpha", "diffuse_alpha"].into_iter().find_map(|name| table.take([name]));
    let columns: Vec<Column> = rgb.into_iter().chain(alpha.into_iter().flatten()).collect();
    let width = columns.len();
    let cells = || (0..table.count).flat_map(|row| columns.iter().enumerate().map(move |(at, c)| (at, c, c.get(row))));
    let full = |column: &Column| match column.property.kind {
        Kind::F32 | Kind::F64 => 1.0,
        Kind::U16 => 65535.0,
        _ => 255.0,
    };
    if columns.iter().all(|column| full(column) == 255.0) {
        let mut values = Vec::with_capacity(table.count * width);
        cells().for_each(|(channel, _, value)| values.push(convention::channel_from_byte(channel, value as i32 as u8)));
        return vec![Attribute::new(Semantic::Color, width, values)];
    }
    let mut values: Vec<f32> = cells().map(|(_, column, value)| (value / full(column)) as f32).collect();
    convention::normalise_colors(&mut values);
    let convert = |(at, value): (usize, &f32)| {
        let linear = convention::channel_from_file(at % width, *value);
        (linear, value - convention::channel_to_file(at % width, linear))
    };
    let (linear, lost): (Vec<_>, Vec<_>) = values.iter().enumerate().map(convert).unzip();
    vec![
        Attribute::new(Semantic::Color, width, linear),
        Attribute::new(residual::semantic(Semantic::Color), width, lost),
    ]
}

fn interleave<const N: usize>(columns: &[Column; N], count: usize) -> Vec<[f32; N]> {
    let mut rows = vec![[0.0; N]; count];
    for (at, column) in columns.iter().enumerate() {
        match column.floats() {
            Some(floats) => rows.iter_mut().zip(floats).for_each(|(row, &float)| row[at] = float),
            None => rows.iter_mut().enumerate().for_each(|(index, row)| row[at] = column.get(index) as f32),
        }
    }
    rows
}
