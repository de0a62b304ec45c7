//! The clipper's contract, through the public API, at WebGPU's default limits.

mod cases;
mod laws;
mod reference;
mod solids;
mod support;
