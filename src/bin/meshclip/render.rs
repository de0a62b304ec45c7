//! `meshclip render`, and the pictures that other commands write.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueHint;
use meshclip::glam::DVec3;
use meshclip::io::{Format, Output};
use meshclip::render::{Framing, Preview, RgbaImage, View, encode_png};
use meshclip::scene::Scene;
use meshclip::{Camera, Clipper};

use crate::args::{CameraArgs, DeviceArgs, values};
use crate::{console, files, splat};

const EXAMPLES: &str = "Examples:
  meshclip render fox.glb -o fox.png
  meshclip render town.glb --camera 0,2,10,0,1,0 --size 1920x1080 -o street.png
  meshclip render truck.glb --highlight Wheels --through -o wheels.png";

pub const USUAL_SIZE: [u32; 2] = [1280, 720];

/// Draw a picture of a model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file, or splats as PLY, .splat or SPZ
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Outline the node, mesh, object, submesh or material with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    highlight: Vec<String>,
    /// Show the outline even where the part is hidden
    #[arg(long, requires = "highlight")]
    through: bool,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    look: splat::LookArgs,
}

/// How a picture is taken.
#[derive(clap::Args)]
#[command(next_help_heading = "Picture (framed automatically unless there is a camera)")]
pub struct PictureArgs {
    /// Its width and height in pixels [default: 1280x720, or 1280 long in the camera's shape]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Its background, such as ffffff, or 00000000 for none
    #[arg(long, value_name = "HEX", value_parser = values::color)]
    background: Option<[f32; 4]>,
    /// The model's up, for framing: x, y, z, -x, -y or -z [default: z for STL, -y for splats, else y]
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true, conflicts_with = "camera")]
    up_axis: Option<DVec3>,
    #[command(flatten)]
    camera: CameraArgs,
}

impl PictureArgs {
    pub fn size(&self) -> [u32; 2] {
        self.size.or(self.camera.camera().map(|camera| View::new(camera).size(USUAL_SIZE[0]))).unwrap_or(USUAL_SIZE)
    }

    /// From the camera if there is one, or else from the one that `frame` chooses. `up` is the model's usual one.
    pub fn view(&self, up: DVec3, frame: impl FnOnce(Framing) -> anyhow::Result<Camera>) -> anyhow::Result<View> {
        let mut view = View::new(match self.camera.camera() {
            Some(camera) => camera.region().map(|_| camera).context("--camera")?,
            None => {
                let mut framing = Framing { up: self.up_axis.unwrap_or(up), ..Framing::default() };
                framing.lens.aspect = f64::from(self.size()[0]) / f64::from(self.size()[1]);
                frame(framing)?
            }
        });
        view.background = self.background.unwrap_or(view.background);
        Ok(view)
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some([w.trim().parse().ok()?, h.trim().parse().ok()?]));
    sides.filter(|sides| !sides.contains(&0)).ok_or_else(|| "it must be a width and a height, such as 1280x720".into())
}

fn axis(text: &str) -> Result<DVec3, String> {
    let (sign, name) = text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |name| (-1.0, name));
    let axis = ["x", "y", "z"].iter().position(|known| name.eq_ignore_ascii_case(known));
    axis.map(|axis| sign * DVec3::AXES[axis]).ok_or_else(|| "it must be x, y, z, -x, -y or -z".into())
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    check_png(&Output::new([&args.input]), &args.output)?;
    let for_meshes = splat::first_given([("--highlight", !args.highlight.is_empty())]);
    let holds_splats = splat::holds_splats(&args.input, args.look.given(), for_meshes)?;
    let open = || Clipper::with_adapter(&device.adapter()?);
    let (picture, inputs, clipper) = if holds_splats {
        let (loaded, clipper) = files::while_opening(open, || splat::read(&args.input))?;
        (splat::picture(&clipper, &loaded.scene, &args.picture, &args.look)?, loaded.files, clipper)
    } else {
        let (loaded, clipper) = files::while_opening(open, || files::read(&args.input))?;
        (model_picture(&clipper, &loaded.scene, args)?, loaded.files, clipper)
    };

    let (mut output, (width, height)) = (Output::new(inputs), picture.dimensions());
    stage_png(&mut output, &picture, &args.output)?;
    files::commit(output)?;
    let (adapter, seconds) = (clipper.adapter_info().name, start.elapsed().as_secs_f64());
    console::say(format_args!("wrote {} ({width}x{height}) on {adapter} in {seconds:.2} s", args.output.display()));
    Ok(())
}

fn model_picture(clipper: &Clipper, scene: &Scene, args: &Args) -> anyhow::Result<RgbaImage> {
    let input = || args.input.display().to_string();
    let mut view = args.picture.view(usual_up(&args.input), |framing| framing.camera(scene).with_context(input))?;
    view.highlight = scene.find(&args.highlight).with_context(|| format!("{}: --highlight", input()))?;
    view.glow.through = args.through;
    // Of our formats, only glTF can say that a back face is not to be seen.
    view.back_faces = !Format::of(&args.input)?.is_gltf();
    draw(clipper, scene, &view, args.picture.size())
}

/// Stages a picture of the result of a cut, from the side of its caps. They are marked if `mark_caps` is set.
pub fn stage_preview(
    output: &mut Output,
    clipper: &Clipper,
    scene: &Scene,
    up: DVec3,
    mark_caps: bool,
    path: &Path,
) -> anyhow::Result<()> {
    let camera = Framing { up, ..Framing::default() }.camera(scene)?;
    // A cut that is left open shows the inside of the surface.
    let view = View { cap_color: mark_caps.then_some(View::CAP_COLOR), back_faces: true, ..View::new(camera) };
    stage_png(output, &draw(clipper, scene, &view, USUAL_SIZE)?, path)
}

/// Which way is up, by convention, in the format of this file.
pub fn usual_up(model: &Path) -> DVec3 {
    if matches!(Format::of(model), Ok(Format::Stl)) { DVec3::Z } else { DVec3::Y }
}

fn draw(clipper: &Clipper, scene: &Scene, view: &View, size: [u32; 2]) -> anyhow::Result<RgbaImage> {
    let mut preview = console::progress("uploading", || Preview::new(clipper.device(), clipper.queue(), scene))?;
    console::notices(preview.notices());
    Ok(console::progress("drawing", || preview.picture(view, size))?)
}

/// Fails unless `path` is named as a PNG file, and may be written.
pub fn check_png(output: &Output, path: &Path) -> anyhow::Result<()> {
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{}: pictures are written as PNG; end the name with .png", path.display());
    Ok(output.check(path)?)
}

pub fn stage_png(output: &mut Output, picture: &RgbaImage, path: &Path) -> anyhow::Result<()> {
    check_png(output, path)?;
    Ok(output.write_bytes(&encode_png(picture)?, path)?)
}
