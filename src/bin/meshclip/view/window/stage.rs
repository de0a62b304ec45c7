//! A scene, its history, and the cut through it that is shown from the GPU.

use std::borrow::Cow;

use meshclip::render::{Preview, Shown, View};
use meshclip::scene::{CapLook, ClipOptions, Hit, Instance, Picker, Ray, ResidentScene, Scene, SceneCaps};
use meshclip::{Camera, CapSubmesh, Caps, Clipped, Clipper, Cut, GpuMesh, Options, Transform};

use super::section::Knife;
use crate::console::{self, counted};

pub struct Stage {
    pub clipper: Clipper,
    pub preview: Preview,
    scene: Scene,
    /// Earlier scenes. Each shares the meshes that it has in common with the next.
    history: Vec<Scene>,
    resident: ResidentScene,
    /// What is cut; `None` from a change to the scene until the next cut.
    sources: Option<Vec<(Instance, Transform, GpuMesh)>>,
    /// The cut that is shown, with a result for each of the sources.
    live: Option<(Knife, Vec<Clipped<GpuMesh>>)>,
    picker: Picker,
}

impl Stage {
    pub fn new(clipper: &Clipper, scene: Scene) -> anyhow::Result<Self> {
        clipper.warm_up()?;
        let preview = Preview::new(clipper.device(), clipper.queue(), &scene)?;
        console::notices(preview.notices());
        let resident = ResidentScene::new(clipper, Scene::default())?;
        let (history, sources, live, picker) = Default::default();
        Ok(Self { clipper: clipper.clone(), preview, scene, history, resident, sources, live, picker })
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn steps(&self) -> usize {
        self.history.len()
    }

    /// Changes the scene, as a step that can be undone. On an error it stays as it was.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Scene) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut scene = self.scene.clone();
        let result = change(&mut scene)?;
        self.preview.update(&scene)?;
        self.history.push(std::mem::replace(&mut self.scene, scene));
        self.sources = None;
        Ok(result)
    }

    /// Changes it further within the last step.
    pub fn amend(&mut self, change: impl FnOnce(&mut Scene)) -> anyhow::Result<()> {
        change(&mut self.scene);
        self.sources = None;
        Ok(self.preview.update(&self.scene)?)
    }

    pub fn undo(&mut self) -> anyhow::Result<()> {
        self.history.pop().map_or(Ok(()), |earlier| self.amend(|scene| *scene = earlier))
    }

    /// Uploads what `knife` is to cut, and says whether it must.
    pub fn prepare(&mut self, knife: Option<&Knife>) -> anyhow::Result<bool> {
        if knife.is_none() || self.sources.is_some() {
            return Ok(knife != self.live.as_ref().map(|(knife, _)| knife));
        }
        self.resident.set_scene(self.scene.clone())?;
        let mut sources = Vec::new();
        for instance in self.scene.instances()? {
            // What is scaled flat has no inside, and is shown whole.
            let (Ok(transform), Some(mesh)) = (Transform::new(instance.matrix), self.resident.mesh(instance.mesh))
            else {
                continue;
            };
            // A preview draws a part as it is, so the pose goes in before the cut.
            let mesh = match self.scene.posed_mesh(&instance)? {
                Cow::Owned(posed) => self.clipper.upload(&posed)?,
                Cow::Borrowed(_) => mesh.clone(),
            };
            sources.push((instance, transform, mesh));
        }
        self.sources = Some(sources);
        Ok(true)
    }

    /// Shows the parts straight from the clipper's buffers.
    pub fn cut(&mut self, knife: Option<&Knife>) -> anyhow::Result<String> {
        self.live = None;
        let (Some(knife), Some(sources)) = (knife, &self.sources) else {
            self.preview.update(&self.scene)?;
            return Ok(String::new());
        };
        let cuts: Vec<_> =
            sources.iter().map(|(_, placed, mesh)| Cut::new(mesh, &knife.region).transform(*placed)).collect();
        // Under the usual name they would join the caps of earlier cuts, and take their material.
        let caps = Caps { submesh: CapSubmesh::Named("section".into()), ..Caps::default() };
        let results = self.clipper.start(&cuts, &Options { caps: Some(caps), ..knife.keep.into() })?.wait()?;
        let (mut triangles, mut caps, mut open) = (0, 0, 0);
        for ((instance, ..), Clipped { inside, outside, report, .. }) in sources.iter().zip(&results) {
            let part = inside.as_ref().or(outside.as_ref());
            self.preview.show(instance, part.map_or(Shown::Hidden, Shown::Part));
            triangles += part.map_or(0, GpuMesh::triangle_count);
            (caps, open) = (caps + report.caps.len(), open + report.open_chains.len());
        }
        self.live = Some((knife.clone(), results));
        Ok([(triangles, "triangle"), (caps, "cap"), (open, "open chain")]
            .map(|(count, noun)| counted(count, noun))
            .join(", "))
    }

    /// The scene as it is shown, in host memory.
    pub fn shown(&self) -> anyhow::Result<Scene> {
        let Some((Knife { region, keep }, _)) = &self.live else { return Ok(self.scene.clone()) };
        let caps = SceneCaps { look: CapLook::Color(View::CAP_COLOR), ..SceneCaps::default() };
        let options = ClipOptions { keep: *keep, caps: Some(caps), ..ClipOptions::default() };
        let clipped = self.scene.clip(&self.clipper, region, &options)?;
        Ok(clipped.inside.or(clipped.outside).unwrap_or_default())
    }

    /// What is shown along `ray`, with the scene that the hits refer to.
    pub fn pick(&mut self, ray: &Ray) -> anyhow::Result<(&Scene, Vec<Hit<'_>>)> {
        self.picker.update(&self.scene)?;
        if let (Some((knife, results)), Some(sources)) = (&self.live, &self.sources) {
            for ((instance, ..), clipped) in sources.iter().zip(results) {
                self.picker.cut(instance, &knife.region, clipped, knife.keep)?;
            }
        }
        Ok((&self.scene, self.picker.pick(ray)))
    }

    /// Back faces are drawn, as a cut that cannot be capped shows them.
    pub fn view(&self, camera: Camera) -> View {
        View { cap_color: self.live.as_ref().map(|_| View::CAP_COLOR), back_faces: true, ..View::new(camera) }
    }
}
