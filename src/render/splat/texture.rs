//! A cloud as texels, laid out as `shaders/splat/draw.wgsl` reads them.

use glam::{Vec3, Vec4};

use crate::GpuError;
use crate::gpu::guarded;
use crate::mesh::runs;
use crate::parallel;
use crate::render::gpu::Gpu;
use crate::splat::{Cloud, Splat, harmonics};

/// The most texels along a side of a layer. Every device allows it.
const SIDE: usize = 2048;

/// Rows in one transfer, whose memory is small enough to be used again for the next.
const ROWS: usize = 64;

#[derive(Debug)]
pub(super) struct SplatTexture {
    pub view: wgpu::TextureView,
    /// The texels of one splat.
    pub stride: usize,
    pub degree: usize,
    pub is_antialiased: bool,
}

impl SplatTexture {
    pub fn new(gpu: &Gpu, cloud: &Cloud) -> Result<Self, GpuError> {
        let (limits, stride) = (gpu.device.limits(), 4 + 3 * harmonics::count(cloud.degree()).div_ceil(4));
        let across = SIDE.min(limits.max_texture_dimension_2d as usize) / stride;
        let most_rows = across * stride - 1;
        // A frame's order must fit one buffer too.
        let most = (across * most_rows * limits.max_texture_array_layers as usize) as u64;
        let most = most.min(limits.max_buffer_size / 4);
        if cloud.len() as u64 > most {
            let [bytes, limit] = [cloud.len() as u64, most].map(|count| count * 16 * stride as u64);
            return Err(GpuError::TooLarge { what: "the cloud's preview", bytes, limit });
        }
        // GL takes a single layer for a plain texture, and square ones for the faces of cubes.
        let layers = cloud.len().div_ceil(across * most_rows).max(2);
        let rows = cloud.len().div_ceil(across * layers).max(1);
        let extent = |rows: usize, layers: usize| wgpu::Extent3d {
            width: (across * stride) as u32,
            height: rows as u32,
            depth_or_array_layers: layers as u32,
        };
        let texture = guarded(&gpu.device, || {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("splats"),
                size: extent(rows, layers),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba32Uint,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            })
        })?;

        let mut texels = vec![Vec4::ZERO; across * rows.min(ROWS) * stride];
        let layers = runs(0..cloud.len(), across * rows);
        for splats in layers.flat_map(|layer| runs(layer, across * ROWS)) {
            parallel::map(texels.chunks_mut(across * stride).zip(runs(splats.clone(), across)), |(texels, run)| {
                texels.chunks_mut(stride).zip(run).for_each(|(texels, index)| fill(texels, &cloud.splat(index)));
            });
            let (row, size) = (splats.start / across, extent(splats.len().div_ceil(across), 1));
            let origin = wgpu::Origin3d { x: 0, y: (row % rows) as u32, z: (row / rows) as u32 };
            let place = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * size.width), ..Default::default() };
            guarded(&gpu.device, || {
                gpu.queue.write_texture(place, bytemuck::cast_slice(&texels), layout, size);
                // This lets the staging memory go before the next rows take more.
                gpu.queue.submit([]);
            })?;
        }
        let view = texture.create_view(&Default::default());
        Ok(Self { view, stride, degree: cloud.degree(), is_antialiased: cloud.is_antialiased() })
    }
}

fn fill(texels: &mut [Vec4], splat: &Splat) {
    // One NaN would blank every pixel that the splat touches.
    let is_sound =
        splat.harmonics.iter().all(|terms| terms.abs().cmplt(Vec3::splat(1e30)).all()) && !splat.log_scale.is_nan();
    if !is_sound {
        texels.fill(Vec4::ZERO);
        texels[0] = splat.center.extend(0.0);
        return;
    }
    let axes = splat.axes();
    let shape = [
        splat.center.extend(splat.opacity()),
        axes.x_axis.extend(0.0),
        axes.y_axis.extend(0.0),
        axes.z_axis.extend(0.0),
    ];
    let quartets = splat.harmonics.as_chunks::<4>().0.iter();
    let colors = quartets.flat_map(|quartet| [0, 1, 2].map(|channel| Vec4::from(quartet.map(|terms| terms[channel]))));
    texels.iter_mut().zip(shape.into_iter().chain(colors)).for_each(|(texel, value)| *texel = value);
}
