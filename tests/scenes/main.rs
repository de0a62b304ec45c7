//! Scenes, glTF files and photos.

#![cfg(feature = "io")]

mod caps;
mod clip;
#[path = "../devices/mod.rs"]
mod devices;
#[cfg(feature = "render")]
mod film;
mod gltf_read;
mod gltf_write;
mod mutation;
mod photo;
mod pick;
mod support;
