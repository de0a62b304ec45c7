//! Lays out the window, and holds what models and splats have in common: the camera, the section, undo and save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Button, Key, Modifiers, Response, Sense, Ui};
use meshclip::io::Output;
use meshclip::render::Target;
use meshclip::scene::WorldBounds;
use meshclip::{Camera, Clipper, wgpu};

use super::canvas::Canvas;
use super::orbit;
use super::overlay::Overlay;
use super::section::{Knife, Section};
use crate::{console, files};

/// What the window shows and edits.
pub trait Subject {
    fn clipper(&self) -> &Clipper;
    fn bounds(&self) -> Option<WorldBounds>;
    /// Uploads what a cut needs, so that its time is the cut's alone. False if the last one still holds.
    fn prepare(&mut self, knife: Option<&Knife>) -> anyhow::Result<bool>;
    /// Shows what `knife` keeps, without changing the subject, and describes that.
    fn cut(&mut self, knife: Option<&Knife>) -> anyhow::Result<String>;
    /// Makes the cut that is shown a step that can be undone.
    fn apply(&mut self) -> anyhow::Result<()>;
    /// The number of steps that can be undone.
    fn steps(&self) -> usize;
    fn undo(&mut self) -> anyhow::Result<()>;
    /// Stages what is shown.
    fn stage(&self, output: &mut Output, path: &Path) -> anyhow::Result<()>;
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target, camera: &Camera) -> anyhow::Result<()>;
    /// Its own groups of controls.
    fn controls(&mut self, _: &mut Ui, _: &Camera) -> anyhow::Result<()> {
        Ok(())
    }
    /// Its own marks over the picture, and what clicks and drags on that do.
    fn overlay(&mut self, _: &Overlay, _picture: &Response) -> anyhow::Result<()> {
        Ok(())
    }
}

pub struct App {
    subject: Box<dyn Subject>,
    canvas: Canvas,
    camera: Camera,
    home: Camera,
    section: Section,
    /// What the last cut made, and how long it took.
    cut: Option<(String, Duration)>,
    /// The files that were read, which are never replaced.
    sources: Vec<PathBuf>,
    output: String,
    /// The steps that the last save holds, unless one of them has been undone.
    saved_steps: Option<usize>,
    has_warned: bool,
    /// The last thing to tell of, or the last failure.
    message: Result<String, String>,
}

impl App {
    pub fn new(
        subject: Box<dyn Subject>,
        canvas: Canvas,
        camera: Camera,
        sources: Vec<PathBuf>,
        output: &Path,
    ) -> Self {
        Self {
            message: Ok(format!("Running on {}", subject.clipper().adapter_info().name)),
            subject,
            canvas,
            camera,
            home: camera,
            section: Section::default(),
            cut: None,
            sources,
            output: output.display().to_string(),
            saved_steps: Some(0),
            has_warned: false,
        }
    }

    fn panel(&mut self, ui: &mut Ui) {
        heading(ui, "View");
        ui.label("Drag to orbit, right-drag to pan, scroll to zoom.");
        if ui.button("Reset the view").clicked() {
            self.camera = self.home;
        }

        heading(ui, "Section");
        self.section.controls(ui, &self.camera, || self.subject.bounds());
        ui.horizontal(|ui| {
            if ui.add_enabled(self.cut.is_some(), Button::new("Apply the cut")).clicked() {
                let applied = self.subject.apply().map(|()| self.section.turn_off());
                self.report(applied);
            }
            if let Some((_, time)) = self.cut {
                ui.strong(format!("cut in {:.1} ms", console::milliseconds(time)));
            }
        });
        ui.label(self.cut.as_ref().map_or("", |(made, _)| made));

        let result = self.subject.controls(ui, &self.camera);
        self.report(result);
        self.file_controls(ui);
    }

