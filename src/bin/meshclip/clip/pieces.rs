//! `--pieces`

use std::path::{Path, PathBuf};

use anyhow::Context;
use meshclip::io::Format;
use meshclip::scene::Scene;

/// The files to write so that each connected piece of `scene` is apart, and what each holds.
///
/// For glTF that is `path` itself, with a node for each piece. For the other formats it is `out-1.stl`, `out-2.stl`
/// and so on, unless the scene is empty.
pub fn files(mut scene: Scene, path: &Path) -> anyhow::Result<Vec<(PathBuf, Scene)>> {
    if Format::of(path)?.is_gltf() {
        scene.separate_pieces();
        return Ok(vec![(path.into(), scene)]);
    }
    let mut pieces = scene.pieces().with_context(|| path.display().to_string())?;
    // The writer then says once what of a glTF file is left out.
    pieces.iter_mut().take(1).for_each(|first| first.gltf.clone_from(&scene.gltf));
    Ok(match pieces.len() {
        0 => vec![(path.into(), scene)],
        count => (1..=count).map(|number| numbered(path, number, count)).zip(pieces).collect(),
    })
}

/// `path` with a number before its extension, padded so that the `count` names sort in order.
fn numbered(path: &Path, number: usize, count: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:00$}.", count.to_string().len()));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}
