//! Reads a document as a scene.

use std::cell::Cell;

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

use super::buffers::{self, Budget, Target};
use super::data::Data;
use super::extensions::{self, INSTANCING, MESHOPT, VISIBILITY};
use super::json::{Item, set_array, set_extension};
use super::material::Textures;
use super::read_mesh::read_mesh;
use super::{container, matrix};
use crate::Semantic;
use crate::io::{Cause, Source};
use crate::scene::document::Stored;
use crate::scene::{Document, Image, Node, NodeCopy, Properties, Scene, SceneMesh, Skin};

/// Reads a `.gltf` or `.glb` file, whichever its first bytes say it is.
pub(in crate::io) fn read(source: &mut Source) -> Result<Scene, Cause> {
    let file = source.bytes()?;
    let (json, binary) = container::split(&file)?;
    let json: Properties =
        serde_json::from_slice(json).map_err(|error| Cause::Malformed(format!("its JSON is invalid: {error}")))?;
    let root = Item::root(&json);
    let asset = root.required_child("asset")?;
    let version = asset.text("minVersion")?.filter(|least| *least != "2.0");
    if let Some(version) = version.or(asset.text("version")?.filter(|version| !version.starts_with('2'))) {
        return Err(container::unsupported_version(version));
    }
    extensions::check_required(&root)?;

    let buffers = buffers::load(&root, binary, source)?;
    let budget = Budget::new(file.len() + buffers.iter().map(|buffer| buffer.len()).sum::<usize>());
    let accessors = root.children("accessors")?.into_iter().map(|item| (item, Cell::new(false))).collect();
    let data = Data { views: buffers::views(&root, &buffers, &budget)?, accessors, budget };

    let (textures, nodes) = (Textures::of(&root, root.children("images")?.len())?, root.children("nodes")?);
    let mut scene = Scene::default();
    scene.materials = each(&root, "materials", |item| textures.material(item))?;
    scene.meshes = each(&root, "meshes", |item| read_mesh(item, &data, scene.materials.len()))?;
    scene.skins = each(&root, "skins", |item| read_skin(item, &data, nodes.len()))?;
    scene.images = read_images(&root, &data, source)?;
    scene.nodes = nodes.iter().map(|item| read_node(item, &data, &scene)).collect::<Result<_, _>>()?;
    link(&mut scene, &root, &nodes)?;
    check_joints(&scene, &nodes)?;
    scene.gltf = read_rest(&root, &data, &scene.images)?;
    Ok(scene)
}

fn each<T>(root: &Item, key: &str, read: impl FnMut(&Item) -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
    root.children(key)?.iter().map(read).collect()
}

fn read_images(root: &Item, data: &Data, source: &mut Source) -> Result<Vec<Image>, Cause> {
    let mut files = foldhash::HashMap::default();
    each(root, "images", |item| {
        let name = item.text("name")?.unwrap_or("image").into();
        Ok(match item.text("uri")?.map(|uri| buffers::follow(item, uri)).transpose()? {
            Some(Target::Path(path)) => files.entry(path).or_insert_with_key(|path| source.image(path)).clone(),
            Some(Target::Bytes(bytes)) => Image { name, bytes: bytes.into() },
            None => {
                let bytes = &data.view(item)?.bytes;
                data.budget.spend(item, bytes.len(), 1)?;
                Image { name, bytes: bytes[..].into() }
            }
        })
    })
}

fn read_skin(item: &Item, data: &Data, nodes: usize) -> Result<Skin, Cause> {
    let joints = item.indices("joints", nodes)?;
    let mut inverse_binds = Vec::new();
    if let Some(accessor) = data.optional(item, "inverseBindMatrices")? {
        if accessor.count < joints.len() {
            return Err(item.error(format_args!("has {} joints but {} matrices", joints.len(), accessor.count)));
        }
        let rows: Vec<u32> = (0..joints.len() as u32).collect();
        inverse_binds.extend(accessor.with_width(16)?.floats(Some(&rows)).chunks(16).map(Mat4::from_cols_slice));
    }
    if joints.is_empty() || !inverse_binds.iter().all(Mat4::is_finite) {
        return Err(item.error("needs joints, with finite matrices"));
    }
    Ok(Skin { joints, inverse_binds, gltf: item.json.clone() })
}

fn read_node(item: &Item, data: &Data, scene: &Scene) -> Result<Node, Cause> {
    let mut node = Node {
        name: item.name()?,
        matrix: matrix::read(item)?,
        mesh: item.index("mesh", scene.meshes.len())?,
        skin: item.index("skin", scene.skins.len())?,
        morph_weights: item.floats("weights")?,
        hidden: item.extension(VISIBILITY)?.map(|it| it.flag("visible")).transpose()?.flatten() == Some(false),
        gltf: item.json.clone(),
        ..Node::default()
    };
    if let (Some(mesh), true) = (node.mesh, node.morph_weights.is_empty()) {
        node.morph_weights = Item::root(&scene.meshes[mesh].gltf).floats("weights")?;
    }
    if let Some(instancing) = item.extension(INSTANCING)? {
        read_copies(&mut node, &instancing.required_child("attributes")?, data)?;
    }
    // Each instance has a pose of its own.
    let joints = node.skin.map_or(0, |skin| scene.skins[skin].joints.len());
    data.budget.spend(item, node.copies.len().max(1), size_of::<Mat4>() * joints + 4 * node.morph_weights.len())?;
    Ok(node)
}

