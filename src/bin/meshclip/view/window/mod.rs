//! Opens the window, on a device that eframe owns.

mod app;
mod canvas;
mod model;
mod orbit;
mod overlay;
mod part;
mod photo;
mod section;
mod splats;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use eframe::egui_wgpu::WgpuSetupCreateNew;
use meshclip::render::Framing;
use meshclip::render::splat::SplatView;
use meshclip::{Clipper, Lens, wgpu};

use self::app::{App, Subject};
use self::canvas::Canvas;
use self::model::Model;
use self::splats::Splats;
use super::Args;
use crate::args::DeviceArgs;
use crate::{files, render, splat};

/// Makes what is shown, once there is a device.
type Upload = Box<dyn FnOnce(&Clipper) -> anyhow::Result<Box<dyn Subject>>>;

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let input = || args.input.display().to_string();
    let framing = |up| Framing { up, from: None, lens: Lens { fov: 40.0, aspect: 1.2, ..Lens::default() } };
    // A file that cannot be read is reported before any window opens.
    let (sources, camera, upload): (_, _, Upload) = if splat::holds_splats(&args.input, None, None)? {
        let loaded = splat::read(&args.input)?;
        let camera = framing(SplatView::UP).around_cloud(&loaded.scene).with_context(input)?;
        (loaded.files, camera, Box::new(|clipper| Ok(Box::new(Splats::new(clipper, loaded.scene)?))))
    } else {
        let loaded = files::read(&args.input)?;
        let camera = framing(render::usual_up(&args.input)).camera(&loaded.scene).with_context(input)?;
        (loaded.files, camera, Box::new(|clipper| Ok(Box::new(Model::new(clipper, loaded.scene)?))))
    };
    let output = args.output.clone().unwrap_or_else(|| edited(&args.input));

    let mut options = eframe::NativeOptions::default();
    options.viewport = options.viewport.with_inner_size([1200.0, 760.0]);
    options.wgpu_options.wgpu_setup = setup(device.adapter()?.get_info()).into();
    let create = |context: &eframe::CreationContext| {
        let state = context.wgpu_render_state.clone().context("eframe has no wgpu device")?;
        let subject = upload(&Clipper::from_device(&state.device, &state.queue))?;
        context.egui_ctx.set_theme(eframe::egui::Theme::Dark);
        Ok(Box::new(App::new(subject, Canvas::new(state), camera, sources, &output)) as Box<dyn eframe::App>)
    };
    eframe::run_native(&format!("{} - meshclip", input()), options, Box::new(create)).map_err(|error| match error {
        eframe::Error::AppCreation(cause) => anyhow!(cause).context(input()),
        other => anyhow!("cannot open a window ({other}); `meshclip render` needs no display"),
    })
}

/// The adapter that any other command would use, with its own limits so that large meshes fit.
fn setup(wanted: wgpu::AdapterInfo) -> WgpuSetupCreateNew {
    let choose = move |adapters: &[wgpu::Adapter], window: Option<&wgpu::Surface>| {
        let fits = |adapter: &&wgpu::Adapter| {
            let info = adapter.get_info();
            (&info.name, info.backend) == (&wanted.name, wanted.backend)
                && window.is_none_or(|window| adapter.is_surface_supported(window))
        };
        let unfit = || format!("{} cannot draw to this display; choose another with --adapter", wanted.name);
        adapters.iter().find(fits).cloned().ok_or_else(unfit)
    };
    WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose)),
        device_descriptor: Arc::new(|adapter| wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        }),
        ..WgpuSetupCreateNew::without_display_handle()
    }
}

fn edited(input: &Path) -> PathBuf {
    let mut name = input.file_stem().unwrap_or_default().to_owned();
    name.push("-edited.");
    name.push(input.extension().unwrap_or_default());
    input.with_file_name(name)
}
