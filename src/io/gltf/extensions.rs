//! Which extensions we understand, and which a written file declares.

use serde_json::Value;

use super::json::{Item, set_array};
use crate::io::Cause;
use crate::scene::Properties;
use crate::scene::document::array;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const WEBP: &str = "EXT_texture_webp";

/// Undone on reading, and not used in writing.
fn is_decoded(name: &str) -> bool {
    name == DRACO || name == "KHR_mesh_quantization" || MESHOPT.contains(&name)
}

/// Known to refer to no mesh, accessor or buffer view behind our back.
fn is_known(name: &str) -> bool {
    let others = [INSTANCING, VISIBILITY, WEBP, "EXT_texture_avif", "MSFT_texture_dds", "KHR_lights_punctual"];
    is_decoded(name)
        || others.contains(&name)
        || ["KHR_materials_", "KHR_texture_", "KHR_xmp"].iter().any(|family| name.starts_with(family))
}

/// Fails if the file cannot be read rightly without an extension that we do not know.
pub(super) fn check_required(root: &Item) -> Result<(), Cause> {
    // Pointers are indices, and those keep their meaning.
    match root.texts("extensionsRequired")?.iter().find(|name| !is_known(name) && **name != "KHR_animation_pointer") {
        Some(name) => Err(Cause::Unsupported(format!(
            "it requires the extension {name}, which is not supported; export it again without that extension"
        ))),
        None => Ok(()),
    }
}

/// The extensions that `json` declares or holds, except those that reading undoes.
pub(super) fn carried(json: &Properties) -> Vec<String> {
    let mut names: Vec<_> = array(json, "extensionsUsed").iter().filter_map(Value::as_str).collect();
    collect(json, &mut names);
    let mut seen = foldhash::HashSet::default();
    names.into_iter().filter(|name| !is_decoded(name) && seen.insert(*name)).map(String::from).collect()
}

fn collect<'a>(json: &'a Properties, names: &mut Vec<&'a str>) {
    for (key, value) in json.iter().filter(|(key, _)| *key != "extras") {
        if let ("extensions", Value::Object(extensions)) = (key.as_str(), value) {
            names.extend(extensions.keys().map(String::as_str));
        }
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Value::as_object).for_each(|inner| collect(inner, names));
    }
}

/// Whether the document has an extension that may refer to anything, so that no index may change.
pub(super) fn any_unknown(json: &Properties) -> bool {
    carried(json).iter().any(|name| !is_known(name))
}

/// Brings the lists of used and required extensions in line with the finished document.
pub(super) fn declare(json: &mut Properties) {
    let used = carried(json);
    let is_required = |name: &&String| {
        let only_source =
            |texture: &Value| texture["source"].is_null() && !texture["extensions"][name]["source"].is_null();
        array(json, "extensionsRequired").iter().any(|required| required == *name)
            || array(json, "textures").iter().any(only_source)
    };
    let required = used.iter().filter(is_required).cloned().collect();
    set_array(json, "extensionsUsed", used);
    set_array(json, "extensionsRequired", required);
}
