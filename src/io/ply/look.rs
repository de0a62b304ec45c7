//! Materials, in a format that has none.
//!
//! Their colours go into those of the vertices or faces, and their textures are named and numbered as MeshLab does.
//! Most readers lay the first texture on every face, so a plain face such as a cap shows the one texel of it that is
//! nearest in colour.

use glam::{Vec3, Vec4};

use crate::Submesh;
use crate::io::convention::channel_from_byte;
use crate::io::flat::Flat;
use crate::scene::Image;

/// How each of the scene's materials is shown.
pub(super) struct Looks {
    /// The textures, as indices into the scene's images, in ascending order.
    pub images: Vec<usize>,
    /// What it multiplies colours by; empty if that is always white.
    pub tints: Vec<[f32; 4]>,
    /// The one UV of its faces, if it is plain among textures.
    texels: Vec<Option<[f32; 2]>>,
}

impl Looks {
    pub fn new(flat: &Flat) -> Self {
        let mut images: Vec<usize> = flat.materials().filter_map(|material| Some(material.texture?.image)).collect();
        images.sort_unstable();
        images.dedup();
        let has_plain = flat.materials().any(|material| material.texture.is_none());
        let grid = images.first().filter(|_| has_plain).map(|&first| sample(&flat.scene.images[first]));
        let (mut tints, mut texels) =
            (vec![[1.0; 4]; flat.scene.materials.len()], vec![None; flat.scene.materials.len()]);
        for index in flat.submeshes().filter_map(|submesh| submesh.material).map(|index| index as usize) {
            let material = &flat.scene.materials[index];
            match grid.as_ref().filter(|_| material.texture.is_none()) {
                Some(grid) => {
                    _ = texels[index].get_or_insert_with(|| nearest(grid, Vec4::from(material.color).truncate()))
                }
                None => tints[index] = material.color,
            }
        }
        if tints.iter().all(|&tint| tint == [1.0; 4]) {
            tints.clear();
        }
        Self { images, tints, texels }
    }

    /// Whether any plain colour had to be found in a texture.
    pub fn are_approximate(&self) -> bool {
        self.texels.iter().any(Option::is_some)
    }

    /// The UV of every corner of `submesh`, if they all have one.
    pub fn texel(&self, submesh: &Submesh) -> Option<[f32; 2]> {
        self.texels[submesh.material? as usize]
    }
}

/// A linear colour and its place, with V counted from the bottom.
type Texel = (Vec3, [f32; 2]);

/// A grid of the texels of `image`; none if we cannot decode it.
fn sample(image: &Image) -> Vec<Texel> {
    let Ok(pixels) = image::load_from_memory(&image.bytes).map(image::DynamicImage::into_rgb8) else {
        return Vec::new();
    };
    let steps = |size: u32| {
        (0..size).step_by(size.div_ceil(128).max(1) as usize).map(move |at| (at, (at as f32 + 0.5) / size as f32))
    };
    let texel =
        |(x, u), (y, v): (u32, f32)| (pixels[(x, y)].0.map(|byte| channel_from_byte(0, byte)).into(), [u, 1.0 - v]);
    steps(pixels.height()).flat_map(|row| steps(pixels.width()).map(move |column| texel(column, row))).collect()
}

fn nearest(grid: &[Texel], color: Vec3) -> [f32; 2] {
    let distance = |texel: &Texel| texel.0.distance_squared(color);
    grid.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or([0.0; 2], |texel| texel.1)
}
