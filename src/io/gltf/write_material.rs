//! Writes images, textures and materials. Whatever has not changed since it was read keeps its JSON.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::extensions::{SPECULAR_GLOSSINESS, TEXTURE_TRANSFORM, UNLIT, WEBP};
use super::json::{Item, object, set, set_array, set_extension, set_name};
use super::material::{Textures, WRAPS, uv_set};
use super::pack::{Chunk, Pack};
use crate::io::source::file_name;
use crate::io::{Cause, Sink};
use crate::scene::document::{array, array_mut, for_each_source, for_each_texture, intern, object_mut};
use crate::scene::{AlphaMode, Image, Material, Properties, Scene, Texture, push};

/// A relative path as a URI.
pub(super) fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}

fn media_type(image: &Image) -> Option<&'static str> {
    match image::guess_format(&image.bytes) {
        _ if image.bytes.starts_with(b"\xabKTX 20") => Some("image/ktx2"),
        format => format.ok().map(|format| format.to_mime_type()),
    }
}

/// Lists the images in `json`, and returns the index that each has there, unless glTF cannot hold it.
pub(super) fn write_images(
    scene: &Scene,
    json: &mut Properties,
    mut embed: Option<&mut Pack>,
    sink: &mut Sink,
) -> Result<Vec<Option<usize>>, Cause> {
    let (mut written, mut numbers) = (Vec::new(), Vec::new());
    for (index, image) in scene.images.iter().enumerate() {
        let stated = array(&scene.gltf.json, "images").get(index).and_then(Value::as_object);
        let kind = media_type(image);
        let is_base = |material: &Material| material.texture.is_some_and(|texture| texture.image == index);
        if stated.is_none() && !scene.materials.iter().any(is_base) {
            numbers.push(None);
            continue;
        } else if stated.is_none() && !matches!(kind, Some("image/png" | "image/jpeg" | "image/webp")) {
            let cause = if image.bytes.is_empty() { "it is missing" } else { "glTF takes only PNG, JPEG and WebP" };
            sink.notice(format!("texture {} was left out, as {cause}", image.name));
            numbers.push(None);
            continue;
        }
        let mut item = stated.cloned().unwrap_or_default();
        if stated.is_none() {
            set_name(&mut item, file_name(&image.name));
        }
        if let (Some(pack), false) = (&mut embed, image.bytes.is_empty()) {
            let kind = kind.map(Value::from).or(item.get("mimeType").cloned());
            item.insert("mimeType".into(), kind.unwrap_or("application/octet-stream".into()));
            item.insert("bufferView".into(), pack.view(Properties::new(), Chunk::copied(&image.bytes)).into());
            item.shift_remove("uri");
        } else if !image.bytes.is_empty() || !item.contains_key("uri") {
            item.insert("uri".into(), uri(&sink.image(image)?).into());
            if let (Some(kind), Some(stated)) = (kind, item.get_mut("mimeType")) {
                *stated = kind.into();
            }
        }
        numbers.push(Some(push(&mut written, item)));
    }
    if scene.materials.iter().flat_map(|material| &material.mtl).any(|(_, image)| image.is_some()) {
        sink.notice("of the textures in an MTL file, only those of the base colour were written");
    }
    set_array(json, "images", written);
    for texture in json.get_mut("textures").and_then(Value::as_array_mut).into_iter().flatten() {
        for_each_source(texture, |image| numbers.get(image).copied().flatten());
    }
    Ok(numbers)
}

/// Lists the materials in `json`, and returns how many UV sets each needs. `images` is from [`write_images`].
pub(super) fn write_materials(
    scene: &Scene,
    json: &mut Properties,
    images: &[Option<usize>],
) -> Result<Vec<u8>, Cause> {
    let textures = Textures::of(&Item::root(&scene.gltf.json), scene.images.len())?;
    let (mut written, mut uv_sets) = (Vec::new(), Vec::new());
    for material in &scene.materials {
        let stated = textures.material(&Item::root(&material.gltf))?;
        let mut item = write_changes(material, &stated, |texture| {
            images[texture.image].map(|image| write_texture(texture, image, &scene.images[texture.image], json))
        });
        let mut sets = 0;
        for_each_texture(&mut item, &mut |info| {
            sets = sets.max(uv_set(&Item::root(info)).unwrap_or(0).saturating_add(1))
        });
        uv_sets.push(sets);
        written.push(item);
    }
    set_array(json, "materials", written);
    Ok(uv_sets)
}

/// The JSON that was read as `stated`, changed to say `material`.
fn write_changes(
    material: &Material,
    stated: &Material,
    texture: impl FnOnce(Texture) -> Option<Properties>,
) -> Properties {
    let mut json = material.gltf.clone();
    set_name(&mut json, &material.name);
    if material.gltf.is_empty() {
        // glTF's default is metal, which no other format means.
        set(object_mut(&mut json, "pbrMetallicRoughness"), "metallicFactor", Some(0));
    }
    if (material.color, material.texture) != (stated.color, stated.texture) {
        let is_glossy = json.get("extensions").is_some_and(|it| it[SPECULAR_GLOSSINESS].is_object());
        let (model, factor, map) = if is_glossy {
            (object_mut(object_mut(&mut json, "extensions"), SPECULAR_GLOSSINESS), "diffuseFactor", "diffuseTexture")
        } else {
            (object_mut(&mut json, "pbrMetallicRoughness"), "baseColorFactor", "baseColorTexture")
        };
        set(model, factor, Some(material.color.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 })));
        if material.texture != stated.texture {
            set(model, map, material.texture.and_then(texture));
        }
    }
    if material.alpha != stated.alpha {
        let (mode, cutoff) = match material.alpha {
            AlphaMode::Opaque => (None, None),
            AlphaMode::Mask(cutoff) => (Some("MASK"), Some(cutoff.max(0.0))),
            AlphaMode::Blend => (Some("BLEND"), None),
        };
        set(&mut json, "alphaMode", mode);
        set(&mut json, "alphaCutoff", cutoff);
    }
    if material.double_sided != stated.double_sided {
        json.insert("doubleSided".into(), material.double_sided.into());
    }
    if material.unlit != stated.unlit {
        set_extension(&mut json, UNLIT, material.unlit.then(|| json!({})));
    }
    json
}

/// Adds a texture of `image`, which has this `number` in the file, and returns a reference to it.
fn write_texture(texture: Texture, number: usize, image: &Image, json: &mut Properties) -> Properties {
    let mut item = match media_type(image) {
        Some("image/webp") => json!({ "extensions": { WEBP: { "source": number } } }),
        _ => json!({ "source": number }),
    };
    if texture.wrap != Texture::new(0).wrap {
        let [s, t] = texture.wrap.map(|wrap| WRAPS.iter().find(|known| known.0 == wrap).map(|known| known.1));
        item["sampler"] = intern(array_mut(json, "samplers"), json!({ "wrapS": s, "wrapT": t })).into();
    }
    let mut info = object([("index", intern(array_mut(json, "textures"), item).into())]);
    set(&mut info, "texCoord", (texture.uv_set > 0).then_some(texture.uv_set));
    if texture.transform != glam::Affine2::IDENTITY {
        let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
        let transform = json!({ "offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array() });
        set_extension(&mut info, TEXTURE_TRANSFORM, Some(transform));
    }
    info
}
