//! `meshclip pick`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use meshclip::render::View;
use meshclip::scene::{Hit, Picker, Ray, Scene};
use serde_json::{Value, json};

use crate::args::{CameraArgs, values};
use crate::{console, files, render};

const EXAMPLES: &str = "Examples:
  meshclip pick truck.glb --ray 0,1,10,0,0,-1 --json
  meshclip pick truck.glb --camera 4,2,6,0,1,0 --pixel 640,360";

/// List the surfaces along a ray or behind a pixel, nearest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("aim").args(["ray", "pixel"]).required(true))]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    input: PathBuf,
    /// Where the ray starts, and its direction
    #[arg(long, value_name = "OX,OY,OZ,DX,DY,DZ", value_parser = values::numbers::<6>, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["camera", "size"])]
    ray: Option<[f64; 6]>,
    /// A pixel of the camera's picture, as `render` draws it; 0,0 is the top left one
    #[arg(long, value_name = "X,Y", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    #[arg(requires = "camera")]
    pixel: Option<[f64; 2]>,
    /// That picture's width and height in pixels [default: 1280 long, in the camera's shape]
    #[arg(long, value_name = "WxH", value_parser = render::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    camera: CameraArgs,
    /// Print the hits as a JSON array
    #[arg(long)]
    json: bool,
}

impl Args {
    fn ray(&self) -> anyhow::Result<Ray> {
        let Some((camera, [x, y])) = self.camera.camera().zip(self.pixel) else {
            let [ox, oy, oz, dx, dy, dz] = self.ray.context("give --ray, or --camera and --pixel")?;
            return Ray::new([ox, oy, oz], [dx, dy, dz]).context("--ray");
        };
        let [width, height] = self.size.unwrap_or_else(|| View::new(camera).size(render::USUAL_SIZE[0])).map(f64::from);
        let is_within = (0.0..width).contains(&x) && (0.0..height).contains(&y);
        ensure!(is_within, "--pixel: {x},{y} is outside a picture of {width}x{height}; give its size with --size");
        Ray::through(&camera, [x + 0.5, y + 0.5], [width, height]).context("--camera")
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (ray, input) = (args.ray()?, args.input.display());
    let scene = files::read(&args.input)?.scene;
    let picker = Picker::unsorted(&scene).with_context(|| input.to_string())?;
    let hits = picker.pick(&ray);
    if args.json {
        return console::print_json(&hits.iter().map(|hit| to_json(&scene, hit)).collect());
    }
    if hits.is_empty() {
        console::say("the ray hits nothing");
    }
    hits.iter().try_for_each(|hit| {
        let (distance, point) = (console::rounded(hit.distance, hit.distance), console::point(hit.point, hit.distance));
        let (side, part) = (if hit.is_front { "front" } else { "back" }, describe(&scene, hit));
        console::print(format_args!("{distance:<10} {side:<5}  {part}, triangle {}, at {point}", hit.triangle))
    })
}

/// The node and the submesh, each by its number and any name.
pub fn describe(scene: &Scene, &Hit { instance, submesh, .. }: &Hit) -> String {
    let named = |kind, index, name: &str| format!("{kind} {index} {}", console::printable(name)).trim_end().to_owned();
    let submesh_name = scene.meshes[instance.mesh].mesh.submeshes().get(submesh).map_or("cap", |it| &it.name);
    let copy = instance.copy.map(|copy| format!(", copy {copy}")).unwrap_or_default();
    let node = named("node", instance.node, &scene.nodes[instance.node].name);
    format!("{node}{copy}, {}", named("submesh", submesh, submesh_name))
}

fn to_json(scene: &Scene, hit: &Hit) -> Value {
    let mesh = &scene.meshes[hit.instance.mesh];
    let submesh = &mesh.mesh.submeshes()[hit.submesh];
    json!({
        "node": hit.instance.node,
        "node_name": scene.nodes[hit.instance.node].name,
        "copy": hit.instance.copy,
        "submesh": hit.submesh,
        "submesh_name": submesh.name,
        "object_name": mesh.object_name(submesh.object),
        "material_name": submesh.material.map(|material| &scene.materials[material as usize].name),
        "triangle": hit.triangle,
        "point": hit.point.to_array(),
        "distance": hit.distance,
        "front": hit.is_front,
    })
}
