//! Picks the parts of a scene that names refer to.

use super::{Instance, Scene, SceneError};

/// Some names, and the nodes that they take in.
pub(super) struct Selection<'a> {
    scene: &'a Scene,
    names: &'a [String],
    nodes: Vec<bool>,
}

impl<'a> Selection<'a> {
    pub fn new(scene: &'a Scene, names: &'a [String]) -> Result<Self, SceneError> {
        let nodes = scene.inherit(false, |above, node| above || names.contains(&scene.nodes[node].name))?;
        Ok(Self { scene, names, nodes })
    }

    /// Like [`Self::new`], but a name that takes in nothing is an error, as it is most likely mistyped.
    pub fn checked(scene: &'a Scene, names: &'a [String]) -> Result<Self, SceneError> {
        match names.iter().find(|name| !scene.names().any(|known| known == *name)) {
            Some(name) => Err(SceneError::unknown("part", name, scene.names())),
            None => Self::new(scene, names),
        }
    }

    /// For each submesh of `instance`, whether it is named.
    pub fn submeshes(&self, instance: &Instance) -> Vec<bool> {
        let is_named = |name: &str| !name.is_empty() && self.names.iter().any(|known| known == name);
        let mesh = &self.scene.meshes[instance.mesh];
        let whole = self.nodes[instance.node] || is_named(&mesh.name);
        let named = mesh.mesh.submeshes().iter().map(|submesh| {
            whole
                || is_named(&submesh.name)
                || mesh.object_name(submesh.object).is_some_and(is_named)
                || submesh.material.is_some_and(|material| is_named(&self.scene.materials[material as usize].name))
        });
        named.collect()
    }
}

impl Scene {
    /// The submeshes that `names` refer to, for each instance that has any.
    ///
    /// A name is that of a node, which takes in its descendants, or of a mesh, object, submesh or material. One
    /// that nothing has is an error.
    pub fn find(&self, names: &[String]) -> Result<Vec<(Instance, Vec<usize>)>, SceneError> {
        let selection = Selection::checked(self, names)?;
        let found = self.instances()?.into_iter().filter_map(|instance| {
            let named: Vec<_> =
                (0..).zip(selection.submeshes(&instance)).filter_map(|(at, is)| is.then_some(at)).collect();
            (!named.is_empty()).then_some((instance, named))
        });
        Ok(found.collect())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let of_meshes = self.meshes.iter().flat_map(|mesh| {
            mesh.object_names
                .iter()
                .chain([&mesh.name])
                .chain(mesh.mesh.submeshes().iter().map(|submesh| &submesh.name))
        });
        let names = self.nodes.iter().map(|node| &node.name).chain(of_meshes);
        names
            .chain(self.materials.iter().map(|material| &material.name))
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }
}

impl SceneError {
    /// The error for a `name` that is none of the `known` ones, a few of which it lists.
    pub(super) fn unknown<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        const SHOWN: usize = 8;
        let mut seen = foldhash::HashSet::default();
        let mut known: Vec<_> = known.filter(|known| !known.is_empty() && seen.insert(*known)).collect();
        let lower = name.to_lowercase();
        known.sort_by_cached_key(|known| !known.to_lowercase().contains(&lower));
        let choices = match known.len() {
            0 => format!("no {kind} has a name"),
            1..=SHOWN => format!("choose from {known:?}"),
            count => format!("choose from {:?} and {} more", &known[..SHOWN], count - SHOWN),
        };
        Self::UnknownName { kind, name: name.into(), choices }
    }
}
