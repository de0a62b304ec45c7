//! Shatters a solid into Voronoi cells with one batch, and gets each piece ready for a physics engine.

use meshclip::glam::DVec3;
use meshclip::{Clipper, Cut, Mesh, Options, Plane, Region};

fn main() -> Result<(), meshclip::ClipError> {
    let clipper = Clipper::new()?;
    let solid = Mesh::ring(20_000);
    let uploaded = clipper.upload(&solid)?;

    // A cell is what lies nearer to its own seed than to any other.
    let seeds: Vec<DVec3> =
        (0..24).map(f64::from).map(|i| DVec3::new((2.4 * i).cos(), (2.4 * i).sin(), 0.3 * i.sin())).collect();
    let wall = |seed: DVec3, other: DVec3| (seed != other).then(|| Plane::through(seed.midpoint(other), seed - other));
    let cells: Vec<Region> =
        seeds.iter().map(|&seed| seeds.iter().filter_map(|&other| wall(seed, other)).collect()).collect();
    let cuts: Vec<_> = cells.iter().map(|cell| Cut::new(&uploaded, cell)).collect();

    let mut total = 0.0;
    for shard in clipper.start(&cuts, &Options::default())?.wait()?.into_iter().filter_map(|clipped| clipped.inside) {
        // `shard` can be drawn as it is. Only physics needs it back.
        for piece in clipper.read(&shard)?.pieces() {
            println!("volume {:.4} at {:.2}", piece.volume, piece.center_of_mass);
            assert!(piece.mesh.is_closed());
            total += piece.volume;
        }
    }
    assert!((total / solid.volume() - 1.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn the_pieces_are_closed_and_add_up() {
    main().unwrap();
}
