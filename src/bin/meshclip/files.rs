//! Reading and writing, with progress and notices.

use std::path::Path;

use meshclip::Clipper;
use meshclip::io::{self, Loaded, Output, Written};
use meshclip::scene::Scene;

use crate::args::DeviceArgs;
use crate::console;

pub fn read(path: &Path) -> anyhow::Result<Loaded> {
    let loaded = console::progress(format_args!("reading {}", path.display()), || io::read(path))?;
    console::notices(&loaded.notices);
    Ok(loaded)
}

/// Opens the device while the file is being read, as each takes about as long as the cut.
pub fn read_and_open(path: &Path, device: &DeviceArgs) -> anyhow::Result<(Loaded, Clipper)> {
    std::thread::scope(|scope| {
        let clipper = scope.spawn(|| device.open());
        let loaded = read(path)?;
        Ok((loaded, clipper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })
}

pub fn stage(output: &mut Output, scene: &Scene, path: &Path) -> anyhow::Result<()> {
    Ok(console::progress(format_args!("writing {}", path.display()), || output.write(scene, path))?)
}

pub fn commit(output: Output) -> anyhow::Result<Written> {
    let written = output.commit()?;
    // Each of many pieces would say the same.
    let mut said = std::collections::HashSet::new();
    console::notices(written.notices.iter().filter(|notice| said.insert(&notice.text)));
    Ok(written)
}
