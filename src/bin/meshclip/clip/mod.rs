//! `meshclip clip`

mod pieces;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueHint;
use meshclip::io::{Format, Output};
use meshclip::scene::{CapLook, ClipOptions, Scene, SceneCaps};
use meshclip::{Clipper, Keep};
pub use summary::Summary;

use crate::args::{DeviceArgs, RegionArgs, TransformArgs, values};
use crate::{files, render, splat};

const EXAMPLES: &str = "Examples:
  meshclip clip statue.obj --plane 'z<=50%' -o base.obj --rest top.obj
  meshclip clip scan.ply --box -1,0,-1,1,2,1 -o cropped.ply
  meshclip clip town.glb --camera 0,2,10,0,1,0 --far 30 --keep outside -o carved.glb
  meshclip clip part.glb --scale 1000 --rotate 90,0,0 -o part.stl
  meshclip clip garden.spz --sphere 0,0,0,2 --min-opacity 0.05 -o table.spz";

/// Cut a model by a region and cap the cut; with no region, convert it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file, or splats as PLY, .splat or SPZ
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// Where to write the part that is kept, in the format of its extension
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Which side of the region to keep
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    keep: Side,
    /// Cut only the node, mesh, object, submesh or material with this name, and keep all else whole; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Also write the part that is not kept
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rest: Option<PathBuf>,
    /// Also draw the part that is kept, as PNG; caps are crimson unless given a colour or material
    #[arg(long, value_name = "PICTURE", value_hint = ValueHint::FilePath)]
    preview: Option<PathBuf>,
    /// Split each part into connected pieces: a node each in glTF, and otherwise a numbered file each
    #[arg(long)]
    pieces: bool,
    #[command(flatten)]
    transform: TransformArgs,
    /// Print the summary as JSON on standard output too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    region: RegionArgs,
    #[command(flatten)]
    caps: CapArgs,
    #[command(flatten)]
    splats: splat::CropArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Side {
    #[default]
    Inside,
    Outside,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Caps")]
pub struct CapArgs {
    /// Leave the cut open
    #[arg(long, conflicts_with_all = ["cap_color", "cap_material", "close_gaps"])]
    no_caps: bool,
    /// The colour of caps, such as ff8800 [default: the mean colour of the surface at the rim]
    #[arg(long, value_name = "HEX", value_parser = values::color, conflicts_with = "cap_material")]
    cap_color: Option<[f32; 4]>,
    /// Give caps this material of the model's, or with `surface` that of the surface at the rim
    #[arg(long, value_name = "NAME|surface")]
    cap_material: Option<String>,
    /// Cap across gaps in an open mesh up to this wide; hairline cracks are always closed
    #[arg(long, value_name = "D|all", value_parser = values::gap, allow_negative_numbers = true)]
    close_gaps: Option<f64>,
}

impl CapArgs {
    pub fn caps(&self) -> Option<SceneCaps> {
        let look = match (self.cap_color, self.cap_material.as_deref()) {
            (Some(color), _) => CapLook::Color(color),
            (_, Some("surface")) => CapLook::Surface,
            (_, Some(name)) => CapLook::Material(name.into()),
            (None, None) => CapLook::Plain,
        };
        (!self.no_caps).then(|| SceneCaps { look, close_gaps: self.close_gaps.unwrap_or(0.0), ..SceneCaps::default() })
    }
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    let placement = args.transform.transform().context("--scale")?;
    if splat::holds_splats(&args.input, args.splats.given(), args.given_for_meshes())? {
        let Args { input, output, rest, keep, region, splats: crop, json, .. } = args;
        let (rest, preview, keeps_outside) = (rest.as_deref(), args.preview.as_deref(), *keep == Side::Outside);
        return splat::Request { input, output, rest, preview, keeps_outside, region, crop, placement, json: *json }
            .run(device);
    }
    // Mistakes in the names are found before the work, not after it.
    for path in args.paths().into_iter().flatten() {
        Format::of(path)?;
        Output::new([&args.input]).check(path)?;
    }
    args.preview.iter().try_for_each(|path| render::check_png(&Output::new([&args.input]), path))?;

    let (mut output, mut summary, parts, clipper) =
        if args.region.is_everything() { convert(args)? } else { cut(args, device)? };
    for (path, part) in args.paths().into_iter().zip(parts) {
        let (Some(path), Some(mut part)) = (path, part) else { continue };
        part.transform(&placement);
        if let Some(picture) = args.preview.as_ref().filter(|_| path == args.output) {
            let clipper = clipper.clone().map_or_else(|| Clipper::with_adapter(&device.adapter()?), Ok)?;
            let up = render::usual_up(if placement == meshclip::Transform::IDENTITY { &args.input } else { path });
            let mark_caps = args.caps.cap_color.is_none() && args.caps.cap_material.is_none();
            render::stage_preview(&mut output, &clipper, &part, up, mark_caps, picture)?;
        }
        if placement == meshclip::Transform::IDENTITY {
            summary.hint_at_units(path, &part)?;
        }
        for (path, scene) in if args.pieces { pieces::files(part, path)? } else { vec![(path.into(), part)] } {
            files::stage(&mut output, &scene, &path)?;
            summary.add_output(&path, &scene)?;
        }
    }
    summary.finish(&files::commit(output)?, start.elapsed(), args.json)
}

/// An output that protects the input, the parts inside and outside, and the clipper if one was needed.
type Parts = (Output, Summary, [Option<Scene>; 2], Option<Clipper>);

/// All of space needs no device.
fn convert(args: &Args) -> anyhow::Result<Parts> {
    ensure!(args.only.is_empty(), "--only chooses what is cut, but there is no region; give one, such as --plane");
    let loaded = files::read(&args.input)?;
    let summary = Summary::new(&args.input, &loaded.scene)?;
    Ok((Output::new(loaded.files), summary, [Some(loaded.scene), Some(Scene::default())], None))
}

fn cut(args: &Args, device: &DeviceArgs) -> anyhow::Result<Parts> {
    let (loaded, clipper) = files::read_and_open(&args.input, device)?;
    let mut summary = Summary::new(&args.input, &loaded.scene)?;
    // Counting has already found anything that would make measuring fail.
    let region = args.region.region(|| loaded.scene.bounds().ok().flatten())?;
    let keep = match args.paths() {
        [Some(_), Some(_)] => Keep::Both,
        [Some(_), None] => Keep::Inside,
        [None, _] => Keep::Outside,
    };
    let spared_outside = args.keep == Side::Outside;
    let options = ClipOptions { keep, caps: args.caps.caps(), only: args.only.clone(), spared_outside };
    let parts = summary.cut(&loaded.scene, &clipper, &region, &options)?;
    Ok((Output::new(loaded.files), summary, parts, Some(clipper)))
}

impl Args {
    /// The first option given that splats have no use for.
    fn given_for_meshes(&self) -> Option<&'static str> {
        let CapArgs { no_caps, cap_color, cap_material, close_gaps } = &self.caps;
        splat::first_given([
            ("--only", !self.only.is_empty()),
            ("--pieces", self.pieces),
            ("--no-caps", *no_caps),
            ("--cap-color", cap_color.is_some()),
            ("--cap-material", cap_material.is_some()),
            ("--close-gaps", close_gaps.is_some()),
        ])
    }

    /// Where the inside and the outside go.
    fn paths(&self) -> [Option<&Path>; 2] {
        let (kept, rest) = (Some(&*self.output), self.rest.as_deref());
        if self.keep == Side::Inside { [kept, rest] } else { [rest, kept] }
    }
}
