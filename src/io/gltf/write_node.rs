//! Writes the nodes, and what refers to them: scenes, skins and animations.

use serde_json::{Value, json};

use super::extensions::INSTANCING;
use super::json::{Item, set, set_array, set_extension, set_name};
use super::matrix;
use super::pack::{Pack, Usage};
use super::write_mesh::Meshes;
use crate::Semantic;
use crate::scene::document::{array, array_mut, index};
use crate::scene::{Node, Properties, Scene, push};

pub(super) fn write_nodes(scene: &Scene, meshes: &Meshes, json: &mut Properties, pack: &mut Pack) {
    let mut nodes = arrange(scene, meshes);
    let mut children = vec![Vec::new(); nodes.len()];
    for (child, node) in nodes.iter().enumerate() {
        node.parent.into_iter().for_each(|parent| children[parent].push(child));
    }
    let written = nodes.iter_mut().zip(children).map(|(node, children)| write_node(node, children, meshes, pack));
    set_array(json, "nodes", written.collect());
    write_scenes(&nodes, json);
    write_animations(&nodes, json, pack);

    let skins = scene.skins.iter().map(|skin| {
        let mut item = skin.gltf.clone();
        let had = item.get("inverseBindMatrices").and_then(index);
        let binds = (0..skin.joints.len())
            .flat_map(|at| skin.inverse_binds.get(at).copied().unwrap_or_default().to_cols_array());
        let binds =
            (!skin.inverse_binds.is_empty()).then(|| pack.floats(binds.collect(), 16, Usage::Other, false, had));
        set(&mut item, "inverseBindMatrices", binds);
        set_array(&mut item, "joints", skin.joints.clone());
        item
    });
    set_array(json, "skins", skins.collect());
}

/// The nodes as glTF needs them, their meshes counted as in the file: a child for each of several objects, and
/// an extra parent for a matrix that shears.
fn arrange(scene: &Scene, meshes: &Meshes) -> Vec<Node> {
    let mut nodes = scene.nodes.clone();
    for (index, node) in scene.nodes.iter().enumerate() {
        let objects = node.mesh.map_or(&[][..], |mesh| &meshes.of[mesh]);
        nodes[index].mesh = objects.first().copied().filter(|_| objects.len() == 1);
        for &mesh in objects.iter().filter(|_| objects.len() > 1) {
            let name = meshes.json[mesh].get("name").and_then(Value::as_str).unwrap_or_default().into();
            let (parent, matrix, gltf) = (Some(index), glam::DMat4::IDENTITY, Properties::new());
            nodes.push(Node { name, parent, matrix, mesh: Some(mesh), gltf, ..node.clone() });
        }
        if !matrix::is_stated(&node.gltf, node.matrix)
            && let Some([outer, inner]) = matrix::split_shear(node.matrix)
        {
            let parent = Node { parent: node.parent, matrix: outer, hidden: node.hidden, ..Node::default() };
            (nodes[index].parent, nodes[index].matrix) = (Some(push(&mut nodes, parent)), inner);
        }
    }
    nodes
}

/// Takes the JSON out of `node`.
fn write_node(node: &mut Node, mut children: Vec<usize>, meshes: &Meshes, pack: &mut Pack) -> Properties {
    let instancing = (node.mesh.is_some() && !node.copies.is_empty()).then(|| write_copies(node, pack));
    let mut json = std::mem::take(&mut node.gltf);
    set_name(&mut json, &node.name);
    if !matrix::is_stated(&json, node.matrix) {
        matrix::write(&mut json, node.matrix);
    }
    let stated: foldhash::HashMap<usize, usize> = array(&json, "children").iter().filter_map(index).zip(0..).collect();
    children.sort_by_key(|child| stated.get(child).copied().unwrap_or(usize::MAX));
    set_array(&mut json, "children", children);
    set(&mut json, "mesh", node.mesh);
    set(&mut json, "skin", node.mesh.and(node.skin));

    let mesh = node.mesh.map(|mesh| &meshes.json[mesh]);
    let targets = mesh.and_then(|mesh| mesh["primitives"][0]["targets"].as_array()).map_or(0, Vec::len);
    let padded = |mut weights: Vec<f32>| {
        weights.resize(targets, 0.0);
        weights
    };
    let stated = |json: &Properties| Item::root(json).floats("weights").ok().filter(|weights| !weights.is_empty());
    let (own, weights) = (stated(&json), padded(node.morph_weights.clone()));
    if own.unwrap_or_else(|| padded(mesh.and_then(stated).unwrap_or_default())) != weights {
        set_array(&mut json, "weights", weights);
    }
    set_extension(&mut json, INSTANCING, instancing);
    json
}

