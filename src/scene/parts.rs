//! Takes out, measures and restyles single submeshes of an instance.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::cutter::Remnant;
use super::flatten::frozen;
use super::{Instance, Material, Node, Scene, SceneError, push};
use crate::{Mesh, Submesh, Topology};

impl Scene {
    /// One submesh as a mesh of its own, with only the vertices that it uses. It is in its default pose, and in the
    /// space that [`Instance::matrix`] places.
    pub fn part_mesh(&self, instance: &Instance, submesh: usize) -> Result<Mesh, SceneError> {
        self.check_instance(instance, &[submesh])?;
        let mesh = self.posed_mesh(instance)?;
        let mut part = only(&mesh, |at| at == submesh);
        part.submeshes = vec![part.submeshes.swap_remove(submesh)];
        Ok(part)
    }

    /// The twelve edges of the box around [`Self::part_mesh`], as lines in the same space. An empty part has none.
    pub fn part_box(&self, instance: &Instance, submesh: usize) -> Result<Mesh, SceneError> {
        self.check_instance(instance, &[submesh])?;
        let mesh = self.posed_mesh(instance)?;
        let bounds = mesh.bounds_of(&mesh.triangles()[mesh.submeshes()[submesh].triangles()]);
        if bounds.is_empty() {
            return Ok(Mesh::default());
        }
        let edges_from = |from: u32| [1, 2, 4].map(|axis| [from, from | axis, from | axis]);
        let indices: Vec<_> = (0..8).flat_map(edges_from).filter(|[from, to, _]| from != to).flatten().collect();
        let lines = Submesh { topology: Topology::Lines, capped: false, ..Submesh::new("box", 0..12) };
        Ok(Mesh::new(bounds.corners().map(Into::into), indices)?.with_submeshes([lines])?)
    }

    /// Gives one submesh of one instance a new material, and returns the node that now draws it. That is the same
    /// node, unless the instance was one of several copies. Nothing else changes its look.
    ///
    /// ```
    /// use meshclip::Mesh;
    /// use meshclip::scene::{Material, Scene};
    ///
    /// let mut scene = Scene::from_mesh("crate", Mesh::cube(2.0));
    /// let red = Material { color: [1.0, 0.0, 0.0, 1.0], ..Material::default() };
    /// scene.set_material(&scene.instances()?[0], 0, red)?;
    /// # Ok::<(), meshclip::scene::SceneError>(())
    /// ```
    pub fn set_material(
        &mut self,
        instance: &Instance,
        submesh: usize,
        material: Material,
    ) -> Result<usize, SceneError> {
        self.check_instance(instance, &[submesh])?;
        if let Some(texture) = material.texture.filter(|texture| texture.image >= self.images.len()) {
            let (index, target, count) = (self.materials.len(), texture.image, self.images.len());
            return Err(SceneError::Dangling { owner: "material", index, kind: "image", target, count });
        }
        let node = match self.nodes[instance.node].copies.len() {
            0 | 1 => instance.node,
            _ => self.separate(instance, &Vec::from_iter(0..self.meshes[instance.mesh].mesh.submeshes().len()))?,
        };
        self.restyle([(node, submesh)], |_| material.clone())?;
        Ok(node)
    }

