//! Writes each connected piece of a scene as a node or a file of its own.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{DMat4, DVec3};
use serde_json::Value;

use super::{Cause, Error, Format};
use crate::Mesh;
use crate::scene::{Node, Scene, SceneError, SceneMesh};

/// The files to write so that each connected piece of `scene` is apart, and what each holds.
///
/// For glTF that is `path` itself, with a node for each piece. For the other formats it is `out-1.stl`, `out-2.stl`
/// and so on, unless the scene is empty.
pub fn pieces(mut scene: Scene, path: impl AsRef<Path>) -> Result<Vec<(PathBuf, Scene)>, Error> {
    let path = path.as_ref();
    if Format::of(path)?.is_gltf() {
        into_nodes(&mut scene);
        return Ok(vec![(path.into(), scene)]);
    }
    let scenes = as_scenes(&scene).map_err(|error| Cause::from(error).at(path))?;
    Ok(match scenes.len() {
        0 => vec![(path.into(), scene)],
        count => (1..=count).map(|number| numbered(path, number, count)).zip(scenes).collect(),
    })
}

fn meshes_of_pieces(mesh: &Mesh) -> Vec<Mesh> {
    mesh.pieces().into_iter().map(|piece| piece.mesh).collect()
}

fn as_scenes(scene: &Scene) -> Result<Vec<Scene>, SceneError> {
    // Measured from its first node, a far scene keeps its precision.
    let origin = scene.instances()?.first().map_or(DVec3::ZERO, |first| first.matrix.w_axis.truncate());
    let whole = scene.flatten(origin)?;
    let alone = |piece: Mesh| {
        let mut alone = Scene::from_mesh(&whole.name, piece);
        alone.nodes[0].matrix = DMat4::from_translation(origin);
        alone.meshes[0].object_names.clone_from(&whole.object_names);
        Scene { materials: scene.materials.clone(), images: scene.images.clone(), ..alone }
    };
    let mut scenes: Vec<Scene> = meshes_of_pieces(&whole.mesh).into_iter().map(alone).collect();
    // The writer then says once what of the glTF file is left out.
    scenes.iter_mut().take(1).for_each(|first| first.gltf.json.clone_from(&scene.gltf.json));
    Ok(scenes)
}

/// `path` with a number before its extension, padded so that the `count` names sort in order.
fn numbered(path: &Path, number: usize, count: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:00$}.", count.to_string().len()));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// Hands each mesh that is in several pieces to children of the nodes that draw it, one for each piece.
fn into_nodes(scene: &mut Scene) {
    let mut split: Vec<Option<Range<usize>>> = vec![None; scene.meshes.len()];
    for parent in 0..scene.nodes.len() {
        let Some(mesh) = scene.nodes[parent].mesh.filter(|&mesh| mesh < split.len()) else { continue };
        let meshes = split[mesh].get_or_insert_with(|| split_mesh(&mut scene.meshes, mesh)).clone();
        if meshes.is_empty() {
            continue;
        }
        let (whole, first_child) = (scene.nodes[parent].clone(), scene.nodes.len());
        for (number, mesh) in (1..).zip(meshes) {
            let name = format!("{}-{number}", if whole.name.is_empty() { "piece" } else { &whole.name });
            let (parent, mesh) = (Some(parent), Some(mesh));
            scene.nodes.push(Node {
                name,
                parent,
                mesh,
                matrix: DMat4::IDENTITY,
                gltf: Default::default(),
                ..whole.clone()
            });
        }
        scene.nodes[parent].mesh = None;
        hand_on_morphs(scene, parent, first_child);
    }
}

/// Appends the pieces of a mesh, if it has several, and empties it. Returns where they are.
fn split_mesh(meshes: &mut Vec<SceneMesh>, index: usize) -> Range<usize> {
    let (first, pieces) = (meshes.len(), meshes_of_pieces(&meshes[index].mesh));
    if pieces.len() > 1 {
        let pieces: Vec<_> = pieces.into_iter().map(|piece| meshes[index].with_piece(piece)).collect();
        meshes.extend(pieces);
        meshes[index].mesh = Default::default();
    }
    first..meshes.len()
}

/// Children follow their parent's movement, but each needs its own channels for morph weights.
fn hand_on_morphs(scene: &mut Scene, parent: usize, first_child: usize) {
    let animations = scene.gltf.json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
    for channels in animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        let morphs = |channel: &Value| channel["target"]["node"] == parent && channel["target"]["path"] == "weights";
        for mut channel in channels.extract_if(.., |channel| morphs(channel)).collect::<Vec<_>>() {
            for child in first_child..scene.nodes.len() {
                channel["target"]["node"] = child.into();
                channels.push(channel.clone());
            }
        }
    }
}
