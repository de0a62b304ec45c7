use meshclip::render::decode_photo;
use meshclip::scene::Photo;

use super::*;

const CAPTURE: &str = "capture cube.obj --camera 3,2,5,0,0,0 --far 9 --picture-size 320";

#[test]
fn a_photo_holds_its_picture_and_looks_like_it_where_it_is_placed() {
    let shell = Shell::new();
    let bytes = |name| fs::read(shell.0.path().join(name)).unwrap();
    shell.run(&format!("{CAPTURE} --bake --backdrop -o photo.glb --picture photo.png"));
    let photo = Photo::from_scene(meshclip::io::read(shell.0.path().join("photo.glb")).unwrap().scene).unwrap();
    assert_eq!(*photo.picture.unwrap().bytes, bytes("photo.png"));

    shell.run(&format!("{CAPTURE} -o photo.gltf --picture picture.png"));

    // From within the rock, where the walls of the carving meet at the eye.
    shell.save("rock.glb", &Scene::from_mesh("rock", Mesh::cube(50.0)));
    shell.run("place rock.glb photo.glb --camera -5,0,0,-5,0,-1 --roll -90 -o world.gltf");
    shell.run("render world.gltf --camera -5,0,0,-5,0,-1 --up 1,0,0 --size 320x180 -o seen.png");
    let [taken, seen] = ["photo.png", "seen.png"].map(|name| decode_photo(&bytes(name)).unwrap());
    let same = taken.pixels().zip(seen.pixels()).filter(|(a, b)| (0..3).all(|at| a[at].abs_diff(b[at]) <= 2)).count();
    assert!(100 * same >= 99 * 320 * 180, "{same}");
}

#[test]
fn place_carves_with_the_lens_of_the_photo_unless_told_not_to() {
    let shell = Shell::new();
    shell.save("rock.glb", &Scene::from_mesh("rock", Mesh::cube(20.0)));
    shell.run("capture cube.obj --camera 0,0,4,0,0,0 --fov 90 --aspect 1 --far 6 -o photo.glb");
    let [_, said] = shell.run("place rock.glb photo.glb --camera 0,0,0,1,0,0 --fov 10 -o carved.stl");
    assert_contains(&said, "the photo's own lens");
    shell.assert_solid("carved.stl", 8000.0 - 12.0 * 12.0 * 6.0 / 3.0 + 8.0);
    shell.run("place rock.glb photo.glb --camera 0,0,0,1,0,0 --no-carve -o added.glb");
    shell.assert_solid("added.glb", 8008.0);
    assert_contains(&shell.run("capture cube.obj --camera 0,0,4,0,0,9 --backdrop -o sky.glb")[1], "takes in nothing");
}

#[test]
fn a_mistake_with_a_photo_is_one_line_and_writes_nothing() {
    let shell = Shell::new();
    shell.run(&format!("{CAPTURE} -o photo.glb"));
    let capture = |options| format!("{CAPTURE} {options}");
    let place = |options| format!("place --camera 0,0,0,1,0,0 {options}");
    for (line, cause) in [
        ("capture cube.obj -o new.glb".into(), "--camera"),
        (capture("-o new.obj"), "only glTF can hold a photo"),
        (capture("-o new.glb --picture new.jpg"), "end the name with .png"),
        (capture("-o new.glb --picture no/new.png"), "folder does not exist"),
        (capture("-o new.glb --picture new.png --exclude cub"), "there is no part called \"cub\""),
        ("capture garden.spz --camera 0,0,0,1,0,0 -o new.glb".into(), "it holds splats"),
        (capture("-o new.glb --near 10"), "--camera: "),
        ("place cube.obj photo.glb -o new.glb".into(), "--camera"),
        (place("photo.glb cube.obj -o new.glb"), "cube.obj: it is not a photo"),
        (place("cube.obj photo.glb -o photo.glb"), "it is an input"),
        (place("cube.obj photo.glb -o new.glb --roll nan"), "not a finite number"),
    ] {
        let output = shell.output(&line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_contains(&message, cause);
        assert_eq!((output.status.success(), message.lines().count(), shell.file_count()), (false, 1, 2), "{line}");
    }
}
