//! The plane or box that is dragged through the subject.

use eframe::egui::{Color32, DragValue, Id, Ui};
use meshclip::glam::{BVec3, DVec3};
use meshclip::scene::WorldBounds;
use meshclip::{Camera, GeometryError, Keep, Plane, Region};

use super::overlay::{Knob, Overlay};

const FRAME_COLOR: Color32 = Color32::from_gray(190);
/// Longer than a part's, which often start from the same point.
const KNOB: Knob = Knob { color: Color32::WHITE, stalk: 90.0 };

/// One cut.
#[derive(Clone, PartialEq)]
pub struct Knife {
    pub region: Region,
    pub keep: Keep,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Shape {
    #[default]
    Off,
    Plane,
    Box,
}

#[derive(Default)]
pub struct Section {
    shape: Shape,
    keeps_outside: bool,
    /// The subject's middle and diagonal, when the shape was chosen.
    middle: DVec3,
    size: f64,
    /// The plane's, which points at what it keeps, and how far the plane is along that from the middle.
    normal: DVec3,
    offset: f64,
    /// The box's lower and upper corner.
    corners: [DVec3; 2],
}

impl Section {
    pub fn knife(&self) -> Result<Option<Knife>, GeometryError> {
        let region = match self.shape {
            Shape::Off => return Ok(None),
            Shape::Plane => Plane::through(self.foot(), self.normal).into(),
            Shape::Box => Region::aabb(self.corners[0], self.corners[1])?,
        };
        Ok(Some(Knife { region, keep: if self.keeps_outside { Keep::Outside } else { Keep::Inside } }))
    }

    pub fn turn_off(&mut self) {
        self.shape = Shape::Off;
    }

    pub fn controls(&mut self, ui: &mut Ui, camera: &Camera, bounds: impl Fn() -> Option<WorldBounds>) {
        let ahead = (camera.target - camera.eye).normalize();
        // Keeping the far side turns the cap toward the eye.
        let away = |axis: usize| DVec3::AXES[axis] * ahead[axis].signum();
        ui.horizontal(|ui| {
            for (shape, name) in [(Shape::Off, "Off"), (Shape::Plane, "Plane"), (Shape::Box, "Box")] {
                if ui.selectable_value(&mut self.shape, shape, name).changed() {
                    self.fit(bounds().unwrap_or(WorldBounds { min: DVec3::NEG_ONE, max: DVec3::ONE }));
                    self.normal = away(ahead.abs().max_position());
                }
            }
            ui.checkbox(&mut self.keeps_outside, "Keep the other side");
        });
        let step = self.size / 500.0;
        match self.shape {
            Shape::Off => _ = ui.label("Choose a plane or a box, and drag its knobs."),
            Shape::Plane => {
                ui.horizontal(|ui| {
                    for (normal, name) in [(away(0), "X"), (away(1), "Y"), (away(2), "Z"), (ahead, "Face the view")] {
                        if ui.button(name).clicked() {
                            (self.normal, self.offset) = (normal, 0.0);
                        }
                    }
                    ui.add(DragValue::new(&mut self.offset).speed(step));
                });
            }
            Shape::Box => {
                for (side, name) in ["From", "To"].into_iter().enumerate() {
                    ui.horizontal(|ui| {
                        for axis in 0..3 {
                            let mut value = self.corners[side][axis];
                            ui.add(DragValue::new(&mut value).speed(step));
                            self.move_face(side, axis, value);
                        }
                        ui.label(name);
                    });
                }
            }
        }
    }

    /// Draws its frame and knobs, and follows a drag of one.
    pub fn handles(&mut self, overlay: &Overlay) {
        match self.shape {
            Shape::Off => {}
            Shape::Plane => {
                let (u, v) = Plane::new(self.normal, 0.0).axes();
                let corners = [u + v, v - u, -u - v, u - v].map(|corner| self.foot() + 0.33 * self.size * corner);
                (0..4).for_each(|at| overlay.line([corners[at], corners[(at + 1) % 4]], FRAME_COLOR));
                let dragged = overlay.handle(Id::unique("plane"), self.foot(), -self.normal, KNOB);
                self.offset -= dragged.map_or(0.0, |(distance, _)| distance);
            }
            Shape::Box => {
                let [min, max] = self.corners;
                let corner =
                    |bits: u8| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min);
                for (from, bit) in
                    (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|(from, bit)| from & bit == 0)
                {
                    overlay.line([corner(from), corner(from | bit)], FRAME_COLOR);
                }
                for (side, axis) in (0..6).map(|face| (face / 3, face % 3)) {
                    let (mut foot, outward) = (min.midpoint(max), [-1.0, 1.0][side]);
                    foot[axis] = self.corners[side][axis];
                    let id = Id::unique(("box", side, axis));
                    if let Some((distance, _)) = overlay.handle(id, foot, outward * DVec3::AXES[axis], KNOB) {
                        self.move_face(side, axis, foot[axis] + outward * distance);
                    }
                }
            }
        }
    }

    fn fit(&mut self, bounds: WorldBounds) {
        let size = Some(bounds.size().length()).filter(|&size| size > 0.0).unwrap_or(1.0);
        (self.middle, self.size, self.offset) = (bounds.center(), size, 0.0);
        // A flat subject gets a box that is not.
        let half = 0.35 * bounds.size().max(DVec3::splat(size / 10.0));
        self.corners = [self.middle - half, self.middle + half];
    }

    /// A face stops at the opposite one.
    fn move_face(&mut self, side: usize, axis: usize, to: f64) {
        let limit = self.corners[1 - side][axis];
        self.corners[side][axis] = if side == 0 { to.min(limit) } else { to.max(limit) };
    }

    fn foot(&self) -> DVec3 {
        self.middle + self.offset * self.normal
    }
}
