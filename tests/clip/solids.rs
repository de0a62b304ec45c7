//! Solids and awkward regions to test with.

use fastrand::Rng;
use meshclip::glam::{DMat4, DQuat, DVec3, IVec3};
use meshclip::{Camera, Lens, Mesh, Plane, Region, Submesh, ToVector, Transform};

pub fn moved(mesh: Mesh, matrix: DMat4) -> Mesh {
    mesh.transformed(&Transform::new(matrix).unwrap()).unwrap()
}

pub fn block(min: [f64; 3], max: [f64; 3]) -> Mesh {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    moved(Mesh::cube(1.0), DMat4::from_translation(min.midpoint(max)) * DMat4::from_scale(max - min))
}

pub fn unit_cube() -> Mesh {
    block([0.0; 3], [1.0; 3])
}

/// Keeps `z <= height`.
pub fn below(height: f64) -> Plane {
    Plane::new([0.0, 0.0, -1.0], height)
}

pub fn soup(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>) -> Mesh {
    let positions: Vec<[f32; 3]> = triangles.into_iter().flatten().collect();
    Mesh::new(&positions[..], (0..positions.len() as u32).collect::<Vec<_>>()).unwrap()
}

pub fn triangles_of(mesh: &Mesh) -> Vec<[[f32; 3]; 3]> {
    (0..mesh.triangles().len()).map(|t| mesh.corners(t)).collect()
}

pub fn inside_out(mesh: &Mesh) -> Mesh {
    Mesh::new(mesh.positions(), mesh.triangles().iter().flat_map(|&[a, b, c]| [a, c, b]).collect::<Vec<_>>()).unwrap()
}

/// One mesh with a submesh for each of `meshes`, and an object for each too if `apart`.
pub fn joined(meshes: &[Mesh], apart: bool) -> Mesh {
    let (mut positions, mut indices, mut submeshes) = (Vec::new(), Vec::new(), Vec::new());
    for (i, mesh) in meshes.iter().enumerate() {
        let start = indices.len() as u32 / 3;
        indices.extend(mesh.indices().iter().map(|index| index + positions.len() as u32));
        positions.extend(mesh.positions());
        submeshes.push(Submesh::new(format!("part {i}"), start..indices.len() as u32 / 3));
        submeshes[i].object = if apart { i as u32 } else { 0 };
    }
    Mesh::new(positions, indices).unwrap().with_submeshes(submeshes).unwrap()
}

/// The surface of some cells of a grid, welded: flat faces, cavities, and cells that touch along edges or at corners.
pub fn voxels(size: IVec3, mut is_solid: impl FnMut(IVec3) -> bool) -> Mesh {
    let grid = |size: IVec3| {
        (0..size.z).flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec3::new(x, y, z))))
    };
    let number = |point: IVec3| ((point.z * (size.y + 1) + point.y) * (size.x + 1) + point.x) as u32;
    let cells: std::collections::HashSet<IVec3> = grid(size).filter(|&cell| is_solid(cell)).collect();
    let mut indices = Vec::new();
    for (cell, axis) in
        grid(size).filter(|cell| cells.contains(cell)).flat_map(|cell| (0..3).map(move |axis| (cell, axis)))
    {
        let [out, u, v] = [0, 1, 2].map(|i| IVec3::AXES[(axis + i) % 3]);
        for (neighbour, corner, u, v) in [(cell + out, cell + out, u, v), (cell - out, cell, v, u)] {
            let [a, b, c, d] = [corner, corner + u, corner + u + v, corner + v].map(number);
            indices.extend([a, b, c, a, c, d].into_iter().filter(|_| !cells.contains(&neighbour)));
        }
    }
    Mesh::new(grid(size + 1).map(|point| point.as_vec3().into()).collect::<Vec<_>>(), indices).unwrap()
}

pub fn direction(random: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize()
}

