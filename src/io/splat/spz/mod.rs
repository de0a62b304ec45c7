//! SPZ: quantised splats, stored column by column and compressed.

mod container;
mod gzip;
mod quantise;

use std::io::Write;
use std::sync::Arc;

use container::{Contents, Extension};
use glam::Vec3;
use quantise::Packing;

use super::origin;
use super::packing::{packed, unpack};
use crate::io::{Cause, Sink, Source};
use crate::mesh::runs;
use crate::parallel;
use crate::splat::Cloud;

/// The extension that names the axes, and those that say nothing of single splats: orbit limits and georeference.
const AXES: u32 = 0xadbe_0003;
const OF_THE_WHOLE: [u32; 2] = [0xadbe_0002, 0x4e53_0001];

/// Marks a cloud whose records end in this format's.
struct Origin {
    packing: Packing,
    extensions: Vec<Extension>,
}

pub(super) fn read(source: &mut Source) -> Result<Cloud, Cause> {
    let Contents { mut packing, count, is_antialiased, columns, mut extensions } = container::read(&source.bytes()?)?;
    for Extension { id, .. } in extensions.extract_if(.., |found| found.id != AXES && !OF_THE_WHOLE.contains(&found.id))
    {
        source.notice(format!("its extension {id:#010x} is unknown, and was left out"));
    }
    if let Some(axes) = extensions.iter().find(|found| found.id == AXES) {
        packing.signs = signs(&axes.payload)?;
    }
    let widths = packing.widths();
    let fetch = |index: usize, mut packed: &mut [u8]| {
        for (column, width) in columns.iter().zip(widths) {
            packed.write_all(&column[index * width..][..width]).expect("the widths add up to the size");
        }
    };
    let mut cloud = unpack((count, packing.size()), packing.degree, fetch, packing.decoder());
    cloud.origin = Some(Arc::new(Origin { packing, extensions }));
    Ok(cloud.antialiased(is_antialiased))
}

pub(super) fn write(cloud: &Cloud, sink: &mut Sink) -> Result<(), Cause> {
    let unmoved = origin::<Origin>(cloud).filter(|_| !cloud.is_transformed);
    if cloud.is_transformed && !extras(cloud).is_empty() {
        sink.notice("its orbit limits or georeference no longer fit the splats, and were left out");
    }
    let packing = unmoved.map_or_else(|| choose_packing(cloud, sink), |origin| Ok(origin.packing))?;
    let (widths, size, encode) = (packing.widths(), packing.size(), packing.encoder());
    let blocks = parallel::map(runs(0..cloud.len(), Cloud::TASK), |run| {
        let mut columns = widths.map(|width| Vec::with_capacity(width * run.len()));
        let (mut encoded, mut clamped) = (Vec::new(), 0);
        for index in run {
            let mut rest = if unmoved.is_some() {
                packed(cloud, index, size)
            } else {
                encoded.clear();
                clamped += usize::from(!encode(&cloud.splat(index), &mut encoded));
                &encoded
            };
            for (column, width) in columns.iter_mut().zip(widths) {
                column.extend_from_slice(rest.split_off(..width).expect("the widths add up to the size"));
            }
        }
        (columns, clamped)
    });
    let clamped: usize = blocks.iter().map(|(_, clamped)| clamped).sum();
    if clamped > 0 {
        sink.notice(format!(
            "{clamped} of the splats had a size or colour beyond the range of SPZ, and got the nearest"
        ));
    }
    let contents = Contents {
        packing,
        count: cloud.len(),
        is_antialiased: cloud.is_antialiased(),
        columns: std::array::from_fn(|at| {
            blocks.iter().map(|(columns, _)| &columns[at][..]).collect::<Vec<_>>().concat()
        }),
        extensions: unmoved.map_or(Vec::new(), |origin| origin.extensions.clone()),
    };
    sink.file(|file| container::write(&contents, file))
}

/// What a cloud from SPZ has that no other format can hold.
pub(super) fn extras(cloud: &Cloud) -> Vec<String> {
    let extensions = origin::<Origin>(cloud).into_iter().flat_map(|origin| &origin.extensions);
    extensions.filter(|found| found.id != AXES).map(|found| format!("the SPZ extension {:#010x}", found.id)).collect()
}

/// From the stored axes to PLY's, which point right, down and forward.
fn signs(payload: &[u8]) -> Result<Vec3, Cause> {
    match *payload {
        [0, 0, 0, 0] => Ok(Packing::USUAL_SIGNS),
        // Less one, its bits say whether x points right, y up and z forward.
        [system @ 1..=8, 0, 0, 0] => {
            Ok([0, 1, 2].map(|bit| if ((system - 1) ^ 0b101) >> bit & 1 == 0 { 1.0 } else { -1.0 }).into())
        }
        _ => Err(Cause::Unsupported("it stores its axes in another order; export it in SPZ's default axes".into())),
    }
}

/// Positions have 24 bits. Twelve of them are the fraction, as is usual, unless the cloud needs more range.
fn choose_packing(cloud: &Cloud, sink: &mut Sink) -> Result<Packing, Cause> {
    let centers = cloud.centers();
    if let Some(index) = centers.iter().position(|center| !center.is_finite()) {
        return Err(Cause::Unsupported(format!(
            "splat {index} has a NaN or infinite centre, which SPZ cannot hold; crop the cloud first"
        )));
    }
    let reach = centers.iter().map(|center| center.abs().max_element()).fold(0.0, f32::max);
    let fits = |&bits: &u8| (reach * f32::from(1_u16 << bits)).round() < (1 << 23) as f32;
    let fraction_bits = (8..=12).rev().find(fits).ok_or_else(|| {
        Cause::Unsupported(format!(
            "a splat lies {reach} from the origin, too far for SPZ; crop or scale the cloud, or write PLY"
        ))
    })?;
    let (step, size) = (1.0 / f64::from(1 << fraction_bits), cloud.bounds().diagonal());
    if fraction_bits < 12 || (size > 0.0 && size < 1000.0 * step) {
        sink.notice(format!("SPZ rounds these positions to steps of {step}, in a cloud {size:.3} across"));
    }
    Ok(Packing { degree: cloud.degree(), fraction_bits, has_short_rotations: false, signs: Packing::USUAL_SIGNS })
}
