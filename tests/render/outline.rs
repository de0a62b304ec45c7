//! The glow, over a host that draws with its own pipeline.

use meshclip::glam::dcamera::rh::proj::directx;
use meshclip::glam::{DMat4, DVec3};
use meshclip::render::{DepthOrder, Glow, Outliner, RgbaImage, Silhouette, Target, View};
use meshclip::scene::Scene;
use meshclip::wgpu::{self, TextureFormat};
use meshclip::{Mesh, Submesh, Transform};

use crate::support::*;

const GLOW: Glow = Glow { color: [0.0, 1.0, 0.0, 1.0], width: 6.0, through: false };

#[derive(Debug, Clone, Copy)]
struct Host {
    order: DepthOrder,
    depth: TextureFormat,
    samples: u32,
    orthographic: bool,
}

fn hosts() -> impl Iterator<Item = Host> {
    use TextureFormat::{Depth16Unorm, Depth24PlusStencil8, Depth32Float};
    let kinds =
        [(Depth32Float, 1, false), (Depth32Float, 4, false), (Depth24PlusStencil8, 4, true), (Depth16Unorm, 1, false)];
    let with = move |order| kinds.map(|(depth, samples, orthographic)| Host { order, depth, samples, orthographic });
    [DepthOrder::Forward, DepthOrder::Reversed].into_iter().flat_map(with)
}

impl Host {
    /// Shows -1 to 1 of the plane z = 0, from 4 away.
    fn view_projection(&self) -> DMat4 {
        let projection = match self.orthographic {
            true => directx::orthographic(-1.0, 1.0, -1.0, 1.0, 1.0, 10.0),
            false => directx::perspective(2.0 * 0.25_f64.atan(), 1.0, 1.0, 10.0),
        };
        let flip =
            if self.order == DepthOrder::Reversed { at([1.0, 1.0, -1.0], [0.0, 0.0, 1.0]) } else { DMat4::IDENTITY };
        flip * projection * DMat4::from_translation(-4.0 * DVec3::Z)
    }

    /// Draws two squares in red, then outlines the first.
    fn draw(&self, places: [DMat4; 2], glow: Glow) -> RgbaImage {
        let corners =
            places.map(|place| square().transformed(&Transform::new(place).unwrap()).unwrap().positions().to_vec());
        let mesh = Mesh::new(corners.concat(), [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]).unwrap();
        let mesh = mesh.with_submeshes([Submesh::new("part", 0..2), Submesh::new("other", 2..4)]).unwrap();
        let mesh = gpu().upload(&mesh).unwrap();

        let format = TextureFormat::Rgba8UnormSrgb;
        let (resolved, multisampled, depth) =
            (texture(format, 1), texture(format, 4), texture(self.depth, self.samples));
        let target = match self.samples {
            1 => Target::new(&resolved, &depth),
            _ => Target { resolve: Some(&resolved), ..Target::new(&multisampled, &depth) },
        };
        submit(&resolved, |encoder| {
            let store = wgpu::StoreOp::Store;
            let far = f32::from(self.order == DepthOrder::Forward);
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: target.color,
                    depth_slice: None,
                    resolve_target: target.resolve,
                    ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline(format));
            pass.set_vertex_buffer(0, mesh.vertices());
            pass.set_index_buffer(mesh.indices(), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..12, 0, 0..1);
            drop(pass);
            let part = Silhouette::of(&mesh, 0, DMat4::IDENTITY).unwrap();
            let mut outliner = Outliner::new(gpu().device(), gpu().queue());
            outliner.draw(encoder, &target, self.view_projection(), self.order, &[part], &glow);
        })
    }

    fn pipeline(&self, format: TextureFormat) -> wgpu::RenderPipeline {
        let matrix = self.view_projection().to_cols_array().map(|term| format!("{term:?}")).join(", ");
        let source = format!(
            "@vertex fn place(@location(0) p: vec3f) -> @builtin(position) vec4f {{
                 return mat4x4f({matrix}) * vec4(p, 1.0);
             }}
             @fragment fn red() -> @location(0) vec4f {{ return vec4(1.0, 0.0, 0.0, 1.0); }}"
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &gpu().device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let attributes = &wgpu::vertex_attr_array![0 => Float32x3];
        let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 12, step_mode: Default::default(), attributes })];
        let targets = &[Some(format.into())];
        let is_forward = self.order == DepthOrder::Forward;
        gpu().device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("host"),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth,
                depth_write_enabled: Some(true),
                depth_compare: Some(if is_forward {
                    wgpu::CompareFunction::Less
                } else {
                    wgpu::CompareFunction::Greater
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Pixels 16 to 47, each way.
fn the_part() -> DMat4 {
    at([0.5; 3], [0.0; 3])
}

fn glows(picture: &RgbaImage, columns: std::ops::Range<u32>) -> bool {
    picture.enumerate_pixels().any(|(x, _, pixel)| columns.contains(&x) && pixel[1] > 0)
}

#[test]
fn an_outline_is_absent_behind_an_occluder_and_present_beside_it() {
    for host in hosts() {
        let picture = host.draw([the_part(), at([1.0; 3], [1.0, 0.0, 1.0])], GLOW);
        assert!(!glows(&picture, 32..SIDE), "{host:?}");
        for (x, y) in [(15, 32), (24, 15), (24, 48)] {
            assert!(picture[(x, y)][1] > 240, "{host:?} at {x},{y}");
        }
        assert!((16..48).all(|y| (16..SIDE).all(|x| picture[(x, y)].0 == RED)), "{host:?}");
    }
}

#[test]
fn an_outline_fades_out_over_its_width() {
    let picture = hosts().next().unwrap().draw([the_part(), at([0.1; 3], [0.0, 0.0, -1.0])], GLOW);
    let ramp: Vec<u8> = (9..16).map(|x| picture[(x, 32)][1]).collect();
    assert!(ramp[0] == 0 && ramp.is_sorted_by(|a, b| a < b), "{ramp:?}");
}

#[test]
fn a_part_just_behind_a_wall_has_an_outline_only_if_it_shows_through() {
    for host in hosts() {
        let places = [the_part(), at([2.0; 3], [0.0, 0.0, 0.1])];
        assert!(!glows(&host.draw(places, GLOW), 0..SIDE), "{host:?}");
        assert!(host.draw(places, Glow { through: true, ..GLOW })[(48, 32)][1] > 240, "{host:?}");
    }
}

#[test]
fn an_outline_shows_on_the_sloping_surface_that_its_part_lies_in() {
    let slope = DMat4::from_rotation_x(-1.0);
    for host in hosts() {
        let picture = host.draw([slope * the_part(), slope * at([1.5; 3], [0.0; 3])], GLOW);
        for rows in [0..32, 32..SIDE] {
            assert!(rows.filter(|&y| picture[(32, y)][1] > 0).count() >= 5, "{host:?}");
        }
    }
}

#[test]
fn a_preview_outlines_only_the_highlighted_instance() {
    let mut scene = Scene::default();
    for x in [-0.5, 0.5] {
        add(&mut scene, square(), unlit([1.0, 0.0, 0.0, 1.0]), at([0.25; 3], [x, 0.0, 0.0]));
    }
    let picture = picture(&scene, &View { highlight: scene.find(&["node1".into()]).unwrap(), glow: GLOW, ..front() });
    assert!(!glows(&picture, 0..32) && picture[(39, 32)][1] > 240);
    assert_pixel(&picture, 48, 32, RED);
}
