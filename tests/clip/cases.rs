//! Small awkward inputs with exact answers, from `tests/cases`.

use std::path::Path;

use meshclip::{Mesh, Plane, Region};
use serde_json::Value;

use crate::support::{both_ways, open_edges};

/// The cases use nothing but `v x y z` and `f a b c`.
fn read_obj(path: &Path) -> Mesh {
    let text = std::fs::read_to_string(path).unwrap();
    let words = |tag| text.lines().filter_map(move |line| line.strip_prefix(tag)).flat_map(str::split_whitespace);
    let coordinates: Vec<f32> = words("v ").map(|word| word.parse().unwrap()).collect();
    let indices: Vec<u32> = words("f ").map(|word| word.parse::<u32>().unwrap() - 1).collect();
    Mesh::new(coordinates.as_chunks().0, indices).unwrap()
}

fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    assert!(!cases.is_empty());
    let mut faults = Vec::new();
    for case in cases {
        let mesh = read_obj(&folder.join(case["mesh"].as_str().unwrap()));
        let planes: Vec<[f64; 4]> = serde_json::from_value(case["planes"].clone()).unwrap();
        let region: Region = planes.into_iter().map(|[a, b, c, d]| Plane::new([a, b, c], d)).collect();
        for parts in both_ways(&mesh, region) {
            for (side, part) in ["inside", "outside"].into_iter().zip(parts.both()) {
                for (measure, expected) in case[side].as_object().unwrap() {
                    let (got, expected) =
                        (if measure == "area" { part.area() } else { part.volume() }, expected.as_f64().unwrap());
                    if (got - expected).abs() > case["tolerance"].as_f64().unwrap() * expected.abs() {
                        faults.push(format!("{}: {side} {measure} is {got}, not {expected}", case["name"]));
                    }
                }
                if case["closed"].as_array().unwrap().contains(&side.into()) && open_edges(part) > 0 {
                    faults.push(format!("{}: {side} is open", case["name"]));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn sound_solids_give_their_exact_answers() {
    check_folder("sound");
}

#[test]
fn imperfect_meshes_give_their_exact_answers() {
    check_folder("imperfect");
}
