//! Whole vertices for those of a rim, in bind pose.

use std::ops::Range;

use super::outcome::Subject;
use super::passes::Landed;
use super::record::Record;
use super::task::Task;
use crate::cap::Vertices;
use crate::mesh::set_floats;

pub(super) struct Rows<'a> {
    subject: Subject<'a>,
    vertices: &'a Vertices,
    /// One for each triangle of the rim, if they hold the source's vertices.
    records: Vec<Record<'a>>,
    /// The words in front of a vertex there: a posed record has the posed position first.
    skipped: usize,
    /// A row for each blend.
    words: Vec<u32>,
}

impl<'a> Rows<'a> {
    pub fn new(task: &Task, subject: Subject<'a>, vertices: &'a Vertices, landed: &'a [Landed]) -> Self {
        let (stride, blends) = (subject.layout.words, vertices.first_blend..vertices.count() as u32);
        let position = |vertex: u32| vertices.position(vertex).to_array();
        if stride == 3 {
            let words = bytemuck::cast_vec(blends.map(position).collect::<Vec<_>>());
            return Self { subject, vertices, records: Vec::new(), skipped: 0, words };
        }
        let shares = task.shares.iter().filter(|_| subject.arrays.is_none());
        let records = shares.flat_map(|&(portion, share)| landed[portion].records(share).flatten()).collect();
        let skipped = if task.pose.is_some() { 3 } else { 0 };
        let mut rows = Self { subject, vertices, records, skipped, words: Vec::with_capacity(blends.len() * stride) };
        let mut ends = Vec::with_capacity(2 * stride);
        for (vertex, blend) in blends.zip(&vertices.blends) {
            ends.clear();
            blend.ends.iter().for_each(|&end| rows.push(end, &mut ends));
            let start = rows.words.len();
            rows.words.resize(start + stride, 0);
            subject.layout.blend(&ends[..stride], &ends[stride..], blend.share, &mut rows.words[start..]);
            if task.pose.is_none() {
                set_floats(&mut rows.words, start, &position(vertex));
            }
        }
        rows
    }

    pub fn of_blends(&self, blends: Range<usize>) -> &[u32] {
        let stride = self.subject.layout.words;
        &self.words[blends.start * stride..blends.end * stride]
    }

    /// Appends the row of a vertex that is more than a position.
    pub fn push(&self, vertex: u32, out: &mut Vec<u32>) {
        let number = vertex as usize;
        match (number.checked_sub(self.vertices.first_blend as usize), self.subject.arrays) {
            (Some(blend), _) => out.extend_from_slice(self.of_blends(blend..blend + 1)),
            (None, Some(mesh)) => mesh.push_row(self.vertices.indices[number] as usize, out),
            (None, None) => {
                out.extend_from_slice(
                    &self.records[number / 3].vertex(number % 3)[self.skipped..][..self.subject.layout.words],
                );
            }
        }
    }
}
