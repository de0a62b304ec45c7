use meshclip::io::Output;

use super::*;

fn cube() -> Scene {
    Scene::from_mesh("cube", Mesh::cube(1.0))
}

#[test]
fn nothing_changes_until_the_commit() {
    let folder = Folder::new();
    let mut output = Output::default();
    output.write(&cube(), folder.put("old.stl", "old")).unwrap();
    output.write(&cube(), folder.path("new.stl")).unwrap();
    assert!(output.write(&cube(), folder.path("no/such.stl")).unwrap_err().to_string().contains("create it"));
    drop(output);
    assert_eq!((folder.names(), folder.text("old.stl")), (vec!["old.stl".into()], "old".into()));
}

#[test]
fn a_commit_that_fails_is_taken_back() {
    let folder = Folder::new();
    let mut output = Output::default();
    for path in [folder.put("a.stl", "old"), folder.path("b.stl"), folder.path("c.stl")] {
        output.write(&cube(), path).unwrap();
    }
    folder.put("c.stl/now a folder", "");
    assert_eq!(output.commit().unwrap_err().path, folder.path("c.stl"));
    assert_eq!((folder.names(), folder.text("a.stl")), (vec!["a.stl".into(), "c.stl".into()], "old".into()));
}

#[test]
fn inputs_their_side_files_and_other_outputs_are_refused() {
    let folder = Folder::new();
    folder.put("paint.mtl", "newmtl red\n");
    let loaded = io::read(folder.put("a.obj", format!("mtllib paint.mtl\nusemtl red\n{TRIANGLE}"))).unwrap();
    fs::hard_link(folder.path("a.obj"), folder.path("twin.obj")).unwrap();
    fs::create_dir(folder.path("sub")).unwrap();
    let mut output = Output::new(&loaded.files);
    output.write(&loaded.scene, folder.path("b.stl")).unwrap();
    let clashes =
        [("sub/../a.obj", "input"), ("twin.obj", "input"), ("paint.obj", "paint.mtl"), ("./b.stl", "two outputs")];
    for (name, cause) in clashes {
        let message = output.write(&loaded.scene, folder.path(name)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_symbolic_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(folder.put("private.stl", ""), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("private.stl", folder.path("link.stl")).unwrap();
    symlink("later.stl", folder.path("dangling.stl")).unwrap();
    folder.put("usual", "");
    for name in ["link.stl", "dangling.stl"] {
        io::write(&cube(), folder.path(name)).unwrap();
        assert!(folder.path(name).is_symlink());
    }
    assert_eq!(mesh(&io::read(folder.path("private.stl")).unwrap()).volume(), 1.0);
    assert_eq!((mode("private.stl"), mode("later.stl")), (0o640, mode("usual")));
    assert!(Output::new([folder.path("private.stl")]).check(folder.path("link.stl")).is_err());
}
