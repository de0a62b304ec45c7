//! Draws Gaussian splats: projected covariances, sorted and blended.
//!
//! ```
//! use meshclip::render::splat::{SplatPreview, SplatView};
//! use meshclip::splat::{Cloud, Splat};
//!
//! let clipper = meshclip::Clipper::new()?;
//! let cloud = Cloud::new(&[Splat::default()], 0);
//! let view = SplatView::new(SplatView::framing().around_cloud(&cloud)?);
//! let picture = SplatPreview::new(clipper.device(), clipper.queue(), &cloud)?.picture(&view, [320, 180])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod passes;
mod sort;
mod texture;

use glam::{DVec3, Vec3};
use image::RgbaImage;

use self::passes::Passes;
use self::sort::Order;
use self::texture::SplatTexture;
use super::gpu::Gpu;
use super::{Framing, RenderError, Target, View};
use crate::splat::Cloud;
use crate::{Camera, Lens};

/// A camera, and the choices that make a picture of splats from it.
#[derive(Debug, Clone, PartialEq)]
pub struct SplatView {
    /// Its vertical field of view is kept; the picture's own shape takes the place of its aspect ratio.
    pub camera: Camera,
    /// What shows through the splats; may be transparent.
    pub background: [f32; 4],
    /// The highest degree of harmonics to draw. At 0 a splat has the same colour from every side.
    pub degree: usize,
    /// What each splat's colour and opacity are multiplied by.
    pub tint: [f32; 4],
}

impl SplatView {
    /// Up, in most captures.
    pub const UP: DVec3 = DVec3::NEG_Y;

    /// All the harmonics and no tint, on the background that models have.
    pub fn new(camera: Camera) -> Self {
        Self { camera, background: View::new(camera).background, degree: Cloud::MAX_DEGREE, tint: [1.0; 4] }
    }

    /// The default framing, but with [`Self::UP`].
    pub fn framing() -> Framing {
        Framing { up: Self::UP, ..Framing::default() }
    }
}

impl Framing {
    /// The nearest camera that shows the splats in or close to [`Cloud::bounds`], and so ignores strays.
    pub fn around_cloud(&self, cloud: &Cloud) -> Result<Camera, RenderError> {
        let (bounds, mut centers) = (cloud.bounds(), cloud.centers());
        // A thin part, such as a mast, may have under a hundredth of the splats.
        let margin = bounds.size().max_element() / 8.0;
        centers.retain(|center| center.cmpge(bounds.min - margin).all() && center.cmple(bounds.max + margin).all());
        self.around(centers)
    }
}

/// A cloud on the GPU, to be drawn any number of times.
#[derive(Debug)]
pub struct SplatPreview {
    gpu: Gpu,
    passes: Passes,
    texture: SplatTexture,
    centers: Vec<Vec3>,
    shown: Option<Vec<u32>>,
    /// That of the last frame, which holds until the camera moves.
    order: Option<Order>,
}

impl SplatPreview {
    /// Uploads `cloud`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, cloud: &Cloud) -> Result<Self, RenderError> {
        let gpu = Gpu::new(device, queue);
        let (passes, texture) = (Passes::new(&gpu), SplatTexture::new(&gpu, cloud)?);
        Ok(Self { gpu, passes, texture, centers: cloud.centers(), shown: None, order: None })
    }

    /// Draws only the splats at these indices, such as those that a crop keeps; or with `None`, all of them again.
    /// An index that is out of range draws nothing.
    pub fn show(&mut self, indices: Option<Vec<u32>>) {
        (self.shown, self.order) = (indices, None);
    }

    /// Records a frame that replaces the target's colour, with straight alpha, and clears its depth to 0.
    ///
    /// The splats are sorted on the CPU whenever the camera has moved.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        view: &SplatView,
    ) -> Result<(), RenderError> {
        let [width, height] = target.size().map(f64::from);
        let camera = Camera { lens: Lens { aspect: width / height, ..view.camera.lens }, ..view.camera };
        camera.region()?;
        let order = match self.order.take().filter(|order| order.camera == camera) {
            Some(order) => order,
            None => Order::new(&self.gpu, &self.centers, self.shown.as_deref(), camera)?,
        };
        self.passes.record(&self.gpu, encoder, target, view, &self.texture, self.order.insert(order));
        Ok(())
    }

    /// Draws offscreen, and waits for the result.
    pub fn picture(&mut self, view: &SplatView, size: [u32; 2]) -> Result<RgbaImage, RenderError> {
        let gpu = self.gpu.clone();
        gpu.picture(size, |encoder, picture| {
            let depth = gpu.attachment("splat depth", size, wgpu::TextureFormat::Depth32Float, 1);
            self.draw(encoder, &Target::new(picture, &depth), view)
        })
    }
}
