//! `meshclip adapters`

use meshclip::wgpu::{AdapterInfo, DeviceType};
use serde_json::json;

use crate::args::DeviceArgs;
use crate::console;

/// List the adapters that can cut, and mark the one that would be used
#[derive(clap::Args)]
#[command(after_help = "Example:\n  meshclip adapters --software")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, device: &DeviceArgs) -> anyhow::Result<()> {
    let chosen = device.adapter()?.get_info();
    let all: Vec<AdapterInfo> = meshclip::adapters().iter().map(|adapter| adapter.get_info()).collect();
    let chosen = all.iter().position(|info| *info == chosen);
    let rows = all.iter().enumerate().map(|(index, info)| {
        (Some(index) == chosen, info, format!("{} {}", info.driver, info.driver_info).trim().to_owned())
    });
    if args.json {
        let row = |(chosen, info, driver): (bool, &AdapterInfo, String)| {
            let backend = info.backend.to_str();
            json!({ "name": info.name, "backend": backend, "kind": kind(info), "driver": driver, "chosen": chosen })
        };
        return console::print_json(&rows.map(row).collect());
    }
    for (is_chosen, info, driver) in rows {
        let (mark, note) = if is_chosen { ('*', " (chosen)") } else { (' ', "") };
        console::print(format_args!("{mark} {}; {driver}{note}", describe(info)))?;
    }
    Ok(())
}

/// An adapter in a few words.
pub fn describe(info: &AdapterInfo) -> String {
    format!("{}, {}, {}", info.name, info.backend, kind(info))
}

fn kind(info: &AdapterInfo) -> &'static str {
    match info.device_type {
        DeviceType::DiscreteGpu => "discrete GPU",
        DeviceType::IntegratedGpu => "integrated GPU",
        DeviceType::VirtualGpu => "virtual GPU",
        DeviceType::Cpu => "software",
        DeviceType::Other => "other",
    }
}
