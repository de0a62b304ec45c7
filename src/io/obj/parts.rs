//! Sorts an OBJ file's faces, lines and points into submeshes.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::mtl::Library;
use super::parse::{Chunk, Statement};
use crate::io::model::Model;
use crate::io::{Cause, Source, polygon};
use crate::{Attribute, Topology};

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

/// The submeshes so far. Each stays one, however often the file switches between them.
#[derive(Default)]
pub(super) struct Parts {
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
    pub fn add(&mut self, chunk: Chunk, positions: &[[f32; 3]], source: &mut Source) {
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

    /// Says what was left out. A file with nothing but unknown statements is not OBJ at all.
    pub fn report(&self, has_vertices: bool, source: &mut Source) -> Result<(), Cause> {
        if let Some(unknown) = self.unknown.first().filter(|_| !has_vertices) {
            return Err(Cause::Malformed(format!("it has no vertices, and {unknown} is not an OBJ statement")));
        }
        polygon::report_short(self.short_faces, source);
        if !self.unknown.is_empty() {
            let keywords: Vec<&str> = self.unknown.iter().take(8).map(String::as_str).collect();
            source.notice(format!("statements that are not about polygons were left out: {}", keywords.join(", ")));
        }
        Ok(())
    }

    /// Gives `model` its indices and submeshes, and returns their materials.
    pub fn finish(self, model: &mut Model, keeps_smoothing: bool) -> Library {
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
