//! Makes a scene of an OBJ file's statements.

use super::parse::{ABSENT, Chunk};
use super::parts::Parts;
use crate::io::model::Model;
use crate::io::residual::Positions;
use crate::io::seams::Seams;
use crate::io::{Cause, Source, convention};
use crate::scene::Scene;
use crate::scene::join::smooth_normals;
use crate::{Attribute, Mesh, Semantic};

pub(super) fn assemble(mut chunks: Vec<Chunk>, source: &mut Source) -> Result<Scene, Cause> {
    let decimals: Vec<_> = chunks.iter().map(|chunk| &chunk.positions[..]).collect();
    let mut model = Model { positions: Positions::from_decimals(&decimals), ..Model::default() };
    model.attributes.extend(gather_colors(&mut chunks));
    chunks.iter_mut().for_each(|chunk| chunk.positions = Vec::new());
    let (uvs, normals) = (gather(&mut chunks, |chunk| &mut chunk.uvs), gather(&mut chunks, |chunk| &mut chunk.normals));
    let (count, is_cloud) = (model.positions.points.len(), chunks.iter().all(|chunk| chunk.corners.is_empty()));
    let mut seams = Seams::new(if uvs.is_empty() && normals.is_empty() { 0 } else { count });
    if is_cloud {
        let own = |rows: usize, vertex: u32| if rows == count { vertex } else { ABSENT };
        seams.keys.iter_mut().zip(0..).for_each(|(key, at)| *key = Some([own(uvs.len(), at), own(normals.len(), at)]));
    } else if chunks.iter().any(|chunk| !chunk.keys.is_empty()) {
        for chunk in &mut chunks {
            let keys = std::mem::take(&mut chunk.keys).into_iter().chain(std::iter::repeat([ABSENT; 2]));
            chunk.corners.iter_mut().zip(keys).for_each(|(corner, key)| *corner = seams.vertex(*corner, key));
        }
        model.add_seams(&seams);
    }

    let mut parts = Parts::default();
    chunks.into_iter().for_each(|chunk| parts.add(chunk, &model.positions.points, source));
    parts.report(!model.positions.points.is_empty(), source)?;
    // Normals say all that smoothing groups do.
    let library = parts.finish(&mut model, normals.is_empty());
    if is_cloud {
        model.add_cloud();
    }

    if let Some(mut normals) = look_up(&seams, 1, &normals) {
        fill_in_normals(&mut normals, &model)?;
        model.attributes.push(Attribute::new(Semantic::Normal, 3, normals.into_flattened()));
    }
    if let Some(mut uvs) = look_up(&seams, 0, &uvs) {
        let unusable = uvs.as_flattened_mut().iter_mut().filter(|value| !value.is_finite()).map(|value| *value = 0.0);
        if unusable.count() > 0 {
            source.notice("texture coordinates that are NaN or infinite were set to 0");
        }
        model.attributes.extend(convention::uvs_from_file(uvs));
    }
    let mut scene = model.into_scene(source)?;
    (scene.materials, scene.images) = (library.materials, library.images);
    Ok(scene)
}

/// Moves one array of each chunk into one for the whole file.
fn gather<T>(chunks: &mut [Chunk], array: impl Fn(&mut Chunk) -> &mut Vec<T>) -> Vec<T> {
    let mut all = Vec::with_capacity(chunks.iter_mut().map(|chunk| array(chunk).len()).sum());
    chunks.iter_mut().for_each(|chunk| all.extend(std::mem::take(array(chunk))));
    all
}

/// The colour of each position, white where it has none. Until here, NaN stands for a channel that was not given.
fn gather_colors(chunks: &mut [Chunk]) -> Option<Attribute> {
    chunks.iter().find(|chunk| !chunk.colors.is_empty())?;
    chunks.iter_mut().for_each(|chunk| chunk.colors.resize(chunk.positions.len(), [f32::NAN; 4]));
    let colors = gather(chunks, |chunk| &mut chunk.colors);
    let width = if colors.iter().all(|color| color[3].is_nan()) { 3 } else { 4 };
    let mut values: Vec<f32> = colors.iter().flat_map(|color| &color[..width]).copied().collect();
    convention::normalise_colors(&mut values);
    for (at, value) in values.iter_mut().enumerate() {
        *value = if value.is_finite() { convention::channel_from_file(at % width, *value) } else { 1.0 };
    }
    Some(Attribute::new(Semantic::Color, width, values))
}

/// For each vertex, the row that this `part` of its key names, or zeros; `None` if no vertex names one.
fn look_up<const N: usize>(seams: &Seams, part: usize, rows: &[[f32; N]]) -> Option<Vec<[f32; N]>> {
    let found = seams.keys.iter().map(|key| key.and_then(|key| rows.get(key[part] as usize)));
    found.clone().any(|row| row.is_some()).then(|| found.map(|row| *row.unwrap_or(&[0.0; N])).collect())
}

/// Where only some faces have usable normals, the others get those of the surface.
fn fill_in_normals(normals: &mut [[f32; 3]], model: &Model) -> Result<(), Cause> {
    let is_usable = |normal: &[f32; 3]| *normal != [0.0; 3] && normal.iter().all(|value| value.is_finite());
    if !normals.iter().all(is_usable) {
        let smooth: Vec<u32> = smooth_normals(&Mesh::new(&model.positions.points[..], &model.indices[..])?).collect();
        let pairs = normals.iter_mut().zip(bytemuck::cast_slice::<_, [f32; 3]>(&smooth));
        pairs.filter(|(normal, _)| !is_usable(normal)).for_each(|(normal, smooth)| *normal = *smooth);
    }
    Ok(())
}