    fn file_controls(&mut self, ui: &mut Ui) {
        heading(ui, "File");
        ui.text_edit_singleline(&mut self.output);
        // A text field has an undo of its own.
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let pressed = |ui: &Ui, key| !is_typing && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
        ui.horizontal(|ui| {
            let steps = self.subject.steps();
            if (ui.add_enabled(steps > 0, Button::new("Undo (Ctrl+Z)")).clicked() || pressed(ui, Key::Z)) && steps > 0 {
                self.saved_steps = self.saved_steps.filter(|&saved| saved < steps);
                let undone = self.subject.undo();
                self.report(undone);
            }
            if ui.button(if Path::new(&self.output).exists() { "Save over it" } else { "Save" }).clicked() {
                let saved = self.save();
                self.report(saved);
            }
        });
    }

    fn save(&mut self) -> anyhow::Result<()> {
        let mut output = Output::new(&self.sources);
        self.subject.stage(&mut output, self.output.as_ref())?;
        let notices: String = files::commit(output)?.notices.iter().map(|it| format!("; {}", it.text)).collect();
        self.message = Ok(format!("Saved {}{notices}", self.output));
        (self.saved_steps, self.has_warned) = (Some(self.subject.steps()), false);
        Ok(())
    }

    fn picture(&mut self, ui: &mut Ui) {
        let picture = ui.allocate_rect(ui.max_rect(), Sense::click_and_drag());
        orbit::steer(&mut self.camera, ui, &picture);
        // The handles come before the picture, so that it shows this frame's drag, but are painted over it.
        let beneath = ui.painter().add(egui::Shape::Noop);
        let result = Overlay::new(ui, picture.rect, self.camera).and_then(|overlay| {
            self.section.handles(&overlay);
            self.subject.overlay(&overlay, &picture)
        });
        self.report(result);
        let result = self.follow_section();
        self.report(result);
        let drawn =
            self.canvas.draw(ui, picture.rect, |encoder, target| self.subject.draw(encoder, target, &self.camera));
        self.report(drawn.map(|shape| ui.painter().set(beneath, shape)));
    }

    fn follow_section(&mut self) -> anyhow::Result<()> {
        let knife = self.section.knife()?;
        if self.subject.prepare(knife.as_ref())? {
            let device = self.subject.clipper().device().clone();
            // The last frame's drawing is no part of the time, and the cut's last copies are.
            device.poll(wgpu::PollType::wait_indefinitely())?;
            let start = Instant::now();
            let made = self.subject.cut(knife.as_ref())?;
            device.poll(wgpu::PollType::wait_indefinitely())?;
            self.cut = knife.map(|_| (made, start.elapsed()));
        }
        Ok(())
    }

    fn report(&mut self, result: anyhow::Result<()>) {
        if let Err(error) = result {
            self.message = Err(format!("{error:#}"));
        }
    }

    fn guard_unsaved_steps(&mut self, ui: &Ui) {
        let is_closing = ui.input(|input| input.viewport().close_requested());
        if is_closing
            && self.saved_steps != Some(self.subject.steps())
            && !std::mem::replace(&mut self.has_warned, true)
        {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.message = Err("There are changes that are not saved; close again to discard them".into());
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.guard_unsaved_steps(ui);
        let shown = (self.cut.clone(), self.message.clone(), self.subject.steps());
        egui::Panel::bottom("message").show(ui, |ui| match &self.message {
            Ok(text) => ui.label(text),
            Err(text) => ui.colored_label(ui.visuals().error_fg_color, text),
        });
        egui::Panel::left("controls").resizable(false).exact_size(300.0).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| self.panel(ui));
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.picture(ui));
        // A step that worked makes the last message old news.
        if self.subject.steps() != shown.2 && self.message == shown.1 {
            (self.message, self.has_warned) = (Ok(String::new()), false);
        }
        // The panels were laid out before any of this happened.
        if shown != (self.cut.clone(), self.message.clone(), self.subject.steps()) {
            ui.ctx().request_repaint();
        }
    }
}

/// Starts a group of controls.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.heading(text);
}
