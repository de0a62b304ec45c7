//! `meshclip info`

use std::path::PathBuf;

use anyhow::Context;
use meshclip::io::{self, Format};
use meshclip::scene::{Scene, SceneError, SceneMesh, WorldBounds};
use meshclip::{Attribute, Mesh, Submesh};
use serde_json::{Value, json};

use crate::measure::{self, Counts, name_or_number};
use crate::{console, files};

/// Describe a model: counts, bounds, attributes, submeshes, whether it is closed, area and volume
#[derive(clap::Args)]
#[command(after_help = "Example:\n  meshclip info statue.obj")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file, or splats as PLY, .splat or SPZ
    #[arg(value_hint = clap::ValueHint::FilePath)]
    input: PathBuf,
    /// Print JSON, with every submesh
    #[arg(long)]
    json: bool,
}

/// The submeshes that are listed for people.
const LISTED: usize = 20;

pub fn run(args: &Args) -> anyhow::Result<()> {
    if io::splat::holds_splats(&args.input)? {
        return crate::splat::info(&args.input, args.json);
    }
    let loaded = files::read(&args.input)?;
    let info = console::progress("measuring", || {
        Info::new(&loaded.scene, Format::of(&args.input)?).map_err(anyhow::Error::from)
    });
    let info = info.with_context(|| args.input.display().to_string())?;
    if args.json {
        return console::print_json(&info.json());
    }
    let lines = info.rows().into_iter().filter(|(_, value)| !value.is_empty());
    lines.map(|(label, value)| console::printable(&format!("{label:<14}{value}"))).try_for_each(console::print)
}

/// Measures of all that a scene draws, in world space.
struct Info<'a> {
    scene: &'a Scene,
    format: Format,
    whole: SceneMesh,
    counts: Counts,
    bounds: Option<WorldBounds>,
    /// `None` unless it is closed.
    volume: Option<f64>,
    area: f64,
}

impl<'a> Info<'a> {
    fn new(scene: &'a Scene, format: Format) -> Result<Self, SceneError> {
        let (whole, counts) = (measure::flattened(scene)?, Counts::of(scene)?);
        let volume = (counts.triangles > 0 && whole.mesh.is_closed()).then(|| whole.mesh.volume());
        Ok(Self { scene, format, counts, bounds: scene.bounds()?, volume, area: whole.mesh.area(), whole })
    }

    /// The names of the columns that any mesh has.
    fn columns(&self, of: fn(&Mesh) -> &[Attribute]) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let semantics = self.scene.meshes.iter().flat_map(|mesh| of(&mesh.mesh)).map(|column| &column.field().semantic);
        semantics
            .filter(|semantic| !io::is_residual(semantic) && seen.insert(*semantic))
            .map(ToString::to_string)
            .collect()
    }

    fn submeshes(&self) -> impl Iterator<Item = &Submesh> {
        self.whole.mesh.submeshes().iter().filter(|submesh| !submesh.triangles().is_empty())
    }

    fn material(&self, submesh: &Submesh) -> Option<String> {
        submesh
            .material
            .map(|index| name_or_number(&self.scene.materials[index as usize].name, "material", index as usize))
    }

    fn json(&self) -> Value {
        let submesh = |submesh: &Submesh| {
            let object = self.whole.object_name(submesh.object);
            let names = json!({ "object": object, "name": submesh.name, "material": self.material(submesh) });
            Counts::of_submeshes([submesh]).added_to(names)
        };
        self.counts.added_to(json!({
            "format": self.format.to_string(),
            "nodes": self.scene.nodes.len(),
            "meshes": self.scene.meshes.len(),
            "materials": self.scene.materials.len(),
            "images": self.scene.images.len(),
            "undrawn_meshes": measure::undrawn_meshes(self.scene),
            "attributes": self.columns(Mesh::attributes),
            "face_attributes": self.columns(Mesh::triangle_data),
            "submeshes": self.submeshes().map(submesh).collect::<Value>(),
            "bounds": self.bounds.map(|bounds| json!({ "min": bounds.min.to_array(), "max": bounds.max.to_array() })),
            "closed": self.volume.is_some(),
            "area": self.area,
            "volume": self.volume,
            "vertices": self.whole.mesh.positions().len(),
        }))
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let Scene { nodes, meshes, materials, images, .. } = self.scene;
        let mut rows = vec![
            ("format", self.format.to_string()),
            ("geometry", self.counts.to_string()),
            ("vertices", indicatif::HumanCount(self.whole.mesh.positions().len() as u64).to_string()),
        ];
        if self.format.is_gltf() {
            rows.extend([("nodes", nodes.len().to_string()), ("meshes", meshes.len().to_string())]);
        }
        if let Some(bounds) = self.bounds {
            let [min, max] = [bounds.min, bounds.max].map(|corner| console::point(corner, bounds.size().max_element()));
            rows.extend([("bounds", format!("{min} to {max}")), ("size", console::size(bounds.size()))]);
        }
        if self.counts.triangles > 0 {
            let inside_out = |volume: f64| if volume < 0.0 { " (inside out)" } else { "" };
            let volume = self.volume.map(|volume| console::rounded(volume, volume) + inside_out(volume));
            rows.extend([
                ("closed", if volume.is_some() { "yes" } else { "no" }.into()),
                ("area", console::rounded(self.area, self.area)),
                ("volume", volume.unwrap_or("none, as it is not closed".into())),
            ]);
        }
        let unless_zero = |count: usize| if count == 0 { String::new() } else { count.to_string() };
        rows.extend([
            ("vertex data", self.columns(Mesh::attributes).join(", ")),
            ("face data", self.columns(Mesh::triangle_data).join(", ")),
            ("materials", unless_zero(materials.len())),
            ("images", unless_zero(images.len())),
            ("not drawn", measure::undrawn_meshes(self.scene).join(", ")),
            ("submeshes", self.submeshes().count().to_string()),
        ]);
        for submesh in self.submeshes().take(LISTED) {
            let names = [self.whole.object_name(submesh.object), Some(&*submesh.name).filter(|name| !name.is_empty())];
            let name = names.into_iter().flatten().collect::<Vec<_>>().join(" / ");
            let material = self.material(submesh).map(|name| format!(" in {name}")).unwrap_or_default();
            let name = if name.is_empty() { "unnamed" } else { &name };
            rows.push(("", format!("{name}: {}{material}", Counts::of_submeshes([submesh]))));
        }
        rows.extend(self.submeshes().nth(LISTED).map(|_| ("", "... --json lists them all".into())));
        rows
    }
}
