//! Which format a name stands for.

use std::fmt;
use std::path::Path;

use super::{Cause, Error};

/// A file format for models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ, with its materials in an MTL file.
    Obj,
    /// STL: read as text or binary, written as binary.
    Stl,
    /// PLY: read as text or binary, written as binary.
    Ply,
    /// glTF 2.0, with its buffers and images in side files.
    Gltf,
    /// glTF 2.0 in one binary file.
    Glb,
}

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match &*extension(path) {
            "obj" => Ok(Self::Obj),
            "stl" => Ok(Self::Stl),
            "ply" => Ok(Self::Ply),
            "gltf" => Ok(Self::Gltf),
            "glb" => Ok(Self::Glb),
            _ => Err(Cause::UnknownFormat.at(path)),
        }
    }

    /// Whether it is glTF in either form, and so holds a tree of nodes, in metres with Y up.
    pub fn is_gltf(self) -> bool {
        matches!(self, Self::Gltf | Self::Glb)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Obj => "OBJ",
            Self::Stl => "STL",
            Self::Ply => "PLY",
            Self::Gltf => "glTF",
            Self::Glb => "GLB",
        })
    }
}

/// The extension of `path`, in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
