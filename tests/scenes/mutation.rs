//! A damaged glTF file gives an error, or a scene that can be cut, photographed, written and read again.
//!
//! `MESHCLIP_MUTATIONS` sets the number of rounds for a longer run.

use fastrand::Rng;
use meshclip::Camera;
use meshclip::scene::Photo;
use serde_json::{Value, json};

use crate::support::*;

/// Replaces, removes or repeats one value somewhere in the tree.
fn mutate(json: &mut Value, random: &mut Rng) {
    let goes_deeper = random.u8(..8) > 0;
    match json {
        Value::Object(map) if !map.is_empty() && goes_deeper => {
            let key = random.choice(map.keys()).unwrap().clone();
            if random.u8(..12) == 0 { drop(map.remove(&key)) } else { mutate(&mut map[&key], random) }
        }
        Value::Array(items) if !items.is_empty() && goes_deeper => {
            let at = random.usize(..items.len());
            match random.u8(..12) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                _ => mutate(&mut items[at], random),
            }
        }
        Value::Number(_) if random.bool() => *json = random.u8(..10).into(),
        _ => {
            let odd = json!([
                null,
                true,
                -1,
                0.5,
                1e39,
                1e308,
                5121,
                5126,
                65536,
                u32::MAX,
                u64::MAX,
                "",
                "VEC4",
                "MAT3",
                [],
                {},
                [0],
                [{}]
            ]);
            *json = random.choice(odd.as_array().unwrap()).unwrap().clone();
        }
    }
}

/// Whether the file was accepted.
fn survives(bytes: &[u8]) -> bool {
    let Ok(scene) = read_glb(bytes) else { return false };
    let triangles =
        |scene: &meshclip::scene::Scene| scene.flatten([0.0; 3]).map(|flat| flat.mesh.triangles().len()).ok();
    assert_eq!(triangles(&Gltf::of(&scene).read()), triangles(&scene));
    if let Ok(clipped) = scene.clip(gpu(), x_above(0.25), &Default::default()) {
        Gltf::of(&clipped.inside.unwrap()).read();
    }
    let contents = Photo::from_scene(scene.clone()).unwrap_or(Photo { scene, ..Photo::default() });
    if let Ok(file) = contents.to_scene() {
        Gltf::of(&file).read();
    }
    true
}

#[test]
fn damaged_files_never_panic() {
    let rounds = std::env::var("MESHCLIP_MUTATIONS").map_or(2000, |rounds| rounds.parse().unwrap());
    let photo = Gltf::character().read().capture(gpu(), &Camera::new([0.0, 0.0, 5.0], [0.0; 3]), &Default::default());
    let mut extended = Gltf::character();
    extended.json["extensions"] = json!({ "ACME_notes": { "accessor": extended.floats("SCALAR", &[[1.0]]) } });
    let samples =
        [extended, instanced_cubes(), draco_cube(), meshopt_cube(), Gltf::of(&photo.unwrap().to_scene().unwrap())];
    let mut accepted = 0;
    for seed in 0..rounds {
        let (mut file, mut random) = (samples[seed as usize % samples.len()].clone(), Rng::with_seed(seed));
        for _ in 0..random.u8(1..4) {
            let at = random.usize(..file.bin.len());
            if random.u8(..3) == 0 { file.bin[at] = random.u8(..) } else { mutate(&mut file.json, &mut random) }
        }
        let mut bytes = file.glb();
        if random.u8(..16) == 0 {
            bytes[random.usize(..24)] = random.u8(..);
        }
        let outcome = std::panic::catch_unwind(|| survives(&bytes));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", file.json)));
    }
    assert!(accepted > rounds / 10, "only {accepted} mutants got as far as the writer");
}
