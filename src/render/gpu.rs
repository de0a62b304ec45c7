//! Short forms of the wgpu calls that every pass here makes.

use std::borrow::Cow;

use image::RgbaImage;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, LoadOp, TextureFormat, TextureUsages, TextureView};

use super::RenderError;
use crate::GpuError;

/// The format of every image that is uploaded or read back.
pub(super) const IMAGE: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// A uniform buffer, as a binding.
pub(super) const UNIFORM: BindingType =
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };

/// A sampler, as a binding.
pub(super) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

/// A texture of floats, as a binding.
pub(super) const fn floats(filterable: bool) -> BindingType {
    texture_of(wgpu::TextureSampleType::Float { filterable })
}

pub(super) const fn texture_of(sample_type: wgpu::TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

#[derive(Debug, Clone)]
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// What differs between our render pipelines. The vertex shader is always called `vertex`.
#[derive(Default)]
pub(super) struct Recipe<'a> {
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    /// The fragment shader, and what it writes to.
    pub color: Option<(&'a str, wgpu::ColorTargetState)>,
    /// The format, the test, and whether depth is written.
    pub depth: Option<(TextureFormat, wgpu::CompareFunction, bool)>,
    pub multisample: wgpu::MultisampleState,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone() }
    }

    pub fn pipeline(&self, label: &str, module: &wgpu::ShaderModule, recipe: Recipe) -> wgpu::RenderPipeline {
        let (label, compilation_options) = (Some(label), wgpu::PipelineCompilationOptions::default);
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: recipe.groups, immediate_size: 0 };
        let (fragment, target) = recipe.color.unzip();
        let targets = [target];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: compilation_options(),
                buffers: recipe.buffers,
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: compilation_options(),
                targets: &targets,
            }),
            primitive: recipe.primitive,
            depth_stencil: recipe.depth.map(|(format, compare, write)| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(write),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: recipe.multisample,
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn group_layout(&self, label: &str, bindings: &[(u32, BindingType)]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |&(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    pub fn group(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        bound: &[(u32, BindingResource)],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            bound.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    /// Each draw makes its own small buffers, so that a host can record several before it submits any.
    pub fn buffer(&self, label: &str, usage: wgpu::BufferUsages, items: &[impl bytemuck::Pod]) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }

    pub fn sampler(&self, [address_mode_u, address_mode_v]: [wgpu::AddressMode; 2]) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("trilinear"),
            address_mode_u,
            address_mode_v,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    /// A texture to draw into, which can also be sampled and read back unless it is multisampled.
    pub fn attachment(&self, label: &str, size: [u32; 2], format: TextureFormat, samples: u32) -> TextureView {
        let mut descriptor = describe(label, size, format);
        descriptor.sample_count = samples;
        if samples == 1 {
            descriptor.usage |= TextureUsages::TEXTURE_BINDING;
            descriptor.usage.set(TextureUsages::COPY_SRC, format == IMAGE);
        }
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Uploads the first level of a texture, shrunk if it is beyond the device's limit.
    pub fn upload(&self, label: &str, image: &RgbaImage, mipmapped: bool) -> wgpu::Texture {
        let limit = self.device.limits().max_texture_dimension_2d;
        let size = [image.width(), image.height()].map(|side| side.clamp(1, limit));
        let image = match image.dimensions() == size.into() {
            true => Cow::Borrowed(image),
            false => Cow::Owned(image::imageops::thumbnail(image, size[0], size[1])),
        };
        let mut descriptor = describe(label, size, IMAGE);
        descriptor.usage |= TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        descriptor.mip_level_count = if mipmapped { descriptor.size.max_mips(descriptor.dimension) } else { 1 };
        let texture = self.device.create_texture(&descriptor);
        self.queue.write_texture(texture.as_image_copy(), &image, rows(4 * size[0]), descriptor.size);
        texture
    }

    /// Lets `draw` fill a new texture, then waits for it and reads it back.
    pub fn picture(
        &self,
        size @ [width, height]: [u32; 2],
        draw: impl FnOnce(&mut wgpu::CommandEncoder, &TextureView) -> Result<(), RenderError>,
    ) -> Result<RgbaImage, RenderError> {
        // At WebGPU's default limits, a picture of this size just fills a buffer.
        let limit = self.device.limits().max_texture_dimension_2d.min(8192);
        if !size.iter().all(|side| (1..=limit).contains(side)) {
            return Err(RenderError::Size { width, height, limit });
        }
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [validation, memory] = scopes.map(|filter| self.device.push_error_scope(filter));
        let picture = self.attachment("picture", size, IMAGE, 1);
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture readback"),
            size: u64::from(stride * height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let drawn = draw(&mut encoder, &picture);
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: rows(stride) };
        encoder.copy_texture_to_buffer(picture.texture().as_image_copy(), destination, picture.texture().size());
        self.queue.submit([encoder.finish()]);
        if let Some(error) =
            [memory, validation].map(|scope| pollster::block_on(scope.pop())).into_iter().flatten().next()
        {
            return Err(RenderError::Device(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        drawn?;

        // Another thread's poll may be the one that runs the callback, so wait for that too.
        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| GpuError::DeviceLost)?;
        let mapped = receiver.recv().ok().and_then(|_| buffer.get_mapped_range(..).ok()).ok_or(GpuError::DeviceLost)?;
        let rows: Vec<_> = mapped.chunks(stride as usize).map(|row| &row[..4 * width as usize]).collect();
        Ok(RgbaImage::from_raw(width, height, rows.concat()).expect("the buffer holds every row"))
    }
}

fn describe(label: &str, [width, height]: [u32; 2], format: TextureFormat) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

fn rows(stride: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None }
}

/// Begins a pass that stores all it draws. The second colour view is the one to resolve to.
pub(super) fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    label: &str,
    color: Option<(&TextureView, Option<&TextureView>, LoadOp<wgpu::Color>)>,
    depth: Option<(&TextureView, LoadOp<f32>)>,
) -> wgpu::RenderPass<'e> {
    let store = wgpu::StoreOp::Store;
    let color = color.map(|(view, resolve_target, load)| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target,
        ops: wgpu::Operations { load, store },
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: if color.is_some() { std::slice::from_ref(&color) } else { &[] },
        depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
