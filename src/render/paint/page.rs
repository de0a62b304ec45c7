//! Draws the page to be coloured in.

use foldhash::{HashMap, HashSet};
use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::{Canvas, canvases};
use crate::render::{Parts, Preview, RenderError, View};
use crate::scene::{Material, Scene, Wrap};
use crate::{Camera, Mesh, Semantic, Topology, Transform};

/// Faces that meet at more than about 40° have a crease between them.
const CREASE_COSINE: f32 = 0.75;

/// How many repeats of the texture one edge is followed through, along each axis.
const MOST_REPEATS: i32 = 8;

/// A square page, `size` pixels wide, with the UV layout of `parts`: the borders of its islands in black, and the
/// model's creases in grey. Brackets mark the page's corners, and the one at the top left is filled in.
pub fn page(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    scene: &Scene,
    parts: &Parts,
    size: u32,
) -> Result<RgbaImage, RenderError> {
    let (mut edges, mut seen) = (Edges::default(), HashSet::default());
    for canvas in canvases(scene, parts)? {
        if seen.insert((canvas.mesh, canvas.submesh)) {
            edges.add(&scene.meshes[canvas.mesh].mesh, &canvas);
        }
    }
    let [mut borders, creases] = edges.lines();
    borders.extend([[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]].map(ends));

    let mut drawing = Scene::default();
    add_layer(&mut drawing, &creases, 0.55)?;
    add_layer(&mut drawing, &borders, 0.0)?;
    let mut camera = Camera::new([0.5, -0.5, 0.5], [0.5, -0.5, 0.0]);
    camera.lens.fov = 90.0;
    let view = View { background: [1.0; 4], ..View::new(camera) };
    let mut page = Preview::new(device, queue, &drawing)?.picture(&view, [size; 2])?;
    mark_corners(&mut page);
    Ok(page)
}

fn ends([u0, v0, u1, v1]: [f32; 4]) -> [Vec2; 2] {
    [Vec2::new(u0, v0), Vec2::new(u1, v1)]
}

/// The edges of triangles, told apart by where their ends are both in space and on the page.
#[derive(Default)]
struct Edges {
    numbers: HashMap<[[u32; 5]; 2], usize>,
    edges: Vec<Edge>,
}

struct Edge {
    ends: [Vec2; 2],
    wrap: [Wrap; 2],
    /// Of the first face that had it.
    normal: Vec3,
    /// Whether it is a crease, once a second face has had it.
    is_crease: Option<bool>,
}

impl Edges {
    fn add(&mut self, mesh: &Mesh, Canvas { submesh, mapping, .. }: &Canvas) {
        let uvs = mesh.attribute(&Semantic::Uv(mapping.uv_set)).and_then(|uvs| uvs.rows::<f32, 2>());
        let uvs = uvs.expect("a canvas has UVs");
        for triangle in mesh.submeshes()[*submesh].triangles() {
            let places = mesh.corners(triangle).map(Vec3::from);
            let [a, b, c] = places.map(|place| place.as_dvec3());
            let Some(normal) = (b - a).cross(c - a).try_normalize().map(|normal| normal.as_vec3()) else { continue };
            let on_page =
                mesh.triangles()[triangle].map(|at| mapping.transform.transform_point2(uvs[at as usize].into()));
            for corners in [[0, 1], [1, 2], [2, 0]] {
                // Adding zero makes -0 the same as 0.
                let bits = |i: usize| {
                    [places[i].x, places[i].y, places[i].z, on_page[i].x, on_page[i].y].map(|x| (x + 0.0).to_bits())
                };
                let mut key = corners.map(bits);
                key.sort_unstable();
                let number = *self.numbers.entry(key).or_insert(self.edges.len());
                match self.edges.get_mut(number) {
                    Some(edge) => edge.is_crease = Some(edge.normal.dot(normal).abs() < CREASE_COSINE),
                    None => self.edges.push(Edge {
                        ends: corners.map(|i| on_page[i]),
                        wrap: mapping.wrap,
                        normal,
                        is_crease: None,
                    }),
                }
            }
        }
    }

    /// The borders and the creases, brought onto the page as the texture wraps.
    fn lines(&self) -> [Vec<[Vec2; 2]>; 2] {
        let mut lines = [Vec::new(), Vec::new()];
        let is_drawn = |edge: &&Edge| {
            edge.is_crease != Some(false) && edge.ends.iter().all(|end| end.abs().max_element() < 1e6 && !end.is_nan())
        };
        for edge in self.edges.iter().filter(is_drawn) {
            let along = |axis: usize| wrapped(edge.ends.map(|end| end[axis]), edge.wrap[axis]);
            let copies = along(0).flat_map(|u| along(1).map(move |v| ends([u[0], v[0], u[1], v[1]])));
            lines[usize::from(edge.is_crease.is_some())].extend(copies);
        }
        lines
    }
}

/// One coordinate of an edge's ends, as seen from each repeat of the texture that the edge passes through.
fn wrapped([a, b]: [f32; 2], wrap: Wrap) -> impl Iterator<Item = [f32; 2]> {
    let first = a.min(b).floor() as i32;
    let repeats = (a.max(b).ceil() as i32 - first).clamp(1, MOST_REPEATS);
    (if wrap == Wrap::Clamp { 0..1 } else { first..first + repeats }).map(move |repeat| {
        let is_mirrored = wrap == Wrap::Mirror && repeat % 2 != 0;
        [a, b].map(|end| end - repeat as f32).map(|end| if is_mirrored { 1.0 - end } else { end })
    })
}

/// Adds lines in this `grey`, with the page's top left at the origin and its down along -Y.
fn add_layer(drawing: &mut Scene, lines: &[[Vec2; 2]], grey: f32) -> Result<(), RenderError> {
    let positions: Vec<_> = lines.as_flattened().iter().map(|end| [end.x, -end.y, 0.0]).collect();
    let indices: Vec<_> = (0..lines.len() as u32).flat_map(|line| [2 * line, 2 * line + 1, 2 * line + 1]).collect();
    let mut mesh = Mesh::new(positions, indices)?;
    let submesh = &mut mesh.submeshes_mut()[0];
    (submesh.topology, submesh.material) = (Topology::Lines, Some(drawing.materials.len() as u32));
    drawing.materials.push(Material { color: [grey, grey, grey, 1.0], ..Material::default() });
    drawing.add("lines", mesh, &Transform::IDENTITY);
    Ok(())
}

/// The marks are small, as they will be part of the texture.
fn mark_corners(page: &mut RgbaImage) {
    let size = page.width();
    let (arm, thickness) = (size.div_ceil(28), size.div_ceil(200));
    for (x, y) in (0..arm).flat_map(|x| (0..arm).map(move |y| (x, y))) {
        let is_bracket = x.min(y) < thickness;
        let (right, bottom) = (size - 1 - x, size - 1 - y);
        let marks = [
            (x, y, is_bracket || x + y < arm),
            (right, y, is_bracket),
            (x, bottom, is_bracket),
            (right, bottom, is_bracket),
        ];
        for (x, y, _) in marks.into_iter().filter(|mark| mark.2) {
            page.put_pixel(x, y, [0, 0, 0, 255].into());
        }
    }
}
