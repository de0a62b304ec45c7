//! Records one frame.

use glam::{DMat3, DMat4, DVec3, Mat3, Vec2, Vec3};
use wgpu::{BufferUsages, Face, PrimitiveTopology};

use super::geometry::{Batch, Chunk, Geometry};
use super::pipeline::{Fragment, Frame, Stamp, Variant};
use super::projection::Projection;
use super::{Look, Preview};
use crate::Semantic;
use crate::render::target::holds_raw_srgb;
use crate::render::{DepthOrder, Lights, Outliner, RenderError, Silhouette, Target, View};
use crate::scene::{AlphaMode, cofactors};

/// A batch, and all that it is drawn with.
struct Draw<'a> {
    variant: Variant,
    image: &'a wgpu::BindGroup,
    chunk: &'a Chunk,
    batch: &'a Batch,
    stamp: Stamp,
}

impl Preview {
    /// Clears a host's colour and depth, and draws into them. Its depth is that of [`Self::view_projection`].
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        view: &View,
    ) -> Result<(), RenderError> {
        let projection = Projection::new(self, &view.camera, target.size())?;
        let light = |toward: Vec3, strength| {
            let toward = projection.to_view.transform_vector3(toward.as_dvec3()).normalize_or_zero();
            toward.as_vec3().extend(strength).into()
        };
        let frame = Frame {
            projection: projection.terms.as_vec4().into(),
            key: light(view.lights.key, Lights::KEY),
            fill: light(view.lights.fill, Lights::FILL),
            ambient: Lights::AMBIENT,
            encode: holds_raw_srgb(target.format).into(),
            padding: [0; 2],
        };
        let frame = self.gpu.buffer("preview frame", BufferUsages::UNIFORM, &[frame]);
        let frame = self.gpu.group("preview frame", &self.pipelines.frame_layout, &[(0, frame.as_entire_binding())]);

        let mut draws = Vec::new();
        for (geometry, matrix) in self.shown() {
            let to_view = projection.to_view * matrix;
            if !geometry.stays_in_bounds || projection.may_see(&geometry.bounds, &to_view) {
                self.list(geometry, to_view, target, view, &mut draws);
            }
        }
        // What is blended goes last, from the back; the rest keeps its order.
        let order = |draw: &Draw| match draw.variant.fragment {
            Fragment::Blended => draw.stamp.place[2][3],
            _ => f32::NEG_INFINITY,
        };
        draws.sort_by(|a, b| order(a).total_cmp(&order(b)));

        let mut pass = target.begin(encoder, "preview", Some(view.background));
        pass.set_bind_group(0, &frame, &[]);
        let most = self.gpu.device.limits().max_buffer_size as usize / size_of::<Stamp>();
        draws.chunks(most).for_each(|draws| self.record(&mut pass, draws));
        drop(pass);

        if !view.highlight.is_empty() {
            let mut outliner = self.outliner.take().unwrap_or_else(|| Outliner::new(&self.gpu.device, &self.gpu.queue));
            let (matrix, parts) = (projection.view_projection(), self.silhouettes(view));
            outliner.draw(encoder, target, matrix, DepthOrder::Reversed, &parts, &view.glow);
            self.outliner = Some(outliner);
        }
        Ok(())
    }

    /// Appends the draws of one instance.
    fn list<'a>(
        &'a self,
        geometry: &'a Geometry,
        to_view: DMat4,
        target: &Target,
        view: &View,
        draws: &mut Vec<Draw<'a>>,
    ) {
        let placed = placed(geometry, to_view);
        let back = if to_view.determinant() < 0.0 { Face::Front } else { Face::Back };
        let pixel = 2.0 / Vec2::from(target.size().map(|side| side as f32));
        for (chunk, batch) in geometry.batches() {
            let mark = view.cap_color.filter(|_| batch.is_cap);
            let own = batch.material.and_then(|material| self.looks.get(material as usize));
            let look = own.filter(|_| mark.is_none()).unwrap_or(const { &Look::PLAIN });
            let normal = geometry.attribute(Semantic::Normal);
            let color = geometry.attribute(Semantic::Color).filter(|_| mark.is_none());
            let uv = look.texture.and_then(|texture| geometry.attribute(Semantic::Uv(texture.uv_set)));
            let (fragment, cutoff) = match look.alpha {
                AlphaMode::Opaque => (Fragment::Opaque, 0.0),
                AlphaMode::Mask(cutoff) => (Fragment::Masked, cutoff),
                AlphaMode::Blend => (Fragment::Blended, 0.0),
            };
            let is_surface = batch.topology == PrimitiveTopology::TriangleList;
            let variant = Variant {
                formats: target.formats(),
                stride: geometry.stride,
                attributes: [normal, color, uv],
                topology: batch.topology,
                cull_mode: (is_surface && !look.double_sided && !view.back_faces).then_some(back),
                fragment,
            };
            let to_image = look.texture.map_or(Mat3::IDENTITY, |texture| texture.transform.into());
            let stamp = Stamp {
                tint: mark.unwrap_or(look.color),
                uv: [0, 1].map(|row| to_image.row(row).into()),
                lit: f32::from(!look.unlit && (is_surface || normal.is_some())),
                cutoff,
                ..placed
            };
            // WebGPU draws lines and points one pixel wide, which is too faint, so they are drawn four times over.
            let shifts: &[_] =
                if is_surface { &[[0.0; 2]] } else { &[[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]] };
            draws.extend(shifts.iter().map(|&shift| {
                let stamp = Stamp { shift: (pixel * Vec2::from(shift)).into(), ..stamp };
                Draw { variant, image: look.image.as_ref().unwrap_or(&self.textures.white), chunk, batch, stamp }
            }));
        }
    }

    /// Neighbours that differ only in their stamps become one instanced draw.
    fn record(&self, pass: &mut wgpu::RenderPass, draws: &[Draw]) {
        let stamps: Vec<Stamp> = draws.iter().map(|draw| draw.stamp).collect();
        pass.set_vertex_buffer(1, self.gpu.buffer("preview stamps", BufferUsages::VERTEX, &stamps).slice(..));
        let mut first = 0;
        for run in draws.chunk_by(|a, b| std::ptr::eq(a.batch, b.batch) && a.variant == b.variant) {
            let Draw { variant, image, chunk, batch, .. } = run[0];
            let [vertices, indices] = chunk.buffers();
            pass.set_pipeline(&self.pipelines.get(&self.gpu, &self.textures.layout, variant));
            pass.set_bind_group(1, image, &[]);
            pass.set_vertex_buffer(0, vertices);
            pass.set_index_buffer(indices, wgpu::IndexFormat::Uint32);
            pass.draw_indexed(batch.indices.clone(), 0, first..first + run.len() as u32);
            first += run.len() as u32;
        }
    }

    fn silhouettes(&self, view: &View) -> Vec<Silhouette<'_>> {
        let mut silhouettes = Vec::new();
        for (instance, submeshes) in &view.highlight {
            let Some(item) = self.position(instance).map(|index| &self.items[index]) else { continue };
            let Some(geometry) = &item.shown else { continue };
            for (chunk, batch) in geometry.batches().filter(|(_, batch)| submeshes.contains(&batch.submesh)) {
                let [vertices, indices] = chunk.buffers();
                silhouettes.push(Silhouette {
                    vertices,
                    stride: geometry.stride,
                    indices,
                    index_format: wgpu::IndexFormat::Uint32,
                    range: batch.indices.clone(),
                    topology: batch.topology,
                    transform: item.instance.matrix,
                    bounds: Some(geometry.bounds),
                });
            }
        }
        silhouettes
    }
}

/// A stamp that says only where an instance is.
fn placed(geometry: &Geometry, to_view: DMat4) -> Stamp {
    let origin = geometry.bounds.center();
    let place = (to_view * DMat4::from_translation(origin.as_dvec3())).as_mat4();
    let turn = cofactors(DMat3::from_mat4(to_view));
    let largest =
        [turn.x_axis, turn.y_axis, turn.z_axis].map(DVec3::length).into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let normal = (turn / largest).as_mat3();
    Stamp {
        origin: origin.into(),
        place: [0, 1, 2].map(|row| place.row(row).into()),
        normal: [0, 1, 2].map(|row| normal.row(row).into()),
        ones: [1.0; 3],
        ..bytemuck::Zeroable::zeroed()
    }
}
