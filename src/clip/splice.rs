//! Turns a patch into vertices and triangles that can be appended to the source's.

use foldhash::HashMap;

use super::cap_vertex::CapFrame;
use super::outcome::Subject;
use super::part::{Part, Triangles};
use super::passes::Landed;
use super::rows::Rows;
use super::shape::Shape;
use super::task::Task;
use super::{CapSubmesh, Options};
use crate::cap::{INSIDE, Patch, Piece, Shell};
use crate::{Origin, Submesh, Topology};

/// What a cut makes of a mesh that it splits. Both parts share their vertices.
#[derive(Default)]
pub(super) struct Splice {
    /// Whole vertices, numbered from the end of the source's.
    pub vertices: Vec<u32>,
    /// Those that are wanted.
    pub parts: [Option<Part>; 2],
    /// For each cap, its submesh.
    pub cap_submeshes: Vec<usize>,
    /// For each cap, its plane and the id of a triangle on its rim.
    pub caps: Vec<(u32, u32)>,
}

impl Splice {
    pub fn new(task: &Task, subject: Subject, patch: &Patch, landed: &[Landed], options: &Options) -> Self {
        let (mut splice, mut new) = (Self::default(), Vec::new());
        if let Some(caps) = &options.caps {
            new = splice.choose_cap_submeshes(subject.shape, patch, &caps.submesh);
        }

        let (vertices, stride) = (&patch.vertices, subject.layout.words);
        let rows = Rows::new(task, subject, vertices, landed);
        let frame = |cap, part| CapFrame::new(task, subject.layout, cap, part, options.caps.as_ref()?.uv_scale);

        // A cut vertex joins the mesh only if a triangle uses it.
        let mut is_used = vec![false; vertices.count()];
        for part in options.keep.wanted() {
            patch.pieces[part]
                .iter()
                .flat_map(|piece| &piece.corners)
                .for_each(|&vertex| is_used[vertex as usize] = true);
        }
        let shared_caps = patch.caps.iter().filter(|_| !CapFrame::is_needed(subject.layout));
        shared_caps.flat_map(|cap| &cap.vertices).for_each(|&vertex| is_used[vertex as usize] = true);
        let (mut numbers, mut next) = (Vec::with_capacity(vertices.count()), subject.vertex_count as u32);
        numbers.extend_from_slice(&vertices.indices);
        splice.vertices.reserve(vertices.blends.len() * stride);
        for run in is_used[numbers.len()..].chunk_by(|a, b| a == b) {
            let first = numbers.len() - vertices.indices.len();
            numbers.extend(next..next + run.len() as u32);
            if run[0] {
                splice.vertices.extend_from_slice(rows.of_blends(first..first + run.len()));
                next += run.len() as u32;
            }
        }

        for part in options.keep.wanted() {
            let mut lists = vec![Triangles::default(); subject.shape.submeshes.len() + new.len()];
            let owner = |piece: &Piece| patch.owners[piece.owner as usize];
            for pieces in patch.pieces[part].chunk_by(|a, b| owner(a).submesh == owner(b).submesh) {
                let list = &mut lists[owner(&pieces[0]).submesh as usize];
                list.corners.extend(pieces.iter().map(|piece| renumbered(piece.corners, &numbers)));
                list.ids.extend(pieces.iter().map(|piece| owner(piece).id));
            }
            for (nth, (cap, &submesh)) in patch.caps.iter().zip(&splice.cap_submeshes).enumerate() {
                let numbers: Vec<u32> = match frame(cap, part) {
                    None => cap.vertices.iter().map(|&vertex| numbers[vertex as usize]).collect(),
                    Some(frame) => {
                        for &vertex in &cap.vertices {
                            let start = splice.vertices.len();
                            rows.push(vertex, &mut splice.vertices);
                            frame.apply(vertices.position(vertex), &mut splice.vertices[start..]);
                        }
                        next += cap.vertices.len() as u32;
                        (next - cap.vertices.len() as u32..next).collect()
                    }
                };
                let wound = |&[a, b, c]: &[u32; 3]| if part == INSIDE { [a, b, c] } else { [a, c, b] };
                let list = &mut lists[submesh];
                list.corners.extend(cap.triangles.iter().map(|triangle| renumbered(wound(triangle), &numbers)));
                list.ids.resize(list.corners.len(), Origin::CAP | (subject.cap_count + nth) as u32);
            }
            splice.parts[part] = Some(Part::new(task, part, landed, (subject.shape, &new), lists));
        }
        splice
    }

    /// Returns the submeshes that must be added.
    fn choose_cap_submeshes(&mut self, shape: &Shape, patch: &Patch, choice: &CapSubmesh) -> Vec<(Submesh, Shell)> {
        let mut new = Vec::new();
        let mut of_object: HashMap<u32, usize> = HashMap::default();
        if let CapSubmesh::Named(name) = choice {
            let named = shape
                .submeshes
                .iter()
                .enumerate()
                .filter(|(_, s)| s.name == *name && s.topology == Topology::Triangles);
            of_object.extend(named.rev().map(|(index, submesh)| (submesh.object, index)));
        }
        for cap in &patch.caps {
            let owner = patch.owners[cap.owner as usize];
            let on_rim = owner.submesh as usize;
            let object = shape.submeshes[on_rim].object;
            self.caps.push((cap.plane as u32, owner.id));
            self.cap_submeshes.push(match choice {
                CapSubmesh::Surface => on_rim,
                CapSubmesh::Named(name) => *of_object.entry(object).or_insert_with(|| {
                    new.push((Submesh { object, ..Submesh::new(name, 0..0) }, shape.shells[on_rim]));
                    shape.submeshes.len() + new.len() - 1
                }),
            });
        }
        new
    }
}

#[inline(always)]
fn renumbered([a, b, c]: [u32; 3], numbers: &[u32]) -> [u32; 3] {
    [numbers[a as usize], numbers[b as usize], numbers[c as usize]]
}
