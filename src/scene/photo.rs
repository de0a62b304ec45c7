//! Photos, and the form that they take in a file.

use serde_json::{Value, json};

use super::document::{index, object};
use super::{Image, Node, Scene, SceneError, SceneReport, push};
use crate::Lens;

/// What a camera saw, as solid geometry.
#[derive(Debug, Clone, Default)]
pub struct Photo {
    /// The contents, in the camera's own space: from the origin it looks down -Z, with +Y up.
    pub scene: Scene,
    /// The lens that it was taken with, and that it carves with.
    pub lens: Lens,
    /// What the camera showed, as PNG or JPEG.
    pub picture: Option<Image>,
    /// The names that were left out, which placing it leaves uncarved.
    pub excluded: Vec<String>,
    /// How the frustum cut the world. A file does not keep it.
    pub report: SceneReport,
}

/// Where in the document's `extras` a photo describes itself.
const KEY: &str = "meshclip_photo";

impl Photo {
    /// The format that [`Self::to_scene`] writes, and the newest that [`Self::from_scene`] reads.
    pub const VERSION: u64 = 1;

    /// The photo as an ordinary scene with a camera, to be written as glTF. It holds only the materials and images
    /// that its contents use.
    pub fn to_scene(&self) -> Result<Scene, SceneError> {
        self.lens.region()?;
        let mut scene = self.contents()?;
        let picture = self.picture.clone().map(|picture| push(&mut scene.images, picture));
        picture.into_iter().for_each(|image| scene.describe_image(image, object([("name", "picture".into())])));

        let Lens { fov, aspect, near, far } = self.lens;
        let far = far.is_finite().then_some(far);
        // glTF has no near plane at the eye, so the camera is for viewers and the lens is what counts.
        let reach = far.or(scene.bounds()?.map(|bounds| -bounds.min.z)).filter(|reach| *reach > 0.0).unwrap_or(1.0);
        let znear = if near > 0.0 { near } else { reach / 1e4 };
        let mut perspective =
            object([("yfov", fov.to_radians().into()), ("aspectRatio", aspect.into()), ("znear", znear.into())]);
        perspective.extend(far.map(|far| ("zfar".into(), far.into())));
        scene.nodes.push(Node { name: "camera".into(), gltf: object([("camera", 0.into())]), ..Node::default() });

        let lens = json!({ "fov": fov, "aspect": aspect, "near": near, "far": far });
        let photo = json!({ "version": Self::VERSION, "lens": lens, "picture": picture, "excluded": self.excluded });
        scene.gltf.json.extend(object([
            ("cameras", json!([{ "type": "perspective", "perspective": perspective }])),
            ("extras", json!({ KEY: photo })),
        ]));
        Ok(scene)
    }

    /// A root for each instance, with only the meshes, materials and images in use.
    pub(super) fn contents(&self) -> Result<Scene, SceneError> {
        let mut scene = Scene::default();
        scene.import(&self.scene, None)?;
        if let Some(copyright) = self.scene.gltf.json.get("asset").and_then(|asset| asset.get("copyright")) {
            scene.gltf.json.insert("asset".into(), json!({ "copyright": copyright }));
        }
        Ok(scene)
    }

    /// The photo that [`Self::to_scene`] made `scene` from.
    pub fn from_scene(scene: Scene) -> Result<Self, SceneError> {
        let photo = scene.gltf.json.get("extras").and_then(|extras| extras.get(KEY)).ok_or(SceneError::NotPhoto)?;
        match photo["version"].as_u64().ok_or(SceneError::DamagedPhoto { part: "version" })? {
            version if version > Self::VERSION => return Err(SceneError::NewerPhoto { version }),
            _ => {}
        }
        let number = |key: &str| photo["lens"][key].as_f64().ok_or(SceneError::DamagedPhoto { part: "lens" });
        let far = if photo["lens"]["far"].is_null() { f64::INFINITY } else { number("far")? };
        let lens = Lens { fov: number("fov")?, aspect: number("aspect")?, near: number("near")?, far };
        lens.region()?;
        let picture = index(&photo["picture"]).and_then(|image| scene.images.get(image)).cloned();
        let excluded =
            photo["excluded"].as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect();
        Ok(Self { lens, picture, excluded, scene, report: SceneReport::default() })
    }
}
