use meshclip::glam::DMat4;

use super::*;

/// Vertices with the digits of a survey, each in a triangle.
fn survey(origin: [f64; 3]) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let mut vertex = |_| format!("v {}\n", origin.map(|at| (at + random.f64() * 300.0).to_string()).join(" "));
    (0..100).map(|_| (0..3).map(&mut vertex).collect::<String>() + "f -3 -2 -1\n").collect()
}

fn vertex_lines(scene: &Scene) -> Vec<String> {
    let folder = Folder::new();
    io::write(scene, folder.path("a.obj")).unwrap();
    folder.text("a.obj").lines().filter(|line| line.starts_with("v ")).map(Into::into).collect()
}

#[test]
fn far_doubles_come_back_exactly_through_obj_and_ply() {
    for origin in [[700_000.0, 5_600_000.0, 12.0], [-4e6, 0.0, -150.0], [9000.0, 9000.0, 9000.0]] {
        let text = survey(origin);
        let loaded = load("a.obj", &text);
        assert!(mesh(&loaded).bounds().max.abs().max_element() < 400.0, "the mesh is near its own origin");
        let expected: Vec<_> = text.lines().filter(|line| line.starts_with("v ")).collect();
        assert_eq!(vertex_lines(&loaded.scene), expected);
        assert_eq!(vertex_lines(&through(&loaded.scene, "b.ply").scene), expected);
    }
}

#[test]
fn ordinary_numbers_load_as_the_nearest_float() {
    for text in [survey([0.0; 3]), "v 30000 0.1 1000\nv 30001.5 0 1000\nv 30000 1 1000.3\nf 1 2 3\n".into()] {
        let loaded = load("a.obj", &text);
        let numbers = text.lines().filter_map(|line| line.strip_prefix("v ")).flat_map(str::split_whitespace);
        let nearest: Vec<f32> = numbers.map(|word| word.parse::<f64>().unwrap() as f32).collect();
        assert_eq!(mesh(&loaded).positions().as_flattened(), nearest);
        assert_eq!((loaded.scene.nodes[0].matrix, mesh(&loaded).attributes().len()), (DMat4::IDENTITY, 0));
    }
}

#[test]
fn stl_says_what_single_precision_costs() {
    assert_mentions(&through(&load("a.obj", survey([7e5, 5.6e6, 0.0])).scene, "b.stl").notices, "single precision");
}

#[test]
fn a_far_node_is_written_in_doubles() {
    let mut scene = Scene::from_mesh("cube", Mesh::cube(0.25));
    scene.nodes[0].matrix = DMat4::from_translation([0.0, 5_600_000.0, 0.0].into());
    assert_eq!(vertex_lines(&scene)[0], "v -0.125 5599999.875 -0.125");
}
