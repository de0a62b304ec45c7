//! A scene that is ready to be drawn.

mod draw;
mod geometry;
mod pipeline;
mod projection;
mod textures;

use std::sync::Arc;

use foldhash::HashMap;
use glam::DMat4;
use image::RgbaImage;

use self::geometry::Geometry;
use self::pipeline::Pipelines;
use self::projection::Projection;
use self::textures::Textures;
use super::gpu::{Gpu, IMAGE};
use super::{Outliner, RenderError, Target, View};
use crate::scene::{AlphaMode, Instance, Material, Scene, Texture, linear_to_srgb, srgb_to_linear};
use crate::{Camera, GpuMesh, Mesh};

/// A scene on the GPU, to be drawn any number of times.
#[derive(Debug)]
pub struct Preview {
    gpu: Gpu,
    pipelines: Pipelines,
    textures: Textures,
    outliner: Option<Outliner>,
    /// By the address of each mesh. Holding the mesh keeps that address from being used again.
    uploads: HashMap<usize, (Arc<Mesh>, Arc<Geometry>)>,
    /// In the scene's order, which is that of their nodes and copies.
    items: Vec<Item>,
    looks: Vec<Look>,
}

/// What is drawn for one instance.
#[derive(Debug, Clone, Copy)]
pub enum Shown<'a> {
    /// Its mesh in the scene.
    Whole,
    /// Nothing.
    Hidden,
    /// A part of that mesh, straight from its buffers. Submeshes that the cut added are taken for its caps.
    Part(&'a GpuMesh),
}

#[derive(Debug)]
struct Item {
    instance: Instance,
    submesh_count: usize,
    whole: Arc<Geometry>,
    shown: Option<Arc<Geometry>>,
}

/// What is drawn of a [`Material`].
#[derive(Debug, Clone)]
struct Look {
    color: [f32; 4],
    texture: Option<Texture>,
    image: Option<wgpu::BindGroup>,
    alpha: AlphaMode,
    unlit: bool,
    double_sided: bool,
}

impl Look {
    /// For a submesh with no material.
    const PLAIN: Self = Self {
        color: [1.0; 4],
        texture: None,
        image: None,
        alpha: AlphaMode::Opaque,
        unlit: false,
        double_sided: true,
    };
}

impl Preview {
    /// Uploads `scene`, in its default pose.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<Self, RenderError> {
        let gpu = Gpu::new(device, queue);
        let (pipelines, textures) = (Pipelines::new(&gpu), Textures::new(&gpu));
        let (uploads, items, looks) = Default::default();
        let mut preview = Self { gpu, pipelines, textures, outliner: None, uploads, items, looks };
        preview.update(scene)?;
        Ok(preview)
    }

    /// Catches up with any change to the scene, and shows every instance whole again.
    ///
    /// Meshes and images that are still the same `Arc` are not uploaded again unless they are posed, so moving a
    /// node or changing a material is cheap enough for every frame.
    pub fn update(&mut self, scene: &Scene) -> Result<(), RenderError> {
        let (mut uploads, mut items) = (HashMap::default(), Vec::new());
        for (instance, mesh) in scene.posed_instances()? {
            let address = Arc::as_ptr(&mesh).addr();
            let upload = || (mesh.clone(), Arc::new(Geometry::upload(&self.gpu, &mesh)));
            let known = || self.uploads.get(&address).cloned().unwrap_or_else(upload);
            let whole = uploads.entry(address).or_insert_with(known).1.clone();
            items.push(Item { instance, submesh_count: mesh.submeshes().len(), shown: Some(whole.clone()), whole });
        }
        (self.uploads, self.items) = (uploads, items);

        self.textures.update(&self.gpu, scene);
        let look = |&Material { color, texture, alpha, unlit, double_sided, .. }| {
            let image = texture.and_then(|texture| self.textures.group(&self.gpu, &texture));
            Look { color, texture, image, alpha, unlit, double_sided }
        };
        self.looks = scene.materials.iter().map(look).collect();
        Ok(())
    }

    /// Chooses what is drawn for one of the scene's instances, until the next [`Self::update`].
    ///
    /// A part is drawn with the scene's materials, and without its per-triangle colours. An instance that the scene
    /// does not draw stays undrawn.
    pub fn show(&mut self, instance: &Instance, shown: Shown) {
        let Some(item) = self.position(instance).map(|index| &mut self.items[index]) else { return };
        item.shown = match shown {
            Shown::Whole => Some(item.whole.clone()),
            Shown::Hidden => None,
            Shown::Part(mesh) => Some(Arc::new(Geometry::resident(mesh, item.submesh_count, item.whole.bounds))),
        };
    }

    /// Shows a host's texture, such as one that a [`Painter`](super::Painter) fills, in place of one of the scene's
    /// images; or with `None`, the image again. Sampling it must give linear light, as an sRGB format does.
    pub fn show_texture(&mut self, image: usize, texture: Option<&wgpu::TextureView>) {
        self.textures.replace(image, texture);
        for look in &mut self.looks {
            if let Some(texture) = look.texture.filter(|texture| texture.image == image) {
                look.image = self.textures.group(&self.gpu, &texture);
            }
        }
    }

    /// A line for each texture that is left out because its image is missing or cannot be decoded.
    pub fn notices(&self) -> Vec<String> {
        self.textures.notices()
    }

    /// The matrix from the world to clip space that [`Self::draw`] uses, for drawing more over it. Depth is reversed:
    /// 1 at the near plane, which is chosen to suit the scene, and 0 at the far one.
    pub fn view_projection(&self, camera: &Camera, size: [u32; 2]) -> Result<DMat4, RenderError> {
        Ok(Projection::new(self, camera, size)?.view_projection())
    }

    /// Draws offscreen, anti-aliased, and waits for the result.
    pub fn picture(&mut self, view: &View, size: [u32; 2]) -> Result<RgbaImage, RenderError> {
        let gpu = self.gpu.clone();
        let mut picture = gpu.picture(size, |encoder, picture| {
            let color = gpu.attachment("preview colour", size, IMAGE, 4);
            let depth = gpu.attachment("preview depth", size, wgpu::TextureFormat::Depth32Float, 4);
            self.draw(encoder, &Target { resolve: Some(picture), ..Target::new(&color, &depth) }, view)
        })?;
        for pixel in picture.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            // Blending and resolving leave the colour multiplied by alpha.
            let [r, g, b, alpha] = pixel.0.map(|byte| f32::from(byte) / 255.0);
            let straight = [r, g, b].map(|value| (255.0 * linear_to_srgb(srgb_to_linear(value) / alpha)).round() as u8);
            pixel.0[..3].copy_from_slice(&straight);
        }
        Ok(picture)
    }

    fn position(&self, instance: &Instance) -> Option<usize> {
        let key = |instance: &Instance| (instance.node, instance.copy);
        self.items.binary_search_by_key(&key(instance), |item| key(&item.instance)).ok()
    }

    /// All that is shown, and where.
    fn shown(&self) -> impl Iterator<Item = (&Geometry, DMat4)> {
        let shown = self.items.iter().filter_map(|item| Some((item.shown.as_deref()?, item.instance.matrix)));
        shown.filter(|(geometry, _)| !geometry.bounds.is_empty())
    }
}
