//! `meshclip render` and `clip --preview`, for splats.

use meshclip::Clipper;
use meshclip::render::RgbaImage;
use meshclip::render::splat::{SplatPreview, SplatView};
use meshclip::splat::Cloud;

use super::first_given;
use crate::args::values;
use crate::console;
use crate::render::{PictureArgs, USUAL_SIZE};

/// How splats are drawn.
#[derive(clap::Args)]
#[command(next_help_heading = "Pictures of splats")]
pub struct LookArgs {
    /// The highest degree of harmonics to draw; at 0, colours do not change with the view [default: 3]
    #[arg(long, value_name = "0..3", value_parser = clap::value_parser!(u8).range(0..=3))]
    harmonics: Option<u8>,
    /// A colour to multiply the splats by, such as ffd0a0; two more digits multiply their opacity
    #[arg(long, value_name = "HEX", value_parser = values::color)]
    tint: Option<[f32; 4]>,
}

impl LookArgs {
    /// `usual`, changed as these options say.
    fn view(&self, usual: SplatView) -> SplatView {
        SplatView {
            degree: self.harmonics.map_or(usual.degree, usize::from),
            tint: self.tint.unwrap_or(usual.tint),
            ..usual
        }
    }

    /// The first of them that was given.
    pub fn given(&self) -> Option<&'static str> {
        first_given([("--harmonics", self.harmonics.is_some()), ("--tint", self.tint.is_some())])
    }
}

/// What `render` draws.
pub fn picture(clipper: &Clipper, cloud: &Cloud, picture: &PictureArgs, look: &LookArgs) -> anyhow::Result<RgbaImage> {
    let view = picture.view(SplatView::UP, |framing| Ok(framing.around_cloud(cloud)?))?;
    let view = look.view(SplatView { background: view.background, ..SplatView::new(view.camera) });
    draw(clipper, cloud, &view, picture.size())
}

/// What `clip --preview` draws.
pub fn preview(clipper: &Clipper, cloud: &Cloud) -> anyhow::Result<RgbaImage> {
    draw(clipper, cloud, &SplatView::new(SplatView::framing().around_cloud(cloud)?), USUAL_SIZE)
}

fn draw(clipper: &Clipper, cloud: &Cloud, view: &SplatView, size: [u32; 2]) -> anyhow::Result<RgbaImage> {
    let mut preview = console::progress("uploading", || SplatPreview::new(clipper.device(), clipper.queue(), cloud))?;
    Ok(console::progress("drawing", || preview.picture(view, size))?)
}
