//! Bad files.

use crate::formats::{compressed_ply, gunzip, gzip, odd_ply, random_columns, read, spz, write};
use crate::support::{random_cloud, tilt};

fn replaced(file: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = file.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&file[..at], new.as_bytes(), &file[at + old.len()..]].concat()
}

fn patched(file: &[u8], at: usize, new: &[u8]) -> Vec<u8> {
    [&file[..at], new, &file[at + new.len()..]].concat()
}

#[test]
fn each_fault_is_named() {
    let ply = write("a.ply", &random_cloud(20, 1)).unwrap().0;
    let [gzipped, zstd] = [3, 4].map(|version| spz(version, 1, &random_columns(20, version, 1), &[]));
    let inner = gunzip(&gzipped);
    let other_axes = [0xadbe_0003_u32, 4, 12].map(u32::to_le_bytes).concat();
    for (name, file, cause) in [
        ("a.ply", ply[..ply.len() - 1].to_vec(), "claims 20"),
        ("a.ply", replaced(&ply, "vertex 20", "vertex 99999999999"), "claims 99999999999"),
        ("a.ply", replaced(&ply, "opacity", "alpha"), "no `opacity`"),
        ("a.ply", replaced(&ply, "f_rest_8", "other"), "8 `f_rest`"),
        ("a.ply", replaced(&ply, "f_rest_8", "f_rest_9"), "no `f_rest_8`"),
        ("a.ply", replaced(&ply, "float rot_1", "int rot_1"), "`rot_1` is int"),
        ("a.ply", replaced(&ply, "float nx", "list uchar int nx"), "a list, `nx`"),
        ("a.ply", replaced(&ply, "rot_0", "other"), "no splats"),
        ("a.ply", replaced(&compressed_ply(), "chunk 2", "chunk 1"), "need 2 chunks"),
        ("a.ply", replaced(&compressed_ply(), "sh 257", "sh 256"), "harmonics for 256"),
        ("a.ply", replaced(&compressed_ply(), "max_y", "other"), "limits of position"),
        ("a.splat", vec![0; 70], "6 bytes into splat 2"),
        ("a.splat", ply[..320].to_vec(), ".ply file under another name"),
        ("a.spz", Vec::new(), "neither"),
        ("a.spz", gzipped[..gzipped.len() / 2].to_vec(), "cannot be decompressed"),
        ("a.spz", patched(&gzipped, gzipped.len() - 8, &[0; 4]), "checksum"),
        ("a.spz", gzip(&inner[..inner.len() - 1]), "179 of the 180 bytes of its harmonics"),
        ("a.spz", gzip(&patched(&inner, 4, &[1])), "version 1"),
        ("a.spz", gzip(&patched(&inner, 8, &[19])), "more than the 19 splats"),
        ("a.spz", gzip(&patched(&inner, 8, &[255; 4])), "claims 4294967295"),
        ("a.spz", gzip(&patched(&inner, 12, &[4])), "degree 4"),
        ("a.spz", gzip(&patched(&inner, 13, &[200])), "200 bits"),
        ("a.spz", spz(3, 0, &random_columns(2, 3, 0), &other_axes), "axes"),
        ("a.spz", patched(&zstd, 8, &[21]), "positions claim 180 bytes"),
        ("a.spz", patched(&zstd, 15, &[5]), "5 streams"),
        ("a.spz", patched(&zstd, 16, &[0, 0, 1]), "byte 65536"),
        ("a.spz", patched(&zstd, 32, &[255; 8]), "bytes of its positions"),
        ("a.obj", ply.clone(), "end it in .ply, .splat or .spz"),
    ] {
        let message = read(name, &file).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(name), "{message} does not say {cause}");
    }
}

/// `MESHCLIP_MUTATIONS` makes a longer run of it.
#[test]
fn no_mutation_makes_a_reader_or_writer_panic() {
    let unknown = [7_u32, 4, 0].map(u32::to_le_bytes).concat();
    let seeds = [
        ("a.ply", write("a.ply", &random_cloud(3, 1)).unwrap().0, false),
        ("a.ply", odd_ply("ascii", &[1, 2]), false),
        ("a.ply", odd_ply("binary_big_endian", &[1, 2]), false),
        ("a.ply", compressed_ply(), false),
        ("a.splat", write("a.splat", &random_cloud(3, 0)).unwrap().0, false),
        ("a.spz", gunzip(&spz(2, 1, &random_columns(3, 2, 1), &unknown)), true),
        ("a.spz", spz(4, 1, &random_columns(3, 4, 1), &unknown), false),
        (
            "a.spz",
            spz(4, 0, &random_columns(400, 4, 0).map(|column| column.iter().map(|byte| byte % 5).collect()), &[]),
            false,
        ),
    ];
    let rounds = std::env::var("MESHCLIP_MUTATIONS").map_or(300, |rounds| rounds.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(rounds), 0);
    for (name, seed, is_inflated) in (0..rounds).flat_map(|_| &seeds) {
        let mut file = seed.clone();
        for _ in 0..random.usize(1..4) {
            let reach = random.choice([64, 1200, usize::MAX]).unwrap();
            let at = random.usize(..file.len().min(reach));
            match random.u32(0..8) {
                0 => file.truncate(at + 1),
                1 => file.insert(at, random.u8(b'0'..=b'9')),
                2..4 => file[at] = random.choice([0, 1, 127, 128, 255]).unwrap(),
                _ => file[at] ^= 1 << random.u32(0..8),
            }
        }
        let Ok(loaded) = read(name, &if *is_inflated { gzip(&file) } else { file }) else { continue };
        accepted += 1;
        let cloud = if random.bool() { loaded.scene.transformed(&tilt(2.0)).unwrap() } else { loaded.scene };
        let name = random.choice(["b.ply", "b.splat", "b.spz"]).unwrap();
        if let Ok((file, _)) = write(name, &cloud) {
            assert_eq!(read(name, &file).unwrap().scene.len(), cloud.len());
        }
    }
    assert!((rounds..7 * rounds).contains(&accepted), "{accepted} were accepted");
}
