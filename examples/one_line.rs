//! Arrays in, arrays out.

use meshclip::{Clipper, Mesh, Plane};

fn main() -> Result<(), meshclip::ClipError> {
    let positions = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
    let tetrahedron = Mesh::new(positions, [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3])?;

    let tip = Clipper::new()?.clip(&tetrahedron, Plane::new([0.0, 0.0, 1.0], -1.0))?;

    println!("{:?}\n{:?}", tip.positions(), tip.triangles());
    assert!(tip.is_closed() && (tip.volume() - 1.0 / 6.0).abs() < 1e-6);
    Ok(())
}

#[test]
fn the_tip_has_its_volume() {
    main().unwrap();
}
