//! `meshclip render` and `meshclip paint`.

use std::path::Path;
use std::process::Command;

use meshclip::render::{RgbaImage, decode_photo, image::imageops};
use meshclip::scene::Scene;

use crate::support::*;

/// Runs the program in `folder`, and returns its complaint if it fails.
fn run(folder: &Path, line: &str) -> Result<(), String> {
    let output =
        Command::new(env!("CARGO_BIN_EXE_meshclip")).current_dir(folder).args(line.split(' ')).output().unwrap();
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}

fn read(path: &Path) -> RgbaImage {
    decode_photo(&std::fs::read(path).unwrap()).unwrap()
}

/// OBJ's V points up, so this has its texture upright.
const OBJ: &str =
    "o sheet\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

#[test]
fn a_page_comes_back_upright_in_obj_and_in_gltf() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("sheet.obj"), OBJ).unwrap();
    meshclip::io::write(&Scene::from_mesh("sheet", square()), folder.join("sheet.glb")).unwrap();
    // The page lies on its side, with its top left at the photo's top right.
    imageops::rotate90(&quarters(200, 100)).save(folder.join("photo.png")).unwrap();
    for (input, output) in [("obj", "obj"), ("obj", "glb"), ("glb", "obj"), ("glb", "gltf")] {
        let corners = "--corners 100,0,100,200,0,200,0,0";
        run(folder, &format!("paint sheet.{input} --only sheet --image photo.png {corners} -o {input}.{output}"))
            .unwrap();
        run(folder, &format!("render {input}.{output} --camera 0,0,1,0,0,0 --fov 90 --size 64x64 -o seen.png"))
            .unwrap();
        let light = grey(front().lights.shade([0.0, 0.0, 1.0]));
        let lit = QUARTERS.map(|color| std::array::from_fn(|channel| color[channel].min(light[channel])));
        assert_quarters(&read(&folder.join("seen.png")), lit);
    }
    run(folder, "paint sheet.obj --page page.png --size 300").unwrap();
    assert_eq!(read(&folder.join("page.png")).dimensions(), (300, 300));
}

#[test]
fn a_highlight_is_drawn_and_mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("sheet.obj"), OBJ).unwrap();
    quarters(10, 10).save(folder.join("photo.png")).unwrap();
    run(folder, "render sheet.obj --highlight sheet --size 200x100 --background 000 -o seen.png").unwrap();
    assert!(read(&folder.join("seen.png")).pixels().filter(|pixel| pixel[0] > 200 && pixel[2] < 20).count() > 200);

    let mistakes = [
        ("render sheet.obj --highlight shet -o out.png", "\"sheet\""),
        ("render sheet.obj -o out.jpg", "end the name with .png"),
        ("render sheet.obj --size 0x9 -o out.png", "a width and a height"),
        ("render sheet.obj --size 9000x9 -o out.png", "from 1 to 8192"),
        ("render sheet.obj --camera 0,5,0,0,0,0 -o out.png", "choose another up"),
        ("paint sheet.obj --image photo.png --corners 0,0,9,0,0,9,9,9 -o out.glb", "crossed"),
        ("paint sheet.obj --image sheet.obj --corners 0,0,9,0,9,9,0,9 -o out.glb", "save it as PNG"),
        ("paint sheet.obj --image photo.png -o out.glb", "--corners"),
    ];
    for (line, cause) in mistakes {
        let complaint = run(folder, line).unwrap_err();
        assert!(complaint.contains(cause), "{line}: {complaint}");
    }
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 3);
}

#[test]
fn the_preview_of_a_cut_marks_its_caps() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    meshclip::io::write(&Scene::from_mesh("cube", meshclip::Mesh::cube(1.0)), folder.join("cube.stl")).unwrap();
    let crimson = |options: &str| {
        run(folder, &format!("clip cube.stl -o half.stl --preview half.png{options}")).unwrap();
        read(&folder.join("half.png")).pixels().filter(|pixel| pixel[0] / 2 > pixel[2]).count()
    };
    assert!(crimson(" --plane x>=0") > 50_000);
    assert_eq!([crimson(" --plane x>=0 --no-caps"), crimson("")], [0, 0]);
}
