//! A model in the window: its stage, and the tools that work on that.

use std::path::Path;

use eframe::egui::{Response, Ui};
use meshclip::io::Output;
use meshclip::render::Target;
use meshclip::scene::{Scene, WorldBounds};
use meshclip::{Camera, Clipper, wgpu};

use super::app::Subject;
use super::overlay::Overlay;
use super::part::PartTool;
use super::photo::PhotoTool;
use super::section::Knife;
use super::stage::Stage;
use crate::files;

pub struct Model {
    stage: Stage,
    part: PartTool,
    photo: PhotoTool,
}

impl Model {
    pub fn new(clipper: &Clipper, scene: Scene) -> anyhow::Result<Self> {
        Ok(Self { stage: Stage::new(clipper, scene)?, part: PartTool::default(), photo: PhotoTool::default() })
    }
}

impl Subject for Model {
    fn clipper(&self) -> &Clipper {
        &self.stage.clipper
    }

    fn bounds(&self) -> Option<WorldBounds> {
        // Drawing reports anything that would make measuring fail.
        self.stage.scene().bounds().ok().flatten()
    }

    fn prepare(&mut self, knife: Option<&Knife>) -> anyhow::Result<bool> {
        self.stage.prepare(knife)
    }

    fn cut(&mut self, knife: Option<&Knife>) -> anyhow::Result<String> {
        self.stage.cut(knife)
    }

    fn apply(&mut self) -> anyhow::Result<()> {
        self.part.deselect();
        let shown = self.stage.shown()?;
        self.stage.edit(|scene| Ok(std::mem::replace(scene, shown))).map(drop)
    }

    fn steps(&self) -> usize {
        self.stage.steps()
    }

    fn undo(&mut self) -> anyhow::Result<()> {
        self.part.deselect();
        self.stage.undo()
    }

    fn stage(&self, output: &mut Output, path: &Path) -> anyhow::Result<()> {
        files::stage(output, &self.stage.shown()?, path)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target, camera: &Camera) -> anyhow::Result<()> {
        let mut view = self.stage.view(*camera);
        self.part.outline(&mut view);
        Ok(self.stage.preview.draw(encoder, target, &view)?)
    }

    fn controls(&mut self, ui: &mut Ui, camera: &Camera) -> anyhow::Result<()> {
        let of_part = self.part.controls(ui, &mut self.stage);
        let steps = self.stage.steps();
        let of_photo = self.photo.controls(ui, &mut self.stage, camera);
        // Placing a photo may have carved the part away.
        if self.stage.steps() != steps {
            self.part.deselect();
        }
        of_part.and(of_photo)
    }

    fn overlay(&mut self, overlay: &Overlay, picture: &Response) -> anyhow::Result<()> {
        self.photo.overlay(overlay);
        self.part.overlay(overlay, picture, &mut self.stage)
    }
}
