//! From the world to the screen, at any scale and any distance from the origin.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

use super::Preview;
use crate::render::RenderError;
use crate::{Bounds, Camera, Lens};

/// A camera whose depth range has been fitted to what it sees.
pub(super) struct Projection {
    /// To a view space that is scaled so that the farthest thing lies at a depth of 1.
    pub to_view: DMat4,
    /// What multiplies x and y; then what multiplies z, and what is added to that.
    pub terms: DVec4,
    /// The picture's size in pixels.
    size: DVec2,
}

impl Projection {
    /// Keeps a face that lies in the lens's near or far plane from flickering.
    const SLACK: f64 = 1e-4;

    /// The share of a mesh's depth that is not drawn where it reaches the eye. Any nearer, the rounding of its
    /// vertices would show: the walls of a carved frustum meet there, and must stay edge-on.
    const BLIND: f64 = 1e-5;

    pub fn new(preview: &Preview, camera: &Camera, [width, height]: [u32; 2]) -> Result<Self, RenderError> {
        let lens = Lens { aspect: f64::from(width) / f64::from(height), ..camera.lens };
        lens.region()?;
        let to_view = camera.placement()?.inverse().matrix();

        // GL maps depth to -1..1 and back, which loses the precision that reversed depth has near 0.
        let is_gl = preview.gpu.device.adapter_info().backend == wgpu::Backend::Gl;
        let blind_share = if is_gl { 10.0 * Self::BLIND } else { Self::BLIND };
        let (mut nearest, mut farthest, mut blind) = (f64::INFINITY, 0.0_f64, 0.0_f64);
        for (geometry, matrix) in preview.shown() {
            let depth = -(to_view * matrix).row(2);
            let middle = depth.dot(geometry.bounds.center().as_dvec3().extend(1.0));
            let reach = depth.truncate().abs().dot(geometry.bounds.size().as_dvec3());
            if middle + reach > 0.0 {
                (nearest, farthest) = (nearest.min(middle - reach / 2.0), farthest.max(middle + reach / 2.0));
                let own = blind_share * reach.min(lens.far);
                blind = if middle - reach / 2.0 < own { blind.max(own) } else { blind };
            }
        }
        let unit = if farthest > 0.0 { farthest.min(lens.far) } else { lens.far.min(1.0) };
        let near = ((nearest / unit).min(1.0) / 2.0).max(1e-20).max(blind.max((1.0 - Self::SLACK) * lens.near) / unit);
        let near_over_far = near / ((1.0 + Self::SLACK) * lens.far / unit);
        let depth = DVec2::new(near_over_far, near) / (1.0 - near_over_far);
        Ok(Self {
            to_view: DMat4::from_scale(DVec3::splat(unit.recip())) * to_view,
            terms: (lens.half_size().recip(), depth).into(),
            size: DVec2::new(width.into(), height.into()),
        })
    }

    /// False only if a box, which `to_view` places, is wholly to one side of the picture or beyond its far plane.
    pub fn may_see(&self, bounds: &Bounds, to_view: &DMat4) -> bool {
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let [x, y, z] = [to_view.row(0), to_view.row(1), to_view.row(2)];
        // Lines and points reach a pixel further than their positions.
        let scale = self.terms.xy() / (1.0 + 4.0 / self.size);
        let far = self.terms.z * z + self.terms.w * DVec4::W;
        [scale.x * x - z, -scale.x * x - z, scale.y * y - z, -scale.y * y - z, far]
            .into_iter()
            .all(|plane| (plane.xyz() * min).max(plane.xyz() * max).element_sum() + plane.w >= 0.0)
    }

    pub fn view_projection(&self) -> DMat4 {
        let DVec4 { x, y, z, w } = self.terms;
        DMat4::from_cols(x * DVec4::X, y * DVec4::Y, z * DVec4::Z - DVec4::W, w * DVec4::Z) * self.to_view
    }
}
