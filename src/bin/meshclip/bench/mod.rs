//! `meshclip bench`

mod check;
mod table;
mod timing;
mod workloads;

use std::path::PathBuf;

use clap::ValueHint;
use meshclip::Mesh;

use self::timing::Row;
use self::workloads::Bench;
use crate::args::DeviceArgs;
use crate::{console, files, measure};

const EXAMPLES: &str = "Examples:
  meshclip bench
  meshclip bench --triangles 1000000 --triangles 10000000 --json
  meshclip bench statue.obj";

/// Time capped cuts on this machine, and check their results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Time this model, in place of the ring
    #[arg(value_hint = ValueHint::FilePath, conflicts_with = "triangles")]
    input: Option<PathBuf>,
    /// Time a ring of about N triangles [default: 10000, 100000 and 1000000, and the other workloads]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(36..=1_000_000_000))]
    triangles: Vec<u32>,
    /// Time the other workloads too: rewritten positions, 500 layers, a batch of cuts and a section box
    #[arg(long)]
    all: bool,
    /// Print an array of rows as JSON, in place of the tables
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let model = args
        .input
        .as_deref()
        .map(|path| anyhow::Ok(measure::flattened(&files::read(path)?.scene)?.mesh))
        .transpose()?;
    let clipper = device.open()?;
    let is_default = model.is_none() && args.triangles.is_empty();
    let mut bench = Bench { clipper: &clipper, rows: Vec::new() };
    if let Some(mesh) = &model {
        anyhow::ensure!(!mesh.is_empty(), "the model has no triangles, so there is nothing to time");
        bench.mesh(mesh, &workloads::fitted_to(mesh)?, args.all)?;
    } else {
        let sizes = if is_default { &[10_000, 100_000, 1_000_000][..] } else { &args.triangles };
        for &size in sizes {
            bench.mesh(
                &Mesh::ring(size as usize),
                &meshclip::Transform::IDENTITY,
                args.all || (is_default && size == 1_000_000),
            )?;
        }
        if is_default || args.all {
            bench.batch()?;
            bench.section_box()?;
        }
    }

    let info = clipper.adapter_info();
    if args.json {
        console::print_json(&bench.rows.iter().map(|row: &Row| row.json(&info)).collect())
    } else {
        console::print(table::tables(&info, &bench.rows))
    }
}
