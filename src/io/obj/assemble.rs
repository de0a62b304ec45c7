//! Makes a scene of an OBJ file's statements.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::mtl::Library;
use super::parse::{ABSENT, Chunk, Statement};
use crate::io::model::Model;
use crate::io::residual::Positions;
use crate::io::seams::Seams;
use crate::io::{Cause, Source, convention, polygon};
use crate::scene::Scene;
use crate::scene::join::smooth_normals;
use crate::{Attribute, Mesh, Semantic, Topology};

pub(super) fn assemble(mut chunks: Vec<Chunk>, source: &mut Source) -> Result<Scene, Cause> {
    let mut colors = gather_colors(&mut chunks);
    let mut decimals = gather(&mut chunks, |chunk| &mut chunk.positions);
    let (uvs, normals) = (gather(&mut chunks, |chunk| &mut chunk.uvs), gather(&mut chunks, |chunk| &mut chunk.normals));
    let is_cloud = chunks.iter().all(|chunk| chunk.corners.is_empty());
    let mut seams = Seams::new(decimals.len());
    if is_cloud {
        let own = |count: usize, vertex: usize| if count == decimals.len() { vertex as u32 } else { ABSENT };
        seams.keys =
            (0..decimals.len()).map(|vertex| Some([own(uvs.len(), vertex), own(normals.len(), vertex)])).collect();
    } else if chunks.iter().any(|chunk| !chunk.keys.is_empty()) {
        for chunk in &mut chunks {
            let keys = std::mem::take(&mut chunk.keys).into_iter().chain(std::iter::repeat([ABSENT; 2]));
            chunk.corners.iter_mut().zip(keys).for_each(|(corner, key)| *corner = seams.vertex(*corner, key));
        }
        seams.extend(&mut decimals, 1);
    }

    let mut model = Model { positions: Positions::from_decimals(&decimals), ..Model::default() };
    drop(decimals);
    let mut parts = Parts::default();
    chunks.into_iter().for_each(|chunk| parts.add(chunk, &model.positions.points, source));
    if let (true, Some(unknown)) = (model.positions.points.is_empty(), parts.unknown.first()) {
        return Err(Cause::Malformed(format!("it has no vertices, and {unknown} is not an OBJ statement")));
    }
    parts.report(source);
    // Normals say all that smoothing groups do.
    let library = parts.finish(&mut model, normals.is_empty());
    if is_cloud {
        model.add_cloud();
    }

    if let Some(mut normals) = look_up(&seams, 1, &normals) {
        fill_in_normals(&mut normals, &model)?;
        model.attributes.push(Attribute::new(Semantic::Normal, 3, normals.into_flattened()));
    }
    if let Some(mut uvs) = look_up(&seams, 0, &uvs) {
        let unusable = uvs.as_flattened_mut().iter_mut().filter(|value| !value.is_finite()).map(|value| *value = 0.0);
        if unusable.count() > 0 {
            source.notice("texture coordinates that are NaN or infinite were set to 0");
        }
        model.attributes.extend(convention::uvs_from_file(uvs));
    }
    if let Some(colors) = &mut colors {
        seams.extend(&mut colors.words, colors.field.width);
    }
    model.attributes.extend(colors);
    let mut scene = model.into_scene(source)?;
    (scene.materials, scene.images) = (library.materials, library.images);
    Ok(scene)
}

/// Moves one array of each chunk into one for the whole file.
fn gather<T>(chunks: &mut [Chunk], array: impl Fn(&mut Chunk) -> &mut Vec<T>) -> Vec<T> {
    let mut all = Vec::with_capacity(chunks.iter_mut().map(|chunk| array(chunk).len()).sum());
    chunks.iter_mut().for_each(|chunk| all.extend(std::mem::take(array(chunk))));
    all
}

/// The colour of each position, white where it has none. Until here, NaN stands for a channel that was not given.
fn gather_colors(chunks: &mut [Chunk]) -> Option<Attribute> {
    chunks.iter().find(|chunk| !chunk.colors.is_empty())?;
    chunks.iter_mut().for_each(|chunk| chunk.colors.resize(chunk.positions.len(), [f32::NAN; 4]));
    let colors = gather(chunks, |chunk| &mut chunk.colors);
    let width = if colors.iter().all(|color| color[3].is_nan()) { 3 } else { 4 };
    let mut values: Vec<f32> = colors.iter().flat_map(|color| &color[..width]).copied().collect();
    convention::normalise_colors(&mut values);
    for (at, value) in values.iter_mut().enumerate() {
        *value = if value.is_finite() { convention::channel_from_file(at % width, *value) } else { 1.0 };
    }
    Some(Attribute::new(Semantic::Color, width, values))
}

/// For each vertex, the row that this `part` of its key names, or zeros; `None` if no vertex names one.
fn look_up<const N: usize>(seams: &Seams, part: usize, rows: &[[f32; N]]) -> Option<Vec<[f32; N]>> {
    let found = seams.keys.iter().map(|key| key.and_then(|key| rows.get(key[part] as usize)));
    found.clone().any(|row| row.is_some()).then(|| found.map(|row| *row.unwrap_or(&[0.0; N])).collect())
}

