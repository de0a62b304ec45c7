//! Finds what lies along a ray.

mod clusters;
mod ray;
mod remains;
mod sight;

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DMat4, DVec3};

use self::clusters::{Clusters, Effort, Surface};
pub use self::ray::Ray;
use self::remains::Remains;
use self::sight::{Crossing, Sight};
use super::{Instance, Scene, SceneError};
use crate::cap::INSIDE;
use crate::{Bounds, Clipped, Keep, Mesh, Region, Transform, parallel};

/// A place where a ray passes through a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// What was hit; it names the node.
    pub instance: &'a Instance,
    /// A submesh of its mesh, or the one that a cut made for the cap.
    pub submesh: usize,
    /// A triangle of its mesh, or of the cap.
    pub triangle: usize,
    /// An index into [`Report::caps`](crate::Report::caps), if a cap from [`Picker::cut`] was hit.
    pub cap: Option<usize>,
    /// In world space.
    pub point: DVec3,
    /// From the ray's origin, in world units.
    pub distance: f64,
    /// Whether the ray meets the outside of the surface, and so enters a solid.
    pub is_front: bool,
}

/// A scene, sorted so that any number of rays can be sent through it. It needs no GPU.
///
/// ```
/// use meshclip::Mesh;
/// use meshclip::scene::{Picker, Ray, Scene};
///
/// let picker = Picker::new(&Scene::from_mesh("crate", Mesh::cube(2.0)))?;
/// let hits = picker.pick(&Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0])?);
/// assert_eq!(hits.iter().map(|hit| hit.distance).collect::<Vec<_>>(), [4.0, 6.0]);
/// # Ok::<(), meshclip::scene::SceneError>(())
/// ```
#[derive(Debug, Default)]
pub struct Picker {
    /// In the scene's order, which is that of their nodes and copies.
    items: Vec<Item>,
    /// Of the items, measured from `origin` so that a scene far out keeps its detail in `f32`.
    clusters: Clusters,
    origin: DVec3,
    effort: Effort,
}

#[derive(Debug)]
struct Item {
    instance: Instance,
    surface: Arc<Surface>,
    remains: Option<Remains>,
}

impl Picker {
    /// Sorts what `scene` draws, in its default pose.
    pub fn new(scene: &Scene) -> Result<Self, SceneError> {
        let mut picker = Self::default();
        picker.update(scene).map(|()| picker)
    }

    /// For a few rays. It gives the same hits and is ready several times sooner, but each ray may take far longer.
    pub fn unsorted(scene: &Scene) -> Result<Self, SceneError> {
        let mut picker = Self { effort: Effort::Unsorted, ..Self::default() };
        picker.update(scene).map(|()| picker)
    }

    /// Catches up with any change to the scene, and makes every instance whole again.
    ///
    /// Meshes that are still the same `Arc` are not sorted again unless they are posed.
    pub fn update(&mut self, scene: &Scene) -> Result<(), SceneError> {
        let mut drawn = scene.posed_instances()?;
        drawn.retain(|(_, mesh)| !mesh.is_empty());
        let address = |mesh: &Arc<Mesh>| Arc::as_ptr(mesh).addr();
        let mut surfaces: HashMap<_, _> =
            self.items.iter().map(|item| (address(&item.surface.mesh), item.surface.clone())).collect();
        let unknown = drawn.iter().map(|(_, mesh)| (address(mesh), mesh)).filter(|(at, _)| !surfaces.contains_key(at));
        let unknown: HashMap<_, _> = unknown.collect();
        surfaces.extend(parallel::map(unknown, |(at, mesh)| (at, Arc::new(Surface::new(mesh.clone(), self.effort)))));

        let item = |(instance, mesh)| Item { instance, surface: surfaces[&address(&mesh)].clone(), remains: None };
        self.items = drawn.into_iter().map(item).collect();
        self.origin = self.items.first().map_or(DVec3::ZERO, |item| item.corners()[0]);
        let boxes: Vec<_> = self.items.iter().map(|item| item.bounds(self.origin)).collect();
        self.clusters = Clusters::new(boxes.len(), self.effort, |item| boxes[item]);
        Ok(())
    }

    /// Until the next [`Self::update`], picks what a cut kept of one instance, with its caps. Nothing is read back.
    ///
    /// `clipped` is the result of cutting that instance's mesh by `region`, with its matrix and pose. An instance
    /// that the scene does not draw stays unpicked.
    pub fn cut<M>(
        &mut self,
        instance: &Instance,
        region: &Region,
        clipped: &Clipped<M>,
        keep: Keep,
    ) -> Result<(), SceneError> {
        let key = |instance: &Instance| (instance.node, instance.copy);
        if let Ok(at) = self.items.binary_search_by_key(&key(instance), |item| key(&item.instance)) {
            let item = &mut self.items[at];
            item.remains = Some(Remains::new(region, &Transform::new(item.instance.matrix)?, clipped, keep)?);
        }
        Ok(())
    }

    /// Every surface that `ray` passes through, from either side, nearest first. Lines and points are never hit.
    ///
    /// A ray through an edge or a vertex that triangles share hits one of them. One that only grazes a solid hits it
    /// twice or not at all.
    pub fn pick(&self, ray: &Ray) -> Vec<Hit<'_>> {
        let (sight, mut hits) = (Sight::new(ray, &DMat4::from_translation(self.origin)), Vec::new());
        self.clusters.search(|bounds| sight.may_meet(bounds), |item| self.items[item].pick(ray, &mut hits));
        let rank = |hit: &Hit| (!hit.is_front, hit.instance.node, hit.instance.copy, hit.cap, hit.triangle);
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance).then_with(|| rank(a).cmp(&rank(b))));
        hits
    }
}

impl Item {
    fn corners(&self) -> [DVec3; 8] {
        self.surface.clusters.bounds().corners().map(|corner| self.instance.matrix.transform_point3(corner.as_dvec3()))
    }

    /// A box around it, measured from `origin` and widened by more than rounding takes off.
    fn bounds(&self, origin: DVec3) -> Bounds {
        let tight = Bounds::around(self.corners().map(|corner| (corner - origin).as_vec3()));
        let far_out = origin.abs().max(self.instance.matrix.w_axis.truncate().abs()).max_element();
        let margin = 1e-6 * tight.magnitude().max_element() + (1e-14 * far_out) as f32 + f32::MIN_POSITIVE;
        Bounds { min: tight.min - margin, max: tight.max + margin }
    }

    fn pick<'a>(&'a self, ray: &Ray, hits: &mut Vec<Hit<'a>>) {
        let Self { instance, surface, remains } = self;
        let sight = Sight::new(ray, &instance.matrix);
        let hit = |submesh, triangle, &Crossing { distance, is_front, .. }: &Crossing| {
            let point = ray.origin() + distance * ray.direction();
            Hit { instance, submesh, triangle, cap: None, point, distance, is_front }
        };
        surface.cross(&sight, |triangle, crossing| {
            if remains.as_ref().is_none_or(|remains| remains.holds(surface, triangle, &crossing)) {
                hits.push(hit(surface.mesh.submesh_of(triangle), triangle, &crossing));
            }
        });
        let Some(remains) = remains else { return };
        for (index, (submesh, cap)) in remains.caps.iter().enumerate() {
            cap.cross(&sight, |triangle, crossing| {
                let hit = Hit { cap: Some(index), ..hit(*submesh, triangle, &crossing) };
                // Caps are wound for the inside part.
                let facing = |part| Hit { is_front: hit.is_front == (part == INSIDE), ..hit };
                hits.extend(remains.keep.wanted().map(facing));
            });
        }
    }
}
