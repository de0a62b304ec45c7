//! Takes photos with the preview's own picture, light and backdrop.

use glam::{DVec3, Vec3};

use super::{Preview, RenderError, View, encode_png};
use crate::scene::{CaptureOptions, Image, Photo, ResidentScene, Scene, SceneError};
use crate::{Camera, Clipper, Lens};

/// What is drawn for a photo. The default is its picture alone.
///
/// ```
/// use meshclip::render::Film;
/// use meshclip::scene::{CaptureOptions, Scene};
/// use meshclip::{Camera, Clipper, Mesh};
///
/// let (world, camera) = (Scene::from_mesh("crate", Mesh::cube(1.0)), Camera::new([2.0, 1.0, 3.0], [0.0; 3]));
/// let film = Film { bake: true, backdrop: true, ..Film::default() };
/// let photo = film.capture(&Clipper::new()?, &world, &camera, &CaptureOptions::default())?.photo;
/// assert!(photo.picture.is_some() && photo.scene.materials.iter().all(|material| material.unlit));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Film {
    /// The longer side of the picture and of the backdrop, in pixels.
    pub size: u32,
    /// Whether the picture's light is frozen into the contents, as by [`Photo::bake`].
    pub bake: bool,
    /// Whether a panel at the far plane shows what lay beyond. An infinite far plane is brought in, to just past
    /// the contents.
    pub backdrop: bool,
}

impl Default for Film {
    fn default() -> Self {
        Self { size: 1280, bake: false, backdrop: false }
    }
}

/// A photo with its picture.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Developed {
    /// Its picture is a PNG of what it holds, unless [`CaptureOptions::picture`] gave another.
    pub photo: Photo,
    /// As in [`Preview::notices`].
    pub notices: Vec<String>,
}

/// Where the backdrop's view starts, as a share of the way to the far plane. It overlaps the contents a little, or
/// the pixels where a floor meets the panel would show a seam.
const OVERLAP: f64 = 0.95;

/// How far behind the contents an infinite far plane is put, as a multiple of their depth.
const PAST: f64 = 1.1;

impl Film {
    /// [`Scene::capture`], and then the drawing.
    pub fn capture(
        &self,
        clipper: &Clipper,
        world: &Scene,
        camera: &Camera,
        options: &CaptureOptions,
    ) -> Result<Developed, RenderError> {
        self.develop(clipper, camera, options, |camera, options| world.capture(clipper, camera, options))
    }

    /// [`ResidentScene::capture`], and then the drawing.
    pub fn capture_resident(
        &self,
        world: &mut ResidentScene,
        camera: &Camera,
        options: &CaptureOptions,
    ) -> Result<Developed, RenderError> {
        self.develop(&world.clipper().clone(), camera, options, |camera, options| world.capture(camera, options))
    }

    fn develop(
        &self,
        clipper: &Clipper,
        camera: &Camera,
        options: &CaptureOptions,
        mut capture: impl FnMut(&Camera, &CaptureOptions) -> Result<Photo, SceneError>,
    ) -> Result<Developed, RenderError> {
        let mut photo = capture(camera, options)?;
        // Photos are in the camera's own space, and hold nothing beyond its far plane.
        let lens = Lens { far: f64::INFINITY, ..camera.lens };
        let view = View::new(Camera { lens, ..Camera::new(DVec3::ZERO, DVec3::NEG_Z) });
        let (size, mut notices) = (view.size(self.size), Vec::new());
        let mut draw = |photo: &Photo, name: &str| -> Result<Image, RenderError> {
            let mut preview = Preview::new(clipper.device(), clipper.queue(), &photo.to_scene()?)?;
            notices.extend(preview.notices());
            Ok(Image { name: name.into(), bytes: encode_png(&preview.picture(&view, size)?)?.into() })
        };

        if self.backdrop {
            let beyond = if camera.lens.far.is_finite() {
                let near = lens.near + OVERLAP * (camera.lens.far - lens.near);
                let open = CaptureOptions { exclude: options.exclude.clone(), caps: None, picture: None };
                capture(&Camera { lens: Lens { near, ..lens }, ..*camera }, &open)?
            } else {
                let depth = photo.scene.bounds()?.map_or(0.0, |bounds| -bounds.min.z);
                photo.lens.far = PAST * depth.max(lens.near).max(camera.eye.distance(camera.target));
                Photo::default()
            };
            photo.add_backdrop(draw(&beyond, "backdrop.png")?, f64::from(size[0]) / f64::from(size[1]))?;
        }
        if photo.picture.is_none() {
            photo.picture = Some(draw(&photo, "picture.png")?);
        }
        if self.bake {
            photo.bake(|normal| Vec3::splat(view.lights.shade(normal)))?;
        }
        Ok(Developed { photo, notices })
    }
}
