//! Layers as an SVG drawing, true to scale: one user unit is a millimetre.

use std::fmt::{self, Display, Formatter, Write as _};
use std::io::{self, Write};

use glam::DVec2;

use super::{Layers, loops, offset};
use crate::io::Cause;
use crate::io::blocks::write_blocks;
use crate::io::text::push_number;
use crate::{Loop, Section};

const STYLE: &str = r##"fill="#c8d2dc" fill-rule="evenodd" stroke="#1f2a36" stroke-linejoin="round""##;
const OPEN_STYLE: &str = r##"class="open" fill="none" stroke="#c0392b""##;

pub(super) fn write(layers: &Layers, file: &mut impl Write) -> Result<(), Cause> {
    let Layers { sections, object_names, unit, spread } = *layers;
    let [min, max] = extent(sections);
    let size = (max - min) * unit;
    let stroke = size.max_element() / 1000.0;
    // A drawing of one straight line still needs some height.
    let size = size.max(DVec2::splat(stroke));

    let cells = if spread { sections.len().max(1) } else { 1 };
    let columns = (cells as f64).sqrt().ceil() as usize;
    let corner = |column: usize, row: usize| (size + 50.0 * stroke) * DVec2::new(column as f64, row as f64);
    let page = (corner(columns - 1, cells.div_ceil(columns) - 1) + size).as_vec2();
    if !(unit > 0.0 && page.is_finite()) {
        return Err(Cause::Unsupported(format!(
            "a unit of {unit:e} mm gives a drawing no usable size; choose another"
        )));
    }
    let (width, height, stroke) = (page.x, page.y, stroke as f32);
    writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    write!(file, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm""#)?;
    writeln!(file, r#" viewBox="0 0 {width} {height}" {STYLE} stroke-width="{stroke}">"#)?;

    write_blocks(file, sections.iter().enumerate(), |(index, section), text| {
        let corner = corner(index % columns, index % cells / columns);
        // SVG's y runs down.
        let place = |point: DVec2| corner + DVec2::new(point.x - min.x, max.y - point.y) * unit;
        writeln!(text, r#"<g id="layer-{index}" data-offset="{}">"#, offset(section))?;
        push_paths(text, section, object_names, place)?;
        writeln!(text, "</g>")
    })?;
    Ok(writeln!(file, "</svg>")?)
}

/// The corners of the box around all that is drawn, or of the unit square.
fn extent(sections: &[Section]) -> [DVec2; 2] {
    let outer = sections
        .iter()
        .flat_map(|section| section.outlines.iter().map(|outline| &outline.boundary).chain(&section.open_chains));
    let boxes = outer.flat_map(|ring| &ring.flat).map(|&point| [point; 2]);
    boxes.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)]).unwrap_or([DVec2::ZERO, DVec2::ONE])
}

fn push_paths(
    text: &mut Vec<u8>,
    section: &Section,
    object_names: &[String],
    place: impl Fn(DVec2) -> DVec2,
) -> io::Result<()> {
    let push_points = |text: &mut Vec<u8>, ring: &Loop| {
        let mut digits = zmij::Buffer::new();
        for (index, point) in ring.flat.iter().map(|&point| place(point).as_vec2()).enumerate() {
            text.push(if index == 0 { b'M' } else { b'L' });
            text.extend_from_slice(digits.format(point.x).as_bytes());
            push_number(text, point.y);
        }
    };
    for outline in &section.outlines {
        text.extend(br#"<path d=""#);
        for ring in loops(outline) {
            push_points(text, ring);
            text.push(b'Z');
        }
        match object_names.get(outline.object as usize).filter(|name| !name.is_empty()) {
            Some(name) => writeln!(text, r#""><title>{}</title></path>"#, Text(name))?,
            None => writeln!(text, r#""/>"#)?,
        }
    }
    for chain in &section.open_chains {
        write!(text, r#"<path {OPEN_STYLE} d=""#)?;
        push_points(text, chain);
        writeln!(text, r#""/>"#)?;
    }
    Ok(())
}

/// A name as character data, whatever is in it.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            // XML has no way to spell these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ => f.write_char(character),
        })
    }
}
