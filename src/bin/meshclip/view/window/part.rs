//! Choosing a part by clicking on it, and restyling or moving it.

use std::path::Path;

use anyhow::Context;
use eframe::egui::{Color32, Id, Pos2, Response, TextEdit, Ui};
use meshclip::glam::{DMat4, DVec3};
use meshclip::render::{View, apply_paint, decode_photo};
use meshclip::scene::{Image, Instance, Material, Ray, Scene};
use meshclip::{Mesh, ToVector};

use super::app::heading;
use super::overlay::{Knob, Overlay};
use super::stage::Stage;
use crate::pick;

/// For X, Y and Z.
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 110, 110), Color32::from_rgb(120, 230, 120), Color32::from_rgb(110, 170, 255)];

pub struct PartTool {
    chosen: Option<Part>,
    /// Where the last click was, and how many parts deep it went.
    last_click: Option<(Pos2, usize)>,
    description: String,
    shows_through: bool,
    color: [f32; 3],
    image_path: String,
}

struct Part {
    instance: Instance,
    submesh: usize,
    /// Its bounding box. A cap that is not yet in the scene has none, and cannot be edited.
    lines: Option<Mesh>,
}

impl Default for PartTool {
    fn default() -> Self {
        let (chosen, last_click, description, shows_through, image_path) = Default::default();
        Self { chosen, last_click, description, shows_through, color: [0.05, 0.3, 0.9], image_path }
    }
}

impl PartTool {
    pub fn deselect(&mut self) {
        (self.chosen, self.last_click) = (None, None);
    }

    pub fn outline(&self, view: &mut View) {
        view.highlight.extend(self.chosen.iter().map(|part| (part.instance.clone(), vec![part.submesh])));
        view.glow.through = self.shows_through;
    }

    pub fn controls(&mut self, ui: &mut Ui, stage: &mut Stage) -> anyhow::Result<()> {
        heading(ui, "Part");
        ui.label("Click a part, and again for the one behind it. Drag a knob to move it along that axis.");
        ui.strong(if self.chosen.is_some() { &self.description } else { "Nothing is chosen" });
        ui.checkbox(&mut self.shows_through, "Show the outline through other parts");
        let (mut colors, mut textures) = (false, false);
        ui.add_enabled_ui(self.chosen.as_ref().is_some_and(|part| part.lines.is_some()), |ui| {
            ui.horizontal(|ui| {
                colors = ui.button("Set the colour").clicked();
                ui.color_edit_button_rgb(&mut self.color);
            });
            ui.horizontal(|ui| {
                textures = ui.button("Set the texture").clicked();
                ui.add(TextEdit::singleline(&mut self.image_path).hint_text("path to an image"));
            });
        });
        let Some(part) = self.chosen.as_mut().filter(|_| colors || textures) else { return Ok(()) };
        let node = stage.edit(|scene| match colors {
            true => Ok(scene.set_material(&part.instance, part.submesh, plain(self.color))?),
            false => texture(scene, part, self.image_path.as_ref()).with_context(|| self.image_path.clone()),
        })?;
        part.follow(stage.scene(), node)
    }

    pub fn overlay(&mut self, overlay: &Overlay, picture: &Response, stage: &mut Stage) -> anyhow::Result<()> {
        if let Some(pointer) = picture.interact_pointer_pos().filter(|_| picture.clicked()) {
            self.click(overlay, pointer, stage)?;
            picture.ctx.request_repaint();
        }
        let Some(part) = &mut self.chosen else { return Ok(()) };
        let Some(lines) = &part.lines else { return Ok(()) };
        let place = |point: [f32; 3]| part.instance.matrix.transform_point3(point.to_vector());
        for [from, to, _] in (0..lines.triangles().len()).map(|line| lines.corners(line)) {
            overlay.line([from, to].map(place), Color32::from_rgba_unmultiplied(255, 220, 0, 110));
        }
        let middle = place(lines.bounds().center().into());
        for (index, axis) in DVec3::AXES.into_iter().enumerate() {
            let knob = Knob { color: AXIS_COLORS[index], stalk: 56.0 };
            let Some((distance, knob)) = overlay.handle(Id::unique(("part", index)), middle, axis, knob) else {
                continue;
            };
            if knob.drag_started() {
                let node = stage.edit(|scene| Ok(scene.separate(&part.instance, &[part.submesh])?))?;
                part.follow(stage.scene(), node)?;
            }
            if distance != 0.0 {
                part.shift(stage, distance * axis)?;
            }
        }
        Ok(())
    }