    /// Gives each `(node, submesh)` the material that `change` makes of its old one, in all of that node's copies.
    ///
    /// `change` is called once for each old material. Other users of that material or of the mesh stay as they were.
    pub fn restyle(
        &mut self,
        parts: impl IntoIterator<Item = (usize, usize)>,
        mut change: impl FnMut(Option<&Material>) -> Material,
    ) -> Result<(), SceneError> {
        self.check_references()?;
        let mut of_nodes: BTreeMap<(usize, usize), BTreeSet<usize>> = BTreeMap::new();
        for (node, submesh) in parts {
            of_nodes.entry((node, self.mesh_with(node, submesh)?)).or_default().insert(submesh);
        }
        // Nodes that draw one mesh, and have the same submeshes changed, go on sharing a mesh.
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for ((node, mesh), submeshes) in of_nodes {
            groups.entry((mesh, submeshes)).or_default().push(node);
        }
        let mut users = vec![0; self.meshes.len()];
        self.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| users[mesh] += 1);
        let mut changed = BTreeMap::new();
        for ((mut mesh, submeshes), nodes) in groups {
            users[mesh] -= nodes.len();
            if users[mesh] > 0 {
                let own = self.meshes[mesh].clone();
                mesh = push(&mut self.meshes, own);
                nodes.into_iter().for_each(|node| self.nodes[node].mesh = Some(mesh));
            }
            let geometry = Arc::make_mut(&mut self.meshes[mesh].mesh);
            for submesh in submeshes {
                let material = &mut geometry.submeshes_mut()[submesh].material;
                *material = Some(*changed.entry(*material).or_insert_with(|| {
                    let new = change(material.map(|old| &self.materials[old as usize]));
                    push(&mut self.materials, new) as u32
                }));
            }
        }
        Ok(())
    }

    /// Returns a node that draws these submeshes of one instance and nothing else, so that they can be moved.
    ///
    /// If the instance's own node is not one, they leave it for a new child. They keep their numbers and their place.
    /// Joints would hold a skinned part where it is, so that is frozen in its default pose and becomes a root.
    pub fn separate(&mut self, instance: &Instance, submeshes: &[usize]) -> Result<usize, SceneError> {
        self.check_instance(instance, submeshes)?;
        let (instances, node, source) =
            (self.all_instances()?, &self.nodes[instance.node], &self.meshes[instance.mesh]);
        let rest = only(&source.mesh, |at| !submeshes.contains(&at));
        let skin = instance.pose.as_ref().filter(|pose| !pose.joints.is_empty());
        if rest.is_empty() && skin.is_none() && instance.copy.is_none() {
            return Ok(instance.node);
        }
        let part = only(&source.mesh, |at| submeshes.contains(&at));
        let mut new = Node { name: node.name.clone(), hidden: node.hidden, ..Node::default() };
        let part = match skin {
            Some(pose) => source.detached(frozen(Cow::Owned(part.posed(pose)?))),
            None => source.with_geometry(part),
        };
        let (mesh, index) = (push(&mut self.meshes, part), self.nodes.len());
        new.mesh = Some(mesh);
        match (skin, instance.copy) {
            (Some(_), _) => self.nodes.push(Node { matrix: instance.matrix, ..new }),
            (None, Some(copy)) => self.detach(instance.node, copy, mesh),
            (None, None) => {
                let morph_weights = node.morph_weights.clone();
                self.nodes.push(Node { parent: Some(instance.node), morph_weights, ..new });
            }
        }

        let mut rest = Some(Remnant::of(rest));
        let is_it = |other: &Instance| (other.node, other.copy) == (instance.node, instance.copy);
        let remnants = instances.iter().map(|other| rest.take_if(|_| is_it(other)).unwrap_or(Remnant::Whole));
        self.replace(&instances, remnants.collect());
        Ok(index)
    }

    /// The mesh that `node` draws, if that has such a submesh.
    fn mesh_with(&self, node: usize, submesh: usize) -> Result<usize, SceneError> {
        let has_it = |&mesh: &usize| self.meshes.get(mesh).is_some_and(|mesh| submesh < mesh.mesh.submeshes().len());
        self.nodes.get(node).and_then(|node| node.mesh).filter(has_it).ok_or(SceneError::NoSuchPart { node, submesh })
    }

    /// Fails unless the scene still draws `instance`, with these submeshes.
    fn check_instance(&self, &Instance { node, copy, mesh, .. }: &Instance, parts: &[usize]) -> Result<(), SceneError> {
        let submesh = parts.iter().copied().max().unwrap_or(0);
        let is_same_mesh = self.mesh_with(node, submesh)? == mesh;
        let copies = self.nodes[node].copies.len();
        let is_drawn = is_same_mesh && copy.map_or(copies == 0, |copy| copy < copies);
        is_drawn.then_some(()).ok_or(SceneError::NoSuchPart { node, submesh })
    }
}

/// The submeshes that are `wanted`; the others are left empty.
fn only(mesh: &Mesh, wanted: impl Fn(usize) -> bool) -> Mesh {
    let chosen = mesh.submeshes().iter().enumerate().filter(|(at, _)| wanted(*at));
    mesh.select(&chosen.flat_map(|(_, submesh)| submesh.triangles.clone()).collect::<Vec<_>>())
}
