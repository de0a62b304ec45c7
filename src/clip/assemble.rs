//! Puts the parts of a mesh together in host memory.

use std::ops::Range;

use super::lineage::Lineage;
use super::part::{Part, Triangles, Whole};
use super::splice::Splice;
use crate::gpu::Mapped;
use crate::mesh::{compact_indices, runs};
use crate::parallel::BLOCK;
use crate::{Mesh, MeshError, VertexLayout, parallel};

/// Consecutive triangles of a part.
enum Stretch<'a> {
    Source(Range<usize>),
    Added(&'a Triangles),
}

/// `kept` has the ids of each portion's whole triangles.
pub(super) fn assemble(
    source: &Mesh,
    layout: &VertexLayout,
    Splice { vertices, parts, caps, .. }: Splice,
    kept: &[Option<Mapped>],
) -> Result<[Option<Mesh>; 2], MeshError> {
    let (old, stride, lineage) = (source.positions.len(), layout.words, Lineage::default().with_caps(&caps));
    let [inside, outside] = parts.map(|part| {
        let Part { shape, triangles } = part?;
        let (mut indices, ids) = gather(source, &triangles, shape.triangle_count(), kept);
        let used = compact_indices(&mut indices, old + vertices.len() / stride);
        let (own, new) = used.split_at(used.partition_point(|&vertex| (vertex as usize) < old));
        let mut mesh = Mesh { indices, submeshes: shape.submeshes, ..source.select_vertices(own, new.len()) };
        mesh.extend_vertices(new.iter().map(|&vertex| &vertices[(vertex as usize - old) * stride..][..stride]));
        lineage.restore(&mut mesh, ids, &source.triangle_data, &source.origins);
        Some(Mesh::check_count(mesh.triangles().len().max(used.len())).map(|()| mesh))
    });
    Ok([inside.transpose()?, outside.transpose()?])
}

/// The indices and ids of a part's `count` triangles. Most of the time goes on touching new memory, which the cores
/// share well.
fn gather(source: &Mesh, lists: &[Triangles], count: usize, kept: &[Option<Mapped>]) -> (Vec<u32>, Vec<u32>) {
    let (mut indices, mut ids) = (vec![0; 3 * count], vec![0; count]);
    let (mut free_indices, mut free_ids) = (indices.as_chunks_mut().0, &mut ids[..]);
    let stretches = lists.iter().flat_map(|list| {
        let whole = in_mesh_order(&list.whole, kept).into_iter().flat_map(|run| runs(run, BLOCK));
        whole.map(|run| (run.len(), Stretch::Source(run))).chain([(list.ids.len(), Stretch::Added(list))])
    });
    let places = stretches.map(|(len, stretch)| {
        let place = free_indices.split_off_mut(..len).zip(free_ids.split_off_mut(..len));
        (stretch, place.expect("a part's shape counts all its triangles"))
    });
    parallel::map_if(count > BLOCK, places, |(stretch, (indices, ids))| match stretch {
        Stretch::Source(triangles) => {
            indices.copy_from_slice(&source.triangles()[triangles.clone()]);
            ids.iter_mut().zip(triangles).for_each(|(id, triangle)| *id = triangle as u32);
        }
        Stretch::Added(list) => {
            indices.copy_from_slice(&list.corners);
            ids.copy_from_slice(&list.ids);
        }
    });
    (indices, ids)
}

/// The runs of the mesh's triangles that `whole` stands for.
fn in_mesh_order(whole: &[Whole], kept: &[Option<Mapped>]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for whole in whole {
        match whole {
            Whole::Source(triangles) => runs.push(triangles.clone()),
            Whole::Band { portion, slots } => {
                let ids = kept[*portion].iter().flat_map(|ids| ids.words()[slots.clone()].chunk_by(|a, b| a + 1 == *b));
                runs.extend(ids.map(|ids| ids[0] as usize..ids[0] as usize + ids.len()));
            }
        }
    }
    runs.sort_by_key(|run| run.start);
    runs
}