fn read_copies(node: &mut Node, attributes: &Item, data: &Data) -> Result<(), Cause> {
    for (number, name) in attributes.json.keys().enumerate() {
        let accessor = data.required(attributes, name)?;
        data.budget.spend(attributes, accessor.count, 4 * accessor.width + size_of::<NodeCopy>())?;
        if number == 0 {
            let plain = NodeCopy { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };
            node.copies = vec![plain; accessor.count];
        }
        if accessor.count != node.copies.len() || accessor.count == 0 {
            return Err(attributes.error("must all have the same number of instances, and at least one"));
        }
        let (width, assign): (_, fn(&mut NodeCopy, &[f32])) = match name.as_str() {
            "TRANSLATION" => (3, |copy, row| copy.translation = Vec3::from_slice(row)),
            "ROTATION" => (4, |copy, row| copy.rotation = Quat::from_vec4(Vec4::from_slice(row).normalize_or(Vec4::W))),
            "SCALE" => (3, |copy, row| copy.scale = Vec3::from_slice(row)),
            _ => {
                node.copy_data.push(accessor.column(Semantic::Named(name.clone()), None)?);
                continue;
            }
        };
        let values = accessor.with_width(width)?.floats(None);
        node.copies.iter_mut().zip(values.chunks(width)).for_each(|(copy, row)| assign(copy, row));
    }
    Ok(())
}

/// Gives each node its parent, and hides those that the default scene does not show.
fn link(scene: &mut Scene, root: &Item, nodes: &[Item]) -> Result<(), Cause> {
    for (parent, item) in nodes.iter().enumerate() {
        for child in item.indices("children", nodes.len())? {
            if let Some(other) = scene.nodes[child].parent.replace(parent).filter(|&other| other != parent) {
                return Err(nodes[child].error(format_args!("is a child of both node {other} and node {parent}")));
            }
        }
    }
    let lists = each(root, "scenes", |item| item.indices("nodes", nodes.len()))?;
    let mut listed = vec![lists.is_empty(); nodes.len()];
    for &node in lists.get(root.index("scene", lists.len().max(1))?.unwrap_or(0)).into_iter().flatten() {
        listed[node] = true;
    }
    let fault = |error: crate::scene::SceneError| Cause::Malformed(error.to_string());
    let step = |(shown, hidden): (bool, bool), node: usize| (shown || listed[node], hidden || scene.nodes[node].hidden);
    let states = scene.inherit((false, false), step).map_err(fault)?;
    for (node, (shown, hidden)) in scene.nodes.iter_mut().zip(states) {
        node.hidden = hidden || !shown;
    }
    scene.all_instances().map(drop).map_err(fault)
}

/// Fails if a vertex follows a joint that its node's skin does not have.
fn check_joints(scene: &Scene, nodes: &[Item]) -> Result<(), Cause> {
    let last_joint = |mesh: &SceneMesh| {
        let column = |semantic| mesh.mesh.attribute(&semantic);
        let sets = (0..=u8::MAX).map_while(|set| column(Semantic::Joints(set)).zip(column(Semantic::Weights(set))));
        let influences = sets.flat_map(|(joints, weights)| joints.words.iter().zip(&weights.words));
        influences.filter(|(_, weight)| f32::from_bits(**weight) != 0.0).map(|(joint, _)| *joint as usize).max()
    };
    let last_joints: Vec<_> = scene.meshes.iter().map(last_joint).collect();
    for (node, item) in scene.nodes.iter().zip(nodes) {
        let count = node.skin.map_or(usize::MAX, |skin| scene.skins[skin].joints.len());
        if let Some(last) = node.mesh.and_then(|mesh| last_joints[mesh]).filter(|&last| last >= count) {
            return Err(item.error(format_args!("has a skin of {count} joints, but its mesh uses joint {last}")));
        }
    }
    Ok(())
}

/// Everything that the scene does not model. It comes last, when all that we understand has been claimed.
fn read_rest(root: &Item, data: &Data, images: &[Image]) -> Result<Document, Cause> {
    let mut json = root.without(&["nodes", "meshes", "materials", "skins", "accessors", "bufferViews", "buffers"]);
    let described = root.children("images")?.into_iter().zip(images).map(|(item, image)| {
        Value::from(item.without(if image.bytes.is_empty() { &["bufferView"] } else { &["bufferView", "uri"] }))
    });
    set_array(&mut json, "images", described.collect());
    set_array(&mut json, "extensionsUsed", extensions::carried(root.json));
    let any_unknown = extensions::any_unknown(&json);

    let mut kept: Vec<bool> = data.accessors.iter().map(|(_, claimed)| any_unknown && !claimed.get()).collect();
    for animation in root.children("animations")? {
        for sampler in animation.children("samplers")? {
            for key in ["input", "output"] {
                kept[sampler.required_index(key, data.accessors.len())?] = true;
            }
        }
    }
    let mut document = Document { json, ..Document::default() };
    for (index, kept) in kept.into_iter().enumerate() {
        let accessor = kept.then(|| data.accessor(index)).transpose()?;
        accessor.iter().try_for_each(|it| data.budget.spend(&it.item, it.bytes.len(), 1))?;
        document.accessors.push(accessor.map(|accessor| accessor.stored()));
    }
    for view in &data.views {
        let mut stored = None;
        if any_unknown && !view.claimed.get() {
            data.budget.spend(&view.item, view.bytes.len(), 1)?;
            let mut json = view.item.without(&["buffer", "byteOffset", "byteLength"]);
            MESHOPT.iter().for_each(|name| set_extension(&mut json, name, None));
            stored = Some(Stored { json, bytes: view.bytes[..].into() });
        }
        document.views.push(stored);
    }
    Ok(document)
}
