//! What a picture shows, and how.

use super::{Glow, Lights};
use crate::Camera;
use crate::scene::Instance;

/// A camera, and the choices that make a picture from it.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// Its vertical field of view is kept; the picture's own shape takes the place of its aspect ratio.
    pub camera: Camera,
    /// They stay where they are when the camera is changed.
    pub lights: Lights,
    /// What shows where nothing is drawn; may be transparent.
    pub background: [f32; 4],
    /// The colour that caps are marked in, in place of their material.
    pub cap_color: Option<[f32; 4]>,
    /// Whether back faces are drawn even where a material is not double-sided.
    pub back_faces: bool,
    /// The [`Parts`](super::Parts) that get an outline.
    pub highlight: Vec<(Instance, Vec<usize>)>,
    /// That outline.
    pub glow: Glow,
}

impl View {
    /// A crimson for [`Self::cap_color`].
    pub const CAP_COLOR: [f32; 4] = [1.0, 0.06, 0.12, 1.0];

    /// The scene as its materials have it, lit for `camera`, on slate grey.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            lights: Lights::for_camera(&camera),
            background: [0.030, 0.036, 0.048, 1.0],
            cap_color: None,
            back_faces: false,
            highlight: Vec::new(),
            glow: Glow::default(),
        }
    }

    /// The size of a picture in the shape of the camera's lens, whose longer side is `long`.
    pub fn size(&self, long: u32) -> [u32; 2] {
        let (side, aspect) = (f64::from(long), self.camera.lens.aspect);
        [side * aspect.min(1.0), side / aspect.max(1.0)].map(|side| (side.round() as u32).max(long.min(1)))
    }
}
