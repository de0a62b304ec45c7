use meshclip::{Attribute, Topology};

use super::*;

pub const HOUSE: &str = "# a house\nmtllib house.mtl\n\
    v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 0 0 1\nv 0 1 0 0.2 0.013 0.752941\nv 0.5 0.4 1\n\
    vt 0.1 0.00123456\nvt 0.9 0.3\nvt -0.25 7.7\nvn 0 0 1\n\
    o house\ng roof\nusemtl tiles\nf 1/1/1 2/2/1 5/3/1\nf -4/2 -3/1 -1/3\n\
    g floor\nusemtl wood\nf 4/1/1 3/2/1 \\\n 2/3/1 1/1/1\n\
    o mast\ng\nl 5 1 2\np 3\n";

const LIBRARY: &str = "newmtl tiles\nKd 0.64 0.2 0.013\nKs 0.5 0.5 0.5\nNs 96\nd 0.25\n\
    map_Kd -s 2 2 maps/red tiles.png\nmap_Bump -bm 0.3 bump.png\nnewmtl wood\nKd 0.5\n";

fn house(folder: &Folder) -> Loaded {
    folder.put("house.mtl", LIBRARY);
    folder.put("maps/red tiles.png", png(1));
    folder.put("bump.png", png(2));
    io::read(folder.put("house.obj", HOUSE)).unwrap()
}

#[test]
fn objects_groups_and_materials_become_submeshes() {
    let loaded = house(&Folder::new());
    let found =
        mesh(&loaded).submeshes().iter().map(|s| (&*s.name, s.object, s.material, s.topology, s.triangles().len()));
    let expected = [
        ("roof", 0, Some(0), Topology::Triangles, 2),
        ("floor", 0, Some(1), Topology::Triangles, 2),
        ("", 1, Some(1), Topology::Lines, 2),
        ("", 1, Some(1), Topology::Points, 1),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(loaded.scene.meshes[0].object_names, ["house", "mast"]);
    assert_eq!((loaded.notices.len(), loaded.files.len()), (0, 4));
}

#[test]
fn a_round_trip_keeps_names_values_and_every_material_statement() {
    let (loaded, elsewhere) = (house(&Folder::new()), Folder::new());
    io::write(&loaded.scene, elsewhere.path("out.obj")).unwrap();
    let (obj, mtl) = (elsewhere.text("out.obj"), elsewhere.text("out.mtl"));
    for line in ["v 0 1 0 0.2 0.013 0.752941", "vt 0.1 0.00123456", "vt -0.25 7.7", "o house", "g roof", "o mast"] {
        assert!(obj.lines().any(|found| found == line), "no {line} in {obj}");
    }
    assert_eq!(obj.lines().filter(|line| line.starts_with("v ")).count(), 5 + 4, "seams split a position");
    for line in LIBRARY.replace("maps/", "").replace("Kd 0.5\n", "Kd 0.5 0.5 0.5").lines() {
        assert!(mtl.lines().any(|found| found == line), "no {line} in {mtl}");
    }
    let back = io::read(elsewhere.path("out.obj")).unwrap();
    assert_eq!(mesh(&back).submeshes(), mesh(&loaded).submeshes());
    assert_eq!(back.scene.materials, loaded.scene.materials);
    assert_eq!(*back.scene.images[0].bytes, png(1));
}

#[test]
fn line_ends_and_marks_do_not_change_the_result() {
    let clean = load("a.obj", HOUSE);
    let variants = [
        HOUSE.replace('\n', "\r\n"),
        HOUSE.replace('\n', "\r"),
        HOUSE.replace('\n', " \t\n").replace("\nv", "\n\n  v"),
        HOUSE.replace(' ', "\t "),
        HOUSE.replace("# a house", "# C:\\models\\"),
        HOUSE.replace("p 3\n", "p 3 # the end"),
        format!("\u{feff}{}\u{1a}", HOUSE.replace("# a house\n", "")),
    ];
    for variant in variants {
        assert_eq!(mesh(&load("a.obj", &variant)), mesh(&clean), "{variant:?}");
    }
}

#[test]
fn concave_and_keyhole_polygons_have_their_area_from_any_corner() {
    let dart = [[0, 0], [4, 2], [0, 4], [2, 2]].as_slice();
    let comb = [[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [1, 1], [1, 3], [0, 3]].as_slice();
    let keyhole = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0], [1, 1], [1, 3], [3, 3], [3, 1], [1, 1]].as_slice();
    for (points, area) in [(dart, 4.0), (comb, 9.0), (keyhole, 12.0)] {
        let vertices: String = points.iter().map(|[a, b]| format!("v {b} 7 {a}\n")).collect();
        let mut corners: Vec<_> =
            points.iter().map(|p| (points.iter().position(|q| q == p).unwrap() + 1).to_string()).collect();
        for turn in 0..2 * points.len() {
            corners.rotate_left(1);
            if turn == points.len() {
                corners.reverse();
            }
            assert_eq!(
                mesh(&load("a.obj", format!("{vertices}f {}\n", corners.join(" ")))).area(),
                area,
                "{corners:?}"
            );
        }
    }
}

