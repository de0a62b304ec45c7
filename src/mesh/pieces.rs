//! Splits a mesh into connected pieces, with what a physics engine needs to know of each.
