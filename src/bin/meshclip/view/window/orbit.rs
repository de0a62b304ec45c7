//! Moves the camera around its target.

use std::f64::consts::PI;

use eframe::egui::{PointerButton, Response, Ui};
use meshclip::Camera;
use meshclip::glam::DQuat;

/// Drags on the picture orbit and pan, and the wheel or a pinch zooms.
pub fn steer(camera: &mut Camera, ui: &Ui, picture: &Response) {
    let mut back = camera.eye - camera.target;
    let right = camera.up.cross(back).normalize();
    // In heights of the picture, rightward and downward.
    let drag = picture.drag_delta() / picture.rect.height().max(1.0);
    let (x, y) = (f64::from(drag.x), f64::from(drag.y));
    if picture.dragged_by(PointerButton::Primary) {
        // At a pole there would be no right.
        let from_pole = back.angle_between(camera.up);
        let tilt = (from_pole - PI * y).clamp(0.01, PI - 0.01) - from_pole;
        back = DQuat::from_axis_angle(camera.up, -PI * x) * DQuat::from_axis_angle(right, tilt) * back;
    } else {
        camera.target += 2.0 * camera.lens.half_size().y * (y * back.cross(right) - x * back.length() * right);
    }
    if picture.contains_pointer() {
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 400.0).exp());
        let nearest = 1e-9 * camera.target.length() + 1e-30;
        back = (back / f64::from(zoom)).clamp_length(nearest, 1e40);
    }
    camera.eye = camera.target + back;
}
