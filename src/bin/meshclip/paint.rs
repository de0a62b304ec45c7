//! `meshclip paint`

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueHint;
use meshclip::Clipper;
use meshclip::glam::DVec2;
use meshclip::io::{Format, Output};
use meshclip::render::{self, Corners, Painter, RgbaImage};
use meshclip::scene::{Image, Instance, Scene, SceneError};

use crate::args::{DeviceArgs, values};
use crate::render::{check_png, stage_png};
use crate::{console, files};

const EXAMPLES: &str = "Examples:
  meshclip paint cow.obj --page page.png
  meshclip paint cow.obj --image photo.jpg --corners 410,220,1630,305,1790,1410,250,1290 -o painted.glb";

/// Print a page of a model's UV layout, or paint the model from a photo of that page coloured in
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An OBJ, PLY, glTF or GLB file with texture coordinates
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,
    /// Write the page to print, as PNG
    #[arg(long, value_name = "PAGE", required_unless_present = "image", value_hint = ValueHint::FilePath)]
    page: Option<PathBuf>,
    /// A photo of the page: PNG, JPEG or WebP
    #[arg(long, value_name = "PHOTO", requires_all = ["corners", "output"], value_hint = ValueHint::FilePath)]
    image: Option<PathBuf>,
    /// The page's corners, in pixels from the photo's top left, clockwise from the page's top left
    #[arg(long, value_name = "X1,Y1,X2,Y2,X3,Y3,X4,Y4", value_parser = values::numbers::<8>, allow_hyphen_values = true, requires = "image")]
    corners: Option<[f64; 8]>,
    /// Where to write the painted model, in the format of its extension
    #[arg(short, long, requires = "image", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Take only the node, mesh, object, submesh or material with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// The width of the page and the texture [default: 2048 for the page; for the texture, what the photo resolves]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(1..=8192))]
    size: Option<u32>,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    args.output.as_ref().map(Format::of).transpose()?;
    let open = || Clipper::with_adapter(&device.adapter()?);
    let (loaded, clipper) = files::while_opening(open, || files::read(&args.model))?;
    let mut output = Output::new(loaded.files.iter().chain(&args.image));
    let (mut scene, model) = (loaded.scene, || args.model.display().to_string());
    let parts = parts(&scene, &args.only).with_context(model)?;

    if let Some(path) = &args.page {
        check_png(&output, path)?;
        let page = render::page(clipper.device(), clipper.queue(), &scene, &parts, args.size.unwrap_or(2048));
        stage_png(&mut output, &page.with_context(model)?, path)?;
    }
    if let (Some(photo), Some(corners), Some(path)) = (&args.image, args.corners, &args.output) {
        let texture = rectify(&clipper, photo, corners, args.size).with_context(|| photo.display().to_string())?;
        let name = format!("{}_paint.png", path.file_stem().unwrap_or_default().display());
        let image = Image { name, bytes: render::encode_png(&texture)?.into() };
        render::apply_paint(&mut scene, &parts, image).with_context(model)?;
        files::stage(&mut output, &scene, path)?;
    }
    files::commit(output)?;
    args.page.iter().chain(&args.output).for_each(|path| console::say(format_args!("wrote {}", path.display())));
    Ok(())
}

/// Those with these names, or with none, all.
fn parts(scene: &Scene, names: &[String]) -> Result<Vec<(Instance, Vec<usize>)>, SceneError> {
    let whole = |instance: Instance| {
        let count = scene.meshes[instance.mesh].mesh.submeshes().len();
        (instance, (0..count).collect())
    };
    if names.is_empty() { Ok(scene.instances()?.into_iter().map(whole).collect()) } else { scene.find(names) }
}

fn rectify(clipper: &Clipper, photo: &Path, numbers: [f64; 8], size: Option<u32>) -> anyhow::Result<RgbaImage> {
    let photo = render::decode_photo(&std::fs::read(photo).context("cannot read it")?)?;
    let (pixels, [width, height]) = ([0, 2, 4, 6].map(|i| [numbers[i], numbers[i + 1]]), photo.dimensions().into());
    let corners = Corners::in_pixels(pixels, [width, height])?;
    if !corners.are_in_photo() {
        console::notices([format!("some of the page lies outside the {width}x{height} photo, and is painted white")]);
    }
    let side = |i: usize| DVec2::from(pixels[i]).distance(pixels[(i + 1) % 4].into());
    let resolved = ((0..4).map(side).fold(0.0, f64::max) as u32).clamp(256, 4096).next_power_of_two();
    Ok(Painter::new(clipper.device(), clipper.queue()).rectify(&photo, &corners, [size.unwrap_or(resolved); 2])?)
}
