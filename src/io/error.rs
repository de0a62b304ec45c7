//! What can go wrong with a file, and what is only worth a mention.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::scene::SceneError;
use crate::{GeometryError, MeshError};

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}", one_line(path, cause))]
pub struct Error {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The extension names no format.
    #[error("the name does not say which format it is; end it in .obj, .stl, .ply, .gltf or .glb")]
    UnknownFormat,
    /// The file breaks the rules of its format, at the place that the text names.
    #[error("{0}; the file is damaged, so repair it or export it again")]
    Malformed(String),
    /// The file or scene is valid, but needs something that we cannot do. The text names the cure.
    #[error("{0}")]
    Unsupported(String),
    /// The file's arrays do not make a mesh.
    #[error("{0}")]
    Mesh(#[from] MeshError),
    /// One of the file's transforms is unusable.
    #[error("{0}")]
    Geometry(#[from] GeometryError),
    /// The scene's items do not fit together.
    #[error("{0}")]
    Scene(#[from] SceneError),
    /// Something is wrong with a file that goes with this one.
    #[error("its side file {name}: {cause}")]
    SideFile {
        /// The side file, as the model names it.
        name: String,
        /// What is wrong with it.
        cause: Box<Cause>,
    },
    /// A path that is not safe to read or to replace. The text names the reason and the cure.
    #[error("{0}")]
    Refused(&'static str),
}

impl Cause {
    /// The error for the file at `path`.
    pub(super) fn at(self, path: &Path) -> Error {
        Error { path: path.into(), cause: self }
    }

    pub(super) fn in_side_file(self, name: &str) -> Self {
        Self::SideFile { name: name.into(), cause: self.into() }
    }
}

/// Something that did not stop the work, such as a missing texture or data that a format cannot hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    /// The file that it is about.
    pub path: PathBuf,
    /// What happened.
    pub text: String,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&self.path, &self.text))
    }
}

/// Messages quote files, whose line breaks and terminal escapes must not reach the user's screen.
fn one_line(path: &Path, text: impl fmt::Display) -> String {
    format!("{}: {text}", path.display()).replace(char::is_control, "\u{fffd}")
}
