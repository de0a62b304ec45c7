use meshclip::scene::linear_to_srgb;
use meshclip::{Attribute, Topology};

use super::*;

const HEADER: &str = "comment TextureFile skin.png\n\
    element vertex 5\nproperty float x\nproperty float y\nproperty float z\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nproperty short label\nproperty double time\n\
    element camera 1\nproperty list uchar short lens\n\
    element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\n\
    element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n";

/// Each value is followed by a letter for its type.
const RECORDS: &str = "0f 0f 0f 255b 0b 1b -7s 1700000000.123456d\n1f 0f 0f 2b 3b 4b 1s 0.1d\n1f 1f 0f 5b 6b 7b 2s 2d\n\
    0f 1f 0f 8b 9b 10b 3s 3d\n0f 0f 1f 11b 12b 13b 4s 4d\n\
    2b 35s 50s\n\
    4b 0i 1i 2i 3i 8b 0f 0.001f 1f 0f 1f 1f 0f 1f 10b 20b 30b\n3b 0i 4i 1i 6b 0.5f 0.3f 0f 1f 1f 0f 40b 50b 60b\n\
    2i 4i\n";

pub fn text() -> String {
    format!("ply\nformat ascii 1.0\n{HEADER}{}", RECORDS.replace(char::is_alphabetic, ""))
}

pub fn binary(order: &str) -> Vec<u8> {
    let mut file = format!("ply\nformat binary_{order}_endian 1.0\n{HEADER}").into_bytes();
    for (digits, kind) in RECORDS.split_whitespace().map(|word| word.split_at(word.len() - 1)) {
        let value: f64 = digits.parse().unwrap();
        let mut bytes = match kind {
            "b" => vec![value as u8],
            "s" => (value as i16).to_le_bytes().into(),
            "i" => (value as i32).to_le_bytes().into(),
            "f" => (value as f32).to_le_bytes().into(),
            _ => value.to_le_bytes().into(),
        };
        if order == "big" {
            bytes.reverse();
        }
        file.extend(bytes);
    }
    file
}

