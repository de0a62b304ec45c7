//! Gaussian splats: crops, transforms, files, previews and the program.
#![cfg(feature = "splat")]

mod crop;
#[path = "../devices/mod.rs"]
mod devices;
#[cfg(feature = "io")]
mod faults;
#[cfg(feature = "io")]
mod formats;
#[cfg(feature = "render")]
mod preview;
#[cfg(feature = "cli")]
mod program;
mod support;
mod transform;
