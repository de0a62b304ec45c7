//! Writes sections as layers: an SVG drawing, or JSON.
//!
//! ```no_run
//! use meshclip::io::{Output, layers::Layers};
//! use meshclip::{Clipper, Mesh, Plane, Transform};
//!
//! let plane = Plane::new([0.0, 0.0, -1.0], 0.1);
//! let sections = Clipper::new()?.sections(&Mesh::ring(10_000), Transform::IDENTITY, &[plane], 0.0)?;
//! let mut output = Output::default();
//! output.write_layers(&Layers { sections: &sections, object_names: &[], unit: 25.4, spread: false }, "ring.svg")?;
//! output.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod json;
mod svg;

use std::path::Path;

use glam::DVec3;

use super::format::extension;
use super::{Cause, Error, Output, Sink};
use crate::{Loop, Outline, Section};

/// A file format for layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A drawing that is true to scale.
    Svg,
    /// Each layer's frame and loops, in the model's own units.
    Json,
}

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match &*extension(path) {
            "svg" => Ok(Self::Svg),
            "json" => Ok(Self::Json),
            _ => Err(Cause::Refused("layers are written as SVG or JSON; end the name in .svg or .json").at(path)),
        }
    }
}

/// Sections to write, each seen from the side that its plane removes.
#[derive(Debug, Clone, Copy)]
pub struct Layers<'a> {
    /// One for each layer.
    pub sections: &'a [Section],
    /// What [`Outline::object`] counts; may be empty.
    pub object_names: &'a [String],
    /// For SVG, the millimetres in one of the model's units.
    pub unit: f64,
    /// For SVG, whether the layers lie side by side rather than on top of each other.
    pub spread: bool,
}

impl Output {
    /// Stages layers, in the format that the extension names.
    pub fn write_layers(&mut self, layers: &Layers, path: impl AsRef<Path>) -> Result<(), Error> {
        let format = Format::of(&path)?;
        Sink::save(self, path.as_ref(), |sink| {
            sink.file(|file| match format {
                Format::Svg => svg::write(layers, file),
                Format::Json => Ok(json::write(layers, file)?),
            })
        })
    }
}

/// How far the plane is from the origin, towards the viewer; never -0.
fn offset(section: &Section) -> f64 {
    section.plane.distance(DVec3::ZERO) + 0.0
}

/// Its boundary, then its holes.
fn loops(outline: &Outline) -> impl Iterator<Item = &Loop> {
    [&outline.boundary].into_iter().chain(&outline.holes)
}
