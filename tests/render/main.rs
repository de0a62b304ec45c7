//! Pixel tests of previews, outlines and painting, on a device with WebGPU's default limits.
#![cfg(feature = "render")]

#[path = "../devices/mod.rs"]
mod devices;
mod framing;
mod outline;
mod paint;
mod preview;
#[cfg(feature = "cli")]
mod program;
mod support;
mod surfaces;