fn write_copies(node: &Node, pack: &mut Pack) -> Value {
    let stated = node.gltf.get("extensions").map_or(&Value::Null, |extensions| &extensions[INSTANCING]);
    let had = |name: &str| index(&stated["attributes"][name]);
    let copies = || node.copies.iter();
    let mut attributes = Properties::new();
    for (name, width, values) in [
        ("TRANSLATION", 3, copies().flat_map(|copy| copy.translation.to_array()).collect()),
        ("ROTATION", 4, copies().flat_map(|copy| copy.rotation.to_array()).collect()),
        ("SCALE", 3, copies().flat_map(|copy| copy.scale.to_array()).collect()),
    ] {
        attributes.insert(name.into(), pack.floats(values, width, Usage::Other, false, had(name)).into());
    }
    for column in &node.copy_data {
        let name = match &column.field.semantic {
            Semantic::Named(name) if name.starts_with('_') => name.clone(),
            semantic => format!("_{semantic}"),
        };
        let accessor = pack.column(column.clone(), Usage::Other, false, had(&name));
        attributes.insert(name, accessor.into());
    }
    let mut json = stated.as_object().cloned().unwrap_or_default();
    json.insert("attributes".into(), attributes.into());
    json.into()
}

/// Each scene lists the roots of the nodes that it had. New roots join the default scene.
fn write_scenes(nodes: &[Node], json: &mut Properties) {
    let default = json.get("scene").and_then(index).unwrap_or(0);
    let scenes = array_mut(json, "scenes");
    if scenes.is_empty() {
        scenes.push(json!({}));
    }
    let root = |node: usize| std::iter::successors(Some(node), |&node| nodes.get(node)?.parent).last();
    for (number, scene) in scenes.iter_mut().filter_map(Value::as_object_mut).enumerate() {
        let stated = array(scene, "nodes").iter().filter_map(index).filter(|&node| node < nodes.len()).filter_map(root);
        let shown = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none() && !nodes[node].hidden);
        let mut seen = foldhash::HashSet::default();
        let roots = stated.chain((number == default).then_some(shown).into_iter().flatten());
        let roots = roots.filter(|&root| seen.insert(root)).collect();
        set_array(scene, "nodes", roots);
    }
    json.insert("scene".into(), default.into());
}

fn write_animations(nodes: &[Node], json: &mut Properties, pack: &mut Pack) {
    let mut animations = array(json, "animations").to_vec();
    for animation in animations.iter_mut().filter_map(Value::as_object_mut) {
        for sampler in array_mut(animation, "samplers").iter_mut().filter_map(Value::as_object_mut) {
            for key in ["input", "output"] {
                let accessor = sampler.get(key).and_then(index).and_then(|accessor| pack.carried(accessor));
                set(sampler, key, accessor);
            }
        }
        // A node whose mesh is gone has no weights to animate. A channel with no node is valid, and does nothing.
        let channels = array_mut(animation, "channels").iter_mut();
        for target in channels.filter_map(|channel| channel.get_mut("target")?.as_object_mut()) {
            let node = target.get("node").and_then(index).and_then(|node| nodes.get(node));
            if target.get("path").is_some_and(|path| path == "weights") && node.is_some_and(|node| node.mesh.is_none())
            {
                target.shift_remove("node");
            }
        }
    }
    set_array(json, "animations", animations);
}
