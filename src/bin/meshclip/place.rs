//! `meshclip place`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::ValueHint;
use meshclip::io::{Format, Output};
use meshclip::scene::{Photo, PlaceOptions};

use crate::args::{CameraArgs, CapArgs, DeviceArgs, values};
use crate::clip::Summary;
use crate::{capture, console, files};

const EXAMPLES: &str = "Examples:
  meshclip place town.glb photo.glb --camera 20,2,0,0,2,0 -o changed.glb
  meshclip place town.glb photo.glb --camera 20,2,0,0,2,0 --roll 90 --no-carve -o changed.glb";

/// Taken, so that a camera can be pasted from another command, but of no use here.
const LENS: [&str; 4] = ["fov", "aspect", "near", "far"];

/// Hold a photo up in a scene: carve out its frustum, and put its contents there
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("camera", |camera| camera.required(true)))]
#[command(mut_args(|arg| if LENS.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }))]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    #[arg(value_hint = ValueHint::FilePath)]
    scene: PathBuf,
    /// A photo from `meshclip capture`
    #[arg(value_hint = ValueHint::FilePath)]
    photo: PathBuf,
    /// Where to write the scene with the photo in it, in the format of its extension
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Turn the photo, counter-clockwise as the camera sees it
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = values::number, allow_hyphen_values = true)]
    roll: f64,
    /// Add the contents, and cut nothing
    #[arg(long)]
    no_carve: bool,
    /// Print the summary as JSON on standard output too
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Camera (the lens is the photo's)")]
    camera: CameraArgs,
    #[command(flatten)]
    caps: CapArgs,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    let camera = args.camera.required()?;
    Format::of(&args.output)?;
    Output::new([&args.scene, &args.photo]).check(&args.output)?;

    [&args.scene, &args.photo].into_iter().try_for_each(|path| capture::refuse_splats(path))?;
    let held = files::read(&args.photo)?;
    let photo = Photo::from_scene(held.scene).with_context(|| args.photo.display().to_string())?;
    if args.camera.differs_from(&photo.lens) {
        console::notices(["the photo's own lens is used, and not --fov, --aspect, --near or --far"]);
    }
    let (loaded, clipper) = files::read_and_open(&args.scene, device)?;
    let (mut summary, mut world) = (Summary::new(&args.scene, &loaded.scene)?, loaded.scene.clone());
    let options = PlaceOptions { roll: args.roll, carve: !args.no_carve, caps: args.caps.caps() };
    let cut_start = Instant::now();
    let placed = console::progress("placing", || world.place(&clipper, &photo, &camera, &options));
    let placed = placed.with_context(|| format!("{} in {}", args.photo.display(), args.scene.display()))?;
    if options.carve {
        summary.add_cut(&loaded.scene, &clipper, placed.report, Some(cut_start.elapsed()));
    }

    let mut output = Output::new(loaded.files.iter().chain(&held.files));
    files::while_dropping((loaded, photo, clipper), || files::stage(&mut output, &world, &args.output))?;
    summary.add_output(&args.output, &world)?;
    // The process is about to end, and freeing a scene of many nodes takes longer than carving it.
    std::mem::forget(world);
    summary.finish(&files::commit(output)?, start.elapsed(), args.json)
}
