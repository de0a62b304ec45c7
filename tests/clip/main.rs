//! The clipper's contract, through the public API, at WebGPU's default limits.

mod attributes;
mod batches;
mod cases;
mod characters;
#[path = "../devices/mod.rs"]
mod devices;
mod errors;
mod host;
mod imperfect;
mod laws;
mod limits;
mod pieces;
mod reference;
mod regions;
mod sections;
mod solids;
mod support;
