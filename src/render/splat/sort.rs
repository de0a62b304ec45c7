//! Which splats a camera sees, the farthest first.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use crate::mesh::runs;
use crate::render::RenderError;
use crate::render::gpu::Gpu;
use crate::splat::Cloud;
use crate::{Camera, parallel};

/// A splat is left out if its centre is this many half pictures from the middle. Further out, the linear
/// projection of its covariance would smear it across the picture.
const MARGIN: f32 = 1.4;

#[derive(Debug)]
pub(super) struct Order {
    pub camera: Camera,
    /// The rotation from the world to the camera's space.
    pub to_view: Mat3,
    /// Their indices, as an instance buffer.
    pub indices: wgpu::Buffer,
    pub count: u32,
}

impl Order {
    pub fn new(gpu: &Gpu, centers: &[Vec3], shown: Option<&[u32]>, camera: Camera) -> Result<Self, RenderError> {
        let to_view = camera.placement()?.linear().transpose().as_mat3();
        let (eye, slope): (Vec3, Vec2) = (camera.eye.as_vec3(), MARGIN * camera.lens.half_size().as_vec2());
        // Nothing is so near that a division by its depth overflows, or so far that a square does.
        let depths = (camera.lens.near as f32).max(1e-15)..=(camera.lens.far as f32).min(1e18);
        // The bits of positive floats are in their order, so this sorts by falling depth and then by index.
        let key = |nth: usize| {
            let index = shown.map_or(nth as u32, |shown| shown[nth]);
            let seen = to_view * (*centers.get(index as usize)? - eye);
            let is_in_view = depths.contains(&-seen.z) && seen.xy().abs().cmple(slope * -seen.z).all();
            is_in_view.then(|| u64::from(!(-seen.z).to_bits()) << 32 | u64::from(index))
        };
        let tasks = runs(0..shown.map_or(centers.len(), <[u32]>::len), Cloud::TASK);
        let mut keys = parallel::map(tasks, |run| run.filter_map(key).collect::<Vec<_>>()).concat();
        parallel::sort(&mut keys);
        let indices: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let count = indices.len() as u32;
        Ok(Self { camera, to_view, indices: gpu.buffer("splat order", wgpu::BufferUsages::VERTEX, &indices), count })
    }
}
