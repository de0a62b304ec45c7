//! Devices, and checks that trust nothing in the library.

use std::collections::HashMap;

use meshclip::{Clipped, Clipper, Cut, Keep, Mesh, Options, Region, Report};

pub use crate::devices::{clipper_with, gpu};

/// Both parts in host memory, with an empty mesh for none.
#[derive(Debug, Clone, PartialEq)]
pub struct Parts {
    pub inside: Mesh,
    pub outside: Mesh,
    pub report: Report,
}

impl Parts {
    pub fn new<M>(clipped: Clipped<M>, to_mesh: impl Fn(M) -> Mesh) -> Self {
        let [inside, outside] = [clipped.inside, clipped.outside].map(|part| part.map(&to_mesh).unwrap_or_default());
        Self { inside, outside, report: clipped.report }
    }

    pub fn both(&self) -> [&Mesh; 2] {
        [&self.inside, &self.outside]
    }
}

pub fn from_arrays(clipper: &Clipper, cuts: &[Cut<Mesh>], options: &Options) -> Vec<Parts> {
    let results = clipper.clip_all(cuts, options).unwrap();
    results.into_iter().map(|clipped| Parts::new(clipped, |part| part.into_owned())).collect()
}

pub fn resident(clipper: &Clipper, cuts: &[Cut<meshclip::GpuMesh>], options: &Options) -> Vec<Parts> {
    let results = clipper.start(cuts, options).unwrap().wait().unwrap();
    results.into_iter().map(|clipped| Parts::new(clipped, |part| clipper.read(&part).unwrap())).collect()
}

/// The same cut from arrays and of an upload.
pub fn both_ways_with(mesh: &Mesh, region: impl Into<Region>, options: &Options) -> [Parts; 2] {
    let (region, uploaded) = (region.into(), gpu().upload(mesh).unwrap());
    [
        from_arrays(gpu(), &[Cut::new(mesh, &region)], options).remove(0),
        resident(gpu(), &[Cut::new(&uploaded, &region)], options).remove(0),
    ]
}

pub fn both_ways(mesh: &Mesh, region: impl Into<Region>) -> [Parts; 2] {
    both_ways_with(mesh, region, &Keep::Both.into())
}

pub type Corners = [[u32; 3]; 3];

/// Each triangle's corners as bits, with -0 as 0.
pub fn corner_bits(mesh: &Mesh) -> impl Iterator<Item = Corners> {
    (0..mesh.triangles().len()).map(|t| mesh.corners(t).map(|corner| corner.map(|x| (x + 0.0).to_bits())))
}

/// The directed edges that no reverse matches.
pub fn unmatched<V: Ord + std::hash::Hash + Copy>(triangles: impl Iterator<Item = [V; 3]>) -> usize {
    let mut net: HashMap<(V, V), isize> = HashMap::new();
    for (from, to) in triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *net.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as isize;
    }
    net.values().map(|count| count.unsigned_abs()).sum()
}

pub fn open_edges(mesh: &Mesh) -> usize {
    unmatched(corner_bits(mesh))
}

#[track_caller]
pub fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance, "got {got}, expected {expected} within {tolerance}");
}

/// The triangles that are parts of caps.
pub fn cap_triangles(mesh: &Mesh) -> impl Iterator<Item = usize> {
    (0..mesh.triangles().len()).filter(|&t| matches!(mesh.origin(t), meshclip::Origin::Cap { .. }))
}

pub fn floats<'a, const N: usize>(mesh: &'a Mesh, semantic: &meshclip::Semantic) -> &'a [[f32; N]] {
    mesh.attribute(semantic).unwrap().rows().unwrap()
}
