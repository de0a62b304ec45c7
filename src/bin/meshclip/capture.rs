//! `meshclip capture`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueHint;
use meshclip::io::{self, Format, Output};
use meshclip::render::{Developed, Film};
use meshclip::scene::CaptureOptions;

use crate::args::{CameraArgs, CapArgs, DeviceArgs};
use crate::clip::Summary;
use crate::{console, files, render};

const EXAMPLES: &str = "Examples:
  meshclip capture town.glb --camera 0,2,10,0,1,0 --far 30 -o photo.glb --picture photo.png
  meshclip capture town.glb --camera 0,2,10,0,1,0 --far 30 --exclude player --bake --backdrop -o photo.glb";

/// Take a photo of a scene: what a camera sees, as solid geometry that `place` puts elsewhere
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("camera", |camera| camera.required(true)))]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    #[arg(value_hint = ValueHint::FilePath)]
    scene: PathBuf,
    /// Where to write the photo, as GLB or glTF
    #[arg(short, long, value_name = "PHOTO", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Also write the picture that the photo holds, as PNG
    #[arg(long, value_hint = ValueHint::FilePath)]
    picture: Option<PathBuf>,
    /// Leave out the node, mesh, object, submesh or material with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,
    /// Freeze the light into unlit materials, so that the contents look the same wherever they are placed
    #[arg(long)]
    bake: bool,
    /// Add a panel at the far plane that shows what lay beyond
    #[arg(long)]
    backdrop: bool,
    /// The longer side of the picture and of the backdrop
    #[arg(long, value_name = "PIXELS", default_value_t = Film::default().size, value_parser = clap::value_parser!(u32).range(1..=8192))]
    picture_size: u32,
    /// Print the summary as JSON on standard output too
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraArgs,
    #[command(flatten)]
    caps: CapArgs,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    let (camera, output) = (args.camera.required()?, Output::new([&args.scene]));
    let is_gltf = Format::of(&args.output).is_ok_and(Format::is_gltf);
    ensure!(is_gltf, "{}: only glTF can hold a photo; end the name with .glb or .gltf", args.output.display());
    output.check(&args.output)?;
    args.picture.iter().try_for_each(|path| render::check_png(&output, path))?;

    refuse_splats(&args.scene)?;
    let (loaded, clipper) = files::read_and_open(&args.scene, device)?;
    let mut summary = Summary::new(&args.scene, &loaded.scene)?;
    let film = Film { size: args.picture_size, bake: args.bake, backdrop: args.backdrop };
    let options = CaptureOptions { exclude: args.exclude.clone(), caps: args.caps.caps(), picture: None };
    let developed = console::progress("capturing", || film.capture(&clipper, &loaded.scene, &camera, &options));
    let Developed { photo, notices, .. } = developed.with_context(|| args.scene.display().to_string())?;
    console::notices(notices);
    if photo.report.inside + photo.report.split == 0 {
        console::notices(["the camera takes in nothing; `meshclip info` gives the scene's bounds"]);
    }
    summary.add_cut(&loaded.scene, &clipper, photo.report.clone(), None);

    let (mut output, file) = (Output::new(&loaded.files), photo.to_scene()?);
    // First, so that the side files of a glTF keep clear of its name.
    if let (Some(path), Some(picture)) = (&args.picture, &photo.picture) {
        output.write_bytes(&picture.bytes, path)?;
    }
    files::while_dropping((loaded, photo, clipper), || files::stage(&mut output, &file, &args.output))?;
    summary.add_output(&args.output, &file)?;
    summary.finish(&files::commit(output)?, start.elapsed(), args.json)
}

pub fn refuse_splats(path: &Path) -> anyhow::Result<()> {
    let cure = "photos are made of meshes; `clip --camera` crops splats";
    ensure!(!io::splat::holds_splats(path)?, "{}: it holds splats, and {cure}", path.display());
    Ok(())
}
