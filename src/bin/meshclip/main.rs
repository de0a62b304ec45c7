//! The `meshclip` program. Each command has a file that parses its options, calls the library and prints.

mod adapters;
mod args;
mod bench;
mod capture;
mod clip;
mod completions;
mod console;
mod demo;
mod files;
mod info;
mod measure;
mod paint;
mod pick;
mod place;
mod render;
mod slice;
mod splat;
mod view;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

/// Cuts meshes and scenes by planes, boxes and frustums on the GPU, and closes every cut with a watertight cap.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  meshclip clip statue.obj --plane 'z<=50%' -o base.obj")]
struct Program {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    device: args::DeviceArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Clip(Box<clip::Args>),
    Slice(slice::Args),
    Info(info::Args),
    Render(render::Args),
    Capture(capture::Args),
    Place(place::Args),
    Paint(paint::Args),
    Pick(pick::Args),
    View(view::Args),
    Adapters(adapters::Args),
    Bench(bench::Args),
    Demo(demo::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    restart_without_display_probe();
    let (error, code) = match Program::try_parse().map(run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (format!("error: {error:#}"), 1),
        Err(help) if !help.use_stderr() || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            help.exit()
        }
        Err(misuse) => (one_line(&misuse), 2),
    };
    console::say(error);
    ExitCode::from(code)
}

fn run(Program { command, device }: Program) -> anyhow::Result<()> {
    match command {
        Command::Clip(args) => clip::run(&args, &device),
        Command::Slice(args) => slice::run(&args, &device),
        Command::Bench(args) => bench::run(&args, &device),
        Command::Info(args) => info::run(&args),
        Command::Render(args) => render::run(&args, &device),
        Command::Capture(args) => capture::run(&args, &device),
        Command::Place(args) => place::run(&args, &device),
        Command::Paint(args) => paint::run(&args, &device),
        Command::Pick(args) => pick::run(&args),
        Command::View(args) => view::run(&args, &device),
        Command::Adapters(args) => adapters::run(&args, &device),
        Command::Demo(args) => demo::run(&args, &device),
        Command::Completions(args) => completions::run(&args, Program::command()),
    }
}

/// The cause and any tip, without the usage that follows them.
fn one_line(misuse: &clap::Error) -> String {
    let text = misuse.to_string();
    let paragraphs = text.split("\n\n").take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let parts: Vec<String> = paragraphs.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    format!("{}; see --help", parts.join("; "))
}

/// Mesa's device-selection layer looks for a Wayland display, and outside a desktop session prints lines that start
/// with `error:` while all is well. Only the environment turns it off, and only a new process can safely change that.
#[cfg(target_os = "linux")]
fn restart_without_display_probe() {
    use std::env;
    use std::os::unix::process::CommandExt;

    let settled = ["XDG_RUNTIME_DIR", "NODEVICE_SELECT", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if let (true, Ok(program)) = (settled.iter().all(|name| env::var_os(name).is_none()), env::current_exe()) {
        // This returns only if it fails, and then the work goes on here.
        _ = std::process::Command::new(program).args(env::args_os().skip(1)).env("NODEVICE_SELECT", "1").exec();
    }
}
