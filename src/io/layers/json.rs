//! Layers as JSON. A stack has millions of points, so they are written as they come, not built into a tree first.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Layers, loops, offset};
use crate::io::blocks::write_blocks;
use crate::{Loop, Section};

pub(super) fn write(layers: &Layers, file: &mut impl Write) -> io::Result<()> {
    write!(file, r#"{{"layers":["#)?;
    write_blocks(file, layers.sections.iter().enumerate(), |(index, section), text| {
        text.extend(separator(index));
        push_layer(text, section, layers.object_names)
    })?;
    writeln!(file, "]}}")
}

fn push_layer(text: &mut Vec<u8>, section: &Section, object_names: &[String]) -> io::Result<()> {
    let (u, v) = section.plane.axes();
    let [normal, u, v] = [-section.plane.normal(), u, v].map(|axis| (axis + 0.0).to_array());
    open_object(text, &json!({ "offset": offset(section), "area": section.area(), "normal": normal, "u": u, "v": v }))?;
    let closed = section.outlines.iter().enumerate().flat_map(|(index, outline)| {
        let object = object_names.get(outline.object as usize);
        loops(outline).enumerate().map(move |(nth, ring)| {
            let (hole, Loop { area, perimeter, .. }) = (nth > 0, ring);
            (ring, json!({ "outline": index, "hole": hole, "object": object, "area": area, "perimeter": perimeter }))
        })
    });
    push_loops(text, "loops", closed)?;
    let open = section.open_chains.iter().map(|chain| (chain, json!({ "length": chain.perimeter })));
    push_loops(text, "open_chains", open)?;
    write!(text, "}}")
}

/// Adds a list to an open object: each loop's fields, and then its points.
fn push_loops<'a>(text: &mut Vec<u8>, key: &str, loops: impl Iterator<Item = (&'a Loop, Value)>) -> io::Result<()> {
    write!(text, r#","{key}":["#)?;
    for (index, (ring, fields)) in loops.enumerate() {
        text.extend(separator(index));
        open_object(text, &fields)?;
        text.extend(br#","points":"#);
        serde_json::to_writer(&mut *text, bytemuck::cast_slice::<_, [f64; 2]>(&ring.flat))?;
        text.push(b'}');
    }
    write!(text, "]")
}

/// Writes the object `fields` without its closing brace.
fn open_object(text: &mut Vec<u8>, fields: &Value) -> io::Result<()> {
    serde_json::to_writer(&mut *text, fields)?;
    text.pop();
    Ok(())
}

fn separator(index: usize) -> &'static [u8] {
    if index == 0 { b"\n" } else { b",\n" }
}
