//! Turns a patch into vertices and triangles that can be appended to the source's.

use foldhash::HashMap;

use super::cap_vertex::CapFrame;
use super::outcome::Subject;
use super::record::Record;
use super::task::Task;
use super::{CapSubmesh, Options};
use crate::cap::{INSIDE, Patch, Recipe, Shell};
use crate::mesh::set_floats;
use crate::{Origin, Submesh, Topology};

/// What a cut adds to a mesh. Both parts share its vertices and submeshes.
pub(super) struct Splice {
    /// Whole vertices, numbered from the end of the source's.
    pub vertices: Vec<u32>,
    /// For each part and submesh.
    pub triangles: [Vec<Triangles>; 2],
    /// The source's, then any new ones for caps. Their ranges are stale.
    pub submeshes: Vec<Submesh>,
    pub shells: Vec<Shell>,
    /// For each cap, its submesh.
    pub cap_submeshes: Vec<usize>,
    /// For each cap, its plane and the id of a triangle on its rim.
    pub caps: Vec<(u32, u32)>,
}

#[derive(Default, Clone)]
pub(super) struct Triangles {
    pub indices: Vec<u32>,
    pub ids: Vec<u32>,
}

impl Splice {
    /// `records` are the patch's owners.
    pub fn new(task: &Task, subject: Subject, patch: &Patch, records: &[Record], options: &Options) -> Self {
        let shape = subject.shape;
        let (vertices, triangles, cap_submeshes, caps) = Default::default();
        let mut splice = Self {
            vertices,
            triangles,
            submeshes: shape.submeshes.clone(),
            shells: shape.shells.clone(),
            cap_submeshes,
            caps,
        };
        if let Some(caps) = &options.caps {
            splice.choose_cap_submeshes(patch, &caps.submesh);
        }

        let stride = subject.layout.words;
        let rows = blend_rows(task, subject, patch, records);
        let row = |vertex: u32| &rows[vertex as usize * stride..][..stride];
        let own_index = |recipe: &Recipe| if let Recipe::Source { index, .. } = recipe { *index } else { u32::MAX };
        let mut numbers: Vec<u32> = patch.vertices.recipes.iter().map(own_index).collect();
        let mut new = NewVertices { words: Vec::with_capacity(rows.len()), next: subject.vertex_count as u32 };
        // A cut vertex gets a number only once a triangle uses it.
        let mut shared = |new: &mut NewVertices, vertex: u32| {
            if numbers[vertex as usize] == u32::MAX {
                numbers[vertex as usize] = new.push(row(vertex));
            }
            numbers[vertex as usize]
        };

        for part in options.keep.wanted() {
            let mut lists = vec![Triangles::default(); splice.submeshes.len()];
            for piece in &patch.pieces[part] {
                let owner = patch.owners[piece.owner as usize];
                let list = &mut lists[owner.submesh as usize];
                list.indices.extend(piece.corners.iter().map(|&vertex| shared(&mut new, vertex)));
                list.ids.push(owner.id);
            }
            for (nth, (cap, &submesh)) in patch.caps.iter().zip(&splice.cap_submeshes).enumerate() {
                let frame = options
                    .caps
                    .as_ref()
                    .and_then(|caps| CapFrame::new(task, subject.layout, cap, part, caps.uv_scale));
                let number = |&vertex: &u32| match &frame {
                    None => shared(&mut new, vertex),
                    Some(frame) => {
                        let (start, number) = (new.words.len(), new.push(row(vertex)));
                        frame.apply(patch.vertices.position(vertex), &mut new.words[start..]);
                        number
                    }
                };
                let numbers: Vec<u32> = cap.vertices.iter().map(number).collect();
                let order = if part == INSIDE { [0, 1, 2] } else { [0, 2, 1] };
                let list = &mut lists[submesh];
                list.indices.reserve(3 * cap.triangles.len());
                for triangle in &cap.triangles {
                    list.indices.extend(order.map(|corner| numbers[triangle[corner] as usize]));
                }
                list.ids.resize(list.indices.len() / 3, Origin::CAP | (subject.cap_count + nth) as u32);
            }
            splice.triangles[part] = lists;
        }
        Self { vertices: new.words, ..splice }
    }

    fn choose_cap_submeshes(&mut self, patch: &Patch, choice: &CapSubmesh) {
        let mut of_object: HashMap<u32, usize> = HashMap::default();
        if let CapSubmesh::Named(name) = choice {
            let named =
                self.submeshes.iter().enumerate().filter(|(_, s)| s.name == *name && s.topology == Topology::Triangles);
            of_object.extend(named.rev().map(|(index, submesh)| (submesh.object, index)));
        }
        for cap in &patch.caps {
            let owner = patch.owners[cap.owner as usize];
            let on_rim = owner.submesh as usize;
            let object = self.submeshes[on_rim].object;
            self.caps.push((cap.plane as u32, owner.id));
            self.cap_submeshes.push(match choice {
                CapSubmesh::Surface => on_rim,
                CapSubmesh::Named(name) => *of_object.entry(object).or_insert_with(|| {
                    self.shells.push(self.shells[on_rim]);
                    self.submeshes.push(Submesh { object, ..Submesh::new(name, 0..0) });
                    self.submeshes.len() - 1
                }),
            });
        }
    }
}

struct NewVertices {
    words: Vec<u32>,
    next: u32,
}

impl NewVertices {
    fn push(&mut self, row: &[u32]) -> u32 {
        self.words.extend(row.iter().copied());
        self.next += 1;
        self.next - 1
    }
}

/// A whole vertex for each of the patch's, in bind pose.
fn blend_rows(task: &Task, subject: Subject, patch: &Patch, records: &[Record]) -> Vec<u32> {
    let (stride, recipes) = (subject.layout.words, &patch.vertices.recipes);
    let position = |vertex: usize| patch.vertices.position(vertex as u32).to_array();
    if stride == 3 {
        return bytemuck::cast_vec((0..recipes.len()).map(position).collect::<Vec<_>>());
    }
    let mut rows = Vec::with_capacity(recipes.len() * stride);
    for (vertex, recipe) in recipes.iter().enumerate() {
        match (*recipe, subject.arrays) {
            (Recipe::Source { index, .. }, Some(mesh)) => mesh.push_row(index as usize, &mut rows),
            (Recipe::Source { corner, .. }, None) => {
                // A posed record has the posed position in front.
                let recorded = records[corner as usize / 3].vertex(corner as usize % 3);
                rows.extend_from_slice(&recorded[recorded.len() - stride..]);
            }
            (Recipe::Between { ends, share }, _) => {
                rows.resize((vertex + 1) * stride, 0);
                let (earlier, row) = rows.split_at_mut(vertex * stride);
                let [a, b] = ends.map(|end| &earlier[end as usize * stride..][..stride]);
                subject.layout.blend(a, b, share, row);
                if task.pose.is_none() {
                    set_floats(row, 0, &position(vertex));
                }
            }
        }
    }
    rows
}
