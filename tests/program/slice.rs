use meshclip::Mesh;
use meshclip::scene::Scene;
use serde_json::Value;

use crate::{Shell, assert_contains};

fn layers(shell: &Shell, line: &str) -> Vec<Value> {
    shell.run(&format!("slice {line} -o layers.json"));
    serde_json::from_str::<Value>(&shell.text("layers.json")).unwrap()["layers"].as_array().unwrap().clone()
}

fn numbers(layers: &[Value], key: &str) -> Vec<f64> {
    layers.iter().map(|layer| layer[key].as_f64().unwrap()).collect()
}

#[test]
fn layers_sit_at_the_middles_of_equal_slabs() {
    let shell = Shell::new();
    for spacing in ["--layers 4", "--step 0.5"] {
        let layers = layers(&shell, &format!("cube.obj --axis y {spacing}"));
        assert_eq!(numbers(&layers, "offset"), [-0.75, -0.25, 0.25, 0.75]);
        assert_eq!(numbers(&layers, "area"), [4.0; 4]);
    }
    assert_eq!(numbers(&layers(&shell, "cube.obj --axis x --step 9"), "offset"), [0.0]);
}

#[test]
fn a_plane_is_seen_from_its_positive_side_whichever_side_it_keeps() {
    let shell = Shell::new();
    shell.save("ring.ply", &Scene::from_mesh("ring", Mesh::ring(2000)));
    let layers = layers(&shell, "ring.ply --plane z<=0.125 --plane 0,0,2,-0.25");
    assert_eq!(numbers(&layers, "offset"), [0.125; 2]);
    let extent = |layer: &Value| {
        let loops = layer["loops"].as_array().unwrap();
        assert_eq!(
            loops.iter().map(|ring| (ring["hole"] == true, ring["area"].as_f64().unwrap() < 0.0)).collect::<Vec<_>>(),
            [(false, false), (true, true)]
        );
        loops[0]["points"].as_array().unwrap().iter().map(|point| point[0].as_f64().unwrap()).fold(0.0, f64::max)
    };
    assert!((extent(&layers[0]) - extent(&layers[1])).abs() < 1e-6);
}

#[test]
fn an_svg_is_true_to_scale_and_names_stay_text() {
    let shell = Shell::new();
    shell.put("named.obj", &format!("o <b>&\n{}", shell.text("cube.obj").replace("o cube", "")));
    shell.save("cube.glb", &Scene::from_mesh("cube", Mesh::cube(2.0)));
    for (input, width) in [("named.obj", "2mm"), ("cube.obj --unit in", "50.8mm"), ("cube.glb", "2000mm")] {
        shell.run(&format!("slice {input} --axis z --layers 3 -o layers.svg"));
        let svg = shell.text("layers.svg");
        assert_contains(&svg, &format!("width=\"{width}\" height=\"{width}\""));
        assert_eq!(svg.matches("<g id=\"layer-").count(), 3);
        assert_eq!(svg.contains("<title>&lt;b&gt;&amp;</title>"), input == "named.obj");
    }
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let shell = Shell::new();
    for (line, cause) in [
        ("--axis z -o a.svg", "--step"),
        ("--axis z --step 1e-9 -o a.svg", "use a larger step"),
        ("--axis z --layers 2 -o a.png", ".svg or .json"),
        ("--axis z --layers 2 --unit 1e300 -o a.svg", "no usable size"),
        ("--axis z --layers 2 --unit in -o a.json", "the model's own units"),
        ("--plane 0,0,0,1 -o a.svg", "zero normal"),
    ] {
        let output = shell.output(&format!("slice cube.obj {line}"));
        assert!(!output.status.success());
        assert_contains(&String::from_utf8(output.stderr).unwrap(), cause);
    }
    assert_eq!(shell.file_count(), 1);
}
