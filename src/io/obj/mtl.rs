//! Reads and writes MTL. Colour, opacity and the colour's texture are understood; other statements are carried.

use std::io::Write;

use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2};

use crate::io::convention::to_srgb_decimal;
use crate::io::source::{file_name, is_relative};
use crate::io::text::{self, Fault, Words, push_number, within_line};
use crate::io::{Cause, Sink, Source};
use crate::scene::{AlphaMode, Image, Material, Texture, Wrap, push, srgb_to_linear};

/// The materials that a model defines or uses. One that is only used is white.
#[derive(Default)]
pub(super) struct Library {
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    material_places: HashMap<Vec<u8>, usize>,
    image_places: HashMap<String, usize>,
    loaded: HashSet<String>,
}

impl Library {
    /// The index of the material with this name, unless that is empty.
    pub fn material(&mut self, name: &[u8]) -> Option<u32> {
        let add = || push(&mut self.materials, Material { name: text::name(name), ..Material::default() });
        (!name.is_empty()).then(|| *self.material_places.entry(name.into()).or_insert_with(add) as u32)
    }

    /// Loads what follows `mtllib`: one name that may have blanks in it, or several. Any failure is a notice.
    pub fn load(&mut self, names: &str, source: &mut Source) {
        let names = names.trim_matches('"');
        if names.is_empty() || !self.loaded.insert(names.into()) {
            return;
        }
        let is_list = names.contains(' ') && names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        match source.side_file(names) {
            Err(_) if is_list => names.split_whitespace().for_each(|name| self.load(name, source)),
            Err(cause) => source.notice(format!("materials were not loaded from {cause}")),
            Ok(bytes) if bytes.is_empty() => {}
            Ok(bytes) => {
                if let Err(cause) = self.parse(&bytes, names, source) {
                    source.notice(format!("materials were not all loaded from {}", cause.in_side_file(names)));
                }
            }
        }
    }

    /// Reads all that it can, and returns the first fault.
    fn parse(&mut self, bytes: &[u8], reference: &str, source: &mut Source) -> Result<(), Cause> {
        let text = text::content(bytes)?;
        let folder =
            if is_relative(reference) { &reference[..reference.len() - file_name(reference).len()] } else { "" };
        let (mut current, mut has_opacity, mut fault) = (None, false, None);
        for whole in text::lines(text) {
            let mut line = whole;
            let keyword = line.word().to_ascii_lowercase();
            if keyword == b"newmtl" {
                (current, has_opacity) = (self.material(line.0.trim_ascii()), false);
                continue;
            }
            let Some(index) = current.filter(|_| keyword[0] != b'#').map(|index| index as usize) else { continue };
            let material = &mut self.materials[index];
            let result = match &keyword[..] {
                b"kd" => read_color(line).map(|color| material.color[..3].copy_from_slice(&color)),
                b"d" => line.number().map(|opacity| {
                    has_opacity = true;
                    set_opacity(material, opacity);
                }),
                // Programs disagree on which way `Tr` runs, and none means a material to be invisible.
                b"tr" => line.number().map(|clear| {
                    if !has_opacity && clear < 1.0 {
                        set_opacity(material, 1.0 - clear);
                    }
                }),
                [b'm', b'a', b'p', b'_', ..] | b"bump" | b"disp" | b"decal" | b"refl" | b"norm" => {
                    self.read_map(index, &keyword, whole, folder, source);
                    Ok(())
                }
                _ => {
                    material.mtl.push((text::name(whole.0), None));
                    Ok(())
                }
            };
            fault = fault.or(result.err());
        }
        fault.map_or(Ok(()), |fault| Err(fault.locate(text)))
    }

    fn read_map(&mut self, material: usize, keyword: &[u8], whole: Words, folder: &str, source: &mut Source) {
        let mut line = whole;
        line.word();
        let mut texture = read_map_options(&mut line);
        let (start, path) = whole.0.split_at(whole.0.len() - line.0.len());
        let path = text::name(path).trim_matches('"').to_owned();
        if path.is_empty() {
            return;
        }
        let path = if is_relative(&path) { format!("{folder}{path}") } else { path };
        texture.image =
            *self.image_places.entry(path).or_insert_with_key(|path| push(&mut self.images, source.image(path)));
        let material = &mut self.materials[material];
        match keyword {
            b"map_kd" => material.texture = Some(texture),
            b"map_d" => material.alpha = AlphaMode::Blend,
            _ => {}
        }
        material.mtl.push((text::name(start), Some(texture.image)));
    }
}

