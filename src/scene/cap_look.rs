//! Gives new caps their colour, material and submesh.

use glam::Vec3;

use super::document::intern;
use super::join::{face_colors, merge_submeshes};
use super::rim::RimColor;
use super::{Material, Scene, SceneError, linear_to_srgb, srgb_to_linear};
use crate::{Attribute, CapSubmesh, Caps, Mesh, Semantic, Submesh};

/// The name of every submesh of caps.
const CAP: &str = "cap";

/// What caps are called until they are dressed. No file has such a name, so the clipper always makes new submeshes.
const NEW_CAP: &str = "\0new cap";

/// How the cuts through a scene are closed.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneCaps {
    /// What the caps look like.
    pub look: CapLook,
    /// As in [`Caps`].
    pub uv_scale: f64,
    /// As in [`Caps`].
    pub close_gaps: f64,
}

impl Default for SceneCaps {
    fn default() -> Self {
        let Caps { uv_scale, close_gaps, .. } = Caps::default();
        Self { look: CapLook::Plain, uv_scale, close_gaps }
    }
}

/// What caps look like. Except with `Surface`, they go in a submesh called `cap`, which later cuts reuse.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum CapLook {
    /// Plain, in the mean colour of the object's surface at the rim, or like the caps that the object already has.
    /// An object with no colour or material gains none.
    #[default]
    Plain,
    /// Plain, in this linear RGBA colour.
    Color([f32; 4]),
    /// In the scene's material of this name.
    Material(String),
    /// In the submesh and material of the surface at the rim.
    Surface,
}

impl SceneCaps {
    pub(super) fn for_clipper(&self) -> Caps {
        let submesh =
            if self.look == CapLook::Surface { CapSubmesh::Surface } else { CapSubmesh::Named(NEW_CAP.into()) };
        Caps { submesh, uv_scale: self.uv_scale, close_gaps: self.close_gaps }
    }
}

impl CapLook {
    /// The material that it names, if it names one.
    pub(super) fn material(&self, scene: &Scene) -> Result<Option<u32>, SceneError> {
        let Self::Material(name) = self else { return Ok(None) };
        let names = || scene.materials.iter().map(|material| material.name.as_str());
        let found =
            names().position(|known| known == name).ok_or_else(|| SceneError::unknown("material", name, names()))?;
        Ok(Some(found as u32))
    }

    /// Dresses the last submeshes of `piece`, which are new caps with these `rims`. It may add to `scene`'s materials.
    pub(super) fn dress(&self, piece: &mut Mesh, rims: &[RimColor], scene: &mut Scene) -> Result<(), SceneError> {
        let first = piece.submeshes.len() - rims.len();
        let (by_vertex, by_face) = (piece.attribute(&Semantic::Color).is_some(), face_colors(piece).is_some());
        let mut homes: Vec<usize> = (0..piece.submeshes.len()).collect();
        let is_old_cap =
            |&at: &usize| piece.submeshes[at].name == CAP && piece.submeshes[at].topology == Default::default();
        let old_caps: Vec<usize> = (0..first).filter(is_old_cap).collect();
        for (index, rim) in (first..).zip(rims) {
            let object = piece.submeshes[index].object;
            let old_caps =
                || old_caps.iter().map(|&at| (at, &piece.submeshes[at])).filter(|(_, old)| old.object == object);
            let mut plain = |color: Vec3, alpha| intern(&mut scene.materials, plain(color, alpha, rim.unlit)) as u32;
            let (vertex, face, material) = match *self {
                Self::Plain => {
                    let old = old_caps().next().map(|(_, old)| old.material);
                    (rim.vertex, rim.face, old.unwrap_or_else(|| rim.material.map(|color| plain(color, 1.0))))
                }
                // The colour goes where the mesh has its own, so that every format that shows the mesh's shows it.
                Self::Color([r, g, b, alpha]) => {
                    let color = Vec3::new(r, g, b);
                    let at = |here: bool| if here { color } else { Vec3::ONE };
                    let needs_material = !(by_vertex || by_face) || rim.material.is_some() || alpha < 1.0;
                    let material = needs_material.then(|| plain(at(!(by_vertex || by_face)), alpha));
                    (at(by_vertex), at(!by_vertex), material)
                }
                _ => (Vec3::ONE, Vec3::ONE, self.material(scene)?),
            };
            homes[index] = old_caps().find(|(_, old)| old.material == material).map_or(index, |(at, _)| at);
            let cap = Submesh { name: CAP.into(), material, ..piece.submeshes[index].clone() };
            let vertices = piece.indices[3 * cap.triangles().start..3 * cap.triangles().end].iter();
            paint(&mut piece.attributes, vertices.map(|&vertex| vertex as usize), vertex);
            paint(&mut piece.triangle_data, cap.triangles(), face);
            piece.submeshes[index] = cap;
        }
        merge_submeshes(piece, &homes);
        Ok(())
    }
}

/// Rounded to eight bits, which lets caps of the same colour share it, and named for them.
fn plain(color: Vec3, alpha: f32, unlit: bool) -> Material {
    let bytes = color.to_array().map(|channel| (linear_to_srgb(channel) * 255.0).round() as u8);
    let [r, g, b] = bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
    Material {
        name: format!("{CAP}_{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]),
        color: [r, g, b, alpha],
        alpha: if alpha < 1.0 { super::AlphaMode::Blend } else { super::AlphaMode::Opaque },
        unlit,
        ..Material::default()
    }
}

fn paint(columns: &mut [Attribute], rows: impl Iterator<Item = usize> + Clone, color: Vec3) {
    for Attribute { field, words } in columns {
        let row = match &field.semantic {
            Semantic::Color if field.check().is_ok() => color.extend(1.0).to_array().map(f32::to_bits),
            // The digits that `f32` lost of the rim's colours do not belong to this one.
            Semantic::Named(name) if name == "color.residual" && field.width <= 4 => [0; 4],
            _ => continue,
        };
        rows.clone().for_each(|at| words[at * field.width..][..field.width].copy_from_slice(&row[..field.width]));
    }
}
