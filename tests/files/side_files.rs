use super::*;

/// Loads `model/a.obj`, whose one texture is at `reference`.
fn textured(folder: &Folder, reference: &str) -> Loaded {
    folder.put("model/a.mtl", format!("newmtl skin\nmap_Kd {reference}\n"));
    io::read(folder.put("model/a.obj", format!("mtllib a.mtl\nusemtl skin\n{TRIANGLE}"))).unwrap()
}

#[test]
fn a_missing_library_or_texture_is_a_notice_and_keeps_its_name() {
    let loaded = load("a.obj", format!("mtllib gone.mtl\nusemtl skin\n{TRIANGLE}"));
    assert_mentions(&loaded.notices, "gone.mtl");
    assert_eq!(through(&loaded.scene, "b.obj").scene.materials[0].name, "skin");
    let loaded = textured(&Folder::new(), "maps/gone.png");
    assert_mentions(&loaded.notices, "gone.png");
    assert_eq!(through(&loaded.scene, "b.obj").scene.images[0].name, "maps/gone.png");
}

#[test]
fn absolute_paths_and_urls_lead_only_to_the_name_beside_the_model() {
    let folder = Folder::new();
    let absolute = folder.put("elsewhere/skin.png", png(1)).display().to_string();
    let references = [&absolute, &format!("file://{absolute}"), r"C:\Users\me\SKIN.PNG", r"\\share\maps\skin.png"];
    for reference in references {
        assert_mentions(&textured(&folder, reference).notices, "not followed");
    }
    folder.put("model/skin.png", png(2));
    for reference in references {
        assert_eq!(*textured(&folder, reference).scene.images[0].bytes, png(2));
    }
}

#[test]
fn only_an_image_is_read_from_outside_the_folder() {
    let folder = Folder::new();
    folder.put("maps/skin.png", png(1));
    assert_eq!(*textured(&folder, r"..\maps\skin.png").scene.images[0].bytes, png(1));
    folder.put("notes.png", "BM is how these private notes begin");
    let loaded = textured(&folder, "../notes.png");
    assert!(loaded.scene.images[0].bytes.is_empty());
    assert_mentions(&loaded.notices, "outside the model's folder");
    folder.put("other.mtl", "newmtl private\n");
    let loaded = io::read(folder.put("model/b.obj", format!("mtllib ../other.mtl\n{TRIANGLE}"))).unwrap();
    assert_eq!(loaded.scene.materials, []);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_no_way_out() {
    let folder = Folder::new();
    fs::create_dir(folder.path("model")).unwrap();
    std::os::unix::fs::symlink(folder.put("notes.txt", "private"), folder.path("model/skin.png")).unwrap();
    assert!(textured(&folder, "skin.png").scene.images[0].bytes.is_empty());
}

#[test]
fn a_texture_is_copied_only_if_need_be_and_replaces_nothing() {
    let folder = Folder::new();
    folder.put("model/maps/skin.png", png(1));
    let scene = textured(&folder, "maps/skin.png").scene;
    assert_eq!(io::write(&scene, folder.path("model/b.obj")).unwrap().files.len(), 2);
    folder.put("skin.png", png(2));
    for name in ["b.obj", "b.obj", "c.ply"] {
        io::write(&scene, folder.path(name)).unwrap();
        assert_eq!(*io::read(folder.path(name)).unwrap().scene.images[0].bytes, png(1));
    }
    assert_eq!(folder.names(), ["b.mtl", "b.obj", "c.ply", "model", "skin-2.png", "skin.png"]);
    assert_eq!(fs::read(folder.path("skin.png")).unwrap(), png(2));
}
