use std::path::Path;
use std::process::Command;

use meshclip::glam::{DMat4, DVec3};
use meshclip::splat::{Cloud, Crop, Volume};
use meshclip::{Plane, Region, Transform, io};
use serde_json::Value;

use crate::crop::reference;
use crate::support::random_splats;

/// A folder with `in.ply` and `in.spz`, whose splats these are but for one with a NaN centre at the end of the PLY.
fn folder() -> (tempfile::TempDir, Cloud) {
    let (folder, mut splats) = (tempfile::tempdir().unwrap(), random_splats(3001, 9));
    splats[3000].center.x = f32::NAN;
    let cloud = Cloud::new(&splats[..3000], 2);
    io::splat::write(&Cloud::new(&splats, 2), folder.path().join("in.ply")).unwrap();
    io::splat::write(&cloud, folder.path().join("in.spz")).unwrap();
    (folder, cloud)
}

/// What it prints as JSON, or else its error.
fn run(folder: &Path, arguments: &str) -> Result<Value, String> {
    let output =
        Command::new(env!("CARGO_BIN_EXE_meshclip")).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout).unwrap_or_default()),
        false => Err(String::from_utf8(output.stderr).unwrap()),
    }
}

fn read(folder: &Path, name: &str) -> Cloud {
    io::splat::read(folder.join(name)).unwrap().scene
}

#[test]
fn every_option_of_a_crop_applies_in_one_run_on_either_side() {
    let (folder, cloud) = folder();
    let cube =
        |x: f64, half: f64| Volume::from(Region::aabb([x - half, -half, -half], [x + half, half, half]).unwrap());
    let crop = Crop {
        all: vec![Plane::new(DVec3::Y, -cloud.bounds().min.y).into(), Volume::sphere([-0.1, 0.0, 0.0], 1.2)],
        any: vec![cube(-0.8, 0.7), cube(0.9, 0.8)],
        is_inverted: false,
        kill: vec![cube(-0.7, 0.3)],
        min_opacity: 0.2,
        max_size: 0.07,
        extent: 2.0,
    };
    let options = "--plane y>=0% --sphere -0.1,0,0,1.2 --crop -0.8,0,0,0.7,0.7,0.7 --crop 0.9,0,0,0.8,0.8,0.8,90,0,0 \
                   --kill -0.7,0,0,0.3,0.3,0.3 --min-opacity 0.2 --max-size 0.07 --clean-edge=2";
    for (side, is_inverted) in [("inside", false), ("outside", true)] {
        let summary =
            run(folder.path(), &format!("clip in.ply -o a.ply --rest b.ply --json --keep {side} {options}")).unwrap();
        let crop = Crop { is_inverted, ..crop.clone() };
        let (kept, rest): (Vec<_>, Vec<_>) = cloud.splats().partition(|splat| reference(splat, &crop) >= 0.0);
        assert!(kept.len() > 100 && summary["outputs"][0]["splats"] == kept.len() && summary["unplaced"] == 1);
        assert!(read(folder.path(), "a.ply").splats().eq(kept) && read(folder.path(), "b.ply").splats().eq(rest));
    }
}

#[test]
fn with_no_region_it_converts_and_turns_and_info_tells_of_the_cloud() {
    let (folder, cloud) = folder();
    run(folder.path(), "clip in.ply -o a.ply --rest none.splat --scale 2 --rotate 180,0,0").unwrap();
    let turn = Transform::new(DMat4::from_scale(DVec3::new(2.0, -2.0, -2.0))).unwrap();
    assert!(read(folder.path(), "a.ply").splats().eq(cloud.transformed(&turn).unwrap().splats()));
    assert!(read(folder.path(), "none.splat").is_empty());

    let info = run(folder.path(), "info in.ply --json").unwrap();
    assert_eq!([&info["splats"], &info["unplaced"], &info["degree"]], [3001, 1, 2]);
    assert_eq!(info["bounds"]["max"][2], f64::from(cloud.bounds().max.z));
    assert_eq!(run(folder.path(), "info in.spz --json").unwrap()["format"], "SPZ");
}

#[test]
fn a_preview_is_the_picture_of_what_was_kept_and_options_change_its_look() {
    let (folder, _) = folder();
    let picture = |arguments: &str| {
        run(folder.path(), &format!("{arguments} a.png")).unwrap();
        meshclip::render::decode_photo(&std::fs::read(folder.path().join("a.png")).unwrap()).unwrap()
    };
    let preview = picture("clip in.spz -o a.spz --sphere 0,0,0,0.5 --preview");
    assert!(preview == picture("render a.spz -o"));
    assert!(preview != picture("render a.spz --harmonics 0 -o"));
    let red = picture("render a.spz --size 64x48 --background 000 --tint f00 -o");
    assert!(red.pixels().all(|pixel| pixel.0[1..] == [0, 0, 255]) && red.pixels().any(|pixel| pixel[0] > 100));
}

#[test]
fn options_and_names_for_the_other_kind_of_file_are_errors() {
    let (folder, _) = folder();
    io::write(&meshclip::scene::Scene::from_mesh("cube", meshclip::Mesh::cube(1.0)), folder.path().join("cube.ply"))
        .unwrap();
    for (arguments, cause) in [
        ("clip cube.ply -o a.ply --sphere 0,0,0,1", "--sphere is only for splats"),
        ("clip cube.ply -o a.ply --clean-edge", "--clean-edge is only for splats"),
        ("render cube.ply -o a.png --tint f00", "--tint is only for splats"),
        ("render in.spz -o a.png --highlight a", "--highlight is only for meshes"),
        ("clip in.spz -o a.ply --no-caps", "--no-caps is only for meshes"),
        ("clip in.ply -o a.ply --min-opacity 50", "from 0 to 1"),
        ("clip in.ply -o a.ply --rest a.obj", "end it in .ply, .splat or .spz"),
        ("clip in.ply -o in.ply", "it is an input"),
    ] {
        let message = run(folder.path(), arguments).unwrap_err();
        assert!(message.contains(cause) && message.lines().count() == 1, "{arguments}: {message}");
        assert!(!folder.path().join("a.ply").exists());
    }
}
