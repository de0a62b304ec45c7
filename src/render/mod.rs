//! Previews, outlines and painting from a photo, on any device. They meet a cut's results as any host does.
//!
//! ```
//! use meshclip::render::{Framing, Preview, View, encode_png};
//! use meshclip::{Clipper, Mesh, scene::Scene};
//!
//! let clipper = Clipper::new()?;
//! let scene = Scene::from_mesh("ring", Mesh::ring(10_000));
//! let view = View::new(Framing::default().camera(&scene)?);
//! let picture = Preview::new(clipper.device(), clipper.queue(), &scene)?.picture(&view, [320, 180])?;
//! let png: Vec<u8> = encode_png(&picture)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Colours are linear RGBA, as in a scene. Images are 8-bit sRGB with straight alpha, top row first.

mod codec;
mod film;
mod framing;
mod gpu;
mod lights;
mod outline;
mod paint;
mod preview;
#[cfg(feature = "splat")]
pub mod splat;
mod target;
mod view;

pub use codec::{decode_photo, encode_png};
pub use film::{Developed, Film};
pub use framing::Framing;
pub use image::{self, RgbaImage};
pub use lights::Lights;
pub use outline::{DepthOrder, Glow, Outliner, Silhouette};
pub use paint::{Corners, Painter, apply_paint, page};
pub use preview::{Preview, Shown};
pub use target::Target;
pub use view::View;

use crate::scene::{Instance, SceneError};
use crate::{GeometryError, GpuError, MeshError};

/// Some submeshes of some instances, as `Scene::find` lists them.
pub type Parts = [(Instance, Vec<usize>)];

/// A picture that cannot be drawn, read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum RenderError {
    #[error("a picture of {width}x{height} pixels cannot be drawn; each side must be from 1 to {limit}")]
    Size { width: u32, height: u32, limit: u32 },
    #[error("the device could not draw the picture ({0}); try a smaller size")]
    Device(String),
    #[error("the image cannot be read ({0}); save it as PNG, JPEG or WebP")]
    Decode(#[source] image::ImageError),
    #[error("the picture cannot be encoded as PNG: {0}")]
    Encode(#[source] image::ImageError),
    #[error("the page's corners {0}")]
    Corners(&'static str),
    #[error("there is no surface with texture coordinates to paint; unwrap the model, or choose another part")]
    NoUvs,
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
