//! Layers as JSON. A stack has millions of points, so they are written as they come, not built into a tree first.

use std::io::Write;

use meshclip::{Loop, Section};
use serde_json::{Value, json};

pub fn layers(sections: &[Section], names: &[String]) -> anyhow::Result<Vec<u8>> {
    let mut out = b"{\"layers\":".to_vec();
    list(&mut out, sections, |out, section| {
        let (u, v) = section.plane.axes();
        let [normal, u, v] = [-section.plane.normal(), u, v].map(|axis| (axis + 0.0).to_array());
        open_object(
            out,
            &json!({ "offset": super::offset(section), "area": section.area(), "normal": normal, "u": u, "v": v }),
            "loops",
        )?;
        let loops = section.outlines.iter().enumerate().flat_map(|(index, outline)| {
            let rings = [&outline.boundary].into_iter().chain(&outline.holes).enumerate();
            rings.map(move |(nth, ring)| (ring, json!({ "outline": index, "hole": nth > 0, "object": names.get(outline.object as usize), "area": ring.area, "perimeter": ring.perimeter })))
        });
        list(out, loops, |out, (ring, fields)| with_points(out, &fields, ring))?;
        out.extend(b",\"open_chains\":");
        list(out, &section.open_chains, |out, chain| with_points(out, &json!({ "length": chain.perimeter }), chain))?;
        Ok(write!(out, "}}")?)
    })?;
    out.extend(b"}\n");
    Ok(out)
}

fn with_points(out: &mut Vec<u8>, fields: &Value, ring: &Loop) -> anyhow::Result<()> {
    open_object(out, fields, "points")?;
    serde_json::to_writer(&mut *out, bytemuck::cast_slice::<_, [f64; 2]>(&ring.flat))?;
    Ok(write!(out, "}}")?)
}

/// Writes the object `fields`, left open at one more key.
fn open_object(out: &mut Vec<u8>, fields: &Value, key: &str) -> anyhow::Result<()> {
    serde_json::to_writer(&mut *out, fields)?;
    out.pop();
    Ok(write!(out, ",\"{key}\":")?)
}

fn list<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Vec<u8>, T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    out.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        out.extend(if index == 0 { &b"\n"[..] } else { b",\n" });
        write(out, item)?;
    }
    out.push(b']');
    Ok(())
}
