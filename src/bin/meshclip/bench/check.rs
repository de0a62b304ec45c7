//! Checks a result against plain `f64` arithmetic that shares nothing with the clipper.

use anyhow::ensure;
use meshclip::glam::DVec3;
use meshclip::{Mesh, Origin, Region, ToVector};

/// `part` must lie within `region`, hold as much of the source's surface as that does, and be closed if the source is.
pub fn inside(source: &Mesh, is_closed: bool, region: &Region, part: &Mesh) -> anyhow::Result<()> {
    let bounds = meshclip::Bounds::around(source.positions().iter().copied());
    let slack = 4e-6 * f64::from(bounds.min.abs().max(bounds.max.abs()).max_element());
    let planes: Vec<(DVec3, f64)> =
        region.planes().iter().map(|plane| (plane.normal(), plane.distance(DVec3::ZERO))).collect();
    let is_within =
        |&point: &[f32; 3]| planes.iter().all(|(normal, offset)| normal.dot(point.to_vector()) + offset >= -slack);
    ensure!(part.positions().iter().all(is_within), "a wrong result: a vertex lies outside the region");
    ensure!(!is_closed || part.is_closed(), "a wrong result: it is not closed");

    let surface = (0..part.triangles().len()).filter(|&t| matches!(part.origin(t), Origin::Triangle(_)));
    let found: f64 = surface.map(|t| area(&part.corners(t).map(ToVector::to_vector))).sum();
    let (mut polygon, mut spare) = (Vec::new(), Vec::new());
    let mut kept_of = |triangle| {
        polygon.clear();
        polygon.extend(source.corners(triangle).map(ToVector::to_vector));
        planes.iter().for_each(|&plane| keep(&mut polygon, &mut spare, plane));
        area(&polygon)
    };
    let expected: f64 = (0..source.triangles().len()).map(&mut kept_of).sum();
    ensure!(
        (found - expected).abs() <= 1e-4 * expected + slack * bounds.diagonal(),
        "a wrong result: its surface is {found}, not {expected}"
    );
    Ok(())
}

fn keep(polygon: &mut Vec<DVec3>, spare: &mut Vec<DVec3>, (normal, offset): (DVec3, f64)) {
    if polygon.iter().all(|point| normal.dot(*point) + offset >= 0.0) {
        return;
    }
    spare.clear();
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [from, to] = [a, b].map(|point| normal.dot(point) + offset);
        spare.extend((from >= 0.0).then_some(a));
        spare.extend(((from >= 0.0) != (to >= 0.0)).then(|| a.lerp(b, from / (from - to))));
    }
    std::mem::swap(polygon, spare);
}

fn area(polygon: &[DVec3]) -> f64 {
    polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum::<DVec3>().length() / 2.0
}
