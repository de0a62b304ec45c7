//! What a glTF file holds beyond the things that a scene models.

#![cfg_attr(not(feature = "io"), allow(dead_code, reason = "only files fill a document"))]

use std::sync::Arc;

use serde_json::Value;

/// The JSON of one glTF item. On writing, the item's own fields take precedence over it.
pub type Properties = serde_json::Map<String, Value>;

/// Cameras, lights, animations, textures, extras and extensions, on their way from one glTF file to another.
///
/// It holds no vertex of any mesh, so what a cut removes cannot reach a file through it.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The top level, less the arrays that the scene holds itself and those that describe buffers.
    pub(crate) json: Properties,
    /// By their index in the file, the accessors that animations or unknown extensions use.
    pub(crate) accessors: Vec<Option<Stored>>,
    /// By their index in the file, the buffer views that only an unknown extension can use.
    pub(crate) views: Vec<Option<Stored>>,
}

/// An accessor or a buffer view with its own copy of its bytes, uncompressed.
#[derive(Debug, Clone)]
pub(crate) struct Stored {
    pub json: Properties,
    pub bytes: Arc<[u8]>,
}

impl Document {
    /// The top level of the file, less its nodes, meshes, materials, skins, accessors and buffers.
    pub fn json(&self) -> &Properties {
        &self.json
    }

    /// A copy with only these properties of the top level, none of which may refer to an accessor or a view.
    pub(super) fn only(&self, keys: &[&str]) -> Self {
        Self { json: only(&self.json, keys), ..Self::default() }
    }
}

/// A copy of these properties.
pub(super) fn only(json: &Properties, keys: &[&str]) -> Properties {
    keys.iter().filter_map(|&key| Some((key.into(), json.get(key)?.clone()))).collect()
}

/// The array under `key`, or an empty one.
pub(crate) fn array<'a>(json: &'a Properties, key: &str) -> &'a [Value] {
    json.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The array under `key`, which is made if need be.
pub(crate) fn array_mut<'a>(json: &'a mut Properties, key: &str) -> &'a mut Vec<Value> {
    let value = json.entry(key).or_insert(Value::Null);
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    value.as_array_mut().expect("it was just made an array")
}

/// The object under `key`, which is made if need be.
pub(crate) fn object_mut<'a>(json: &'a mut Properties, key: &str) -> &'a mut Properties {
    let value = json.entry(key).or_insert(Value::Null);
    if !value.is_object() {
        *value = Properties::new().into();
    }
    value.as_object_mut().expect("it was just made an object")
}

/// `value` as an index.
pub(crate) fn index(value: &Value) -> Option<usize> {
    // JSON does not tell 1.0 from 1, and some exporters write the former.
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

/// The index of `item` in `items`, where it is appended unless an equal one is there.
pub(crate) fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| super::push(items, item))
}

/// Visits each reference to a texture in a material. Extensions too name them `somethingTexture`.
pub(crate) fn for_each_texture(material: &mut Properties, visit: &mut impl FnMut(&mut Properties)) {
    for (key, value) in material.iter_mut().filter(|(key, _)| *key != "extras") {
        match value {
            Value::Object(info) if key.contains("Texture") && info.contains_key("index") => visit(info),
            Value::Object(inner) => for_each_texture(inner, visit),
            _ => {}
        }
    }
}

/// Sets a property, or removes it for `None`.
pub(crate) fn set(json: &mut Properties, key: &str, value: Option<impl Into<Value>>) {
    match value {
        Some(value) => json.insert(key.into(), value.into()),
        None => json.shift_remove(key),
    };
}

/// Sets an array, or removes it if it is empty, which glTF forbids.
pub(crate) fn set_array(json: &mut Properties, key: &str, items: Vec<impl Into<Value>>) {
    set(json, key, Some(items).filter(|items| !items.is_empty()));
}

pub(crate) fn set_name(json: &mut Properties, name: &str) {
    set(json, "name", Some(name).filter(|name| !name.is_empty()));
}

/// Sets one of an object's extensions, or removes it for `None`.
pub(crate) fn set_extension(json: &mut Properties, name: &str, value: Option<Value>) {
    if value.is_none() && !json.contains_key("extensions") {
        return;
    }
    let extensions = object_mut(json, "extensions");
    set(extensions, name, value);
    if extensions.is_empty() {
        json.shift_remove("extensions");
    }
}

/// An object with these properties.
pub(crate) fn object<const N: usize>(properties: [(&str, Value); N]) -> Properties {
    properties.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// Renumbers the images of a texture, its extensions' included. One that `number` has none for is left out.
pub(crate) fn for_each_source(texture: &mut Value, mut number: impl FnMut(usize) -> Option<usize>) {
    let mut renumber = |owner: &mut Value| {
        if let Some((image, owner)) = index(&owner["source"]).zip(owner.as_object_mut()) {
            set(owner, "source", number(image));
        }
    };
    renumber(texture);
    texture.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flatten().for_each(|(_, it)| renumber(it));
}
