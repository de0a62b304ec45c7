//! A soft glow around a part, over a picture that is already drawn.
//!
//! The host's depth is only ever an attachment, so it needs no usage beyond that and may be multisampled.

mod silhouette;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::DMat4;
use wgpu::{BindingResource, BufferUsages, ColorWrites, CompareFunction, LoadOp, TextureFormat, TextureView};

pub use self::silhouette::Silhouette;
use self::silhouette::{Cover, Covers, MASK, rectangle};
use super::Target;
use super::gpu::{Gpu, Recipe, UNIFORM, begin, floats, texture_of};
use super::target::Formats;
use crate::ToMatrix;

const DEPTHS: TextureFormat = TextureFormat::Depth32Float;
const ROWS: TextureFormat = TextureFormat::Rg32Uint;

/// What an outline looks like.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Glow {
    /// Its colour and opacity next to the part.
    pub color: [f32; 4],
    /// The pixels over which it fades out, from 1 to 64.
    pub width: f32,
    /// Whether it shows even where the part is hidden.
    pub through: bool,
}

impl Default for Glow {
    /// Yellow, 8 pixels wide, and hidden where the part is.
    fn default() -> Self {
        Self { color: [1.0, 0.7, 0.0, 1.0], width: 8.0, through: false }
    }
}

/// Which way a depth buffer runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthOrder {
    /// 0 is near and 1 is far.
    Forward,
    /// 1 is near and 0 is far.
    Reversed,
}

/// Draws outlines. Keep it from frame to frame, as it holds pipelines and textures.
#[derive(Debug)]
pub struct Outliner {
    gpu: Gpu,
    covers: Covers,
    glow: wgpu::ShaderModule,
    /// For the pass along the rows, and for that along the columns.
    layouts: [wgpu::BindGroupLayout; 2],
    along_rows: wgpu::RenderPipeline,
    along_columns: HashMap<(Formats, CompareFunction), wgpu::RenderPipeline>,
    scratch: Option<Scratch>,
}

#[derive(Debug, Clone)]
struct Scratch {
    shape: ([u32; 2], u32),
    multisampled: Option<TextureView>,
    mask: TextureView,
    depths: TextureView,
    rows: TextureView,
}

/// Mirrors `Glow` in `shaders/render/glow.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    color: [f32; 4],
    lift: [f32; 2],
    width: f32,
    far: f32,
}

