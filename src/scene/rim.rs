//! The mean colour of a surface where it meets its caps.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::join::face_colors;
use super::{AlphaMode, Material, Scene, Texture, Wrap, srgb_to_linear};
use crate::mesh::position_key;
use crate::{Attribute, Mesh, Semantic, Submesh, ToVector, Topology};

/// A scene's images, each decoded when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Pixels(Vec<(Arc<[u8]>, Decoded)>);

/// `None` once the image has proved to be missing or unreadable.
type Decoded = OnceLock<Option<RgbaImage>>;

impl Pixels {
    /// A mean needs no more detail than this, and a scene may have hundreds of large textures.
    const MAX_SIDE: u32 = 1024;

    /// Follows any change to the scene's images.
    pub fn refresh(&mut self, scene: &Scene) {
        let is_same = |(known, image): &(&(Arc<[u8]>, _), &super::Image)| Arc::ptr_eq(&known.0, &image.bytes);
        let same = self.0.iter().zip(&scene.images).take_while(is_same).count();
        self.0.truncate(same);
        self.0.extend(scene.images[same..].iter().map(|image| (Arc::clone(&image.bytes), OnceLock::new())));
    }

    fn get(&self, image: usize) -> Option<&RgbaImage> {
        let (bytes, decoded) = &self.0[image];
        let decode = || {
            let image = image::load_from_memory(bytes).ok()?.into_rgba8();
            let step = image.width().max(image.height()).div_ceil(Self::MAX_SIDE).max(1);
            let (width, height) = (image.width().div_ceil(step), image.height().div_ceil(step));
            (width * height > 0).then(|| RgbaImage::from_fn(width, height, |x, y| *image.get_pixel(x * step, y * step)))
        };
        decoded.get_or_init(decode).as_ref()
    }
}

/// The colours of one object at the rim, in the three places where a mesh has them. Their product is the mean.
#[derive(Debug, Clone, Copy)]
pub(super) struct RimColor {
    pub vertex: Vec3,
    pub face: Vec3,
    /// `None` if no surface there has a material.
    pub material: Option<Vec3>,
    pub unlit: bool,
}

/// Integrals along the rim.
#[derive(Default)]
struct Sums {
    length: f64,
    vertex: glam::DVec3,
    vertex_and_face: glam::DVec3,
    all: glam::DVec3,
    any_material: bool,
    any_lit: bool,
}

impl Sums {
    fn mean(&self) -> RimColor {
        let ratio = |a: glam::DVec3, b: glam::DVec3| (a / b).as_vec3().map(|it| if it.is_finite() { it } else { 1.0 });
        RimColor {
            vertex: ratio(self.vertex, glam::DVec3::splat(self.length)),
            face: ratio(self.vertex_and_face, self.vertex),
            material: self.any_material.then(|| ratio(self.all, self.vertex_and_face)),
            unlit: !self.any_lit,
        }
    }
}

/// One colour for each of the caps that a cut of `source` appended to the submeshes of `piece`.
pub(super) fn rim_colors(piece: &Mesh, source: &Mesh, materials: &[Material], pixels: &Pixels) -> Vec<RimColor> {
    let (surfaces, caps) = piece.submeshes().split_at(source.submeshes().len());
    let mut sums: foldhash::HashMap<u32, Sums> = caps.iter().map(|cap| (cap.object, Sums::default())).collect();
    let is_colored = piece.attribute(&Semantic::Color).or(face_colors(piece)).is_some();
    if !caps.is_empty() && (is_colored || surfaces.iter().any(|surface| surface.material.is_some())) {
        let on_cap = vertices_on(piece, caps);
        for_each_edge(piece, surfaces, 1, |surface, face, ends| {
            if ends.iter().all(|&end| on_cap[end as usize])
                && let Some(sums) = sums.get_mut(&surface.object)
            {
                add_edge(sums, piece, face, ends, surface.material.map(|it| &materials[it as usize]), pixels);
            }
        });
        // A region within a solid has caps but no rim. There a spread of all the object's edges stands in.
        let rimless: foldhash::HashSet<u32> =
            sums.iter().filter(|(_, sums)| sums.length == 0.0).map(|(&it, _)| it).collect();
        let surfaces = source.submeshes().iter().filter(|surface| rimless.contains(&surface.object));
        for_each_edge(source, surfaces, source.triangles().len() / 1024 + 1, |surface, face, ends| {
            let material = surface.material.map(|it| &materials[it as usize]);
            add_edge(sums.entry(surface.object).or_default(), source, face, ends, material, pixels);
        });
    }
    caps.iter().map(|cap| sums[&cap.object].mean()).collect()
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
    let places: foldhash::HashSet<_> = corners.map(|&vertex| position_key(mesh.positions()[vertex as usize])).collect();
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

fn size(image: &RgbaImage) -> Vec2 {
    glam::UVec2::from(image.dimensions()).as_vec2()
}

/// The nearest texel, in linear light.
fn sample(texture: &Texture, image: &RgbaImage, uv: Vec2) -> Vec4 {
    let [x, y] = [0, 1].map(|axis| {
        let within = match texture.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => uv[axis],
        };
        (within * size(image)[axis]).min(size(image)[axis] - 1.0) as u32
    });
    let texel = Vec4::from(image.get_pixel(x, y).0.map(f32::from)) / 255.0;
    texel.truncate().map(srgb_to_linear).extend(texel.w)
}
