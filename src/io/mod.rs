//! Reads and writes files. Every format loads as a [`Scene`], and any scene can be written in any format.
//!
//! ```no_run
//! let loaded = meshclip::io::read("bottle.obj")?;
//! let mut output = meshclip::io::Output::new(&loaded.files);
//! output.write(&loaded.scene, "bottle.ply")?;
//! for notice in loaded.notices.iter().chain(&output.commit()?.notices) {
//!     eprintln!("{notice}");
//! }
//! # Ok::<(), meshclip::io::Error>(())
//! ```

mod blocks;
mod convention;
mod disguise;
mod error;
mod flat;
mod format;
mod gltf;
pub mod layers;
mod model;
mod obj;
mod output;
mod ply;
mod polygon;
mod residual;
mod seams;
mod sink;
mod source;
pub mod splat;
mod stl;
mod text;
mod weld;

use std::path::{Path, PathBuf};

pub use error::{Cause, Error, Notice};
pub use format::Format;
pub use output::{Output, Written};
pub use residual::is_residual;
use sink::Sink;
use source::Source;

use crate::scene::Scene;

/// A file's contents, and what reading it involved.
#[derive(Debug)]
pub struct Loaded<T = Scene> {
    /// What the file holds.
    pub scene: T,
    /// What was missing or left out.
    pub notices: Vec<Notice>,
    /// The file and its side files, which an [`Output`] must not replace.
    pub files: Vec<PathBuf>,
}

/// Reads a model in the format that its extension names, with its side files.
pub fn read(path: impl AsRef<Path>) -> Result<Loaded, Error> {
    let format = Format::of(&path)?;
    Source::load(path.as_ref(), |source| match format {
        Format::Obj => obj::read(source),
        Format::Stl => stl::read(source),
        Format::Ply => ply::read(source),
        Format::Gltf | Format::Glb => gltf::read(source),
    })
}

/// Writes one model in the format that its extension names. [`Output`] writes several, and protects inputs.
pub fn write(scene: &Scene, path: impl AsRef<Path>) -> Result<Written, Error> {
    let mut output = Output::default();
    output.write(scene, path)?;
    output.commit()
}

impl Output {
    /// Stages a model and its side files, in the format that its extension names.
    pub fn write(&mut self, scene: &Scene, path: impl AsRef<Path>) -> Result<(), Error> {
        let format = Format::of(&path)?;
        Sink::save(self, path.as_ref(), |sink| match format {
            Format::Obj => obj::write(scene, sink),
            Format::Stl => stl::write(scene, sink),
            Format::Ply => ply::write(scene, sink),
            Format::Gltf | Format::Glb => gltf::write(scene, sink, format == Format::Glb),
        })
    }
}
