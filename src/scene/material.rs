//! What surfaces look like.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Properties, push};

/// The part of a material that a preview shows and that every format can hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Its name.
    pub name: String,
    /// Linear RGBA, multiplied with the texture and the vertex colours.
    pub color: [f32; 4],
    /// The base colour's texture.
    pub texture: Option<Texture>,
    /// How alpha is used.
    pub alpha: AlphaMode,
    /// Whether the colour is shown as it is, whatever the light.
    pub unlit: bool,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// The rest of it, if it came from glTF.
    pub gltf: Properties,
    /// The MTL statements that the fields above do not hold, each with the image whose path ends it.
    pub mtl: Vec<(String, Option<usize>)>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [1.0; 4],
            texture: None,
            alpha: AlphaMode::Opaque,
            unlit: false,
            double_sided: false,
            gltf: Properties::new(),
            mtl: Vec::new(),
        }
    }
}

/// Finds a material in a list that only grows, without comparing it with each.
#[derive(Default)]
pub(super) struct MaterialIndex {
    /// The numbers of the first `known` materials, by a hash of the fields that most often tell two apart.
    numbers: HashMap<u64, Vec<usize>>,
    known: usize,
}

impl MaterialIndex {
    /// The number of `material` in `materials`, where it is appended unless an equal one is there.
    pub fn intern(&mut self, materials: &mut Vec<Material>, material: Material) -> u32 {
        let hash = |Material { name, color, texture, .. }: &Material| {
            let key = (name, color.map(f32::to_bits), texture.map(|texture| texture.image));
            foldhash::fast::FixedState::default().hash_one(key)
        };
        for (number, known) in materials.iter().enumerate().skip(self.known) {
            self.numbers.entry(hash(known)).or_default().push(number);
        }
        self.known = materials.len();
        let mut alike = self.numbers.get(&hash(&material)).into_iter().flatten().copied();
        alike.find(|&number| materials[number] == material).unwrap_or_else(|| push(materials, material)) as u32
    }
}

/// How a material's alpha is used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AlphaMode {
    /// It is ignored.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// The surface is blended over what lies behind it.
    Blend,
}

/// An image laid on a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Texture {
    /// An index into [`Scene::images`](super::Scene::images).
    pub image: usize,
    /// The UV set that it follows.
    pub uv_set: u8,
    /// Applied to the UVs first.
    pub transform: glam::Affine2,
    /// What lies beyond its edges, along U and along V.
    pub wrap: [Wrap; 2],
}

impl Texture {
    /// `image`, repeated over UV set 0.
    pub fn new(image: usize) -> Self {
        Self { image, uv_set: 0, transform: glam::Affine2::IDENTITY, wrap: [Wrap::Repeat; 2] }
    }
}

/// What a texture shows outside 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, every other copy mirrored.
    Mirror,
    /// The nearest edge.
    Clamp,
}

/// An image file, never decoded or encoded again on its way through.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Image {
    /// Its file name, or the name that the model gave it.
    pub name: String,
    /// The file's bytes; empty if it was missing.
    pub bytes: Arc<[u8]>,
}

/// One channel of an sRGB colour, from 0 to 1, as linear light.
pub fn srgb_to_linear(value: f32) -> f32 {
    let value = f64::from(value);
    (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
}

/// The inverse of [`srgb_to_linear`].
pub fn linear_to_srgb(value: f32) -> f32 {
    let value = f64::from(value);
    (if value <= 0.04045 / 12.92 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }) as f32
}