#[test]
fn any_polygon_keeps_its_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        // A cone over a random, self-crossing outline is closed exactly if the outline's edges are kept.
        let count = random.usize(4..12);
        let mut text = "v 0.5 0.5 9\n".to_owned();
        (0..count).for_each(|_| text += &format!("v {} {} {}\n", random.u8(..5), random.u8(..5), random.u8(..2)));
        (0..count).for_each(|at| text += &format!("f 1 {} {}\n", (at + 1) % count + 2, at + 2));
        text += &(0..count).fold("f".to_owned(), |face, at| format!("{face} {}", at + 2));
        assert!(mesh(&load("a.obj", &text)).is_closed(), "{text}");
    }
}

#[test]
fn relative_indices_and_line_numbers_hold_across_a_large_file() {
    let text: String = (0..60_000).map(|x| format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -3 \\\n-2 -1\n")).collect();
    let loaded = load("a.obj", &text);
    assert!(mesh(&loaded).indices().iter().copied().eq(0..180_000));
    assert_refused("a.obj", text + "f 1 2 180001\n", "line 300001: vertex 180001 is out of range");
}

#[test]
fn smoothing_groups_survive() {
    let loaded = load("a.obj", format!("{TRIANGLE}s 4\nf 1 2 3\ng b\nf 3 2 1\ns off\nf 1 2 3\n"));
    assert_eq!(mesh(&loaded).triangle_data()[0].values::<u32>().unwrap(), [0, 4, 4, 0]);
    assert_eq!(mesh(&through(&loaded.scene, "b.obj")), mesh(&loaded));
}

#[test]
fn bare_vertices_are_points() {
    let loaded = load("a.obj", "v 0 0 0\nv 1 2 3\nv 1 2 3\nvn 0 0 1\nvn 0 1 0\nvn 0 1 0\n");
    assert_eq!(mesh(&loaded).submeshes()[0].topology, Topology::Points);
    assert_eq!(mesh(&through(&loaded.scene, "b.obj")), mesh(&loaded));
}

#[test]
fn faults_are_named_with_their_line() {
    for (line, cause) in [
        ("v 0 nan 0\n", "line 5: a coordinate is NaN"),
        ("v 0 -1.#IND00 0\n", "line 5: a coordinate is NaN"),
        ("v 1e300 0 0\n", "line 5: a coordinate"),
        ("v 0,5 1 2\n", "line 5: `0,5` is not a number"),
        ("v 1 2", "line 5: a number is missing"),
        ("f 1 2 0\n", "line 5: vertex 0 is out of range"),
        ("f 1 2 -4\n", "line 5: vertex -4 is out of range"),
        ("f 1 2 3x\n", "line 5: `3x` is not an index"),
        ("f 1 2", "line 5: it ends inside a face"),
        ("\0\0\0\0", "line 5"),
    ] {
        assert_refused("a.obj", format!("{TRIANGLE}{line}"), cause);
    }
    assert_refused("a.obj", "version https://example.com/spec\noid sha256:0\nsize 1\n", "no vertices");
    assert_refused("a.obj", b"\xff\xfev\0 \0", "UTF-16");
    assert_refused("a.obj", "", "empty");
}

#[test]
fn names_cannot_break_the_syntax() {
    let mut scene = house(&Folder::new()).scene;
    let hostile = "a\nv 9 9 9\rf 1 1 1 \\";
    scene.meshes[0].object_names = vec![hostile.into(); 2];
    scene.materials.iter_mut().for_each(|material| material.name = hostile.into());
    scene.images[0].name = format!("../{hostile}.sh");
    let cut = std::sync::Arc::make_mut(&mut scene.meshes[0].mesh);
    cut.submeshes_mut()[0].name = hostile.into();
    let data = Attribute::new(Semantic::Named(format!("{hostile}\nend_header")), 1, vec![1.0; cut.positions().len()]);
    *cut = cut.clone().with_attribute(data).unwrap();
    for name in ["a.obj", "a.ply", "a.stl"] {
        let back = through(&scene, name);
        assert_eq!(mesh(&back).area(), scene.meshes[0].mesh.area());
        assert!(back.scene.images.iter().all(|image| !image.bytes.is_empty() && image.name.ends_with(".png")));
    }
    assert_eq!(through(&scene, "a.obj").scene.materials.len(), 2);
}
