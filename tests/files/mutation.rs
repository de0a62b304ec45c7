//! Damaged files give a one-line error, or a scene that can be written and read again; never a panic.
//!
//! `MESHCLIP_MUTATIONS` sets the number of rounds for a longer run.

use fastrand::Rng;

use super::*;

const TOKENS: &str = "0 1 -1 2 3 4 7 255 65536 4294967295 4294967296 99999999999999999999 1e38 -1e-45 1e400 5600000.1 \
    nan inf 0.5 / // \\ # - . list uchar char int double float vertex face edge tristrips texcoord texnumber nx red \
    element property end_header solid endsolid facet endfacet v vt vn f l p o g usemtl newmtl map_Kd Kd d -s -o";

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..=bytes.len());
    let until = |stop: fn(&u8) -> bool| at + bytes[at..].iter().position(stop).unwrap_or(0);
    let (word_end, line_end) = (until(u8::is_ascii_whitespace), until(|&byte| byte == b'\n'));
    let token = random.choice(TOKENS.split(' ').collect::<Vec<_>>()).unwrap();
    let (end, new): (usize, Vec<u8>) = match random.u8(..12) {
        0 => (bytes.len(), Vec::new()),
        1 => (at + random.usize(..8), Vec::new()),
        2 => (at + 1, vec![random.u8(..)]),
        3 => (at + 1, vec![random.u8(..6)]),
        4 => (at + 4, random.choice([f32::NAN, f32::MAX, -0.0, 1e-42, 1e30]).unwrap().to_le_bytes().into()),
        5 => (at, bytes[random.usize(..=at)..at].to_vec()),
        6 => (line_end, Vec::new()),
        7 => (at, vec![random.choice(*b"\n\r \\").unwrap()]),
        8 => (at, format!(" {token}").into()),
        9 => (at + 1, vec![random.u8(b'0'..=b'9')]),
        _ => (word_end, token.into()),
    };
    bytes.splice(at..end.min(bytes.len()), new);
}

/// Damages `sample`, which is saved as `name`, and reads the `model` that is or uses it.
fn survive(name: &str, sample: &[u8], model: &str) {
    let rounds = std::env::var("MESHCLIP_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap());
    let folder = Folder::new();
    folder.put("skin.png", png(9));
    folder.put("house.obj", obj::HOUSE);
    let mut accepted = 0;
    for seed in 0..rounds {
        let (mut bytes, mut random) = (sample.to_vec(), Rng::with_seed(seed));
        (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        folder.put(name, &bytes);
        let check = || match io::read(folder.path(model)) {
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control));
                false
            }
            Ok(loaded) => {
                let back = through(&loaded.scene, ["b.obj", "b.ply", "b.stl"][seed as usize % 3]);
                assert_eq!(surface_count(mesh(&loaded)), surface_count(mesh(&back)));
                true
            }
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(check));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", bytes.escape_ascii())));
    }
    assert!(accepted > rounds / 50, "only {accepted} mutants got as far as the writers");
}

fn surface_count(mesh: &Mesh) -> usize {
    let surfaces = mesh.submeshes().iter().filter(|submesh| submesh.topology == meshclip::Topology::Triangles);
    surfaces.map(|submesh| submesh.triangles().len()).sum()
}

#[test]
fn obj_survives() {
    survive("a.obj", format!("{}f 1 3 2 5 4 3\n", obj::HOUSE).as_bytes(), "a.obj");
}

#[test]
fn mtl_survives() {
    let library =
        b"newmtl tiles\nKd 1 0 0\nd 0.5\nTr 0.5\nmap_Kd -s 2 2 -o 1 -clamp on skin.png\nbump skin.png\nNs 9\n";
    survive("house.mtl", library, "house.obj");
}

#[test]
fn stl_survives() {
    survive("a.stl", stl::text().as_bytes(), "a.stl");
    survive("a.stl", &stl::binary(), "a.stl");
}

#[test]
fn ply_survives() {
    for sample in [ply::text().into_bytes(), ply::binary("little"), ply::binary("big")] {
        survive("a.ply", &sample, "a.ply");
    }
}
