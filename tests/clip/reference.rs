//! What a cut of a closed mesh must measure, in `f64`. Caps are fans, which overlap but integrate exactly.

use meshclip::glam::DVec3;
use meshclip::{Mesh, Region, ToVector};

#[derive(Debug, Clone, Copy)]
pub struct Measures {
    pub volume: f64,
    pub surface_area: f64,
    pub cap_area: f64,
}

/// For the inside of `region` with each plane moved outwards by `growth`.
pub fn measure(mesh: &Mesh, region: &Region, growth: f64) -> Measures {
    // Each polygon with the plane that it caps, if any.
    let mut polygons: Vec<(Vec<DVec3>, Option<DVec3>)> =
        (0..mesh.triangles().len()).map(|t| (mesh.corners(t).map(ToVector::to_vector).into(), None)).collect();
    // Each by a slightly different amount, so that a repeated plane does not meet its own cap in noise.
    for (plane, growth) in region.planes().iter().zip((0..).map(|k| growth * (1.0 + 1e-3 * f64::from(k)))) {
        let mut rim = Vec::new();
        for (polygon, _) in &mut polygons {
            let heights: Vec<f64> = polygon.iter().map(|&point| plane.distance(point) + growth).collect();
            let (mut kept, mut crossings) = (Vec::new(), [Vec::new(), Vec::new()]);
            for (i, j) in (0..polygon.len()).map(|i| (i, (i + 1) % polygon.len())) {
                kept.extend((heights[i] > 0.0).then_some(polygon[i]));
                if (heights[i] > 0.0) != (heights[j] > 0.0) {
                    kept.push(polygon[i].lerp(polygon[j], heights[i] / (heights[i] - heights[j])));
                    crossings[usize::from(heights[i] > 0.0)].push(kept[kept.len() - 1]);
                }
            }
            rim.extend(crossings[0].iter().copied().zip(crossings[1].iter().copied()));
            *polygon = kept;
        }
        polygons.retain(|(polygon, _)| !polygon.is_empty());
        polygons.extend(rim.iter().map(|&(from, to)| (vec![rim[0].0, from, to], Some(-plane.normal()))));
    }

    let origin = mesh.bounds().center().as_dvec3();
    let mut measures = Measures { volume: 0.0, surface_area: 0.0, cap_area: 0.0 };
    for (polygon, cap_normal) in polygons {
        let area: DVec3 = polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0]) / 2.0).sum();
        measures.volume += area.dot(polygon[0] - origin) / 3.0;
        match cap_normal {
            Some(normal) => measures.cap_area += area.dot(normal),
            None => measures.surface_area += area.length(),
        }
    }
    measures
}
