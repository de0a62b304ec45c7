//! Reading and writing OBJ, STL and PLY, and the rules for side files and outputs. Needs no GPU.
#![cfg(feature = "io")]

mod mutation;
mod obj;
mod output;
mod ply;
mod precision;
mod side_files;
mod stl;

use std::fs;
use std::path::PathBuf;

use meshclip::io::{self, Loaded, Notice};
use meshclip::scene::Scene;
use meshclip::{Mesh, Semantic};

/// A folder that is removed after the test.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn load(name: &str, contents: impl AsRef<[u8]>) -> Loaded {
    io::read(Folder::new().put(name, contents)).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let message = io::read(Folder::new().put(name, contents)).expect_err(cause).to_string();
    assert!(message.contains(name) && message.contains(cause) && !message.contains('\n'), "{message}");
}

/// Writes `scene` under `name` and reads it again. The notices are those of the writing.
fn through(scene: &Scene, name: &str) -> Loaded {
    let folder = Folder::new();
    let notices = io::write(scene, folder.path(name)).unwrap().notices;
    Loaded { notices, ..io::read(folder.path(name)).unwrap() }
}

fn mesh(loaded: &Loaded) -> &Mesh {
    &loaded.scene.meshes[0].mesh
}

/// The positions of every corner, which do not depend on how vertices are numbered.
fn soup(mesh: &Mesh) -> Vec<[[f32; 3]; 3]> {
    (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle)).collect()
}

/// An attribute's row at every corner.
fn at_corners<const N: usize>(mesh: &Mesh, semantic: Semantic) -> Vec<[f32; N]> {
    let rows = mesh.attribute(&semantic).unwrap().rows().unwrap();
    mesh.indices().iter().map(|&vertex| rows[vertex as usize]).collect()
}

#[track_caller]
fn assert_mentions(notices: &[Notice], words: &str) {
    assert!(notices.iter().any(|notice| notice.text.contains(words)), "no {words:?} in {notices:?}");
}

/// A picture of one pixel.
fn png(shade: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, [shade; 3].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn every_format_returns_the_bits_that_it_was_given() {
    // Large enough for several blocks of output, and several chunks of text.
    let ring = Scene::from_mesh("ring", Mesh::ring(150_000));
    for name in ["a.obj", "a.STL", "a.Ply"] {
        let back = through(&ring, name);
        assert!(soup(mesh(&back)) == soup(&ring.meshes[0].mesh), "{name}");
        assert_eq!(back.notices, []);
    }
}

#[test]
fn an_empty_scene_is_a_valid_file() {
    for name in ["a.obj", "a.stl", "a.ply"] {
        assert!(mesh(&through(&Scene::default(), name)).is_empty());
    }
}

#[test]
fn nodes_are_baked_and_a_mirror_keeps_its_outside() {
    let mut scene = Scene::from_mesh("left", Mesh::cube(1.0));
    let mirror = meshclip::glam::DMat4::from_scale([-2.0, 1.0, 1.0].into());
    let moved = meshclip::glam::DMat4::from_translation([5.0, 0.0, 0.0].into()) * mirror;
    scene.add("right", Mesh::cube(1.0), &meshclip::Transform::new(moved).unwrap());
    for name in ["a.obj", "a.stl", "a.ply"] {
        let back = through(&scene, name);
        assert_eq!((mesh(&back).volume(), mesh(&back).bounds().max.x), (3.0, 6.0));
    }
    assert_eq!(through(&scene, "a.obj").scene.meshes[0].object_names, ["left", "right"]);
    assert_mentions(&through(&scene, "a.stl").notices, "names");
}

#[test]
fn an_unknown_extension_is_refused() {
    assert_refused("a.fbx", TRIANGLE, "which format");
}

#[test]
fn a_file_that_is_something_else_is_called_that() {
    for name in ["a.obj", "a.stl", "a.ply", "a.glb"] {
        assert_refused(name, "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "git lfs pull");
        assert_refused(name, b"PK\x03\x04\x14\0\0\0", "zip archive");
    }
    assert_refused("a.obj", ply::text(), "a .ply file under another name");
    // A title may say anything.
    assert_eq!(mesh(&load("a.stl", [b"ply\n", &stl::binary()[4..]].concat())).volume(), 8.0);
}

#[test]
fn a_mark_at_the_end_of_a_text_changes_nothing() {
    for (name, text) in [("a.obj", TRIANGLE.into()), ("a.stl", stl::text()), ("a.ply", ply::text())] {
        let clean = load(name, &text);
        for marked in ["\0", "\x1a"].map(|mark| load(name, text.clone() + mark)) {
            assert_eq!((mesh(&marked), marked.notices.len()), (mesh(&clean), clean.notices.len()), "{name}");
        }
    }
}
