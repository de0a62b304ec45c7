use meshclip::scene::{CapLook, SceneCaps};

use super::values;

/// Whether and how a cut is capped.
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

    /// Whether caps were given a colour or a material.
    pub fn have_look(&self) -> bool {
        self.cap_color.is_some() || self.cap_material.is_some()
    }

    /// Each option, and whether it was given.
    pub fn given(&self) -> [(&'static str, bool); 4] {
        [
            ("--no-caps", self.no_caps),
            ("--cap-color", self.cap_color.is_some()),
            ("--cap-material", self.cap_material.is_some()),
            ("--close-gaps", self.close_gaps.is_some()),
        ]
    }
}
