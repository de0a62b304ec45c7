//! Taking a photo, holding it up, and placing it.

use eframe::egui::emath::Rot2;
use eframe::egui::{self, Button, Color32, ColorImage, Rect, Slider, Stroke, TextureHandle, Ui, Vec2};
use meshclip::scene::{CaptureOptions, Photo, PlaceOptions};
use meshclip::{Camera, Lens};

use super::app::heading;
use super::canvas::WHOLE;
use super::overlay::Overlay;
use super::stage::Stage;

/// Narrower than the window's, so that there is room to turn a photo.
const LENS: Lens = Lens { fov: 22.0, aspect: 4.0 / 3.0, near: 0.0, far: f64::INFINITY };
const PICTURE_SIZE: [u32; 2] = [640, 480];

#[derive(Default)]
pub struct PhotoTool {
    taken: Option<(Photo, TextureHandle)>,
    is_aiming: bool,
    is_held: bool,
    placing: PlaceOptions,
}

impl PhotoTool {
    pub fn controls(&mut self, ui: &mut Ui, stage: &mut Stage, camera: &Camera) -> anyhow::Result<()> {
        heading(ui, "Photo");
        let (mut takes, mut places) = (false, false);
        ui.horizontal(|ui| {
            takes = ui.button("Take a photo").clicked();
            ui.checkbox(&mut self.is_aiming, "Show the frame");
        });
        ui.add_enabled_ui(self.taken.is_some(), |ui| {
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.is_held, "Hold it up");
                places = ui.add_enabled(self.is_held, Button::new("Place it")).clicked();
                ui.checkbox(&mut self.placing.carve, "Carve first");
            });
            ui.add(Slider::new(&mut self.placing.roll, -180.0..=180.0).suffix("°").text("Turn"));
        });
        let camera = Camera { lens: LENS, ..*camera };
        if takes {
            self.take(ui.ctx(), stage, camera)?;
        }
        if let Some((photo, _)) = self.taken.as_ref().filter(|_| places) {
            let clipper = stage.clipper.clone();
            stage.edit(|scene| Ok(scene.place(&clipper, photo, &camera, &self.placing)?))?;
            self.is_held = false;
        }
        Ok(())
    }

    /// Draws the frame of the photo to be taken, or the one that is held up, where its frustum is.
    pub fn overlay(&self, overlay: &Overlay) {
        let size = (2.0 * LENS.half_size() * overlay.focal_length()).as_vec2();
        let frame = Rect::from_center_size(overlay.rect.center(), Vec2::new(size.x, size.y));
        let held = self.taken.as_ref().filter(|_| self.is_held);
        // The screen's Y points down, so its angles run clockwise.
        let turn = Rot2::from_angle(held.map_or(0.0, |_| -self.placing.roll.to_radians() as f32));
        if let Some((_, picture)) = held {
            let mut quad = egui::Mesh::with_texture(picture.id());
            quad.add_rect_with_uv(frame, WHOLE, Color32::WHITE.gamma_multiply(0.85));
            quad.rotate(turn, frame.center());
            overlay.painter.add(quad);
        }
        if held.is_some() || self.is_aiming {
            let corners = [frame.left_top(), frame.right_top(), frame.right_bottom(), frame.left_bottom()];
            let corners = corners.map(|corner| frame.center() + turn * (corner - frame.center()));
            let width = if held.is_some() { 6.0 } else { 1.5 };
            overlay.painter.add(egui::Shape::closed_line(corners.into(), Stroke::new(width, Color32::WHITE)));
        }
    }

    fn take(&mut self, context: &egui::Context, stage: &mut Stage, camera: Camera) -> anyhow::Result<()> {
        let photo = stage.shown()?.capture(&stage.clipper, &camera, &CaptureOptions::default())?;
        let view = stage.view(camera);
        let picture = stage.preview.picture(&view, PICTURE_SIZE)?;
        let picture = ColorImage::from_rgba_unmultiplied(PICTURE_SIZE.map(|side| side as usize), &picture);
        self.taken = Some((photo, context.load_texture("photo", picture, egui::TextureOptions::LINEAR)));
        (self.is_aiming, self.is_held, self.placing.roll) = (false, true, 0.0);
        Ok(())
    }
}
