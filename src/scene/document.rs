//! What a glTF file holds beyond the things that a scene models.

/// The JSON of one glTF item. On writing, the item's own fields take precedence over it.
pub type Properties = serde_json::Map<String, serde_json::Value>;

/// Cameras, lights, animations, textures, extras and extensions, on their way from one glTF file to another.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The top level, less the arrays that the scene holds itself.
    pub(crate) json: Properties,
}
