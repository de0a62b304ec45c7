//! Previews, outlines and painting from a photo.
