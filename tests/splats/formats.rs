use std::io::{Read, Write};

use meshclip::glam::{Quat, Vec3};
use meshclip::io::{self, Loaded};
use meshclip::splat::{Cloud, Splat};

use crate::support::{random_cloud, random_splats, tilt};

pub fn read(name: &str, bytes: &[u8]) -> Result<Loaded<Cloud>, io::Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    io::splat::read(folder.path().join(name))
}

/// The file's bytes, and the notices.
pub fn write(name: &str, cloud: &Cloud) -> Result<(Vec<u8>, String), io::Error> {
    let folder = tempfile::tempdir().unwrap();
    let notices = io::splat::write(cloud, folder.path().join(name))?.notices.into_iter().map(|notice| notice.text);
    Ok((std::fs::read(folder.path().join(name)).unwrap(), notices.collect()))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut stream = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

pub fn gunzip(file: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

/// An SPZ file of any version, with the anti-aliasing flag.
pub fn spz(version: u8, degree: u8, columns: &[Vec<u8>; 6], extensions: &[u8]) -> Vec<u8> {
    let (count, flags) = (columns[1].len() as u32, if extensions.is_empty() { 1 } else { 3 });
    let start = [*b"NGSP", [version, 0, 0, 0], count.to_le_bytes(), [degree, 10, flags, 0]].concat();
    if version < 4 {
        return gzip(&[&start, &columns.concat(), extensions].concat());
    }
    let columns = columns.iter().filter(|column| !column.is_empty());
    let compress =
        |column: &Vec<u8>| ruzstd::encoding::compress_to_vec(&column[..], ruzstd::encoding::CompressionLevel::Fastest);
    let streams: Vec<_> = columns.clone().map(compress).collect();
    let sizes = streams.iter().zip(columns).flat_map(|(stream, column)| [stream.len() as u64, column.len() as u64]);
    let table: Vec<u8> = sizes.flat_map(u64::to_le_bytes).collect();
    let table_start = (32 + extensions.len() as u32).to_le_bytes();
    [&start[..15], &[streams.len() as u8], &table_start, &[0; 12], extensions, &table, &streams.concat()].concat()
}

pub fn random_columns(count: usize, version: u8, degree: usize) -> [Vec<u8>; 6] {
    let mut random = fastrand::Rng::with_seed(6);
    let widths = [9, 1, 3, 3, if version == 2 { 3 } else { 4 }, 3 * degree * (degree + 2)];
    widths.map(|width| (0..count * width).map(|_| random.u8(..)).collect())
}

/// A PLY file with properties in an odd order, of odd sizes and unknown names, between two other elements.
pub fn odd_ply(format: &str, rows: &[u32]) -> Vec<u8> {
    let floats = "rot_0 rot_1 rot_2 rot_3 z y opacity scale_0 scale_1 scale_2 f_dc_0 f_dc_1 f_dc_2 confidence";
    let floats: String = floats.split(' ').map(|name| format!("property float {name}\n")).collect();
    let mut file = format!(
        "ply\nformat {format} 1.0\ncomment postshot.anti_aliasing=1\nelement before 1\nproperty short a\n\
         element vertex {}\nproperty uchar label\nproperty double x\n{floats}element after 1\nproperty int b\nend_header\n",
        rows.len()
    )
    .into_bytes();
    let mut put = |text: String, little: &[u8]| match format {
        "ascii" => file.extend(text.bytes()),
        "binary_big_endian" => file.extend(little.iter().rev()),
        _ => file.extend(little),
    };
    put("-2\n".into(), &(-2_i16).to_le_bytes());
    for &row in rows {
        let x = f64::from(row) + 0.1;
        put(format!("{row}"), &[row as u8]);
        put(format!(" {x}"), &x.to_le_bytes());
        (1..=14)
            .map(|nth| nth as f32 / 8.0 + row as f32)
            .for_each(|value| put(format!(" {value}"), &value.to_le_bytes()));
        put("\n".into(), &[]);
    }
    put("77\n".into(), &77_i32.to_le_bytes());
    file
}

/// 257 equal splats in two chunks, with harmonics of degree 1.
pub fn compressed_ply() -> Vec<u8> {
    let ends = |names: &str| {
        ["min", "max"]
            .map(|end| names.split(' ').map(|name| format!("property float {end}_{name}\n")).collect::<String>())
            .concat()
    };
    let chunk = ["x y z", "scale_x scale_y scale_z", "r g b"].map(ends).concat();
    let vertex =
        ["position", "rotation", "scale", "color"].map(|name| format!("property uint packed_{name}\n")).concat();
    let sh: String = (0..9).map(|nth| format!("property uchar f_rest_{nth}\n")).collect();
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement chunk 2\n{chunk}element vertex 257\n{vertex}element sh 257\n{sh}end_header\n"
    );
    let limits = |x: f32| {
        [x, 0.0, 0.0, x + 2047.0, 1023.0, 2047.0, -4.0, -4.0, -4.0, -2.0, -2.0, -2.0, 0.5, 0.5, 0.5, 1.0, 1.0, 1.0]
    };
    let limits = [limits(0.0), limits(100.0)].concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let words =
        [1 << 21 | 2 << 11 | 3, 1 << 30 | 1023 << 20 | 512 << 10 | 512, 1023 << 11, 0xff00_0033].map(u32::to_le_bytes);
    [header.into_bytes(), limits, words.concat().repeat(257), [0, 255, 128, 1, 1, 1, 2, 2, 2].repeat(257)].concat()
}

#[test]
fn ply_to_ply_keeps_every_byte_and_the_order() {
    let all: Vec<u32> = (0..200).collect();
    for format in ["binary_little_endian", "binary_big_endian", "ascii"] {
        let cloud = read("in.PLY", &odd_ply(format, &all)).unwrap().scene;
        assert_eq!(cloud.splat(1).center, Vec3::new(1.1, 1.75, 1.625));
        assert_eq!(cloud.splat(0).rotation, Quat::from_xyzw(0.25, 0.375, 0.5, 0.125));
        let written = write("out.ply", &cloud.select(&all[3..]).select(&[0, 4, 196])).unwrap();
        assert_eq!(written, (odd_ply("binary_little_endian", &[3, 7, 199]), String::new()), "{format}");

        let (turned, notices) = write("out.ply", &cloud.transformed(&tilt(2.0)).unwrap()).unwrap();
        assert!(notices.contains("not moved") && turned.ends_with(&[200.75_f32.to_le_bytes(), [77, 0, 0, 0]].concat()));
        let (_, notices) = write("out.splat", &cloud).unwrap();
        assert!(
            ["`label`", "`confidence`", "`after`", "anti-aliasing"].iter().all(|lost| notices.contains(lost)),
            "{notices}"
        );
    }
}

#[test]
fn spz_to_spz_keeps_the_quantised_values_of_every_version() {
    let orbit = [&0xadbe_0002_u32.to_le_bytes()[..], &[12, 0, 0, 0], &[5; 12]].concat();
    for (version, degree) in [(2, 3), (3, 1), (4, 2), (4, 0)] {
        let columns = random_columns(500, version, degree.into());
        let cloud = read("in.spz", &spz(version, degree, &columns, &orbit)).unwrap().scene;
        assert_eq!((cloud.len(), cloud.degree(), cloud.is_antialiased()), (500, degree.into(), true));
        let (written, notices) = write("out.spz", &cloud.select(&(100..400).collect::<Vec<_>>())).unwrap();
        let kept = columns.map(|column| column[column.len() / 5..column.len() * 4 / 5].to_vec());
        assert!(
            gunzip(&written) == gunzip(&spz(version.min(3), degree, &kept, &orbit)) && notices.is_empty(),
            "{version}"
        );
    }
}

#[test]
fn a_large_spz_is_one_gzip_member() {
    let file = spz(3, 3, &random_columns(40_000, 3, 3), &[]);
    let (written, _) = write("out.spz", &read("in.spz", &file).unwrap().scene).unwrap();
    assert!(gunzip(&written) == gunzip(&file));
}

#[test]
fn splat_to_splat_keeps_every_byte() {
    let file: Vec<u8> = random_columns(1000, 3, 0).concat();
    assert!(write("out.splat", &read("in.splat", &file).unwrap().scene).unwrap().0 == file);
}

#[test]
fn every_format_gives_back_a_cloud_to_within_its_steps() {
    for (degree, count) in [(0, 300), (1, 300), (2, 0), (2, 300), (3, 40_000)] {
        let cloud = random_cloud(count, degree).antialiased(degree == 1);
        let through = |name| read(name, &write(name, &cloud).unwrap().0).unwrap().scene;
        assert!(through("a.ply").splats().eq(cloud.splats()));
        // Position, logarithm of scale, radians of rotation, and colour.
        for (name, steps) in [
            ("a.ply", [0.0, 0.0, 1e-3, 0.0]),
            ("a.spz", [1.23e-4, 0.0313, 6e-3, 0.0131]),
            ("a.splat", [0.0, 1e-6, 0.025, 7e-3]),
        ] {
            let (back, has_more) = (through(name), name != "a.splat");
            assert_eq!((back.len(), back.degree()), (count, if has_more { degree } else { 0 }));
            assert_eq!(back.is_antialiased(), has_more && degree == 1);
            for (got, splat) in back.splats().zip(cloud.splats()) {
                assert!(
                    got.center.abs_diff_eq(splat.center, steps[0])
                        && got.log_scale.abs_diff_eq(splat.log_scale, steps[1]),
                    "{name}"
                );
                assert!(
                    2.0 * (got.unit_rotation() * splat.unit_rotation().inverse()).xyz().length() <= steps[2],
                    "{name}"
                );
                assert!((got.opacity() - splat.opacity()).abs() <= 0.002, "{name}");
                let mut harmonics = got.harmonics.iter().zip(splat.harmonics).take(if has_more { 16 } else { 1 });
                assert!(harmonics.all(|(got, expected)| got.abs_diff_eq(expected, steps[3])), "{name}");
            }
        }
    }
}

#[test]
fn spz_is_turned_into_the_axes_of_ply_unless_it_names_them() {
    let rotation: u32 = 3 << 30 | 100 << 20 | (512 + 200) << 10 | 300;
    let columns = [
        vec![0, 4, 0, 0, 8, 0, 0, 0xf4, 0xff],
        vec![255],
        vec![166; 3],
        vec![160, 144, 128],
        rotation.to_le_bytes().into(),
        vec![192; 45],
    ];
    let axes = |system| [0xadbe_0003_u32, 4, system].map(u32::to_le_bytes).concat();
    let splat = |extensions: &[u8]| read("in.spz", &spz(3, 3, &columns, extensions)).unwrap().scene.splat(0);
    let (usual, as_stored) = (splat(&[]), splat(&axes(6)));
    assert_eq!(
        (as_stored.center, as_stored.log_scale, as_stored.opacity()),
        (Vec3::new(1.0, 2.0, -3.0), Vec3::new(0.0, -1.0, -2.0), 1.0)
    );
    assert!(as_stored.rotation.xyz().abs_diff_eq(Vec3::new(100.0, -200.0, 300.0) / 511.0 / 2_f32.sqrt(), 1e-6));
    assert!((as_stored.harmonics[0].x - 1.0065).abs() < 1e-4 && as_stored.harmonics[1..] == [Vec3::splat(0.5); 15]);
    assert_eq!(usual, splat(&axes(4)));

    for (got, signs) in [
        (usual, Vec3::new(1.0, -1.0, -1.0)),
        (splat(&axes(7)), Vec3::new(-1.0, -1.0, 1.0)),
        (splat(&axes(8)), Vec3::new(1.0, -1.0, 1.0)),
    ] {
        let direction = Vec3::new(0.48, 0.6, 0.64);
        assert_eq!(got.center, as_stored.center * signs);
        assert!(got.color(direction * signs).abs_diff_eq(as_stored.color(direction), 1e-6));
        let reach = |splat: Splat, along: Vec3| (splat.axes().transpose() * along).length();
        assert!((reach(got, direction * signs) - reach(as_stored, direction)).abs() < 1e-6);
    }
}

#[test]
fn compressed_ply_counts_between_the_limits_of_each_chunk() {
    let loaded = read("in.compressed.ply", &compressed_ply()).unwrap();
    let (cloud, splat) = (&loaded.scene, loaded.scene.splat(256));
    assert_eq!((cloud.len(), cloud.degree(), loaded.notices.len()), (257, 1, 0));
    assert!(cloud.splat(255).center.abs_diff_eq(Vec3::new(1.0, 2.0, 3.0), 1e-5));
    assert!(splat.center.abs_diff_eq(Vec3::new(101.0, 2.0, 3.0), 1e-5));
    assert_eq!(splat.log_scale, Vec3::new(-4.0, -2.0, -4.0));
    assert!(splat.rotation.abs_diff_eq(Quat::from_rotation_x(90_f32.to_radians()), 1e-3));
    assert!((splat.opacity() - 0.2).abs() < 1e-6 && splat.harmonics[0].abs_diff_eq(Vec3::X * 1.772_454, 1e-5));
    assert_eq!([1, 2, 3].map(|k| splat.harmonics[k].x), [-4.0, 4.0, 1.0 / 64.0]);
    assert_eq!(splat.harmonics[1].y, -4.0 + 3.0 / 64.0);
}

#[test]
fn what_spz_cannot_hold_is_told_and_never_wraps_round() {
    let with = |change: fn(&mut Splat)| {
        let mut splats = random_splats(10, 7);
        change(&mut splats[3]);
        write("out.spz", &Cloud::new(&splats, 1))
    };
    let (file, notices) = with(|splat| splat.center.y = -5000.0).unwrap();
    assert!(notices.contains("steps of") && read("in.spz", &file).unwrap().scene.splat(3).center.y == -5000.0);
    assert!(with(|splat| splat.harmonics[2].x = 3.0).unwrap().1.starts_with("1 of the splats"));
    assert!(with(|splat| splat.center.x = 1e6).unwrap_err().to_string().contains("too far"));
    assert!(with(|splat| splat.center.x = f32::NAN).unwrap_err().to_string().contains("splat 3"));
}
