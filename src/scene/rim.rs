//! The mean colour of a surface where it meets its caps.

use foldhash::{HashMap, HashSet};
use glam::{DVec3, Vec3, Vec4};

use super::join::face_colors;
use super::pixels::{Pixels, sample, size};
use super::{AlphaMode, Material};
use crate::mesh::position_key;
use crate::{Attribute, Mesh, Semantic, Submesh, ToVector, Topology};

/// The colours of one object at the rim, in the three places where a mesh has them. Their product is the mean.
#[derive(Debug, Clone, Copy)]
pub(super) struct RimColor {
    pub vertex: Vec3,
    pub face: Vec3,
    /// `None` if no surface there has a material.
    pub material: Option<Vec3>,
    pub unlit: bool,
}

impl RimColor {
    /// For an object that has no colours but its one material's.
    fn of(material: Option<&Material>) -> Self {
        let unlit = material.is_some_and(|material| material.unlit);
        Self { vertex: Vec3::ONE, face: Vec3::ONE, material: material.map(|it| Vec3::from_slice(&it.color)), unlit }
    }
}

/// Integrals along the rim.
#[derive(Default)]
struct Sums {
    length: f64,
    vertex: DVec3,
    vertex_and_face: DVec3,
    all: DVec3,
    any_material: bool,
    any_lit: bool,
}

impl Sums {
    fn mean(&self) -> RimColor {
        let ratio = |a: DVec3, b: DVec3| (a / b).as_vec3().map(|it| if it.is_finite() { it } else { 1.0 });
        RimColor {
            vertex: ratio(self.vertex, DVec3::splat(self.length)),
            face: ratio(self.vertex_and_face, self.vertex),
            material: self.any_material.then(|| ratio(self.all, self.vertex_and_face)),
            unlit: !self.any_lit,
        }
    }
}

/// One colour for each of the caps that a cut of `source` appended to the submeshes of `remnant`.
pub(super) fn rim_colors(remnant: &Mesh, source: &Mesh, materials: &[Material], pixels: &Pixels) -> Vec<RimColor> {
    let (surfaces, caps) = remnant.submeshes().split_at(source.submeshes().len());
    let mut sums: HashMap<u32, Sums> = caps.iter().map(|cap| (cap.object, Sums::default())).collect();
    let is_colored = remnant.attribute(&Semantic::Color).or(face_colors(remnant)).is_some();
    let material_of = |surface: &Submesh| surface.material.map(|material| &materials[material as usize]);
    // Most objects are all of one colour, which spares the search for their rim.
    let mut plain: HashMap<u32, Option<Option<u32>>> = HashMap::default();
    for surface in surfaces.iter().filter(|surface| sums.contains_key(&surface.object)) {
        let is_plain = !is_colored && material_of(surface).is_none_or(|material| material.texture.is_none());
        let own = is_plain.then_some(surface.material);
        plain.entry(surface.object).and_modify(|all| *all = all.filter(|_| *all == own)).or_insert(own);
    }
    sums.retain(|object, _| plain[object].is_none());
    if !sums.is_empty() {
        let on_cap = vertices_on(remnant, caps);
        for_each_edge(remnant, surfaces, 1, |surface, face, ends| {
            if ends.iter().all(|&end| on_cap[end as usize])
                && let Some(sums) = sums.get_mut(&surface.object)
            {
                add_edge(sums, remnant, face, ends, material_of(surface), pixels);
            }
        });
        // A region within a solid has caps but no rim. There a spread of all the object's edges stands in.
        let rimless: HashSet<u32> = sums.iter().filter(|(_, sums)| sums.length == 0.0).map(|(&it, _)| it).collect();
        let surfaces = source.submeshes().iter().filter(|surface| rimless.contains(&surface.object));
        for_each_edge(source, surfaces, source.triangles().len() / 1024 + 1, |surface, face, ends| {
            add_edge(sums.entry(surface.object).or_default(), source, face, ends, material_of(surface), pixels);
        });
    }
    let color = |cap: &Submesh| match plain[&cap.object] {
        Some(material) => RimColor::of(material.map(|material| &materials[material as usize])),
        None => sums[&cap.object].mean(),
    };
    caps.iter().map(color).collect()
}

/// Visits the edges of every `step`th face of `surfaces`.
fn for_each_edge<'a>(
    mesh: &Mesh,
    surfaces: impl IntoIterator<Item = &'a Submesh>,
    step: usize,
    mut visit: impl FnMut(&Submesh, usize, [u32; 2]),
) {
    for surface in surfaces.into_iter().filter(|surface| surface.topology == Topology::Triangles) {
        for face in surface.triangles().step_by(step) {
            let [a, b, c] = mesh.triangles()[face];
            [[a, b], [b, c], [c, a]].into_iter().for_each(|ends| visit(surface, face, ends));
        }
    }
}

/// For each vertex, whether one of the `caps` has a vertex in the same place.
fn vertices_on(mesh: &Mesh, caps: &[Submesh]) -> Vec<bool> {
    let corners = caps.iter().flat_map(|cap| mesh.triangles()[cap.triangles()].as_flattened());
    let places: HashSet<_> = corners.map(|&vertex| position_key(mesh.positions()[vertex as usize])).collect();
    mesh.positions().iter().map(|&position| places.contains(&position_key(position))).collect()
}

fn add_edge(sums: &mut Sums, mesh: &Mesh, face: usize, ends: [u32; 2], material: Option<&Material>, pixels: &Pixels) {
    let [a, b] = ends.map(|end| mesh.positions()[end as usize].to_vector());
    let color = |column: Option<&Attribute>, row: usize| {
        let values = column.map(|column| Vec3::from_slice(bytemuck::cast_slice(column.row(row))));
        values.filter(|color| color.is_finite()).unwrap_or(Vec3::ONE)
    };
    let vertex = ends.map(|end| color(mesh.attribute(&Semantic::Color), end as usize));
    let face = color(face_colors(mesh), face);
    let textured = material.and_then(|material| {
        let texture = material.texture?;
        let uvs = mesh.attribute(&Semantic::Uv(texture.uv_set))?.rows::<f32, 2>()?;
        Some((
            texture,
            pixels.get(texture.image)?,
            ends.map(|end| texture.transform.transform_point2(uvs[end as usize].into())),
        ))
    });
    let texels = textured.map_or(1.0, |(_, image, [a, b])| ((b - a) * size(image)).length());
    let samples = (texels as usize).clamp(1, 64);
    for along in (0..samples).map(|sample| (sample as f32 + 0.5) / samples as f32) {
        let texel = textured.map_or(Vec4::ONE, |(texture, image, [a, b])| sample(&texture, image, a.lerp(b, along)));
        // What shows through a hole in a texture is not its colour.
        let is_opaque = material.is_none_or(|material| material.alpha == AlphaMode::Opaque);
        let weight = a.distance(b) / samples as f64 * if is_opaque { 1.0 } else { f64::from(texel.w).max(1e-3) };
        let vertex = vertex[0].lerp(vertex[1], along);
        let base = (material.map_or(Vec4::ONE, |material| material.color.into()) * texel).truncate();
        sums.length += weight;
        sums.vertex += vertex.as_dvec3() * weight;
        sums.vertex_and_face += (vertex * face).as_dvec3() * weight;
        sums.all += (vertex * face * base).as_dvec3() * weight;
    }
    sums.any_material |= material.is_some();
    sums.any_lit |= material.is_none_or(|material| !material.unlit);
}
