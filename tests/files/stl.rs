use super::*;

const FACET: &str =
    "facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 1 0 0\n vertex 0 1 0\n endloop\nendfacet\n";

pub fn text() -> String {
    format!("solid first part\n{FACET}endsolid first part\nsolid second\n{FACET}{FACET}endsolid\n")
}

pub fn binary() -> Vec<u8> {
    let folder = Folder::new();
    io::write(&Scene::from_mesh("cube", Mesh::cube(2.0)), folder.path("a.stl")).unwrap();
    fs::read(folder.path("a.stl")).unwrap()
}

#[test]
fn each_solid_is_an_object_however_the_text_is_spelled() {
    let clean = load("a.stl", text());
    assert_eq!(clean.scene.meshes[0].object_names, ["first part", "second"]);
    let parts: Vec<_> = mesh(&clean).submeshes().iter().map(|submesh| (submesh.object, submesh.triangles())).collect();
    assert_eq!(parts, [(0, 0..1), (1, 1..3)]);
    let variants = [
        text().to_uppercase(),
        text() + &"\0".repeat(500),
        text().replace('\n', "\r"),
        format!("\u{feff}\n{}", text().replace('\n', "\r\n")),
        text().replace("normal 0 0 1", "normal -1.#IND nan nan"),
        text().replace("normal 0 0 1", ""),
    ];
    for variant in variants {
        assert_eq!(mesh(&load("a.stl", &variant)), mesh(&clean), "{variant:?}");
    }
}

#[test]
fn text_on_one_line_is_read_whole() {
    assert_eq!(mesh(&load("a.stl", text().replace('\n', " "))).triangles().len(), 3);
}

#[test]
fn a_large_text_is_read_whole() {
    let loaded = load("a.stl", format!("solid a\n{0}endsolid\nsolid b\n{0}endsolid", FACET.repeat(20_000)));
    assert_eq!(mesh(&loaded).submeshes()[1].triangles(), 20_000..40_000);
    assert_refused("a.stl", format!("solid a\n{}", FACET.repeat(20_000)), "line 140001: it ends before `endsolid`");
}

#[test]
fn a_binary_file_may_start_with_solid_or_be_padded_or_lack_its_count() {
    let mut solid = binary();
    solid[..12].copy_from_slice(b"solid facet ");
    let padded = [&solid[..], &[0]].concat();
    let mut uncounted = binary();
    uncounted[80] = 0;
    for bytes in [solid, padded, uncounted] {
        assert_eq!(mesh(&load("a.stl", bytes)).volume(), 8.0);
    }
}

#[test]
fn a_soup_is_welded_for_an_indexed_format() {
    let loaded = load("a.stl", binary());
    for name in ["a.obj", "a.ply"] {
        assert_eq!(mesh(&through(&loaded.scene, name)).positions().len(), 8);
    }
    let ring = Mesh::ring(100_000);
    let welded = through(&through(&Scene::from_mesh("ring", ring.clone()), "a.stl").scene, "a.ply");
    assert!(mesh(&welded).positions().len() == ring.positions().len() && soup(mesh(&welded)) == soup(&ring));
}

#[test]
fn the_name_and_face_colours_survive() {
    let mut bytes = binary();
    bytes[84 + 48..][..2].copy_from_slice(&0b1_11111_00111_00000_u16.to_le_bytes());
    let loaded = load("a.stl", bytes);
    assert_eq!(mesh(&loaded).triangle_data()[0].rows::<f32, 3>().unwrap()[0][0], 1.0);
    let back = through(&loaded.scene, "b.stl");
    assert_eq!((mesh(&back), &back.scene.meshes[0].object_names[..]), (mesh(&loaded), &["cube".to_owned()][..]));
}

#[test]
fn faults_are_named_with_their_place() {
    let bytes = binary();
    assert_refused("a.stl", &bytes[..bytes.len() - 1], "claims 12 triangles, but it holds only 11");
    assert_refused("a.stl", [&bytes[..80], &[0xff; 4]].concat(), "claims 4294967295 triangles");
    assert_refused("a.stl", [0; 40], "ends inside its header");
    let mut poisoned = bytes;
    poisoned[84 + 5 * 50 + 44..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused("a.stl", poisoned, "triangle 5 has a NaN");
    assert_refused("a.stl", format!("solid\n{FACET}"), "line 8: it ends before `endsolid`");
    assert_refused("a.stl", format!("solid\n{}", &FACET[..59]), "ends inside a facet");
    assert_refused("a.stl", text().replace(" vertex 1 0 0\n", ""), "line 7: a facet has only 2 vertices");
    assert_refused("a.stl", "<!DOCTYPE html>", "line 1: `<!DOCTYPE` is where `solid`");
}
