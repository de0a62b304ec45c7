//! The textures that are drawn into.

use wgpu::{LoadOp, TextureFormat, TextureView};

use crate::scene::linear_to_srgb;

/// A host's colour and depth textures, of one size and sample count. They need only be render attachments.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    /// The colour.
    pub color: &'a TextureView,
    /// That view's format. One of 8 or 10 bits a channel is given sRGB values, even if its name does not say so.
    pub format: TextureFormat,
    /// Where multisampled colour is resolved to, if anywhere.
    pub resolve: Option<&'a TextureView>,
    /// The depth.
    pub depth: &'a TextureView,
}

/// What a pipeline must know of its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub color: TextureFormat,
    pub depth: TextureFormat,
    pub samples: u32,
}

impl<'a> Target<'a> {
    /// From views that have their textures' own formats, with nothing to resolve to.
    pub fn new(color: &'a TextureView, depth: &'a TextureView) -> Self {
        Self { color, format: color.texture().format(), resolve: None, depth }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.color.texture().width(), self.color.texture().height()]
    }

    pub(super) fn formats(&self) -> Formats {
        let depth = self.depth.texture();
        Formats { color: self.format, depth: depth.format(), samples: depth.sample_count() }
    }

    /// A linear colour as it must be written to this target.
    pub(super) fn encoded(&self, [r, g, b, a]: [f32; 4]) -> [f32; 4] {
        let [r, g, b] = if holds_raw_srgb(self.format) { [r, g, b].map(linear_to_srgb) } else { [r, g, b] };
        [r, g, b, a]
    }

    /// Begins a pass that clears the colour to `background` and the depth to 0, or else keeps both.
    pub(super) fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        label: &str,
        background: Option<[f32; 4]>,
    ) -> wgpu::RenderPass<'e> {
        let (color, depth) = match background.map(|color| self.encoded(color).map(f64::from)) {
            Some([r, g, b, a]) => (LoadOp::Clear(wgpu::Color { r: r * a, g: g * a, b: b * a, a }), LoadOp::Clear(0.0)),
            None => (LoadOp::Load, LoadOp::Load),
        };
        super::gpu::begin(encoder, label, Some((self.color, self.resolve, color)), Some((self.depth, depth)))
    }
}

/// Whether a texture of colours in this format holds sRGB values that the hardware does not convert.
pub(super) fn holds_raw_srgb(format: TextureFormat) -> bool {
    matches!(format, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
}
