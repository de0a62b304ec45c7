//! `meshclip demo`

use std::f32::consts::{PI, TAU};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use meshclip::glam::{DVec3, Vec3};
use meshclip::io::Output;
use meshclip::render::{RenderError, RgbaImage, encode_png};
use meshclip::scene::{CapLook, ClipOptions, Image, Material, Scene, SceneCaps, Texture};
use meshclip::{Attribute, Keep, Mesh, Region};

use crate::args::DeviceArgs;
use crate::clip::Summary;
use crate::{console, files, measure, render};

/// Cut a wedge out of a generated hollow, textured gourd, and write the parts with their pictures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  meshclip demo -o gourd")]
pub struct Args {
    /// The folder to write to; it is created if need be
    #[arg(short, long, value_name = "FOLDER", default_value = "meshclip-demo", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let start = Instant::now();
    let (clipper, whole) = (device.open()?, gourd()?);
    console::say("Cutting a box out of a hollow, textured gourd, and keeping both parts.");
    let mut summary = Summary::new("the gourd".as_ref(), &whole)?;
    let region = Region::aabb([0.0, -0.1, 0.0], [2.0; 3])?;
    let flesh = SceneCaps { look: CapLook::Color([0.95, 0.45, 0.06, 1.0]), ..SceneCaps::default() };
    let options = ClipOptions { keep: Keep::Both, caps: Some(flesh), ..ClipOptions::default() };
    let [inside, outside] = summary.cut(&whole, &clipper, &region, &options)?.map(Option::unwrap_or_default);

    std::fs::create_dir_all(&args.output).with_context(|| format!("{}: cannot create it", args.output.display()))?;
    let (mut output, mut volumes) = (Output::default(), Vec::new());
    for (name, scene) in [("whole.glb", &whole), ("inside.glb", &inside), ("outside.glb", &outside)] {
        let (path, mesh) = (args.output.join(name), measure::flattened(scene)?.mesh);
        ensure!(mesh.is_closed(), "{name} is not closed, which is a bug; please report it with `meshclip adapters`");
        volumes.push(console::rounded(mesh.volume(), 1.0));
        files::stage(&mut output, scene, &path)?;
        summary.add_output(&path, scene)?;
        render::stage_preview(&mut output, &clipper, scene, DVec3::Y, false, &path.with_extension("png"))?;
    }
    files::commit(output)?;
    summary.say(start.elapsed());
    console::say(format_args!(
        "Both parts are closed. Their volumes are {1} and {2}; the whole has {0}.",
        volumes[0], volumes[1], volumes[2]
    ));
    Ok(())
}

const RIBS: f32 = 10.0;

/// A ribbed shell around a smooth cavity.
fn gourd() -> anyhow::Result<Scene> {
    const AROUND: u32 = 240;
    const DOWN: u32 = 120;
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // The cavity runs the other way round, which turns it inside out.
    for (radius, rib_depth, turn) in [(1.0, 0.07, TAU), (0.72, 0.0, -TAU)] {
        let surface = |u: f32, v: f32| {
            let (across, up) = ((v * PI).sin().max(0.0), (v * PI).cos());
            let reach = radius * across * (1.0 + rib_depth * across * (u * TAU * RIBS).cos());
            let height = radius * up * (0.62 + 0.3 * across.powf(1.5));
            Vec3::new(reach * (u * turn).sin(), height, reach * (u * turn).cos())
        };
        let first = positions.len() as u32;
        for (row, column) in (0..=DOWN).flat_map(|row| (0..=AROUND).map(move |column| (row, column))) {
            let (u, v) = (column as f32 / AROUND as f32, row as f32 / DOWN as f32);
            // Both sides of the seam must have the very same position.
            positions.push(surface(u.fract(), v).to_array());
            let (step, v_near) = (1e-3, v.clamp(0.01, 0.99));
            let down = surface(u, v_near + step) - surface(u, v_near - step);
            normals.push(down.cross(surface(u + step, v_near) - surface(u - step, v_near)).normalize().to_array());
            uvs.push([u, v]);
            let (corner, below) = (first + row * (AROUND + 1) + column, AROUND + 1);
            // At a pole, one triangle of each quad has no area.
            let halves = [(row > 0, [0, below, 1]), (row + 1 < DOWN, [1, below, below + 1])];
            let present = halves.into_iter().filter(|(has_area, _)| *has_area && row < DOWN && column < AROUND);
            indices.extend(present.flat_map(|(_, steps)| steps.map(|step| corner + step)));
        }
    }
    let mesh = Mesh::new(positions, indices)?.with_attribute(Attribute::normals(&normals))?;
    let mut mesh = mesh.with_attribute(Attribute::uvs(0, &uvs))?;
    mesh.submeshes_mut()[0].material = Some(0);

    let mut scene = Scene::from_mesh("gourd", mesh);
    scene.images.push(Image { name: "rind.png".into(), bytes: rind()?.into() });
    scene.materials.push(Material { name: "rind".into(), texture: Some(Texture::new(0)), ..Material::default() });
    Ok(scene)
}

/// Wavy green stripes, as a PNG.
fn rind() -> Result<Vec<u8>, RenderError> {
    encode_png(&RgbaImage::from_fn(512, 256, |x, y| {
        let (u, v) = (x as f32 / 512.0, y as f32 / 256.0);
        let stripe = (u * TAU * RIBS + 0.25 * (v * 60.0).sin()).cos();
        let color =
            Vec3::new(205.0, 215.0, 140.0).lerp(Vec3::new(30.0, 105.0, 60.0), (stripe * 3.0 + 2.0).clamp(0.0, 1.0));
        color.extend(255.0).to_array().map(|channel| channel as u8).into()
    }))
}