impl Outliner {
    /// An outliner on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let gpu = Gpu::new(device, queue);
        let glow = device.create_shader_module(wgpu::include_wgsl!("../../../shaders/render/glow.wgsl"));
        let layouts = [(2, floats(false)), (3, texture_of(wgpu::TextureSampleType::Uint))]
            .map(|source| gpu.group_layout("glow", &[(0, UNIFORM), (1, floats(false)), source]));
        let recipe =
            Recipe { groups: &[Some(&layouts[0])], color: Some(("along_rows", ROWS.into())), ..Recipe::default() };
        let along_rows = gpu.pipeline("glow along rows", &glow, recipe);
        let (along_columns, scratch) = Default::default();
        Self { covers: Covers::new(&gpu), gpu, glow, layouts, along_rows, along_columns, scratch }
    }

    /// Records one glow around all of `parts`, over the target's colour. Its depth is tested and left as it is.
    ///
    /// `view_projection` is the one that the target was drawn with, perspective or orthographic.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        view_projection: impl ToMatrix,
        order: DepthOrder,
        parts: &[Silhouette],
        glow: &Glow,
    ) {
        let (view_projection, size, formats) = (view_projection.to_matrix(), target.size(), target.formats());
        let width = if glow.width >= 1.0 { glow.width.min(64.0) } else { 1.0 };
        let Some([corner, extent]) = rectangle(parts, &view_projection, size, width) else { return };
        let (far, nearer) = match order {
            DepthOrder::Forward => (1.0, CompareFunction::LessEqual),
            DepthOrder::Reversed => (0.0, CompareFunction::GreaterEqual),
        };
        let visible = if glow.through { CompareFunction::Always } else { nearer };
        let lift = |pixels: f32| lift(&view_projection, order, f64::from(pixels) * 2.0 / f64::from(size[1]));

        // The host rounded its own depths differently, so the part is tested a pixel's width nearer than it is.
        let [scale, offset] = lift(1.0);
        let mut nudge = DMat4::IDENTITY;
        let quantum = if formats.depth == TextureFormat::Depth16Unorm { 2e-5 } else { 2e-7 * f64::from(far) };
        (nudge.z_axis.z, nudge.w_axis.z) = (scale, offset + quantum * f64::from(1.0 - 2.0 * far));
        let stamps = self.covers.stamps(parts, &(nudge * view_projection));

        let Scratch { multisampled, mask, depths, rows, .. } = self.scratch(size, formats.samples);
        let mut pass = begin(encoder, "outline depths", None, Some((&depths, LoadOp::Clear(far))));
        self.covers.draw(
            &mut pass,
            parts,
            &stamps,
            Cover { channels: None, depth: DEPTHS, compare: nearer, samples: 1 },
        );
        drop(pass);

        let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let color = multisampled.as_ref().map_or((&mask, None, clear), |samples| (samples, Some(&mask), clear));
        let mut pass = begin(encoder, "outline mask", Some(color), Some((target.depth, LoadOp::Load)));
        for (channel, compare) in [(ColorWrites::RED, CompareFunction::Always), (ColorWrites::GREEN, visible)] {
            let cover = Cover { channels: Some(channel), depth: formats.depth, compare, samples: formats.samples };
            self.covers.draw(&mut pass, parts, &stamps, cover);
        }
        drop(pass);

        // Far enough to clear a floor that the part stands on, down to a view about 15° above it.
        let lift = lift(4.0 * width).map(|term| term as f32);
        let uniform = Uniform { color: target.encoded(glow.color), lift, width, far };
        let uniform = self.gpu.buffer("glow", BufferUsages::UNIFORM, &[uniform]);
        let along_columns = self.along_columns(formats, visible);
        let spread = |mut pass: wgpu::RenderPass, pipeline, layout, binding, source| {
            let [mask, source] = [&mask, source].map(BindingResource::TextureView);
            let bound = [(0, uniform.as_entire_binding()), (1, mask), (binding, source)];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.gpu.group("glow", layout, &bound), &[]);
            pass.set_scissor_rect(corner.x, corner.y, extent.x, extent.y);
            pass.draw(0..3, 0..1);
        };
        let pass = begin(encoder, "glow along rows", Some((&rows, None, clear)), None);
        spread(pass, &self.along_rows, &self.layouts[0], 2, &depths);
        spread(target.begin(encoder, "glow along columns", None), &along_columns, &self.layouts[1], 3, &rows);
    }

    fn scratch(&mut self, size: [u32; 2], samples: u32) -> Scratch {
        self.scratch.take_if(|scratch| scratch.shape != (size, samples));
        let create = || Scratch {
            shape: (size, samples),
            multisampled: (samples > 1).then(|| self.gpu.attachment("outline samples", size, MASK, samples)),
            mask: self.gpu.attachment("outline mask", size, MASK, 1),
            depths: self.gpu.attachment("outline depths", size, DEPTHS, 1),
            rows: self.gpu.attachment("outline rows", size, ROWS, 1),
        };
        self.scratch.get_or_insert_with(create).clone()
    }

    fn along_columns(&mut self, formats: Formats, compare: CompareFunction) -> wgpu::RenderPipeline {
        let build = || {
            let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
            let recipe = Recipe {
                groups: &[Some(&self.layouts[1])],
                color: Some(("along_columns", wgpu::ColorTargetState { blend, ..formats.color.into() })),
                depth: Some((formats.depth, compare, false)),
                multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
                ..Recipe::default()
            };
            self.gpu.pipeline("glow along columns", &self.glow, recipe)
        };
        self.along_columns.entry((formats, compare)).or_insert_with(build).clone()
    }
}

/// The scale and offset that move a depth toward the eye, by as far as `span` of clip space's height is long there.
fn lift(view_projection: &DMat4, order: DepthOrder, span: f64) -> [f64; 2] {
    let [y, z, w] = [1, 2, 3].map(|row| view_projection.row(row).truncate());
    if w == glam::DVec3::ZERO {
        let step = span * z.length() / y.length();
        return [1.0, if order == DepthOrder::Reversed { step } else { -step }];
    }
    // In perspective, depth differs from its value at infinity in proportion to one over the distance.
    let (gain, at_infinity) = (span * w.length() / y.length(), z.dot(w) / w.length_squared());
    [1.0 + gain, -gain * at_infinity]
}

#[cfg(test)]
mod tests {
    use crate::gpu::testing::{assert_layout, fields};

    #[test]
    fn the_uniform_has_the_same_layout_in_rust_and_wgsl() {
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render/glow.wgsl"));
        assert_layout(source, "Glow", fields!(super::Uniform: color, lift, width, far));
    }
}
