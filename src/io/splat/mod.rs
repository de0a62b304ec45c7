//! Reads and writes Gaussian splats: 3DGS PLY, `.splat` and SPZ. SuperSplat's compressed PLY is read too.
//!
//! Written in the format that it was read from, a splat keeps its stored values exactly.
//!
//! ```no_run
//! let cloud = meshclip::io::splat::read("garden.ply")?.scene;
//! meshclip::io::splat::write(&cloud, "garden.spz")?;
//! # Ok::<(), meshclip::io::Error>(())
//! ```

mod compressed;
mod dot_splat;
mod packing;
mod ply;
mod properties;
mod spz;

use std::fmt;
use std::path::Path;

use super::format::extension;
use super::{Cause, Error, Loaded, Output, Sink, Source, Written};
use crate::splat::Cloud;

/// A file format for splats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// 3DGS PLY: read as text, binary or compressed, written as binary.
    Ply,
    /// 32 bytes a splat, with no harmonics.
    Splat,
    /// SPZ: versions 2 to 4 are read, and 3 is written unless the splats came from 2.
    Spz,
}

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match &*extension(path) {
            "ply" => Ok(Self::Ply),
            "splat" => Ok(Self::Splat),
            "spz" => Ok(Self::Spz),
            _ => Err(Cause::Unsupported("the name is not that of a splat file; end it in .ply, .splat or .spz".into())
                .at(path)),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ply => "PLY",
            Self::Splat => ".splat",
            Self::Spz => "SPZ",
        })
    }
}

/// Whether the file holds splats rather than a model. Its extension tells, or for PLY its header.
pub fn holds_splats(path: impl AsRef<Path>) -> Result<bool, Error> {
    match Format::of(&path) {
        Ok(Format::Ply) => Ok(Source::load(path.as_ref(), |source| ply::holds_splats(source))?.scene),
        other => Ok(other.is_ok()),
    }
}

/// Reads splats in the format that the extension names.
pub fn read(path: impl AsRef<Path>) -> Result<Loaded<Cloud>, Error> {
    let format = Format::of(&path)?;
    Source::load(path.as_ref(), |source| match format {
        Format::Ply => ply::read(source),
        Format::Splat => dot_splat::read(source),
        Format::Spz => spz::read(source),
    })
}

/// Writes one cloud in the format that the extension names. [`Output`] writes several, and protects inputs.
pub fn write(cloud: &Cloud, path: impl AsRef<Path>) -> Result<Written, Error> {
    let mut output = Output::default();
    output.write_splats(cloud, path)?;
    output.commit()
}

impl Output {
    /// Stages a cloud, in the format that the extension names.
    pub fn write_splats(&mut self, cloud: &Cloud, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, format) = (path.as_ref(), Format::of(&path)?);
        Sink::save(self, path, |sink| {
            let extras = match format {
                Format::Ply => spz::extras(cloud),
                Format::Spz => ply::extras(cloud),
                Format::Splat => [ply::extras(cloud), spz::extras(cloud), dot_splat::losses(cloud)].concat(),
            };
            if !extras.is_empty() {
                sink.notice(format!("{format} cannot hold {}, so that was left out", extras.join(", ")));
            }
            if path.to_string_lossy().to_lowercase().ends_with(".compressed.ply") {
                sink.notice("it was written as plain PLY; for a small file, end the name in .spz");
            }
            match format {
                Format::Ply => ply::write(cloud, sink),
                Format::Splat => dot_splat::write(cloud, sink),
                Format::Spz => spz::write(cloud, sink),
            }
        })
    }
}

/// What the reader of `T`'s format left with the cloud, if that is where it came from.
fn origin<T: 'static>(cloud: &Cloud) -> Option<&T> {
    cloud.origin.as_ref()?.downcast_ref()
}

/// Splats are numbered by `u32`.
fn check_count(count: usize) -> Result<usize, Cause> {
    let too_many = |_| Cause::Unsupported(format!("it holds {count} splats, but the limit is {}; split it", u32::MAX));
    u32::try_from(count).map(|_| count).map_err(too_many)
}

fn unsupported_degree(degree: usize) -> Cause {
    Cause::Unsupported(format!("its harmonics have degree {degree}, but the limit is 3; export it with fewer bands"))
}
