//! The order of a part's triangles, wherever they are now.

use std::ops::Range;

use super::passes::Landed;
use super::shape::Shape;
use super::task::Task;
use crate::Submesh;
use crate::cap::Shell;

/// One side of a split mesh.
pub(super) struct Part {
    pub shape: Shape,
    /// One for each submesh.
    pub triangles: Vec<Triangles>,
}

/// The triangles of one submesh: the whole ones, and then those that the cut added.
#[derive(Default, Clone)]
pub(super) struct Triangles {
    /// First those that culling placed, then the band's.
    pub whole: Vec<Whole>,
    pub corners: Vec<[u32; 3]>,
    pub ids: Vec<u32>,
}

/// Where some whole triangles are.
#[derive(Clone)]
pub(super) enum Whole {
    /// In the source, where culling left them.
    Source(Range<usize>),
    /// In a portion's `Kept`.
    Band { portion: usize, slots: Range<usize> },
}

impl Part {
    /// `shape` is the source's, `new` are the submeshes for caps, and `triangles` are what the cut adds to each.
    pub fn new(
        task: &Task,
        part: usize,
        landed: &[Landed],
        (shape, new): (&Shape, &[(Submesh, Shell)]),
        mut triangles: Vec<Triangles>,
    ) -> Self {
        for runs in task.culled.whole[part].chunk_by(|a, b| a.submesh == b.submesh) {
            let whole = &mut triangles[runs[0].submesh].whole;
            whole.reserve(runs.len() + 1);
            whole.extend(runs.iter().map(|run| Whole::Source(run.triangles.clone())));
        }
        for &(portion, share) in &task.shares {
            let finding = &landed[portion].findings[share];
            triangles[finding.submesh].whole.push(Whole::Band { portion, slots: finding.kept[part].clone() });
        }

        let mut end = 0;
        let place = |(submesh, list): (&Submesh, &Triangles)| {
            let start = end;
            end += (list.whole.iter().map(Whole::len).sum::<usize>() + list.ids.len()) as u32;
            submesh.with_triangles(start..end)
        };
        let submeshes =
            shape.submeshes.iter().chain(new.iter().map(|(submesh, _)| submesh)).zip(&triangles).map(place).collect();
        let clusters =
            shape.clusters.iter().zip(&shape.submeshes).zip(&triangles).map(|((clusters, submesh), list)| {
                clusters.select(submesh.triangles().start, list.whole.iter().filter_map(Whole::in_source))
            });
        let shells = shape.shells.iter().chain(new.iter().map(|(_, shell)| shell)).copied().collect();
        let shape = Shape { submeshes, shells, clusters: clusters.collect(), ..*shape };
        Self { shape, triangles }
    }
}

impl Whole {
    pub fn len(&self) -> usize {
        let (Self::Source(range) | Self::Band { slots: range, .. }) = self;
        range.len()
    }

    fn in_source(&self) -> Option<Range<usize>> {
        if let Self::Source(triangles) = self { Some(triangles.clone()) } else { None }
    }
}
