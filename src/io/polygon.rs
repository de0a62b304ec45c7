//! Turns a file's polygons into triangles that have exactly the polygons' edges.

use glam::{DVec2, DVec3};

use super::Source;
use crate::ToVector;

/// Says how many faces made no triangle, if any did not.
pub(super) fn report_short(count: usize, source: &mut Source) {
    if count > 0 {
        source.notice(format!("faces with fewer than three corners were left out: {count}"));
    }
}

/// Calls `emit` for each triangle of the polygon through `vertices`, which are in range. Fewer than three make none.
#[inline]
pub(super) fn triangulate(positions: &[[f32; 3]], vertices: &[u32], mut emit: impl FnMut([u32; 3])) {
    match *vertices {
        [] | [_] | [_, _] => {}
        [a, b, c] => emit([a, b, c]),
        [a, b, c, d] => {
            let at = |vertex: u32| positions[vertex as usize].to_vector();
            let diagonal = at(c) - at(a);
            let (left, right) = ((at(b) - at(a)).cross(diagonal), diagonal.cross(at(d) - at(a)));
            let is_inside = left.dot(left + right) > 0.0 && right.dot(left + right) > 0.0;
            emit([a, b, if is_inside { c } else { d }]);
            emit([if is_inside { a } else { b }, c, d]);
        }
        _ => split(positions, vertices, emit),
    }
}

fn split(positions: &[[f32; 3]], vertices: &[u32], mut emit: impl FnMut([u32; 3])) {
    let first = positions[vertices[0] as usize].to_vector();
    let arm = |vertex: u32| positions[vertex as usize].to_vector() - first;
    let fan = || vertices[1..].windows(2).map(|pair| [vertices[0], pair[0], pair[1]]);
    let areas = || fan().map(|[_, b, c]| arm(b).cross(arm(c)));
    let normal: DVec3 = areas().sum();
    let fan_is_sound = areas().all(|area| area.dot(normal) > 0.0);

    // Dropping a coordinate is exact, so points that are in line stay in line.
    let axis = normal.abs().max_position();
    let flat = |vertex: u32| {
        let position = positions[vertex as usize].to_vector();
        DVec2::new(position[(axis + 1) % 3], position[(axis + 2) % 3] * normal[axis].signum())
    };
    // A fan that stays within a half turn cannot overlap itself.
    let within_half_turn = || vertices[2..].iter().all(|&far| arm(vertices[1]).cross(arm(far)).dot(normal) > 0.0);
    if normal == DVec3::ZERO || (fan_is_sound && within_half_turn()) {
        return fan().for_each(emit);
    }

    // A keyhole visits a vertex twice, and must be one point there.
    let mut distinct = vertices.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let point = |corner: usize| distinct.partition_point(|&vertex| vertex < vertices[corner % vertices.len()]) as u32;
    let edges: Vec<_> = (0..vertices.len()).map(|at| [point(at), point(at + 1)]).filter(|[a, b]| a != b).collect();
    let mut points = distinct.iter().map(|&vertex| flat(vertex).into()).collect();
    let filled = crate::cap::fill(&mut points, &edges);
    // A crossing is not on the boundary, so moving it onto a corner keeps the edges and needs no new vertex.
    for ([from, to], along) in filled.crossings {
        distinct.push(distinct[if along < 0.5 { from } else { to } as usize]);
    }
    for [a, b, c] in filled.triangles.iter().map(|triangle| triangle.map(|point| distinct[point as usize])) {
        if a != b && b != c && c != a {
            emit([a, b, c]);
        }
    }
}
