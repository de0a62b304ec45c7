//! Reads the part of a material that a scene models.

use glam::{Affine2, DVec2};

use super::extensions::{SPECULAR_GLOSSINESS, TEXTURE_TRANSFORM, UNLIT};
use super::json::Item;
use crate::io::Cause;
use crate::scene::{AlphaMode, Material, Texture, Wrap};

/// glTF's code for each way to wrap.
pub(super) const WRAPS: [(Wrap, usize); 3] = [(Wrap::Repeat, 10497), (Wrap::Mirror, 33648), (Wrap::Clamp, 33071)];

/// What a material's textures refer to.
pub(super) struct Textures<'a> {
    textures: Vec<Item<'a>>,
    samplers: Vec<Item<'a>>,
    images: usize,
}

impl<'a> Textures<'a> {
    pub fn of(root: &Item<'a>, images: usize) -> Result<Self, Cause> {
        Ok(Self { textures: root.children("textures")?, samplers: root.children("samplers")?, images })
    }

    pub fn material(&self, item: &Item) -> Result<Material, Cause> {
        let (model, factor, texture) = match item.extension(SPECULAR_GLOSSINESS)? {
            Some(model) => (Some(model), "diffuseFactor", "diffuseTexture"),
            None => (item.child("pbrMetallicRoughness")?, "baseColorFactor", "baseColorTexture"),
        };
        let mut material = Material {
            name: item.name()?,
            alpha: match item.text("alphaMode")? {
                Some("MASK") => AlphaMode::Mask(item.number("alphaCutoff")?.unwrap_or(0.5) as f32),
                Some("BLEND") => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            unlit: item.extension(UNLIT)?.is_some(),
            double_sided: item.flag("doubleSided")?.unwrap_or(false),
            gltf: item.json.clone(),
            ..Material::default()
        };
        // No JSON at all would mark it as made here, and such materials get other defaults.
        if material.gltf.is_empty() {
            material.gltf.insert("name".into(), "".into());
        }
        if let Some(model) = model {
            material.color = model.vector(factor)?.map_or(material.color, |color| color.map(|value| value as f32));
            material.texture = model.child(texture)?.map(|info| self.texture(&info)).transpose()?.flatten();
        }
        Ok(material)
    }

    /// `None` if the texture has no image.
    fn texture(&self, info: &Item) -> Result<Option<Texture>, Cause> {
        let item = &self.textures[info.required_index("index", self.textures.len())?];
        let mut image = item.index("source", self.images)?;
        if let Some(extensions) = item.child("extensions")? {
            for name in extensions.json.keys() {
                image = image.or(extensions.required_child(name)?.index("source", self.images)?);
            }
        }
        let Some(mut texture) = image.map(Texture::new) else { return Ok(None) };
        if let Some(sampler) = item.index("sampler", self.samplers.len())? {
            for (wrap, key) in texture.wrap.iter_mut().zip(["wrapS", "wrapT"]) {
                let code = self.samplers[sampler].size(key)?;
                *wrap = WRAPS.iter().find(|known| Some(known.1) == code).map_or(Wrap::Repeat, |known| known.0);
            }
        }
        if let Some(transform) = info.extension(TEXTURE_TRANSFORM)? {
            let scale = transform.vector("scale")?.map_or(DVec2::ONE, DVec2::from).as_vec2();
            let offset = transform.vector("offset")?.map_or(DVec2::ZERO, DVec2::from).as_vec2();
            // V points down, so glTF's counter-clockwise angle is a negative one here.
            let angle = -transform.number("rotation")?.unwrap_or(0.0) as f32;
            texture.transform = Affine2::from_scale_angle_translation(scale, angle, offset);
        }
        texture.uv_set = uv_set(info)?;
        Ok(Some(texture))
    }
}

/// The UV set that a reference to a texture follows.
pub(super) fn uv_set(info: &Item) -> Result<u8, Cause> {
    let overridden = info.extension(TEXTURE_TRANSFORM)?.map(|it| it.index("texCoord", 256)).transpose()?.flatten();
    Ok(overridden.or(info.index("texCoord", 256)?).unwrap_or(0) as u8)
}
