//! glTF's names for attributes, and ours.

use crate::Semantic;

/// In the extras of a mesh that only holds the place of one that was cut away.
pub(super) const REMOVED: &str = "meshclip_removed";

/// Where an attribute is in a primitive: its morph target, if any, and its name there.
pub(super) type Place = (Option<u32>, String);

/// The meaning of any attribute but the base `POSITION`.
pub(super) fn semantic(target: Option<u32>, name: &str) -> Semantic {
    match (target, name, numbered(name)) {
        (None, "NORMAL", _) => Semantic::Normal,
        (None, "TANGENT", _) => Semantic::Tangent,
        (None, _, Some(("COLOR", 0))) => Semantic::Color,
        (None, _, Some(("TEXCOORD", set @ 0..8))) => Semantic::Uv(set),
        (None, _, Some(("JOINTS", set))) => Semantic::Joints(set),
        (None, _, Some(("WEIGHTS", set))) => Semantic::Weights(set),
        (None, ..) if is_reserved(name) => Semantic::Named(name.into()),
        (None, ..) => Semantic::Named(name.strip_prefix('_').unwrap_or(name).into()),
        (Some(target), "POSITION", _) => Semantic::MorphPosition(target),
        (Some(target), "NORMAL", _) => Semantic::MorphNormal(target),
        (Some(target), "TANGENT", _) => Semantic::MorphTangent(target),
        (Some(target), ..) => Semantic::Named(format!("morph{target}.{name}")),
    }
}

/// The inverse of [`semantic`].
pub(super) fn place(semantic: &Semantic) -> Place {
    match semantic {
        Semantic::Normal => (None, "NORMAL".into()),
        Semantic::Tangent => (None, "TANGENT".into()),
        Semantic::Color => (None, "COLOR_0".into()),
        Semantic::Uv(set) => (None, format!("TEXCOORD_{set}")),
        Semantic::Joints(set) => (None, format!("JOINTS_{set}")),
        Semantic::Weights(set) => (None, format!("WEIGHTS_{set}")),
        Semantic::MorphPosition(target) => (Some(*target), "POSITION".into()),
        Semantic::MorphNormal(target) => (Some(*target), "NORMAL".into()),
        Semantic::MorphTangent(target) => (Some(*target), "TANGENT".into()),
        Semantic::Named(name) => {
            let morph = name.strip_prefix("morph").and_then(|rest| rest.split_once('.'));
            match morph.and_then(|(target, name)| Some((target.parse().ok()?, name))) {
                Some((target, name)) => (Some(target), name.into()),
                None if is_reserved(name) => (None, name.clone()),
                None => (None, format!("_{name}")),
            }
        }
    }
}

fn numbered(name: &str) -> Option<(&str, u8)> {
    name.rsplit_once('_').and_then(|(family, set)| Some((family, set.parse().ok()?)))
}

/// Further colours and UVs, and an extension's attributes, keep their names. All others need a leading underscore.
fn is_reserved(name: &str) -> bool {
    let is_extensions = name.split_once(':').is_some_and(|(prefix, _)| prefix.contains('_'));
    is_extensions || matches!(numbered(name.trim_start_matches('_')), Some(("COLOR", 1..) | ("TEXCOORD", 8..)))
}