fn cloud(properties: &[&str], records: &str) -> String {
    let properties: String = properties.iter().map(|name| format!("property float {name}\n")).collect();
    format!("ply\nformat ascii 1.0\nelement vertex {}\n{properties}end_header\n{records}", records.lines().count())
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn all_encodings_and_line_ends_agree() {
    let clean = load("a.ply", text());
    assert_eq!((mesh(&clean).area(), mesh(&clean).submeshes()[1].topology), (1.5, Topology::Lines));
    assert_mentions(&clean.notices, "element `camera`");
    let with_ends = |end: &str| {
        let bytes = binary("little");
        let (header, body) = bytes.split_at(HEADER.len() + "ply\nformat binary_little_endian 1.0\n".len());
        [String::from_utf8_lossy(header).replace('\n', end).as_bytes(), body].concat()
    };
    let texts = [text().replace('\n', "\r"), format!("\u{feff}{}", text().replace('\n', " \r\n"))].map(Vec::from);
    for variant in [binary("little"), binary("big"), with_ends("\r\n"), with_ends("\r")].into_iter().chain(texts) {
        assert_eq!(mesh(&load("a.ply", variant)), mesh(&clean));
    }
}

#[test]
fn a_round_trip_keeps_every_value() {
    let (loaded, folder) = (load("a.ply", text()), Folder::new());
    let back = through(&loaded.scene, "b.ply");
    assert_eq!(mesh(&back), mesh(&loaded));
    assert_eq!(back.scene.images[0].name, "skin.png");
    assert_eq!(at_corners::<2>(mesh(&back), Semantic::Uv(0))[6], [0.5, 0.7]);
    io::write(&loaded.scene, folder.path("b.ply")).unwrap();
    let bytes = fs::read(folder.path("b.ply")).unwrap();
    assert!(contains(&bytes, b"element vertex 5\n"), "seams are welded again");
    let first = [&[255, 0, 1][..], &(-7_i32).to_le_bytes(), &1_700_000_000.123_456_f64.to_le_bytes()].concat();
    assert!(contains(&bytes, &first) && contains(&bytes, &0.001_f32.to_le_bytes()));
}

#[test]
fn float_colours_and_uvs_come_back_exactly() {
    let mut random = fastrand::Rng::with_seed(2);
    let rows: Vec<[f32; 8]> = (0..2000).map(|_| std::array::from_fn(|_| random.f32().powi(3))).collect();
    let records: String = rows.iter().map(|row| row.map(|value| value.to_string()).join(" ") + "\n").collect();
    let loaded = load("a.ply", cloud(&["x", "y", "z", "s", "t", "red", "green", "blue"], &records));
    let folder = Folder::new();
    io::write(&loaded.scene, folder.path("b.ply")).unwrap();
    let expected: Vec<u8> = rows.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    assert!(fs::read(folder.path("b.ply")).unwrap().ends_with(&expected));
}

#[test]
fn bare_vertices_are_points_and_repeats_are_kept() {
    let loaded = load("a.ply", cloud(&["x", "y", "z", "intensity"], "0 0 0 5\n1 2 3 6\n1 2 3 6\n"));
    assert_eq!((mesh(&loaded).submeshes()[0].topology, mesh(&loaded).triangles().len()), (Topology::Points, 3));
    assert_eq!(mesh(&through(&loaded.scene, "b.ply")), mesh(&loaded));
    assert_mentions(&through(&loaded.scene, "b.obj").notices, "intensity");
    assert_mentions(&through(&loaded.scene, "b.stl").notices, "points");
}

#[test]
fn strips_keep_their_winding() {
    let vertices = cloud(&["x", "y", "z"], "0 0 0\n1 0 0\n0 1 0\n0 0 1\n");
    let header = "element tristrips 1\nproperty list int int vertex_indices\nend_header";
    let loaded = load("a.ply", vertices.replace("end_header", header) + "9 0 2 1 3 0 -1 0 3 2\n");
    assert!(mesh(&loaded).is_closed() && mesh(&loaded).volume() > 0.0);
}

#[test]
fn faults_are_named_with_their_place() {
    for (from, to, cause) in [
        ("vertex 5", "vertex 999999999999", "claims 999999999999 of element `vertex`"),
        ("vertex 5", "vertex -5", "line 4: `-5` is not a count"),
        ("short label", "shirt label", "line 11: `shirt` is not a PLY type"),
        ("float z", "float w", "lack x, y or z"),
        ("end_header\n", "", "`end_header` has not come"),
        ("3 0 4 1", "3 0 5 1", "face 1 uses vertex 5, but the file has 5"),
        ("3 0 4 1", "3 0 -1 1", "face 1 uses vertex -1"),
        ("3 0 4 1", "3 0 1.5 1", "line 32: `1.5` is not a whole number"),
        ("1 1 0 5", "1 nan 0 5", "vertex 2 has a NaN"),
        ("1 1 0 5", "1 0 5", "vertex 2 does not match the header"),
        ("60\n2 4\n", "60\n", "ends before edge 0 of 1"),
    ] {
        assert_refused("a.ply", text().replace(from, to), cause);
    }
    let bytes = binary("little");
    assert_refused("a.ply", &bytes[..bytes.len() - 9], "face 1 of 2 runs past the end");
    assert_refused("a.ply", TRIANGLE, "does not start with `ply`");
}

#[test]
fn what_only_carries_precision_is_not_reported_as_lost() {
    let faces = "element face 1\nproperty list uchar int vertex_indices\n\
        property float red\nproperty float green\nproperty float blue\nend_header";
    let file = cloud(&["x", "y", "z"], "0 0 0\n1 0 0\n0 1 0\n").replace("end_header", faces) + "3 0 1 2 0.1 0.2 0.3\n";
    assert_eq!(through(&load("a.ply", file).scene, "b.glb").notices, []);
}

#[test]
fn colours_are_written_as_the_nearest_byte() {
    let colors: Vec<[f32; 3]> = (-100..=30_100).map(|step| [step as f32 / 30_000.0; 3]).collect();
    let points = Mesh::new(colors.clone(), (0..colors.len() as u32).flat_map(|at| [at; 3]).collect::<Vec<_>>());
    let scene = Scene::from_mesh("ramp", points.unwrap().with_attribute(Attribute::colors(&colors)).unwrap());
    let back = at_corners::<3>(mesh(&through(&scene, "b.ply")), Semantic::Color);
    for (given, found) in colors.iter().zip(back.iter().step_by(3)) {
        let [given, found] = [given[0].clamp(0.0, 1.0), found[0]].map(|linear| linear_to_srgb(linear) * 255.0);
        assert!((given - found).abs() <= 0.5001, "{given} became {found}");
    }
}

#[test]
fn a_large_text_is_read_whole_however_its_records_lie_on_lines() {
    let ring = Mesh::ring(60_000);
    let vertices: String = ring.positions().iter().map(|[x, y, z]| format!("{x} {y} {z}\n")).collect();
    let faces: String = ring.triangles().iter().map(|[a, b, c]| format!("3 {a} {b} {c}\n")).collect();
    let element = format!("element face {}\nproperty list uchar int vertex_indices\nend_header", faces.lines().count());
    let text = cloud(&["x", "y", "z"], &vertices).replace("end_header", &element) + &faces;
    for variant in [text.clone(), text.replace("\n3 ", "\r\n\r\n3 "), text.replace("\n3 ", "\n3\n")] {
        let loaded = load("a.ply", variant);
        assert!(soup(mesh(&loaded)) == soup(&ring) && loaded.notices.is_empty());
    }
    assert_mentions(&load("a.ply", format!("{text}3 0 1 2\n")).notices, "more than its header declares");
    assert_refused("a.ply", format!("{}x\n", text.trim_end()), &format!("line {}: ", text.lines().count()));
}
