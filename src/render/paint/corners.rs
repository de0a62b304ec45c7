//! Where a page lies in a photo.

use glam::{DMat2, DMat3, DVec2};

use crate::render::RenderError;
use crate::{ToMatrix, ToVector};

/// The four corners of a flat page, as a photo shows them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Corners([DVec2; 4]);

impl Corners {
    /// From pixels in a photo of this `size`, clockwise from the page's top left. The photo's own corners are
    /// (0, 0) at its top left and `size` at its bottom right.
    ///
    /// Fails unless a flat page, seen from its front, could have these corners, and some of it is in the photo.
    pub fn in_pixels(corners: [[f64; 2]; 4], size: [u32; 2]) -> Result<Self, RenderError> {
        Self::new(corners.map(|corner| DVec2::from(corner) / DVec2::from(size.map(f64::from))))
    }

    /// From points in the world, in the same order, and the view-projection matrix of the camera that took the photo.
    pub fn in_world(corners: [impl ToVector; 4], view_projection: impl ToMatrix) -> Result<Self, RenderError> {
        let view_projection = view_projection.to_matrix();
        let clip = corners.map(|corner| view_projection * corner.to_vector().extend(1.0));
        if clip.iter().any(|corner| corner.w <= 0.0) {
            return Err(RenderError::Corners("are not all in front of the camera"));
        }
        Self::new(clip.map(|corner| (DVec2::new(corner.x, -corner.y) / corner.w + 1.0) / 2.0))
    }

    /// Whether the photo shows the whole page.
    pub fn are_in_photo(&self) -> bool {
        self.0.iter().all(|corner| corner.min_element() >= 0.0 && corner.max_element() <= 1.0)
    }

    fn new(corners: [DVec2; 4]) -> Result<Self, RenderError> {
        let fail = |fault| Err(RenderError::Corners(fault));
        if !corners.iter().all(|corner| corner.is_finite()) {
            return fail("must be finite numbers, in a photo that has pixels");
        }
        let edges = [0, 1, 2, 3].map(|i| (corners[(i + 1) % 4] - corners[i]).normalize_or_zero());
        let turns = [0, 1, 2, 3].map(|i| edges[i].perp_dot(edges[(i + 1) % 4]));
        if turns.iter().any(|sine| sine.abs() < 1e-3) {
            return fail("are collinear: three lie on one line, or two are the same; give four distinct corners");
        }
        // Y points down, so a clockwise turn is a positive one.
        match turns.iter().filter(|sine| **sine > 0.0).count() {
            4 => {}
            0 => return fail("run counter-clockwise, which would mirror it; list them clockwise from its top left"),
            2 => return fail("are crossed; list them clockwise from its top left"),
            _ => return fail("are not convex, as a flat page's are: one lies inside the other three"),
        }
        // Two convex shapes are apart only if an edge of one has all of the other outside it.
        let photo = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
        let parts = |a: [DVec2; 4], b: [DVec2; 4]| {
            (0..4).any(|i| b.iter().all(|point| (a[(i + 1) % 4] - a[i]).perp_dot(*point - a[i]) <= 0.0))
        };
        if parts(corners, photo) || parts(photo, corners) {
            return fail("put it wholly outside the photo; count pixels from the photo's top left");
        }
        Ok(Self(corners))
    }

    /// The homography from the page to the photo, both as unit squares.
    pub(super) fn homography(&self) -> DMat3 {
        let [a, b, c, d] = self.0;
        // The weights of the corners b and d that make the image of (1, 1) fall on c.
        let weights = DMat2::from_cols(b - c, d - c).inverse() * (a - c);
        let origin = a.extend(1.0);
        DMat3::from_cols(weights.x * b.extend(1.0) - origin, weights.y * d.extend(1.0) - origin, origin)
    }
}
