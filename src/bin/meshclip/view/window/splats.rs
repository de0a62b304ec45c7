//! Splats in the window. A crop only ever changes which of them are shown, so nothing is uploaded twice.

use std::path::Path;

use meshclip::io::Output;
use meshclip::render::Target;
use meshclip::render::splat::{SplatPreview, SplatView};
use meshclip::scene::WorldBounds;
use meshclip::splat::{Cloud, Crop, GpuCloud};
use meshclip::{Camera, Clipper, Keep, wgpu};

use super::app::Subject;
use super::section::Knife;
use crate::{console, splat};

pub struct Splats {
    clipper: Clipper,
    cloud: Cloud,
    resident: GpuCloud,
    preview: SplatPreview,
    /// For each crop that was applied, which splats are left after it.
    history: Vec<Vec<bool>>,
    /// The indices of those that are shown, in any order; `None` for all.
    shown: Option<Vec<u32>>,
    /// The crop that is shown; `None` when the history has changed since.
    live: Option<Option<Knife>>,
}

impl Splats {
    pub fn new(clipper: &Clipper, cloud: Cloud) -> anyhow::Result<Self> {
        clipper.warm_up_splats()?;
        let preview = SplatPreview::new(clipper.device(), clipper.queue(), &cloud)?;
        let (resident, (history, shown, live)) = (clipper.upload_cloud(&cloud)?, Default::default());
        Ok(Self { clipper: clipper.clone(), cloud, resident, preview, history, shown, live })
    }

    /// For each splat, whether it is shown.
    fn marks(&self) -> Vec<bool> {
        let mut marks = vec![self.shown.is_none(); self.cloud.len()];
        self.shown.iter().flatten().for_each(|&index| marks[index as usize] = true);
        marks
    }
}

fn indices(marks: &[bool]) -> Vec<u32> {
    (0..).zip(marks).filter_map(|(index, is_marked)| is_marked.then_some(index)).collect()
}

impl Subject for Splats {
    fn clipper(&self) -> &Clipper {
        &self.clipper
    }

    fn bounds(&self) -> Option<WorldBounds> {
        match self.history.last() {
            Some(left) => splat::bounds(&self.cloud.select(&indices(left))),
            None => splat::bounds(&self.cloud),
        }
    }

    fn prepare(&mut self, knife: Option<&Knife>) -> anyhow::Result<bool> {
        Ok(self.live.as_ref().is_none_or(|live| live.as_ref() != knife))
    }

    fn cut(&mut self, knife: Option<&Knife>) -> anyhow::Result<String> {
        let left = self.history.last();
        self.shown = match knife {
            None => left.map(|left| indices(left)),
            Some(Knife { region, keep }) => {
                let crop = Crop { is_inverted: *keep == Keep::Outside, ..Crop::to(region.clone()) };
                let mut kept = self.clipper.read_crop(&self.clipper.start_crop(&self.resident, &crop)?)?;
                kept.iter_mut().for_each(|number| *number = self.resident.order()[*number as usize]);
                kept.retain(|&index| left.is_none_or(|left| left[index as usize]));
                Some(kept)
            }
        };
        self.preview.show(self.shown.clone());
        self.live = Some(knife.cloned());
        Ok(console::counted(self.shown.as_ref().map_or(self.cloud.len(), Vec::len), "splat"))
    }

    fn apply(&mut self) -> anyhow::Result<()> {
        self.history.push(self.marks());
        self.live = None;
        Ok(())
    }

    fn steps(&self) -> usize {
        self.history.len()
    }

    fn undo(&mut self) -> anyhow::Result<()> {
        self.history.pop();
        self.live = None;
        Ok(())
    }

    fn stage(&self, output: &mut Output, path: &Path) -> anyhow::Result<()> {
        Ok(output.write_splats(&self.cloud.select(&indices(&self.marks())), path)?)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target, camera: &Camera) -> anyhow::Result<()> {
        Ok(self.preview.draw(encoder, target, &SplatView::new(*camera))?)
    }
}
