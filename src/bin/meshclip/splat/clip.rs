//! `meshclip clip`, for splats.

use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use meshclip::io::splat::Format;
use meshclip::io::{Loaded, Output};
use meshclip::splat::{Cloud, Crop, Cropped};
use meshclip::{Clipper, Transform};
use serde_json::{Value, json};

use super::CropArgs;
use crate::args::{DeviceArgs, RegionArgs};
use crate::console::{self, counted, milliseconds, say};
use crate::{files, render};

/// The options of `clip` that apply to splats.
pub struct Request<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
    pub rest: Option<&'a Path>,
    pub preview: Option<&'a Path>,
    pub keeps_outside: bool,
    pub region: &'a RegionArgs,
    pub crop: &'a CropArgs,
    pub placement: Transform,
    pub json: bool,
}

impl Request<'_> {
    pub fn run(&self, device: &DeviceArgs) -> anyhow::Result<()> {
        let start = Instant::now();
        let mut output = Output::new([self.input]);
        // Mistakes in the names are found before the work, not after it.
        for path in [self.output].into_iter().chain(self.rest) {
            Format::of(path)?;
            output.check(path)?;
        }
        self.preview.iter().try_for_each(|path| render::check_png(&output, path))?;
        let (Loaded { scene: cloud, .. }, clipper) = self.read_and_open(device)?;

        let crop_start = Instant::now();
        let crop = self.crop.crop(self.region.region(|| super::bounds(&cloud))?, self.keeps_outside);
        let Cropped { inside, outside, unplaced } = apply(clipper.as_ref(), &cloud, &crop)?;
        let crop_ms = clipper.as_ref().map(|_| milliseconds(crop_start.elapsed()));

        let mut parts = Vec::new();
        for (path, indices) in [(self.output, inside)].into_iter().chain(self.rest.map(|path| (path, outside))) {
            let part = cloud.select(&indices).transformed(&self.placement).context("--scale")?;
            console::progress(format_args!("writing {}", path.display()), || output.write_splats(&part, path))?;
            parts.push((path, part));
        }
        if let Some((path, clipper)) = self.preview.zip(clipper.as_ref()) {
            render::stage_png(&mut output, &super::picture::preview(clipper, &parts[0].1)?, path)?;
        }
        let written = files::commit(output)?;

        let empty = parts.iter().filter(|(_, part)| part.is_empty());
        console::notices(
            empty.map(|(path, _)| format!("{}: no splat is in this part, so the file is empty", path.display())),
        );
        say(format_args!("read     {}: {}", self.input.display(), counted(cloud.len(), "splat")));
        let adapter = clipper.as_ref().map(Clipper::adapter_info);
        adapter.iter().for_each(|adapter| say(format_args!("adapter  {}", crate::adapters::describe(adapter))));
        if unplaced > 0 {
            say(format_args!("dropped  {}", super::describe_unplaced(unplaced)));
        }
        for (path, part) in &parts {
            say(format_args!("wrote    {}: {}", path.display(), counted(part.len(), "splat")));
        }
        let of_crop = crop_ms.map(|ms| format!(", of which the crop took {ms:.1} ms"));
        say(format_args!("time     {:.0} ms{}", milliseconds(start.elapsed()), of_crop.unwrap_or_default()));
        if !self.json {
            return Ok(());
        }
        let file = |path: &Path, cloud: &Cloud| json!({ "path": path.to_string_lossy(), "splats": cloud.len() });
        console::print_json(&json!({
            "adapter": adapter.map(|adapter| adapter.name),
            "input": file(self.input, &cloud),
            "outputs": parts.iter().map(|(path, part)| file(path, part)).collect::<Value>(),
            "files": written.files.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
            "unplaced": unplaced,
            "cut_ms": crop_ms,
            "total_ms": milliseconds(start.elapsed()),
        }))
    }

    /// A conversion with no picture needs no device.
    fn read_and_open(&self, device: &DeviceArgs) -> anyhow::Result<(Loaded<Cloud>, Option<Clipper>)> {
        if self.region.is_everything() && self.crop.given().is_none() && !self.keeps_outside && self.preview.is_none() {
            return Ok((super::read(self.input)?, None));
        }
        let open = || {
            let clipper = Clipper::with_adapter(&device.adapter()?)?;
            clipper.warm_up_splats().map(|()| Some(clipper))
        };
        files::while_opening(open, || super::read(self.input))
    }
}

fn apply(clipper: Option<&Clipper>, cloud: &Cloud, crop: &Crop) -> anyhow::Result<Cropped> {
    let Some(clipper) = clipper else {
        let inside = cloud.placed();
        return Ok(Cropped { unplaced: cloud.len() - inside.len(), inside, outside: Vec::new() });
    };
    Ok(console::progress("cropping", || clipper.crop(cloud, crop))?)
}
