//! A host with its own device and pipeline draws a moving section, straight from the clipper's buffers.

use meshclip::{Attribute, Clipper, Cut, GpuMesh, Mesh, Options, Plane, Semantic, wgpu};

type Error = Box<dyn std::error::Error>;

fn main() -> Result<(), Error> {
    let adapter = meshclip::choose_adapter(None, false)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor::default()))?;
    let clipper = Clipper::from_device(&device, &queue);

    // An octahedron, whose section at height z is a square of area 2(1 - z)².
    let corners =
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    let indices: Vec<u32> = (0..4).flat_map(|i| [i, (i + 1) % 4, 4, (i + 1) % 4, i, 5]).collect();
    let mut shown = clipper.upload(&Mesh::new(corners, indices)?.with_attribute(Attribute::normals(&corners))?)?;
    let (solid, screen) = (shown.clone(), Screen::new(&device, &shown));

    for height in [0.75, 0.5, 0.25] {
        let region = Plane::new([0.0, 0.0, -1.0], height).into();
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut job = clipper.record(&mut encoder, &[Cut::new(&solid, &region)], &Options::default())?;
        // One frame a turn. Until the cut is ready, the last one stays on screen.
        loop {
            let results = job.try_finish(&mut encoder)?;
            if let Some(results) = &results {
                shown = results[0].inside.clone().ok_or("nothing is left")?;
            }
            screen.draw(&mut encoder, &shown);
            queue.submit([encoder.finish()]);
            if results.is_some() {
                break;
            }
            encoder = device.create_command_encoder(&Default::default());
        }

        let area = screen.flat_area(&device)?;
        println!("at z = {height} the cap covers {area:.3}");
        assert!((area - 2.0 * (1.0 - height) * (1.0 - height)).abs() < 0.03);
    }
    Ok(())
}

/// Looks down the Z axis, and paints white what faces straight up.
const SHADER: &str = "
struct Varying { @builtin(position) position: vec4f, @location(0) normal: vec3f }
@vertex fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Varying {
    return Varying(vec4(position.xy, 0.5, 1.0), normal);
}
@fragment fn fragment(in: Varying) -> @location(0) vec4f { return vec4(step(0.9999, in.normal.z)); }
";

/// The host's side. Only the vertex layout and the draw calls know of meshclip.
struct Screen {
    pipeline: wgpu::RenderPipeline,
    target: wgpu::Texture,
    pixels: wgpu::Buffer,
}

impl Screen {
    const SIZE: u32 = 256;

    fn new(device: &wgpu::Device, mesh: &GpuMesh) -> Self {
        let attributes = mesh.vertex_attributes(&[Semantic::Normal]).expect("the mesh has normals");
        let layout = wgpu::VertexBufferLayout {
            array_stride: mesh.layout().stride(),
            step_mode: Default::default(),
            attributes: &attributes,
        };
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        let format = wgpu::TextureFormat::R8Unorm;
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("host"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(layout)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("screen"),
            size: wgpu::Extent3d { width: Self::SIZE, height: Self::SIZE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let (size, usage) =
            (u64::from(Self::SIZE * Self::SIZE), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        let pixels = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size,
            usage,
            mapped_at_creation: false,
        });
        Self { pipeline, target, pixels }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, mesh: &GpuMesh) {
        let view = &self.target.create_view(&Default::default());
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, mesh.vertices());
        pass.set_index_buffer(mesh.indices(), wgpu::IndexFormat::Uint32);
        for submesh in mesh.submeshes() {
            pass.draw_indexed(submesh.indices(), 0, 0..1);
        }
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(Self::SIZE), ..Default::default() };
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.pixels, layout },
            self.target.size(),
        );
    }

    /// How much of the last frame is white, in the model's units.
    fn flat_area(&self, device: &wgpu::Device) -> Result<f64, Error> {
        self.pixels.map_async(wgpu::MapMode::Read, .., drop);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let white = self.pixels.get_mapped_range(..)?.iter().filter(|&&pixel| pixel == 255).count();
        self.pixels.unmap();
        Ok(4.0 * white as f64 / f64::from(Self::SIZE * Self::SIZE))
    }
}

#[test]
fn the_cap_covers_its_pixels() {
    main().unwrap();
}
