//! The clusters of one submesh, and what is left of them after cuts.

use std::ops::Range;
use std::sync::Arc;

use crate::mesh::ClusterTree;

/// A part keeps the triangles that culling placed at the front of each submesh, in their order. So it shares its
/// source's tree, and only the triangles after those have no bounds.
#[derive(Debug, Clone)]
pub(super) struct Clusters {
    pub tree: Arc<ClusterTree>,
    /// The runs of the tree's items that the submesh starts with.
    kept: Vec<Range<usize>>,
}

/// Finds the triangles that some of the tree's items have become, for queries that never go back.
pub(super) struct Cursor<'a> {
    kept: &'a [Range<usize>],
    /// The triangle that the first of those starts at.
    triangle: usize,
}

impl Clusters {
    pub fn new(tree: ClusterTree, items: Range<usize>) -> Self {
        Self { tree: Arc::new(tree), kept: vec![items] }
    }

    /// How many triangles have bounds.
    pub fn len(&self) -> usize {
        self.kept.iter().map(Range::len).sum()
    }

    /// `first` is the submesh's first triangle.
    pub fn cursor(&self, first: usize) -> Cursor<'_> {
        Cursor { kept: &self.kept, triangle: first }
    }

    /// Those of a part that starts with these runs of triangles, which ascend and have bounds.
    pub fn select(&self, first: usize, triangles: impl Iterator<Item = Range<usize>>) -> Self {
        let (mut cursor, mut kept) = (self.cursor(first), Vec::with_capacity(triangles.size_hint().1.unwrap_or(0)));
        for mut run in triangles {
            while let Some(items) = cursor.kept.first().filter(|_| !run.is_empty()) {
                let end = run.end.min(cursor.triangle + items.len());
                if run.start < end {
                    kept.push(items.start + run.start - cursor.triangle..items.start + end - cursor.triangle);
                    run.start = end;
                } else {
                    cursor.step();
                }
            }
        }
        Self { tree: self.tree.clone(), kept }
    }
}

impl Cursor<'_> {
    /// They are consecutive, since the triangles keep the items' order. The run is empty if all have been cut away.
    pub fn triangles(&mut self, items: &Range<usize>) -> Range<usize> {
        while self.kept.first().is_some_and(|kept| kept.end <= items.start) {
            self.step();
        }
        let start = self.triangle + self.kept.first().map_or(0, |kept| items.start.saturating_sub(kept.start));
        let overlapping = self.kept.iter().take_while(|kept| kept.start < items.end);
        start..start + overlapping.map(|kept| kept.end.min(items.end) - kept.start.max(items.start)).sum::<usize>()
    }

    fn step(&mut self) {
        self.triangle += self.kept[0].len();
        self.kept = &self.kept[1..];
    }
}
