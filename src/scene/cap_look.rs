//! Gives new caps their colour, material and submesh.

use foldhash::HashMap;
use glam::Vec3;

use super::join::{face_colors, merge_submeshes};
use super::rim::RimColor;
use super::{AlphaMode, Material, Scene, SceneError, linear_to_srgb, srgb_to_linear};
use crate::{Attribute, CapSubmesh, Caps, Mesh, Semantic, Submesh, Topology};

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

    /// Dresses the last submeshes of `mesh`, which are new caps with these `rims`.
    ///
    /// `named` is its [`Self::material`], and `intern` gives the number of any other that the caps need.
    pub(super) fn dress(
        &self,
        mesh: &mut Mesh,
        rims: &[RimColor],
        named: Option<u32>,
        mut intern: impl FnMut(Material) -> u32,
    ) {
        let first = mesh.submeshes.len() - rims.len();
        let (by_vertex, by_face) = (mesh.attribute(&Semantic::Color).is_some(), face_colors(mesh).is_some());
        let mut homes: Vec<usize> = (0..mesh.submeshes.len()).collect();
        // For each object, the number and material of each submesh of caps that it has already.
        let mut old_caps: HashMap<u32, Vec<(usize, Option<u32>)>> = HashMap::default();
        for (number, old) in mesh.submeshes[..first].iter().enumerate() {
            if old.name == CAP && old.topology == Topology::Triangles {
                old_caps.entry(old.object).or_default().push((number, old.material));
            }
        }
        for (index, rim) in (first..).zip(rims) {
            let old_caps = old_caps.get(&mesh.submeshes[index].object).map_or(&[][..], Vec::as_slice);
            let mut plain = |color: Vec3, alpha| intern(plain(color, alpha, rim.unlit));
            let (vertex, face, material) = match *self {
                Self::Plain => {
                    let old = old_caps.first().map(|&(_, material)| material);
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
                Self::Material(_) | Self::Surface => (Vec3::ONE, Vec3::ONE, named),
            };
            homes[index] = old_caps.iter().find(|&&(_, old)| old == material).map_or(index, |&(number, _)| number);
            let cap = Submesh { name: CAP.into(), material, ..mesh.submeshes[index].clone() };
            let vertices = mesh.indices[3 * cap.triangles().start..3 * cap.triangles().end].iter();
            paint(&mut mesh.attributes, vertices.map(|&vertex| vertex as usize), vertex);
            paint(&mut mesh.triangle_data, cap.triangles(), face);
            mesh.submeshes[index] = cap;
        }
        merge_submeshes(mesh, &homes);
    }
}

/// Rounded to eight bits, which lets caps of the same colour share it, and named for them.
fn plain(color: Vec3, alpha: f32, unlit: bool) -> Material {
    let bytes = color.to_array().map(|channel| (linear_to_srgb(channel) * 255.0).round() as u8);
    let [r, g, b] = bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
    Material {
        name: format!("{CAP}_{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]),
        color: [r, g, b, alpha],
        alpha: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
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