/// A closed solid that does not cross itself: on the grid or turned off it, welded or not, near the origin or not.
pub fn solid(random: &mut Rng) -> Mesh {
    let mesh = match random.u32(0..6) {
        0 => Mesh::ring(random.usize(100..1500)),
        1 => Mesh::cube(2.0),
        _ => {
            let (size, density) = (IVec3::from([(); 3].map(|()| random.i32(2..6))), 0.3 + 0.6 * random.f64());
            voxels(size, |cell| cell == IVec3::ZERO || random.f64() < density)
        }
    };
    let turn = DMat4::from_quat(DQuat::from_axis_angle(direction(random), 6.0 * random.f64()));
    let mesh = match random.u32(0..6) {
        0 => moved(mesh, turn),
        1 => moved(mesh, DMat4::from_translation(20.0 * direction(random)) * turn),
        2 => moved(mesh, turn * DMat4::from_scale(DVec3::new(1.0, 0.01, 3.0))),
        3 => moved(mesh, DMat4::from_scale(DVec3::splat(0.1)) * DMat4::from_translation(DVec3::splat(-2.0))),
        _ => mesh,
    };
    if random.u32(0..4) == 0 { soup(triangles_of(&mesh)) } else { mesh }
}

/// Through vertices, along edges or within faces, exactly or a few roundings away. Random planes almost never are.
pub fn awkward_plane(mesh: &Mesh, random: &mut Rng) -> Plane {
    let corners = |random: &mut Rng| mesh.corners(random.usize(..mesh.triangles().len())).map(ToVector::to_vector);
    let ([a, b, c], [d, ..], [e, ..]) = (corners(random), corners(random), corners(random));
    let (point, normal) = match random.u32(0..6) {
        0 => (a.lerp(d, random.f64()), direction(random)),
        1 => (a, DVec3::AXES[random.usize(..3)]),
        2 => (a, (b - a).cross(c - a)),
        3 => (a, (b - a).cross(d - a)),
        4 => (a, (d - a).cross(e - a)),
        _ => (a.midpoint(d), DVec3::from([(); 3].map(|()| f64::from(random.i32(-1..2))))),
    };
    let normal = normal.try_normalize().unwrap_or(DVec3::X) * if random.bool() { 1.0 } else { -1.0 };
    let nudge = if random.u32(0..4) == 0 { 10_f64.powf(-8.0 + 3.0 * random.f64()) } else { 0.0 };
    Plane::through(point + nudge * point.length() * direction(random), normal + nudge * direction(random))
}

pub fn awkward_region(mesh: &Mesh, random: &mut Rng) -> Region {
    let vertex = |random: &mut Rng| mesh.corners(random.usize(..mesh.triangles().len()))[0].to_vector();
    let (bounds, [a, b, c]) = (mesh.bounds(), [(); 3].map(|()| vertex(random)));
    match random.u32(0..9) {
        0 => Region::aabb(a.min(b).min(c), a.max(b).max(c)).unwrap(),
        1 => {
            let eye = if random.bool() { a } else { a + bounds.diagonal() * direction(random) };
            let lens = Lens {
                fov: 10.0 + 80.0 * random.f64(),
                aspect: 1.5,
                near: 0.3 * random.f64(),
                far: bounds.diagonal() + 1.0,
            };
            let target = b + 0.01 * direction(random);
            Camera { eye, target, up: direction(random), lens }.region().unwrap()
        }
        2 => {
            // The same plane again, or all but the same, facing either way.
            let plane = awkward_plane(mesh, random);
            let noise = if random.bool() { 10_f64.powf(-8.0 + 6.0 * random.f64()) } else { 0.0 };
            let again =
                Plane::through(a - plane.normal() * plane.distance(a), plane.normal() + noise * direction(random));
            [plane, if random.bool() { again } else { again.flipped() }].into()
        }
        3..=5 => (0..random.usize(2..6)).map(|_| awkward_plane(mesh, random)).collect(),
        _ => awkward_plane(mesh, random).into(),
    }
}
