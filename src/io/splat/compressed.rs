//! SuperSplat's compressed PLY: four words a splat, which count between the limits of its chunk of 256.

use glam::{Quat, Vec3};

use super::packing::{constant_of_color, logit_of_byte, with_largest};
use super::properties::higher_harmonics;
use crate::io::ply::header::{Header, Kind};
use crate::io::ply::table::{Column, Table};
use crate::io::{Cause, Source};
use crate::splat::{Cloud, Layout, Splat};

/// The property that tells this format from plain PLY.
pub(super) const POSITION: &str = "packed_position";

const CHUNK: usize = 256;

pub(super) fn unpack(header: &Header, mut tables: Vec<Table>, source: &mut Source) -> Result<Cloud, Cause> {
    let find = |name: &str| header.elements.iter().position(|element| element.name.eq_ignore_ascii_case(name));
    let lacks = |what: &str| Cause::Malformed(format!("it is compressed, but lacks {what}"));
    let (vertex, chunk) = find("vertex").zip(find("chunk")).ok_or_else(|| lacks("the element `chunk`"))?;
    let (count, chunks) = (tables[vertex].count, tables[chunk].count);
    if chunks < count.div_ceil(CHUNK) {
        return Err(Cause::Malformed(format!(
            "its {count} splats need {} chunks, but it has {chunks}",
            count.div_ceil(CHUNK)
        )));
    }
    let words = tables[vertex].take([POSITION, "packed_rotation", "packed_scale", "packed_color"]);
    let words = words.filter(|words| words.iter().all(|column| column.property.kind == Kind::U32));
    let words = words.ok_or_else(|| lacks("a `uint` for each of the packed position, rotation, scale and color"))?;
    let mut limits = |names: [&str; 3]| {
        let [min, max] = ["min", "max"].map(|end| names.map(|name| format!("{end}_{name}")));
        tables[chunk].take([&min[0], &min[1], &min[2], &max[0], &max[1], &max[2]].map(|name| &**name))
    };
    let centers = limits(["x", "y", "z"]).ok_or_else(|| lacks("the chunks' limits of position"))?;
    let scales = limits(["scale_x", "scale_y", "scale_z"]).ok_or_else(|| lacks("the chunks' limits of scale"))?;
    // Early files count colours from 0 to 1.
    let colors = limits(["r", "g", "b"]);

    let mut higher = Vec::new();
    if let Some(sh) = find("sh") {
        if tables[sh].count != count && !tables[sh].columns.is_empty() {
            return Err(Cause::Malformed(format!("it has {count} splats, but harmonics for {}", tables[sh].count)));
        }
        for name in (0..3 * higher_harmonics(&header.elements[sh])?).map(|nth| format!("f_rest_{nth}")) {
            let column = tables[sh].take([&name]).filter(|[column]| column.property.kind == Kind::U8);
            higher.extend(column.ok_or_else(|| lacks(&format!("a `uchar` named `{name}`")))?);
        }
    }
    for table in tables.iter().filter(|table| table.count > 0 && !table.columns.is_empty()) {
        source.notice(format!("what its element `{}` holds besides packed splats was left out", table.name));
    }

    let rest = higher.len() / 3;
    Ok(Cloud::build(Layout::standard((rest + 1).isqrt() - 1, 0), count, |index, layout, record| {
        let between = |limits: &[Column; 6], share: Vec3| {
            let [min, max] =
                [0, 3].map(|first| glam::DVec3::from([0, 1, 2].map(|c| limits[first + c].get(index / CHUNK))));
            (min + (max - min) * share.as_dvec3()).as_vec3()
        };
        let [position, rotation, scale, color] = words.each_ref().map(|column| column.get(index) as u32);
        let smaller = (shares(rotation, [10, 10, 10]) - 0.5) * std::f32::consts::SQRT_2;
        let [w, x, y, z] = with_largest(smaller.into(), (rotation >> 30) as usize);
        let mut splat = Splat {
            center: between(&centers, shares(position, [11, 10, 11])),
            log_scale: between(&scales, shares(scale, [11, 10, 11])),
            rotation: Quat::from_xyzw(x, y, z, w),
            logit_opacity: logit_of_byte(color as u8),
            ..Splat::default()
        };
        let color = shares(color >> 8, [8, 8, 8]);
        splat.harmonics[0] = constant_of_color(colors.as_ref().map_or(color, |limits| between(limits, color)));
        for k in 0..rest {
            splat.harmonics[k + 1] = [0, 1, 2].map(|channel| coefficient(higher[channel * rest + k].get(index))).into();
        }
        layout.set(record, &splat);
    }))
}

/// Three fields from the low bits of a word, the first highest, each from 0 to 1.
fn shares(word: u32, [x, y, z]: [u32; 3]) -> Vec3 {
    let share = |(shift, width): (u32, u32)| (word >> shift & ((1 << width) - 1)) as f32 / ((1 << width) - 1) as f32;
    [(y + z, x), (z, y), (0, z)].map(share).into()
}

/// The middle of a byte's share of -4 to 4, but the very end for the first and the last.
fn coefficient(byte: f64) -> f32 {
    let share = if byte == 0.0 || byte == 255.0 { byte / 255.0 } else { (byte + 0.5) / 256.0 };
    (8.0 * share - 4.0) as f32
}