/// One number is a grey.
fn read_color(mut line: Words<'_>) -> Result<[f32; 3], Fault<'_>> {
    let (start, red) = (line.0, line.number()?);
    let color = if line.is_at_comment() { [red; 3] } else { [red, line.number()?, line.number()?] };
    let color = color.map(|channel| srgb_to_linear(channel as f32));
    if color.iter().all(|channel| channel.is_finite()) { Ok(color) } else { Err(Fault::new(start, "a colour is NaN")) }
}

fn set_opacity(material: &mut Material, opacity: f64) {
    if opacity < 1.0 {
        (material.color[3], material.alpha) = (opacity.max(0.0) as f32, AlphaMode::Blend);
    }
}

/// Reads up to the path, which may have blanks in it.
fn read_map_options(line: &mut Words) -> Texture {
    let (mut texture, mut scale, mut offset) = (Texture::new(0), Vec2::ONE, Vec2::ZERO);
    loop {
        let mut rest = *line;
        match rest.word() {
            b"-clamp" => texture.wrap = [if rest.word() == b"on" { Wrap::Clamp } else { Wrap::Repeat }; 2],
            b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-texres" | b"-bm" | b"-boost"
            | b"-colorspace" => {
                rest.word();
            }
            option @ (b"-s" | b"-o" | b"-t" | b"-mm") => {
                for axis in 0..3 {
                    let mut after = rest;
                    let Some(number) = after.number().ok().filter(|n| n.abs() < 1e30 && !after.is_done()) else {
                        break;
                    };
                    match (option, axis) {
                        (b"-s", 0 | 1) => scale[axis] = number as f32,
                        (b"-o", 0 | 1) => offset[axis] = number as f32,
                        _ => {}
                    }
                    rest = after;
                }
            }
            _ => break,
        }
        *line = rest;
    }
    // The same map, with V counted from the top.
    texture.transform =
        Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
    texture
}

fn is_color_map(statement: &str) -> bool {
    Words(statement.as_bytes()).word().eq_ignore_ascii_case(b"map_Kd")
}

/// Whether `material` still has the statement that its texture came from, options and all.
pub(super) fn has_own_color_map(material: &Material) -> bool {
    let image = material.texture.map(|texture| texture.image);
    material.mtl.iter().any(|(statement, found)| is_color_map(statement) && *found == image)
}

/// Writes the library and the images that it names, and returns its name.
pub(super) fn write(materials: &[(String, &Material)], images: &[Image], sink: &mut Sink) -> Result<String, Cause> {
    let (mut text, mut paths) = (Vec::new(), HashMap::default());
    for (name, material) in materials {
        write!(text, "newmtl {name}\nKd")?;
        material.color[..3].iter().for_each(|&channel| push_number(&mut text, to_srgb_decimal(channel)));
        writeln!(text, "\nd {}", if material.alpha == AlphaMode::Opaque { 1.0 } else { material.color[3] })?;

        let is_own = has_own_color_map(material);
        let carried = material.mtl.iter().filter(|(statement, _)| is_own || !is_color_map(statement));
        let color_map = material.texture.filter(|_| !is_own).map(|texture| ("map_Kd".into(), Some(texture.image)));
        for (statement, image) in carried.chain(&color_map) {
            write!(text, "{}", within_line(statement))?;
            if let Some((index, image)) = image.and_then(|index| Some((index, images.get(index)?))) {
                let path = paths.remove(&index).map_or_else(|| sink.image(image), Ok)?;
                write!(text, " {}", within_line(&path))?;
                paths.insert(index, path);
            }
            writeln!(text)?;
        }
        writeln!(text)?;
    }
    sink.side_file("mtl", |file| Ok(file.write_all(&text)?))
}
