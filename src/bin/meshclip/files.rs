//! Reading and writing, with progress and notices.

use std::path::Path;

use meshclip::Clipper;
use meshclip::io::{self, Loaded, Output, Written};
use meshclip::scene::Scene;

use crate::args::DeviceArgs;
use crate::console;

pub fn read(path: &Path) -> anyhow::Result<Loaded> {
    anyhow::ensure!(
        !io::splat::holds_splats(path)?,
        "{}: it holds splats, and this command is only for meshes",
        path.display()
    );
    load(path, |path| io::read(path))
}

pub fn load<T>(path: &Path, read: fn(&Path) -> Result<Loaded<T>, io::Error>) -> anyhow::Result<Loaded<T>> {
    let loaded = console::progress(format_args!("reading {}", path.display()), || read(path))?;
    console::notices(&loaded.notices);
    Ok(loaded)
}

pub fn read_and_open(path: &Path, device: &DeviceArgs) -> anyhow::Result<(Loaded, Clipper)> {
    while_opening(|| device.open(), || read(path))
}

/// Opens the device while the file is being read, as each takes longer than the cut.
pub fn while_opening<T, C: Send>(
    open: impl FnOnce() -> Result<C, meshclip::GpuError> + Send,
    read: impl FnOnce() -> anyhow::Result<T>,
) -> anyhow::Result<(T, C)> {
    std::thread::scope(|scope| {
        let clipper = scope.spawn(open);
        let loaded = read()?;
        Ok((loaded, clipper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })
}

/// Closes a device and frees an input while the outputs are being written.
pub fn while_dropping<T>(spent: impl Send, write: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        scope.spawn(|| drop(spent));
        write()
    })
}

pub fn stage(output: &mut Output, scene: &Scene, path: &Path) -> anyhow::Result<()> {
    writing(path, || output.write(scene, path))
}

pub fn writing(path: &Path, write: impl FnOnce() -> Result<(), io::Error>) -> anyhow::Result<()> {
    Ok(console::progress(format_args!("writing {}", path.display()), write)?)
}

pub fn commit(output: Output) -> anyhow::Result<Written> {
    let written = output.commit()?;
    // Each of many pieces would say the same.
    let mut said = std::collections::HashSet::new();
    console::notices(written.notices.iter().filter(|notice| said.insert(&notice.text)));
    Ok(written)
}