/// Where only some faces have usable normals, the others get those of the surface.
fn fill_in_normals(normals: &mut [[f32; 3]], model: &Model) -> Result<(), Cause> {
    let is_usable = |normal: &[f32; 3]| *normal != [0.0; 3] && normal.iter().all(|value| value.is_finite());
    if !normals.iter().all(is_usable) {
        let smooth: Vec<u32> = smooth_normals(&Mesh::new(&model.positions.points[..], &model.indices[..])?).collect();
        let pairs = normals.iter_mut().zip(bytemuck::cast_slice::<_, [f32; 3]>(&smooth));
        pairs.filter(|(normal, _)| !is_usable(normal)).for_each(|(normal, smooth)| *normal = *smooth);
    }
    Ok(())
}

/// What the elements of one submesh have in common.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Part {
    object: u32,
    group: String,
    material: Option<u32>,
    topology: Topology,
}

#[derive(Default)]
struct Elements {
    indices: Vec<u32>,
    /// The smoothing group of each triangle. Stops after the last that has one.
    smoothing: Vec<u32>,
}

/// Sorts elements into submeshes, however often the file switches between them.
#[derive(Default)]
struct Parts {
    current: Part,
    /// The name of an object that has had no element yet.
    next_object: Option<String>,
    object_names: Vec<String>,
    parts: Vec<(Part, Elements)>,
    places: HashMap<Part, usize>,
    library: Library,
    unknown: BTreeSet<String>,
    short_faces: usize,
    smoothing: u32,
}

impl Parts {
    fn add(&mut self, chunk: Chunk, positions: &[[f32; 3]], source: &mut Source) {
        let mut corners = &chunk.corners[..];
        for statement in chunk.statements {
            match statement {
                Statement::Elements { topology, size, count } => {
                    let run;
                    (run, corners) = corners.split_at(size * count);
                    self.short_faces += if topology == Topology::Triangles && size < 3 { count } else { 0 };
                    let (group, Elements { indices, smoothing }) = (self.smoothing, self.elements(topology));
                    let (first, elements) = (indices.len() / 3, run.chunks(size.max(1)));
                    match topology {
                        Topology::Triangles if size == 3 => indices.extend_from_slice(run),
                        Topology::Triangles => {
                            elements.for_each(|face| polygon::triangulate(positions, face, |new| indices.extend(new)));
                        }
                        Topology::Lines => {
                            indices.extend(elements.flat_map(|line| line.windows(2)).flat_map(|e| [e[0], e[1], e[1]]));
                        }
                        Topology::Points => indices.extend(run.iter().flat_map(|&point| [point; 3])),
                    }
                    if group != 0 {
                        smoothing.resize(first, 0);
                        smoothing.resize(indices.len() / 3, group);
                    }
                }
                Statement::Object(name) => self.next_object = Some(name),
                Statement::Group(name) => self.current.group = name,
                Statement::Material(name) => self.current.material = self.library.material(&name),
                Statement::Library(names) => self.library.load(&names, source),
                Statement::Smoothing(group) => self.smoothing = group,
                Statement::Unknown(keyword) => _ = self.unknown.insert(keyword),
            }
        }
    }

    /// The submesh that an element of this topology now belongs to.
    fn elements(&mut self, topology: Topology) -> &mut Elements {
        if self.next_object.is_some() || self.object_names.is_empty() {
            self.current.object = self.object_names.len() as u32;
            self.object_names.push(self.next_object.take().unwrap_or_default());
        }
        self.current.topology = topology;
        let place = self.places.get(&self.current).copied().unwrap_or_else(|| {
            self.places.insert(self.current.clone(), self.parts.len());
            crate::scene::push(&mut self.parts, (self.current.clone(), Elements::default()))
        });
        &mut self.parts[place].1
    }

    fn report(&self, source: &mut Source) {
        if self.short_faces > 0 {
            source.notice(format!("faces with fewer than three corners were left out: {}", self.short_faces));
        }

        if !self.unknown.is_empty() {
            let keywords: Vec<&str> = self.unknown.iter().take(8).map(String::as_str).collect();
            source.notice(format!("statements that are not about polygons were left out: {}", keywords.join(", ")));
        }
    }

    fn finish(self, model: &mut Model, keeps_smoothing: bool) -> Library {
        model.object_names = self.object_names;
        if keeps_smoothing && self.parts.iter().any(|(_, elements)| !elements.smoothing.is_empty()) {
            let groups = self.parts.iter().flat_map(|(_, Elements { indices, smoothing })| {
                smoothing.iter().copied().chain(std::iter::repeat(0)).take(indices.len() / 3)
            });
            model.triangle_data.push(Attribute::new(super::smoothing_group(), 1, groups.collect::<Vec<_>>()));
        }
        for (part, Elements { indices, .. }) in self.parts {
            if model.indices.is_empty() {
                model.indices = indices;
            } else {
                model.indices.extend(indices);
            }
            let submesh = model.end_submesh(part.topology);
            (submesh.name, submesh.object, submesh.material) = (part.group, part.object, part.material);
        }
        self.library
    }
}
