//! Gaussian splats: crops, transforms, files, previews and the program.
#![cfg(feature = "splat")]

mod crop;
#[cfg(feature = "io")]
mod faults;
#[cfg(feature = "io")]
mod formats;
#[cfg(feature = "render")]
mod preview;
mod support;
mod transform;
