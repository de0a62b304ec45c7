//! What the commands tell of a scene.

use meshclip::glam::DVec3;
use meshclip::scene::{Scene, SceneError, SceneMesh};
use meshclip::{Submesh, Topology};
use serde_json::{Map, Value};

use crate::console::counted;

/// How much a scene draws.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Counts {
    pub triangles: usize,
    pub lines: usize,
    pub points: usize,
}

impl Counts {
    pub fn of(scene: &Scene) -> Result<Self, SceneError> {
        let instances = scene.instances()?;
        Ok(Self::of_submeshes(instances.iter().flat_map(|instance| scene.meshes[instance.mesh].mesh.submeshes())))
    }

    pub fn of_submeshes<'a>(submeshes: impl IntoIterator<Item = &'a Submesh>) -> Self {
        let mut counts = Self::default();
        for submesh in submeshes {
            *match submesh.topology {
                Topology::Triangles => &mut counts.triangles,
                Topology::Lines => &mut counts.lines,
                Topology::Points => &mut counts.points,
            } += submesh.triangles().len();
        }
        counts
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// `fields`, which is an object, followed by the counts.
    pub fn added_to(self, fields: Value) -> Value {
        let mut object: Map<_, _> = fields.as_object().cloned().unwrap_or_default();
        object.extend(self.named().map(|(noun, count)| (format!("{noun}s"), count.into())));
        object.into()
    }

    fn named(self) -> [(&'static str, usize); 3] {
        [("triangle", self.triangles), ("line", self.lines), ("point", self.points)]
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let present =
            self.named().into_iter().filter(|&(_, count)| count > 0).map(|(noun, count)| counted(count, noun));
        f.write_str(&if self.is_empty() { counted(0, "triangle") } else { present.collect::<Vec<_>>().join(", ") })
    }
}

/// All that is drawn as one mesh, measured from its first node so that a far scene keeps its precision.
pub fn flattened(scene: &Scene) -> Result<SceneMesh, SceneError> {
    scene.flatten(origin(scene)?)
}

/// Where the first node is.
pub fn origin(scene: &Scene) -> Result<DVec3, SceneError> {
    Ok(scene.instances()?.first().map_or(DVec3::ZERO, |first| first.matrix.w_axis.truncate()))
}

/// The names of the meshes that no node draws.
pub fn undrawn_meshes(scene: &Scene) -> Vec<String> {
    scene.undrawn_meshes().into_iter().map(|mesh| name_or_number(&scene.meshes[mesh].name, "mesh", mesh)).collect()
}

pub fn name_or_number(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.into() }
}
