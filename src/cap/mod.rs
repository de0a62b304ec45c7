//! The CPU stage: dedups cut vertices, closes the rim plane by plane, and fills the caps.

mod fill;

pub(crate) use fill::fill;
