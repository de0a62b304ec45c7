//! Files that are not what their names say, so that nobody is told to repair one.

use std::path::Path;

use super::Cause;
use super::format::extension;

const MISNAMED: &str = "rename it";

/// How a file starts, the extensions that it may rightly have, what it is, and the cure.
const SIGNATURES: [(&[u8], &[&str], &str, &str); 7] = [
    (b"version https://git-lfs", &[], "a Git LFS pointer", "fetch the file with `git lfs pull`"),
    (b"PK\x03\x04", &[], "a zip archive", "unpack it"),
    (b"\x1f\x8b\x08", &["spz"], "compressed with gzip", "unpack it, or end the name in .spz if it holds splats"),
    (b"NGSP", &["spz"], "a .spz file under another name", MISNAMED),
    (b"ply\n", &["ply"], "a .ply file under another name", MISNAMED),
    (b"ply\r", &["ply"], "a .ply file under another name", MISNAMED),
    (b"glTF", &["glb", "gltf"], "a .glb file under another name", MISNAMED),
];

/// Enough of a file's start to tell.
pub(super) const LENGTH: u64 = 32;

/// Fails if the file at `path`, which has this `start`, is plainly something else.
pub(super) fn check(path: &Path, start: &[u8]) -> Result<(), Cause> {
    let found = SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature));
    match found.filter(|(_, extensions, ..)| !extensions.contains(&&*extension(path))) {
        Some((.., what, cure)) => Err(Cause::Unsupported(format!("it is {what}; {cure}"))),
        None => Ok(()),
    }
}
