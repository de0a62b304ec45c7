//! Finds the sets of triangles that hang together.

use foldhash::HashMap;
use glam::{DVec3, I64Vec3};

use crate::mesh::{HAIRLINE, position_key};
use crate::{Mesh, ToVector, Topology};

/// Disjoint sets of triangles, each named by its lowest.
struct Sets(Vec<u32>);

impl Sets {
    fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

/// Each shell's triangles, in order. `bodies` has one for each submesh, and different ones never join.
pub(super) fn shells(mesh: &Mesh, bodies: &[u32]) -> Vec<Vec<u32>> {
    let mut sets = Sets((0..mesh.triangles().len() as u32).collect());
    let (mut numbers, mut places) = (HashMap::default(), Vec::<Place>::new());
    // For each edge, a triangle on it and how far it is from being matched.
    let mut edges: HashMap<[usize; 2], (u32, i32)> = HashMap::default();
    let (mut collapsed, mut first_loose) = (Vec::new(), None);
    for (submesh, &body) in mesh.submeshes().iter().zip(bodies) {
        for triangle in submesh.triangles.clone() {
            if submesh.topology != Topology::Triangles {
                sets.join(triangle, *first_loose.get_or_insert(triangle));
                continue;
            }
            let [a, b, c] = mesh.corners(triangle as usize).map(|position| {
                *numbers.entry((position_key(position), body)).or_insert_with(|| {
                    places.push(Place { position, body, triangle });
                    places.len() - 1
                })
            });
            collapsed.extend((a == b && b == c).then_some((triangle, a)));
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let (neighbour, balance) = edges.entry([from.min(to), from.max(to)]).or_insert((triangle, 0));
                *balance += if from < to { 1 } else { -1 };
                sets.join(triangle, *neighbour);
                places[from].triangle = triangle;
            }
        }
    }
    // A triangle that is a single point has no edge to hang by.
    collapsed.into_iter().for_each(|(triangle, place)| sets.join(triangle, places[place].triangle));

    let border = edges.iter().filter(|(_, (_, balance))| *balance != 0);
    let border = border.flat_map(|(ends, &(triangle, _))| ends.map(|end| Place { triangle, ..places[end] }));
    join_across_cracks(&mut sets, border, HAIRLINE * mesh.bounds().diagonal());

    let (mut shells, mut shell_of) = (Vec::<Vec<u32>>::new(), vec![0; sets.0.len()]);
    for triangle in 0..sets.0.len() as u32 {
        let lowest = sets.find(triangle);
        if lowest == triangle {
            shell_of[triangle as usize] = shells.len();
            shells.push(Vec::new());
        }
        shells[shell_of[lowest as usize]].push(triangle);
    }
    shells
}

#[derive(Clone, Copy)]
struct Place {
    position: [f32; 3],
    body: u32,
    /// One that has a corner here.
    triangle: u32,
}

/// Joins places whose boxes, a hairline wide, reach into the same cell of a grid.
fn join_across_cracks(sets: &mut Sets, border: impl Iterator<Item = Place>, hairline: f64) {
    let mut cells: HashMap<(I64Vec3, u32), u32> = HashMap::default();
    for Place { position, body, triangle } in border {
        let lowest = (position.to_vector() / hairline - DVec3::splat(0.5)).floor().as_i64vec3();
        for corner in 0..8 {
            let cell = lowest.saturating_add(I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
            sets.join(triangle, *cells.entry((cell, body)).or_insert(triangle));
        }
    }
}
