//! Lines and handles over the picture.

use eframe::egui::{Color32, CursorIcon, Id, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2};
use meshclip::glam::DVec3;
use meshclip::{Camera, Transform};

/// How a handle looks.
#[derive(Clone, Copy)]
pub struct Knob {
    pub color: Color32,
    /// The length of its stalk on the screen, when that is seen from the side.
    pub stalk: f32,
}

/// The picture's place in the window, and the camera that it is seen with.
pub struct Overlay<'a> {
    ui: &'a Ui,
    pub painter: Painter,
    pub rect: Rect,
    pub camera: Camera,
    to_view: Transform,
}

impl<'a> Overlay<'a> {
    pub fn new(ui: &'a Ui, rect: Rect, camera: Camera) -> anyhow::Result<Self> {
        Ok(Self { ui, painter: ui.painter_at(rect), rect, camera, to_view: camera.placement()?.inverse() })
    }

    /// How long on the screen a unit is that lies at a depth of 1.
    pub fn focal_length(&self) -> f64 {
        f64::from(self.rect.height()) / 2.0 / self.camera.lens.half_size().y
    }

    /// Draws as much of a line in the world as is in front of the eye.
    pub fn line(&self, ends: [DVec3; 2], color: Color32) {
        let [a, b] = ends.map(|end| self.to_view.point(end));
        let near = 1e-3 * a.z.min(b.z);
        if near < 0.0 {
            let trim = |end: DVec3, other: DVec3| {
                if end.z > near { end.lerp(other, (near - end.z) / (other.z - end.z)) } else { end }
            };
            self.painter.line_segment([trim(a, b), trim(b, a)].map(|end| self.project(end)), Stroke::new(1.0, color));
        }
    }

    /// A knob on a stalk from `foot` along the unit `axis`. Returns how far along that it was dragged in this frame.
    pub fn handle(&self, id: Id, foot: DVec3, axis: DVec3, Knob { color, stalk }: Knob) -> Option<(f64, Response)> {
        let start = Some(self.to_view.point(foot)).filter(|start| start.z < 0.0)?;
        let length = f64::from(stalk) * -start.z / self.focal_length();
        let (from, to) = (self.project(start), self.project(self.to_view.point(foot + length * axis)));
        let knob =
            self.ui.interact(Rect::from_center_size(to, Vec2::splat(22.0)).intersect(self.rect), id, Sense::drag());
        self.painter.line_segment([from, to], Stroke::new(2.0, color));
        let radius = if knob.hovered() || knob.dragged() { 9.0 } else { 7.0 };
        self.painter.circle(to, radius, color, Stroke::new(1.5, Color32::BLACK));
        // An axis that points at the eye has no direction on the screen, so there a downward drag pulls it nearer.
        let nearer = axis.dot(self.camera.eye - foot).signum() as f32;
        let along = Some(to - from).filter(|seen| seen.length() > stalk / 5.0).unwrap_or(nearer * stalk * Vec2::DOWN);
        let stalks = knob.drag_delta().dot(along) / along.length_sq();
        Some((f64::from(stalks) * length, knob.on_hover_cursor(CursorIcon::Grab)))
    }

    fn project(&self, in_view: DVec3) -> Pos2 {
        let offset = (in_view.truncate() * self.focal_length() / -in_view.z).as_vec2();
        self.rect.center() + Vec2::new(offset.x, -offset.y)
    }
}
