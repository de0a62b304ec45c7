//! The outlines of many parallel cuts, without their meshes.
//!
//! The GPU places each vertex among all the planes at once. A triangle then meets one run of them, and goes
//! straight to those layers' rims, so the cost follows the mesh plus the output.

use glam::Vec4;

use super::shape::Shape;
use super::{Caps, ClipError, Clipper, Keep, Options, Report, Section};
use crate::cap::{Corner, Owner, Rim, Setup};
use crate::geometry::{LocalPlane, Sides};
use crate::gpu::{GpuError, Kernel, kernel};
use crate::{Mesh, Plane, Region, Topology, Transform, parallel};

pub(super) static RANK: Kernel = kernel!("rank", "side");

/// The vertex is outside the layers before the first number, and inside those from the second on.
type Rank = [u32; 2];

impl Clipper {
    /// The section of `mesh` in each of `planes`, in world space: the loops that a cut by that plane would cap.
    ///
    /// Planes with the same normal go through the GPU together. `close_gaps` is as in [`Caps`]. For the loops of a
    /// resident mesh, or of a region of several planes, set [`Options::sections`].
    ///
    /// ```
    /// # use meshclip::{Clipper, Mesh, Plane, Transform};
    /// let layers = [-0.2, 0.0, 0.2].map(|z| Plane::new([0.0, 0.0, -1.0], z));
    /// for section in Clipper::new()?.sections(&Mesh::ring(10_000), Transform::IDENTITY, &layers, 0.0)? {
    ///     assert_eq!((section.outlines.len(), section.outlines[0].holes.len()), (1, 1));
    /// }
    /// # Ok::<(), meshclip::ClipError>(())
    /// ```
    pub fn sections(
        &self,
        mesh: &Mesh,
        transform: Transform,
        planes: &[Plane],
        close_gaps: f64,
    ) -> Result<Vec<Section>, ClipError> {
        Options { caps: Some(Caps { close_gaps, ..Caps::default() }), ..Options::default() }.validate()?;
        let mut layers = Vec::with_capacity(planes.len());
        for (index, &plane) in planes.iter().enumerate() {
            for plane in Region::from(plane).to_local(&transform)? {
                layers.push((index, plane?));
            }
        }
        let normal = |plane: &LocalPlane| (plane.normal + 0.0).to_array().map(f32::to_bits);
        layers.sort_by(|(_, a), (_, b)| normal(a).cmp(&normal(b)).then(a.offset.total_cmp(&b.offset)));

        let shape = Shape::new(mesh, mesh.triangles());
        let mut sections = Vec::with_capacity(planes.len());
        let stacks = layers.chunk_by(|(_, a), (_, b)| normal(a) == normal(b));
        for layers in stacks.flat_map(|stack| stack.chunks(self.gpu.limits.binding)) {
            let offsets: Vec<f32> = layers.iter().map(|(_, plane)| plane.offset).collect();
            let stack = Stack::new(
                mesh,
                &shape,
                self.rank(mesh.positions(), layers[0].1.normal.extend(LocalPlane::noise(shape.bounds)), &offsets)?,
                layers.len(),
            );
            sections.extend(parallel::map(layers.iter().enumerate(), |(layer, &(index, plane))| {
                let beyond: Vec<u64> = stack.reach.iter().map(|&reach| u64::from(layer < reach)).collect();
                let wanted = Keep::Neither.parts();
                let setup = Setup {
                    shells: &shape.shells,
                    beyond: &beyond,
                    wanted,
                    fills_caps: false,
                    lists_outlines: true,
                    close_gaps,
                    to_world: transform.linear(),
                };
                let mut rim = Rim::new(vec![plane], setup, stack.triangles[layer].len());
                stack.add_layer(layer, &mut rim);
                rim.close();
                (index, Report::new(&[planes[index]], &transform, rim.fill(), mesh.submeshes(), &[], true).sections)
            }));
        }
        sections.sort_by_key(|&(index, _)| index);
        Ok(sections.into_iter().flat_map(|(_, section)| section).collect())
    }

    /// `normal` ends in the mesh's noise.
    fn rank(&self, positions: &[[f32; 3]], normal: Vec4, offsets: &[f32]) -> Result<Vec<Rank>, GpuError> {
        let mut ranks = Vec::with_capacity(positions.len());
        for block in positions.chunks((self.gpu.limits.binding / 3).min(self.gpu.limits.threads).min(1 << 20)) {
            let readback = self.gpu.submit(|commands| {
                let (normal, offsets) = (commands.table(&[normal])?, commands.table(offsets)?);
                let (positions, ranks) = (commands.table(block)?, self.gpu.scratch("ranks", 2 * block.len())?);
                let ranks = ranks.view();
                commands.dispatch(&RANK, &[normal.view(), offsets.view(), positions.view(), ranks], block.len())?;
                commands.read("ranks readback", ranks)
            })?;
            ranks.extend_from_slice(self.gpu.block_on(readback.arrived())?.words().as_chunks().0);
        }
        Ok(ranks)
    }
}

/// A mesh among parallel layers.
struct Stack<'a> {
    mesh: &'a Mesh,
    ranks: Vec<Rank>,
    /// For each layer, the triangles that meet it, in order.
    triangles: Vec<Vec<u32>>,
    /// For each object, how many layers have a vertex of it strictly outside.
    reach: Vec<usize>,
}

impl<'a> Stack<'a> {
    fn new(mesh: &'a Mesh, shape: &Shape, ranks: Vec<Rank>, layers: usize) -> Self {
        let (mut triangles, mut reach) = (vec![Vec::new(); layers], vec![0; shape.object_count()]);
        for (submesh, shell) in shape.submeshes.iter().zip(&shape.shells) {
            let reach = &mut reach[shell.object as usize];
            for triangle in submesh.triangles() {
                let [a, b, c] = mesh.triangles()[triangle];
                let (a, b, c) = (ranks[a as usize], ranks[b as usize], ranks[c as usize]);
                *reach = (*reach).max(a[0].max(b[0]).max(c[0]) as usize);
                let met = a[0].min(b[0]).min(c[0]) as usize..a[1].max(b[1]).max(c[1]) as usize;
                for layer in met.filter(|_| shell.topology == Topology::Triangles) {
                    triangles[layer].push(triangle as u32);
                }
            }
        }
        Self { mesh, ranks, triangles, reach }
    }

    fn add_layer(&self, layer: usize, rim: &mut Rim) {
        let corner = |index: u32| {
            let [first_on, first_inside] = self.ranks[index as usize];
            let sides =
                Sides { inside: u64::from(layer as u32 >= first_inside), outside: u64::from(first_on > layer as u32) };
            Corner { index, position: self.mesh.positions[index as usize].into(), sides }
        };
        let (mut submesh, mut gathered) = (0, Vec::new());
        for ids in self.triangles[layer].chunks(256) {
            // These reads mostly miss the cache. In a loop of their own they overlap.
            gathered.clear();
            gathered.extend(
                ids.iter()
                    .map(|&id| self.mesh.triangles()[id as usize])
                    .map(|[a, b, c]| [corner(a), corner(b), corner(c)]),
            );
            for (&id, corners) in ids.iter().zip(&gathered) {
                while self.mesh.submeshes[submesh].triangles.end <= id {
                    submesh += 1;
                }
                rim.add(Owner { id, submesh: submesh as u32 }, corners, None);
            }
        }
    }
}
