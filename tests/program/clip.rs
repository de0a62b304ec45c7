use super::*;

#[test]
fn both_parts_are_closed_between_any_two_formats() {
    let shell = Shell::new();
    let formats = ["obj", "STL", "ply", "gltf", "glb"];
    for (from, to) in formats.into_iter().zip(formats.into_iter().cycle().skip(1)) {
        shell.run(&format!("clip cube.obj -o whole.{from}"));
        let summary = shell.json(&format!("clip whole.{from} --plane x>=0.5 --keep outside -o a.{to} --rest b.{from}"));
        assert_eq!(json!([summary["loops"], summary["open_chains"], summary["caps"][0]["area"]]), json!([1, [], 4.0]));
        shell.assert_solid(&format!("a.{to}"), 6.0);
        shell.assert_solid(&format!("b.{from}"), 2.0);
    }
}

#[test]
fn the_summary_goes_to_stderr_and_an_empty_part_is_a_valid_file() {
    let shell = Shell::new();
    for name in ["a.obj", "a.stl", "a.ply", "a.glb"] {
        let [stdout, stderr] = shell.run(&format!("clip cube.obj --plane x>=5 -o {name}"));
        assert_eq!(stdout, "");
        for words in ["adapter", "12 triangles", "0 loops", "0 open chains", " ms", "the file is empty"] {
            assert_contains(&stderr, words);
        }
        assert_eq!(shell.json(&format!("info {name}"))["triangles"], 0);
    }
}

#[test]
fn caps_take_the_colour_or_material_that_is_asked_for() {
    let shell = Shell::new();
    shell.put("paint.mtl", "newmtl red\nKd 1 0 0\nnewmtl oak\nKd 0.5 0.3 0.1\n");
    shell.put("red.obj", &format!("mtllib paint.mtl\nusemtl red\n{}", shell.text("cube.obj")));
    let last_material = |options: &str| {
        shell.run(&format!("clip red.obj --plane x>=0 -o a.obj {options}"));
        shell.json("info a.obj")["submeshes"].as_array().unwrap().last().unwrap()["material"].clone()
    };
    assert_eq!(last_material("--cap-material oak"), "oak");
    assert_eq!(last_material("--cap-material surface"), "red");
    let name = last_material("--cap-color #36f");
    assert_contains(&shell.text("a.mtl"), &format!("newmtl {}\nKd 0.2 0.4 1\n", name.as_str().unwrap()));
    assert_eq!(last_material("--no-caps"), "red");
    assert_eq!(shell.json("info a.obj")["closed"], false);
}

#[test]
fn the_summary_gives_the_value_that_closes_a_gap() {
    let shell = Shell::new();
    let cube = Mesh::cube(2.0 / 3.0);
    shell.save("open.stl", &Scene::from_mesh("open", cube.filter(|triangle| triangle >= 2)));
    let [_, summary] = shell.run("clip open.stl --plane z>=0 -o a.stl");
    let value = summary.split_once("--close-gaps ").expect(&summary).1.split(' ').next().unwrap();
    for (value, caps) in [("0.6", 0), (value, 1), ("all", 1)] {
        let summary = shell.json(&format!("clip open.stl --plane z>=0 -o a.stl --close-gaps {value}"));
        assert_eq!(summary["caps"].as_array().unwrap().len(), caps, "{value}");
    }
}

#[test]
fn a_survey_keeps_its_digits_and_stays_closed() {
    let shell = Shell::new();
    let ring = Mesh::ring(2000);
    let far =
        |point: &[f32; 3]| [0, 1, 2].map(|axis| [7e5, 5.6e6, 310.0][axis] + f64::from(point[axis]) * 10.123_456_789);
    let vertices: Vec<String> = ring.positions().iter().map(far).map(|[x, y, z]| format!("v {x} {y} {z}")).collect();
    let faces = ring.triangles().iter().map(|[a, b, c]| format!("f {}//1 {}//1 {}//1\n", a + 1, b + 1, c + 1));
    shell.put("far.obj", &format!("{}\nvn 0 0 1\n{}", vertices.join("\n"), faces.collect::<String>()));
    shell.run("clip far.obj --box 700000.003,5600000,300,700020,5600020,311 -o in.obj --rest out.ply");
    shell.run("clip out.ply -o out.obj");

    let parts = [shell.text("in.obj"), shell.text("out.obj")];
    assert!(vertices.iter().all(|vertex| parts.iter().flat_map(|part| part.lines()).any(|line| line == vertex)));
    let least = shell.json("info in.obj")["bounds"]["min"][0].as_f64().unwrap();
    assert!((least - 700_000.003).abs() < 1e-5, "{least}");
    for part in parts {
        // Closed as the file spells it, not merely in single precision.
        let places: Vec<&str> = part.lines().filter(|line| line.starts_with("v ")).collect();
        let place = |corner: &str| places[corner.split('/').next().unwrap().parse::<usize>().unwrap() - 1];
        let faces = part
            .lines()
            .filter_map(|line| line.strip_prefix("f "))
            .map(|face| face.split(' ').map(place).collect::<Vec<_>>());
        let mut edges: Vec<_> = faces.flat_map(|face| [0, 1, 2].map(|at| (face[at], face[(at + 1) % 3]))).collect();
        let mut reversed: Vec<_> = edges.iter().map(|&(from, to)| (to, from)).collect();
        edges.sort_unstable();
        reversed.sort_unstable();
        assert!(edges == reversed);
    }
}

#[test]
fn a_cloud_is_cropped_as_points() {
    let shell = Shell::new();
    shell.put("cloud.obj", &(0..10).map(|x| format!("v {x} 0 0\n")).collect::<String>());
    let outputs = &shell.json("clip cloud.obj --plane x<=2.5 -o a.ply --rest b.obj")["outputs"];
    assert_eq!(
        json!([outputs[0]["points"], outputs[1]["points"], shell.json("info a.ply")["points"]]),
        json!([3, 7, 3])
    );
}

#[test]
fn going_between_gltf_and_stl_gives_the_size_and_the_options() {
    let shell = Shell::new();
    assert!(!shell.run("clip cube.obj -o a.glb")[1].contains("--scale"));
    assert_contains(&shell.run("clip a.glb -o a.stl")[1], "2 x 2 x 2");
    assert_contains(&shell.run("clip a.glb -o a.stl")[1], "--scale 1000 --rotate 90,0,0");
    assert_contains(&shell.run("clip a.stl -o b.glb")[1], "--scale 0.001 --rotate -90,0,0");
}

#[test]
fn pieces_become_files_or_nodes() {
    let shell = Shell::new();
    shell.save("ring.ply", &Scene::from_mesh("ring", Mesh::ring(500)));
    let slab = "clip ring.ply --plane x>=-0.2 --plane x<=0.2 --pieces";
    let summary = shell.json(&format!("{slab} -o a.stl --rest b.glb"));
    assert_eq!(summary["files"], json!(["a-1.stl", "a-2.stl", "b.glb"]));
    let volume = |name| shell.json(&format!("info {name}"))["volume"].as_f64().unwrap();
    shell.assert_solid("ring.ply", volume("a-1.stl") + volume("a-2.stl") + volume("b.glb"));
    assert_eq!(meshclip::io::read(shell.0.path().join("b.glb")).unwrap().scene.instances().unwrap().len(), 2);
}
