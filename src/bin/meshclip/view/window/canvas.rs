//! A texture that the library draws into, and that egui shows.

use eframe::egui::{Color32, Pos2, Rect, Shape, TextureId, Ui};
use eframe::egui_wgpu::RenderState;
use meshclip::render::Target;
use meshclip::wgpu::{self, TextureFormat, TextureUsages, TextureView};

/// All of a texture.
pub const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));

pub struct Canvas {
    state: RenderState,
    textures: Option<Textures>,
}

struct Textures {
    size: [u32; 2],
    color: TextureView,
    depth: TextureView,
    resolved: TextureView,
    id: TextureId,
}

impl Canvas {
    pub fn new(state: RenderState) -> Self {
        Self { state, textures: None }
    }

    /// Has `record` draw a picture with the pixels of `rect`, and returns the shape that shows it there.
    pub fn draw(
        &mut self,
        ui: &Ui,
        rect: Rect,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &Target) -> anyhow::Result<()>,
    ) -> anyhow::Result<Shape> {
        let RenderState { device, queue, renderer, .. } = &self.state;
        let pixels = |side: f32| (side * ui.ctx().pixels_per_point()).round() as u32;
        let size =
            [rect.width(), rect.height()].map(|side| pixels(side).clamp(1, device.limits().max_texture_dimension_2d));
        if let Some(outgrown) = self.textures.take_if(|textures| textures.size != size) {
            renderer.write().free_texture(&outgrown.id);
        }
        let textures = self.textures.get_or_insert_with(|| Textures::new(&self.state, size));
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("viewer") });
        record(
            &mut encoder,
            &Target { resolve: Some(&textures.resolved), ..Target::new(&textures.color, &textures.depth) },
        )?;
        queue.submit([encoder.finish()]);
        Ok(Shape::image(textures.id, rect, WHOLE, Color32::WHITE))
    }
}

impl Textures {
    fn new(state: &RenderState, [width, height]: [u32; 2]) -> Self {
        let texture = |label, format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            state.device.create_texture(&descriptor).create_view(&Default::default())
        };
        // egui wants sRGB values in a format that does not convert them.
        let resolved = texture("viewer picture", TextureFormat::Rgba8Unorm, 1, TextureUsages::TEXTURE_BINDING);
        Self {
            size: [width, height],
            color: texture("viewer colour", TextureFormat::Rgba8Unorm, 4, TextureUsages::empty()),
            depth: texture("viewer depth", TextureFormat::Depth32Float, 4, TextureUsages::empty()),
            id: state.renderer.write().register_native_texture(&state.device, &resolved, wgpu::FilterMode::Nearest),
            resolved,
        }
    }
}