    /// Chooses the nearest part under the pointer or, if that has not moved, the next one.
    fn click(&mut self, overlay: &Overlay, pointer: Pos2, stage: &mut Stage) -> anyhow::Result<()> {
        let [place, size] = [pointer - overlay.rect.min, overlay.rect.size()].map(|it| [it.x, it.y].map(f64::from));
        let (scene, mut hits) = stage.pick(&Ray::through(&overlay.camera, place, size)?)?;
        let mut seen = std::collections::HashSet::new();
        hits.retain(|hit| seen.insert((hit.instance.node, hit.instance.copy, hit.submesh)));
        let again = self.last_click.filter(|(last, _)| last.distance(pointer) < 4.0);
        let depth = again.map_or(0, |(_, depth)| (depth + 1) % hits.len().max(1));
        self.deselect();
        let Some(hit) = hits.get(depth) else { return Ok(()) };
        let advice = match &hit.instance.pose {
            _ if hit.cap.is_some() => "; apply the cut to edit it",
            Some(pose) if !pose.joints.is_empty() => "; moving it freezes its pose",
            _ => "",
        };
        self.description = format!("{} of {}: {}{advice}", depth + 1, hits.len(), pick::describe(scene, hit));
        let lines = hit.cap.is_none().then(|| scene.part_box(hit.instance, hit.submesh)).transpose()?;
        self.chosen = Some(Part { instance: hit.instance.clone(), submesh: hit.submesh, lines });
        self.last_click = Some((pointer, depth));
        Ok(())
    }
}

impl Part {
    /// Finds it again after an edit that left it in `node`.
    fn follow(&mut self, scene: &Scene, node: usize) -> anyhow::Result<()> {
        self.instance = instance_of(scene, node)?;
        Ok(())
    }

    /// Moves its node by `offset` in the world.
    fn shift(&mut self, stage: &mut Stage, offset: DVec3) -> anyhow::Result<()> {
        let (node, world) = (self.instance.node, stage.scene().world_matrices()?);
        let parent = stage.scene().nodes[node].parent.map_or(DMat4::IDENTITY, |parent| world[parent]);
        let back = meshclip::Transform::new(parent).context("the part cannot be moved within its parent")?.inverse();
        stage.amend(|scene| scene.nodes[node].matrix.w_axis += back.matrix() * offset.extend(0.0))?;
        self.follow(stage.scene(), node)
    }
}

fn instance_of(scene: &Scene, node: usize) -> anyhow::Result<Instance> {
    scene.instances()?.into_iter().find(|instance| instance.node == node).context("the part is no longer drawn")
}

fn plain([r, g, b]: [f32; 3]) -> Material {
    Material { name: "colour".into(), color: [r, g, b, 1.0], double_sided: true, ..Material::default() }
}

/// Lays an image file on the part, and returns the node that then draws it.
fn texture(scene: &mut Scene, part: &Part, path: &Path) -> anyhow::Result<usize> {
    let bytes = std::fs::read(path).context("cannot read the image")?;
    decode_photo(&bytes)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    // Paint goes on all of a node's copies, so one of them first gets a node of its own.
    let node = match part.instance.copy {
        Some(_) => scene.separate(&part.instance, &[part.submesh])?,
        None => part.instance.node,
    };
    apply_paint(scene, &[(instance_of(scene, node)?, vec![part.submesh])], Image { name, bytes: bytes.into() })?;
    Ok(node)
}
