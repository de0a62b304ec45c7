//! `meshclip slice`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueHint;
use meshclip::glam::{DMat4, DVec3};
use meshclip::io::layers::{self, Layers};
use meshclip::io::{Format, Output};
use meshclip::scene::{Scene, SceneMesh, WorldBounds};
use meshclip::{Clipper, Plane, Section, Transform};

use crate::args::{DeviceArgs, PlaneArg, values};
use crate::console::{self, counted, say};
use crate::{adapters, files, measure};

const EXAMPLES: &str = "Examples:
  meshclip slice part.stl --axis z --step 0.2 -o layers.svg
  meshclip slice house.glb --plane 'y<=1.2' -o plan.svg
  meshclip slice part.stl --axis x --layers 500 -o layers.json";

/// More would be a slip of the decimal point.
const MAX_LAYERS: f64 = 1e6;

/// Write the outlines of one section or of a stack of layers, as SVG or JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("where").args(["planes", "axis"]).required(true))]
#[command(group = clap::ArgGroup::new("spacing").args(["step", "layers"]).requires("axis").conflicts_with("planes"))]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// An SVG or JSON file
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// A layer where `clip` would put this plane's cap; also 'z<=1.5' or 'x>=50%'. May be repeated
    #[arg(long = "plane", value_name = "A,B,C,D", allow_hyphen_values = true)]
    planes: Vec<PlaneArg>,
    /// Stack layers along this axis, at the middles of equal slabs across the bounds
    #[arg(long, value_enum, ignore_case = true, requires = "spacing")]
    axis: Option<Axis>,
    /// The thickness of a slab
    #[arg(long, value_name = "D", value_parser = values::positive, allow_negative_numbers = true)]
    step: Option<f64>,
    /// The number of slabs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_LAYERS as i64))]
    layers: Option<u32>,
    /// What one of the model's units is in SVG: um, mm, cm, m, in, ft, or a number of mm [default: mm; m for glTF]
    #[arg(long, value_parser = unit)]
    unit: Option<f64>,
    /// Lay the layers of an SVG side by side, rather than on top of each other
    #[arg(long)]
    spread: bool,
    /// Close gaps in an open mesh up to this wide; hairline cracks are always closed
    #[arg(long, value_name = "D|all", value_parser = values::gap, allow_negative_numbers = true)]
    close_gaps: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    X,
    Y,
    Z,
}

fn unit(text: &str) -> Result<f64, String> {
    let known = [("um", 1e-3), ("mm", 1.0), ("cm", 10.0), ("m", 1e3), ("in", 25.4), ("ft", 304.8)];
    let named = known.into_iter().find(|(name, _)| text.eq_ignore_ascii_case(name)).map(|(_, millimetres)| millimetres);
    named
        .or_else(|| values::positive(text).ok())
        .ok_or_else(|| "it must be um, mm, cm, m, in, ft or a number of millimetres".into())
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    ensure!(
        layers::Format::of(&args.output)? == layers::Format::Svg || args.unit.is_none() && !args.spread,
        "--unit and --spread lay out an SVG drawing; JSON is in the model's own units, so leave them out"
    );
    Output::new([&args.input]).check(&args.output)?;
    let (loaded, clipper) = files::read_and_open(&args.input, device)?;
    let (whole, sections) = console::progress("slicing", || slice(&loaded.scene, &clipper, args))
        .with_context(|| args.input.display().to_string())?;

    let unit = args.unit.unwrap_or(if Format::of(&args.input)?.is_gltf() { 1e3 } else { 1.0 });
    let layers = Layers { sections: &sections, object_names: &whole.object_names, unit, spread: args.spread };
    let mut output = Output::new(loaded.files);
    let adapter = clipper.adapter_info();
    files::while_dropping(clipper, || files::writing(&args.output, || output.write_layers(&layers, &args.output)))?;
    files::commit(output)?;

    let loops = sections.iter().flat_map(|section| &section.outlines).map(|outline| 1 + outline.holes.len()).sum();
    let open = sections.iter().map(|section| section.open_chains.len()).sum();
    console::notices((loops + open == 0).then_some("no plane crosses the model, so every layer is empty"));
    console::notices(
        (open > 0).then_some("the mesh is open, so some outlines are lines with no fill; --close-gaps closes them"),
    );
    let counts = [counted(sections.len(), "layer"), counted(loops, "loop"), counted(open, "open chain")];
    say(format_args!("adapter  {}", adapters::describe(&adapter)));
    say(format_args!("wrote    {}: {}", args.output.display(), counts.join(", ")));
    say(format_args!("time     {:.0} ms", console::milliseconds(start.elapsed())));
    Ok(())
}

/// All that `scene` draws as one mesh, and its sections.
fn slice(scene: &Scene, clipper: &Clipper, args: &Args) -> anyhow::Result<(SceneMesh, Vec<Section>)> {
    let planes = args.planes(scene.bounds()?.context("there is nothing to slice")?)?;
    let whole = measure::flattened(scene)?;
    let transform = Transform::new(DMat4::from_translation(measure::origin(scene)?))?;
    let mut sections = clipper.sections(&whole.mesh, transform, &planes, args.close_gaps.unwrap_or(0.0))?;
    sections.iter_mut().for_each(view_from_positive_side);
    Ok((whole, sections))
}

impl Args {
    fn planes(&self, bounds: WorldBounds) -> anyhow::Result<Vec<Plane>> {
        let Some(axis) = self.axis.map(|axis| axis as usize) else {
            return Ok(self.planes.iter().map(|plane| plane.resolve(&|| bounds)).collect());
        };
        let (start, length) = (bounds.min[axis], bounds.size()[axis]);
        let (count, step) = match (self.layers, self.step) {
            (Some(layers), _) => (f64::from(layers), length / f64::from(layers)),
            // The last slab may reach past the bounds, as long as its middle is within them.
            (_, Some(step)) if length / step >= 1.0 => ((length / step - 0.5).ceil(), step),
            _ => (1.0, length),
        };
        ensure!(
            count <= MAX_LAYERS,
            "--step {step} would make {count} layers across {length}; the limit is {MAX_LAYERS}, so use a larger step"
        );
        Ok((0..count as u32)
            .map(|layer| Plane::new(-DVec3::AXES[axis], start + (f64::from(layer) + 0.5) * step))
            .collect())
    }
}

/// A section is seen from the side that its plane removes. This turns it over unless that is the positive side of
/// the axis that it faces most.
fn view_from_positive_side(section: &mut Section) {
    let normal = section.plane.normal();
    if normal[normal.abs().max_position()] > 0.0 {
        section.plane = section.plane.flipped();
        let closed = section
            .outlines
            .iter_mut()
            .flat_map(|outline| [&mut outline.boundary].into_iter().chain(&mut outline.holes));
        for ring in closed.chain(&mut section.open_chains) {
            ring.points.reverse();
            ring.flat.reverse();
            ring.flat.iter_mut().for_each(|point| point.x = -point.x);
        }
    }
}
