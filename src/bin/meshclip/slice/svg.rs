//! Layers as an SVG drawing, true to scale: one user unit is a millimetre.

use std::fmt::{self, Display, Formatter, Write};

use meshclip::glam::DVec2;
use meshclip::{Loop, Section};

pub struct Drawing<'a> {
    pub sections: &'a [Section],
    /// Of the objects.
    pub names: &'a [String],
    /// Millimetres in one of the model's units.
    pub unit: f64,
    pub spread: bool,
}

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rings = self
            .sections
            .iter()
            .flat_map(|section| section.outlines.iter().map(|outline| &outline.boundary).chain(&section.open_chains));
        let extent = rings.flat_map(|ring| &ring.flat).fold(None, |extent, &point| {
            Some(extent.map_or((point, point), |(min, max): (DVec2, DVec2)| (min.min(point), max.max(point))))
        });
        let (min, max) = extent.unwrap_or((DVec2::ZERO, DVec2::ONE));
        let size = (max - min) * self.unit;
        let stroke = size.max_element() / 1000.0;
        // A drawing of one straight line still needs some height.
        let size = size.max(DVec2::splat(stroke));

        let columns = if self.spread { (self.sections.len() as f64).sqrt().ceil() as usize } else { 1 };
        let rows = if self.spread { self.sections.len().div_ceil(columns) } else { 1 };
        let pitch = size + 50.0 * stroke;
        let cell = |column: usize, row: usize| pitch * DVec2::new(column as f64, row as f64);
        let [width, height] = (cell(columns - 1, rows - 1) + size).as_vec2().into();
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        write!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}""#
        )?;
        writeln!(
            f,
            r##" fill="#c8d2dc" fill-rule="evenodd" stroke="#1f2a36" stroke-width="{}" stroke-linejoin="round">"##,
            stroke as f32
        )?;

        for (index, section) in self.sections.iter().enumerate() {
            let corner = cell(index % columns, index / columns % rows);
            // SVG's y runs down.
            let place = |point: DVec2| corner + DVec2::new(point.x - min.x, max.y - point.y) * self.unit;
            writeln!(f, r#"<g id="layer-{index}" data-offset="{}">"#, super::offset(section))?;
            for outline in &section.outlines {
                f.write_str(r#"<path d=""#)?;
                for ring in [&outline.boundary].into_iter().chain(&outline.holes) {
                    path(f, ring, place)?;
                    f.write_char('Z')?;
                }
                match self.names.get(outline.object as usize).filter(|name| !name.is_empty()) {
                    Some(name) => writeln!(f, r#""><title>{}</title></path>"#, Text(name))?,
                    None => writeln!(f, r#""/>"#)?,
                }
            }
            for chain in &section.open_chains {
                f.write_str(r##"<path class="open" fill="none" stroke="#c0392b" d=""##)?;
                path(f, chain, place)?;
                writeln!(f, r#""/>"#)?;
            }
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

fn path(f: &mut Formatter<'_>, ring: &Loop, place: impl Fn(DVec2) -> DVec2) -> fmt::Result {
    let mut digits = ryu::Buffer::new();
    for (index, &point) in ring.flat.iter().enumerate() {
        let point = place(point).as_vec2();
        f.write_char(if index == 0 { 'M' } else { 'L' })?;
        f.write_str(digits.format(point.x))?;
        f.write_char(' ')?;
        f.write_str(digits.format(point.y))?;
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
