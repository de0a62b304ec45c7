//! `meshclip clip`

mod pieces;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueHint;
use meshclip::io::{Format, Output};
use meshclip::scene::{ClipOptions, Scene};
use meshclip::{Clipper, Keep, Transform};
pub use summary::Summary;

use crate::args::{CapArgs, DeviceArgs, RegionArgs, TransformArgs};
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

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    let placement = args.transform.transform().context("--scale")?;
    if splat::holds_splats(&args.input, args.splats.given(), args.given_for_meshes())? {
        let Args { input, output, rest, keep, region, splats: crop, json, .. } = args;
        let (rest, preview, keeps_outside) = (rest.as_deref(), args.preview.as_deref(), *keep == Side::Outside);
        return splat::Request { input, output, rest, preview, keeps_outside, region, crop, placement, json: *json }
            .run(device);
    }
    args.check()?;
    let (mut loaded, clipper) = match args.region.is_everything() {
        // All of space needs no device.
        true => (files::read(&args.input)?, None),
        false => files::read_and_open(&args.input, device).map(|(loaded, clipper)| (loaded, Some(clipper)))?,
    };
    let (mut output, mut summary) = (Output::new(&loaded.files), Summary::new(&args.input, &loaded.scene)?);
    let parts = match &clipper {
        Some(clipper) => cut(args, &loaded.scene, clipper, &mut summary)?,
        None => [Some(std::mem::take(&mut loaded.scene)), Some(Scene::default())],
    };

    let mut planned = Vec::new();
    for (path, mut part) in args.paths().into_iter().zip(parts).filter_map(|(path, part)| path.zip(part)) {
        part.transform(&placement);
        if let Some(picture) = args.preview.as_ref().filter(|_| path == args.output) {
            let clipper = clipper.clone().map_or_else(|| Clipper::with_adapter(&device.adapter()?), Ok)?;
            let up = render::usual_up(if placement == Transform::IDENTITY { &args.input } else { path });
            render::stage_preview(&mut output, &clipper, &part, up, !args.caps.have_look(), picture)?;
        }
        if placement == Transform::IDENTITY {
            summary.hint_at_units(path, &part)?;
        }
        planned.extend(if args.pieces { pieces::files(part, path)? } else { vec![(path.into(), part)] });
    }
    let written = files::while_dropping((loaded, clipper), || {
        for (path, scene) in &planned {
            files::stage(&mut output, scene, path)?;
            summary.add_output(path, scene)?;
        }
        files::commit(output)
    })?;
    // The process is about to end, and freeing a scene of many nodes takes as long as cutting it.
    std::mem::forget(planned);
    summary.finish(&written, start.elapsed(), args.json)
}

/// The parts inside and outside.
fn cut(args: &Args, scene: &Scene, clipper: &Clipper, summary: &mut Summary) -> anyhow::Result<[Option<Scene>; 2]> {
    // Counting has already found anything that would make measuring fail.
    let region = args.region.region(|| scene.bounds().ok().flatten())?;
    let keep = match args.paths() {
        [Some(_), Some(_)] => Keep::Both,
        [Some(_), None] => Keep::Inside,
        [None, _] => Keep::Outside,
    };
    let spared_outside = args.keep == Side::Outside;
    let options = ClipOptions { keep, caps: args.caps.caps(), only: args.only.clone(), spared_outside };
    summary.cut(scene, clipper, &region, &options)
}

impl Args {
    /// Finds mistakes before the work, not after it.
    fn check(&self) -> anyhow::Result<()> {
        ensure!(
            self.only.is_empty() || !self.region.is_everything(),
            "--only chooses what is cut, but there is no region; give one, such as --plane"
        );
        let output = Output::new([&self.input]);
        for path in self.paths().into_iter().flatten() {
            Format::of(path)?;
            output.check(path)?;
        }
        self.preview.iter().try_for_each(|path| render::check_png(&output, path))
    }

    /// The first option given that splats have no use for.
    fn given_for_meshes(&self) -> Option<&'static str> {
        let own = [("--only", !self.only.is_empty()), ("--pieces", self.pieces)];
        splat::first_given(own).or(splat::first_given(self.caps.given()))
    }

    /// Where the inside and the outside go.
    fn paths(&self) -> [Option<&Path>; 2] {
        let (kept, rest) = (Some(&*self.output), self.rest.as_deref());
        if self.keep == Side::Inside { [kept, rest] } else { [rest, kept] }
    }
}
